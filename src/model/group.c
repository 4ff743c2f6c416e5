#include "model/group.h"

#include <stdio.h>
#include <string.h>

static void measure(const World *w, const int *cell_ids, int count, Body *group) {
    double vertices = 0, moment = 0;
    for (int k = 0; k < count; k++) {
        Ring ring = world_ring(w, world_cell(w, cell_ids[k]));
        vertices += ring.n;
        group->pivot = vec_mix(group->pivot, ring_mean(&ring), ring.n / vertices);
    }
    for (int k = 0; k < count; k++) {
        Ring ring = world_ring(w, world_cell(w, cell_ids[k]));
        for (int i = 0; i < ring.n; i++)
            moment += pow(vec_distance(ring_point(&ring, i), group->pivot), 2);
    }
    group->gyration = sqrt(moment / vertices);
}

Body *group_add(World *w, const int *cell_ids, int count, const char *label, Error *err) {
    for (int k = 0; k < count; k++) {
        const Cell *cell = world_cell(w, cell_ids[k]);
        if (cell && !cell->group) continue;
        error_format(err, "cell %d %s", cell_ids[k],
                     cell ? "is already in a group or being moved" : "has been removed");
        return NULL;
    }
    Body body = {.id = w->last_group_id + 1};
    (void)snprintf(body.label, sizeof body.label, "%s", label);
    measure(w, cell_ids, count, &body);
    if (!ARRAY_PUSH(w->groups, body) && !FAIL_MEMORY(err)) return NULL;
    w->last_group_id++;
    w->revision.bodies++;
    w->revision.terms++;
    for (int k = 0; k < count; k++) world_cell(w, cell_ids[k])->group = body.id;
    group_spread_velocity(w, &body);
    w->integrator.next_dt = 0;
    return &w->groups.at[w->groups.count - 1];
}

void group_remove(World *w, Body *group) {
    group->velocity = (Pose){{0, 0}, 0};
    group_spread_velocity(w, group);
    for (size_t i = 0; i < w->cells.count; i++) {
        if (w->cells.at[i].group == group->id) w->cells.at[i].group = 0;
    }
    w->groups.count--;
    w->revision.bodies++;
    w->revision.terms++;
    memmove(group, group + 1, (size_t)(w->groups.at + w->groups.count - group) * sizeof *group);
    w->integrator.next_dt = 0;
}

static Vec velocity_at(Pose velocity, Vec arm) {
    return vec_step(velocity.shift, velocity.angle, vec_perp(arm));
}

void group_spread_velocity(World *w, const Body *group) {
    for (size_t k = 0; k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        for (int i = c->first; c->shape && c->group == group->id && i < c->first + c->n; i++)
            vecs_set(
                w->velocity, i,
                velocity_at(group->velocity, vec_sub(vecs_get(w->position, i), body_pivot(group))));
    }
    w->revision.state++;
}

static double hold_still(const World *w, Trial *trial, const Cell *cell) {
    size_t bytes = (size_t)padded(cell->n) * sizeof(double);
    memcpy(trial->position.x + cell->first, w->position.x + cell->first, bytes);
    memcpy(trial->position.y + cell->first, w->position.y + cell->first, bytes);
    memset(trial->velocity.x + cell->first, 0, bytes);
    memset(trial->velocity.y + cell->first, 0, bytes);
    return 0;
}

double group_carry(const World *w, Trial *trial, const Cell *cell) {
    int index = world_group_index(w, cell->group);
    const Body *group = world_body(w, index);
    Pose move = move_change(group, &trial->moves.at[index]);
    if (pose_is_zero(move) && pose_is_zero(trial->moves.at[index].velocity))
        return hold_still(w, trial, cell);
    Vec pivot = body_pivot(group), turn = vec_polar(move.angle);
    double arm2 = 0;
    for (int i = cell->first + cell->n; i < cell->first + padded(cell->n); i++) {
        vecs_set(trial->position, i, (Vec){0, 0});
        vecs_set(trial->velocity, i, (Vec){0, 0});
    }
    for (int i = cell->first; i < cell->first + cell->n; i++) {
        Vec p = vecs_get(w->position, i), arm = vec_sub(p, pivot), turned = vec_turn(arm, turn);
        vecs_set(trial->position, i, vec_add(p, vec_add(move.shift, vec_sub(turned, arm))));
        vecs_set(trial->velocity, i, velocity_at(trial->moves.at[index].velocity, turned));
        arm2 = greater(arm2, vec_dot(arm, arm));
    }
    return vec_length(move.shift) + fabs(move.angle) * sqrt(arm2);
}
