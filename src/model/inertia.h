// The mass with which a vertex is stepped.
#pragma once

#include "model/world.h"

// The fluid within a drop stands for as much of its mass, and its vertices have the rest. In a
// fluid with inertia = false, any cell's have half of the mass of the fluid within it, at the
// density that the engine has chosen. Either is at least that of a thin layer of fluid.
static inline double cell_inertia(const World *w, const Cell *c) {
    const Fluid *f = w->fluid;
    if (!world_is_immersed(w) || !(fluid_creeps(f) || c->material.drop)) return c->material.mass;
    double within = c->open ? 0 : f->density * c->rest_area / c->n,
           row = f->density * f->spacing * cell_mean_edge(c);
    return fluid_creeps(f) ? greater(within, row) / 2
                           : greater(c->material.mass - within, lesser(c->material.mass, row / 4));
}

// The rate at which a cell's `damping` slows vertices of that mass, with the force that it has on
// their own.
static inline double cell_damping_rate(const World *w, const Cell *c) {
    return w->fluid ? c->material.damping * (c->material.mass / cell_inertia(w, c))
                    : c->material.damping;
}
