// What outlines do of themselves: they coalesce, pinch off and are remeshed.
#include <stdlib.h>

#include "base/profile.h"
#include "step/budget.h"
#include "step/fix.h"
#include "topology/merge.h"
#include "topology/pinch.h"
#include "topology/resample.h"

enum { STEPS_BETWEEN_LOOKS = 32 };

typedef ARRAY(Film) Films;

static int compare_films(const void *first, const void *second) {
    const int *a = ((const Film *)first)->cells, *b = ((const Film *)second)->cells;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

static bool may_coalesce(const Cell *a, const Cell *b) {
    return a->material.habits.coalesces && b->material.habits.coalesces && a->host == b->host &&
           a != b;
}

static bool list_films(Sim *sim, Films *films) {
    const World *w = &sim->world;
    for (size_t i = 0; i < sim->neighbours.tiles.count; i++) {
        const TileLog *log = &sim->logs.at[i];
        for (const Touch *t = log->touches.at; t && t < log->touches.at + log->touches.count; t++) {
            const Cell *a = &w->cells.at[t->cell], *b = &w->cells.at[t->wall ? t->cell : t->other];
            if (!(t->size > 0) || !may_coalesce(a, b)) continue;
            Film film = {{a->id < b->id ? a->id : b->id, a->id < b->id ? b->id : a->id}, w->time};
            if ((films->count == 0 || compare_films(&film, &films->at[films->count - 1]) != 0) &&
                !ARRAY_PUSH(*films, film))
                return false;
        }
    }
    return true;
}

// A film that was there at the last look keeps its age.
static bool update_films(Sim *sim, Error *err) {
    World *w = &sim->world;
    Films now = {0};
    if (!sim_evaluate(sim, (Evaluation){.energies = true, .touches = true}, err)) return false;
    if (!list_films(sim, &now)) {
        free(now.at);
        return FAIL_MEMORY(err);
    }
    if (now.count > 0) qsort(now.at, now.count, sizeof(Film), compare_films);
    size_t count = 0;
    for (size_t i = 0; i < now.count; i++) {
        if (count > 0 && compare_films(&now.at[i], &now.at[count - 1]) == 0) continue;
        now.at[count++] = now.at[i];
    }
    for (size_t i = 0; count > 0 && i < w->films.count; i++) {
        Film *same = bsearch(&w->films.at[i], now.at, count, sizeof(Film), compare_films);
        if (same) same->since = lesser(same->since, w->films.at[i].since);
    }
    free(w->films.at);
    w->films.at = now.at, w->films.count = count, w->films.capacity = now.capacity;
    return true;
}

static void hand_over_films(World *w, int from, int to) {
    for (Film *film = w->films.at; film < w->films.at + w->films.count; film++) {
        if (film->cells[0] != from && film->cells[1] != from) continue;
        int other = film->cells[film->cells[0] == from];
        film->cells[0] = other < to ? other : to, film->cells[1] = other < to ? to : other;
    }
}

// The larger drop goes on.
static bool coalesce(Sim *sim, Error *err) {
    World *w = &sim->world;
    Surgery s = sim_surgery(sim, err);
    if (!update_films(sim, err)) return false;
    for (size_t i = 0; i < w->films.count; i++) {
        Film film = w->films.at[i];
        const Cell *a = world_cell(w, film.cells[0]), *b = world_cell(w, film.cells[1]);
        if (a == b || w->time - film.since < greater(a->material.habits.coalesce_after,
                                                     b->material.habits.coalesce_after))
            continue;
        int k = b->rest_area > a->rest_area;
        Outcome outcome = cell_merge(&s, film.cells[k], film.cells[1 - k]);
        if (outcome == FAILED) return false;
        if (outcome == DONE) hand_over_films(w, film.cells[1 - k], film.cells[k]);
    }
    return true;
}

// The cells are listed first, since a change moves them in storage.
static bool change_each(Sim *sim, bool (*wants)(const World *, const Cell *),
                        Outcome (*change)(const Surgery *, int), Error *err) {
    const World *w = &sim->world;
    Surgery s = sim_surgery(sim, err);
    ARRAY(int) ids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        ok = !c->shape || !wants(w, c) || ARRAY_PUSH(ids, c->id) || FAIL_MEMORY(err);
    }
    for (size_t i = 0; ok && i < ids.count; i++) ok = change(&s, ids.at[i]) != FAILED;
    free(ids.at);
    return ok;
}

static bool is_on(const World *w, const Features *f) {
    return f->coalescing || f->pinching || f->remeshing || w->films.count > 0;
}

// It fails only for want of memory, or past a limit of the world's size.
static bool look(Sim *sim, Error *err) {
    if (sim->world.steps % STEPS_BETWEEN_LOOKS != 0) return true;
    Features f = sim_features(sim);
    if (!f.coalescing) sim->world.films.count = 0;
    budget_before(sim, WORK_CHANGES);
    if (f.coalescing && !coalesce(sim, err)) return false;
    profile_lap(NULL);
    bool ok = (!f.pinching || change_each(sim, cell_may_pinch, cell_pinch, err)) &&
              (!f.remeshing || change_each(sim, cell_wants_remeshing, cell_remesh, err));
    profile_lap("remeshing");
    return ok;
}

const Fix remeshing_fix = {.is_on = is_on, .end_of_step = look};
