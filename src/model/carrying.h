// How a periodic box that deforms carries the cells: the SLLOD scheme. Their velocities are stored
// relative to its flow.
//
// It shears every vertex. Its change of area moves only the centre of each outermost cell, which
// takes its contents along.
#pragma once

#include "model/nesting.h"

static inline bool cell_is_carried(const World *w, const Cell *c) {
    return !c->group && !(c->host && cell_outermost(w, c)->group);
}

static inline Vec carried_center(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c->host ? cell_outermost(w, c) : c);
    return ring_mean(&ring);
}

// The velocity, for each unit of length, with which the box carried centres in the last step.
static inline Strain carrying_rate(const World *w) {
    Strain box = w->integrator.box_rate, shear = w->integrator.shear_rate;
    double swelling = ((w->box.periodic_x ? box.xx : 0) + (w->box.periodic_y ? box.yy : 0)) / 2;
    return (Strain){shear.xx + swelling, shear.xy, shear.yy + swelling};
}

// The flow within one cell is `base` plus the shear of the position.
typedef struct {
    Vec base;
    Strain shear;
} CellFlow;

static inline CellFlow cell_flow(const World *w, const Cell *c) {
    if (!cell_is_carried(w, c)) return (CellFlow){{0, 0}, {0, 0, 0}};
    Strain shear = w->integrator.shear_rate;
    Vec center = box_center(&w->box), base = vec_scale(strain_shift(shear, center), -1);
    double swelling = strain_swelling(carrying_rate(w));
    if (swelling != 0) base = vec_step(base, swelling, vec_sub(carried_center(w, c), center));
    return (CellFlow){base, shear};
}
