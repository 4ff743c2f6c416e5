// A rest shape creeps toward the present shape, as in a Maxwell solid.
#include "model/cell.h"
#include "step/budget.h"
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->most.plasticity > 0;
}

static bool own_shapes(Sim *sim, Error *err) {
    World *w = &sim->world;
    for (Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (c->material.plasticity > 0 && !cell_own_shape(c)) return FAIL_MEMORY(err);
    }
    return true;
}

static void yield(const World *w, Cell *c, double dt) {
    Ring ring = world_ring(w, c);
    Shape *rest = c->shape;
    double share = -expm1(-c->material.plasticity * dt);
    for (int i = 0; i < c->n; i++) {
        rest->length[i] +=
            share *
            (vec_distance(ring_point(&ring, i), ring_end(&ring, i)) / c->scale - rest->length[i]);
        rest->angle[i] += share * (ring_turn(&ring, i) - rest->angle[i]);
    }
}

static void yield_all(Sim *sim) {
    World *w = &sim->world;
    budget_before(sim, HEAT_PLASTICITY);
    int count = (int)w->cells.count, threads = sim->neighbours.team.size;
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int i = 0; i < count; i++) {
        if (w->cells.at[i].material.plasticity > 0) yield(w, &w->cells.at[i], sim->attempt.dt);
    }
}

const Fix plasticity_fix = {.is_on = is_on, .check = own_shapes, .post_move = yield_all};
