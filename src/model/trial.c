#include "model/trial.h"

#include <stdlib.h>

#include "model/features.h"

static void drop_moves(Trial *trial) {
    for (size_t k = 0; k < trial->movers.count; k++)
        path_free(&trial->moves.at[trial->movers.at[k]].path);
    trial->movers.count = 0;
}

static void drop_history(Trial *trial, size_t kept) {
    while (trial->history.count > kept) anchors_free(trial->history.at[--trial->history.count]);
}

void trial_free(Trial *trial) {
    drop_moves(trial);
    drop_history(trial, 0);
    vecs_free(trial->position);
    vecs_free(trial->velocity);
    free(trial->moves.at);
    free(trial->movers.at);
    free(trial->history.at);
}

static bool may_move(const World *w, int index) {
    const Body *b = world_body(w, index);
    const Wall *wall = world_body_wall(w, index);
    return !wall || wall->side != SIDE_NONE || b->steered || body_is_loaded(b) ||
           !pose_is_zero(b->velocity) || !pose_is_zero(b->lagging) || wall->group ||
           (wall->curve && wall->curve->moves);
}

Move *trial_move(Trial *trial, int body) {
    Move *move = &trial->moves.at[body];
    if (!move->listed) trial->movers.at[trial->movers.count++] = body;
    move->listed = true;
    return move;
}

void trial_note_mover(Trial *trial, const World *w, int body) {
    if (trial->fitted.bodies == w->revision.bodies) trial_move(trial, body);
}

bool trial_fit(Trial *trial, const World *w) {
    if (trial->capacity != w->capacity) {
        trial->capacity = 0;
        if (!vecs_grow(&trial->position, 0, (size_t)w->capacity) ||
            !vecs_grow(&trial->velocity, 0, (size_t)w->capacity))
            return false;
        trial->capacity = w->capacity;
    }
    if (trial->fitted.bodies == w->revision.bodies) return true;
    int count = world_body_count(w);
    drop_moves(trial);
    if (!ARRAY_RESERVE(trial->moves, count) || !ARRAY_RESERVE(trial->movers, count)) return false;
    for (int i = 0; i < count; i++) {
        trial->moves.at[i] = move_nowhere(world_body(w, i));
        if (may_move(w, i)) trial_move(trial, i);
    }
    trial->fitted.bodies = w->revision.bodies;
    return true;
}

bool trial_fit_history(Trial *trial, World *w) {
    if (trial->fitted.layout == w->revision.layout) return true;
    bool friction = world_features(w).friction;
    size_t wanted = friction ? w->cells.count : 0;
    drop_history(trial, wanted);
    if (!world_drop_uprooted_anchors(w)) return false;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!ARRAY_RESERVE(trial->history, wanted)) return false;
    while (trial->history.count < wanted) trial->history.at[trial->history.count++] = NULL;
    for (size_t i = 0; i < w->cells.count; i++) {
        Cell *c = &w->cells.at[i];
        if (!friction) {
            anchors_free(c->history);
            c->history = NULL;
            continue;
        }
        if (!c->history) c->history = anchors_new(c->n);
        AnchorList **next = &trial->history.at[i];
        if (!*next || (*next)->vertices != c->n) anchors_free(*next), *next = anchors_new(c->n);
        if (!c->history || !*next) return false;
    }
    trial->fitted.layout = w->revision.layout;
    return true;
}

void trial_stay(Trial *trial, const World *w) {
    for (size_t k = 0; k < trial->movers.count; k++) {
        const Body *b = world_body(w, trial->movers.at[k]);
        Move *move = &trial->moves.at[trial->movers.at[k]];
        move->pose = b->pose, move->velocity = b->velocity, move->offset = b->offset;
        move->tether = b->tether;
    }
}

void trial_clear(Trial *trial, const World *w) {
    size_t count = trial->movers.count;
    trial->box = w->box;
    trial->movers.count = 0;
    for (size_t k = 0; k < count; k++) {
        int body = trial->movers.at[k];
        move_drop_shape(&trial->moves.at[body]);
        trial->moves.at[body] = move_nowhere(world_body(w, body));
        if (may_move(w, body)) trial_move(trial, body);
    }
}
