#include "step/remodel.h"

#include "model/cell.h"

enum { STEPS_BETWEEN_CHECKS = 16 };
// A cell under this part of its rest area is cramped. If it stays so while it grows by the second
// factor, it is no passing blow: it has no room.
static const double CRAMPED = 0.4, CRAMPED_GROWTH = 1.05;

bool remodel_check(Sim *sim, Error *err) {
    World *w = &sim->world;
    Features features = sim->neighbours.features;
    for (size_t i = 0; features.most.plasticity > 0 && i < w->cells.count; i++) {
        if (w->cells.at[i].material.plasticity > 0 && !cell_own_shape(&w->cells.at[i]))
            return FAIL_MEMORY(err);
    }
    for (size_t i = 0;
         features.most.growth > 0 && w->steps % STEPS_BETWEEN_CHECKS == 0 && i < w->cells.count;
         i++) {
        Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        Error what;
        if (c->material.growth == 0 || c->group) continue;
        bool cramped = ring_area(&ring) < CRAMPED * c->rest_area;
        if (!cramped || c->cramped_at == 0) c->cramped_at = cramped ? c->rest_area : 0;
        if (cramped && c->rest_area > CRAMPED_GROWTH * c->cramped_at)
            return sim_refuse(sim, (int)i, "has no room to grow",
                              "give it room, or lower its growth", err);
        if (!cell_check_fits(&w->box, c, ring_bounds(&ring), &what))
            return sim_refuse(sim, (int)i, "has grown too large",
                              "divide it, or set its growth to 0", err);
    }
    return true;
}

// The heading diffuses, so that its direction is forgotten as exp(-t / persistence).
static void turn(const World *w, Cell *c, double dt) {
    Random random = world_noise(w, c, NOISE_HEADING);
    c->heading += sqrt(2 * dt / c->material.persistence) * random_normal(&random);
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

// The rest shape grows, and the outline follows by its own forces. A fibre grows in length.
static void grow(Cell *c, double dt) {
    double factor = exp(c->material.growth * dt / 2);
    c->scale *= c->open ? factor * factor : factor;
    c->rest_area *= factor * factor;
    c->displaced *= factor * factor;
    c->material.mass *= factor * factor;
    material_keep_bulk(&c->material, factor * factor);
}

void remodel(Sim *sim, double dt) {
    World *w = &sim->world;
    const Neighbours *nb = &sim->neighbours;
    if (nb->features.fastest_rate == 0) return;
    int count = (int)w->cells.count;
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1 &&                       \
                                                        nb->features.most.plasticity > 0)
    for (int i = 0; i < count; i++) {
        Cell *c = &w->cells.at[i];
        if (c->material.motility > 0 && c->material.persistence > 0) turn(w, c, dt);
        if (c->material.plasticity > 0) yield(w, c, dt);
        if (c->material.growth > 0 && !c->group) grow(c, dt);
    }
    if (nb->features.most.growth > 0) sim->row_mass_layout = 0;
}
