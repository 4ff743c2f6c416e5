// The mass with which a vertex is stepped.
#pragma once

#include "model/world.h"

// In a fluid with inertia = false, a cell's vertices have half of the mass of the fluid within it,
// at the density that the engine has chosen, and at least that of half a row of its nodes.
static inline double cell_inertia(const World *w, const Cell *c) {
    const Fluid *f = w->fluid;
    if (!world_is_immersed(w) || !fluid_creeps(f)) return c->material.mass;
    return f->density / 2 *
           greater(c->open ? 0 : c->rest_area / c->n, f->spacing * cell_mean_edge(c));
}

// The rate at which a cell's `damping` slows vertices of that mass, with the force that it has on
// their own.
static inline double cell_damping_rate(const World *w, const Cell *c) {
    return w->fluid ? c->material.damping * (c->material.mass / cell_inertia(w, c))
                    : c->material.damping;
}
