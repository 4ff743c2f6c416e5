// A damping of all of a cell's motion but the rigid part.
#pragma once

#include "model/cell.h"

typedef struct {
    double rate;  // a force for each unit of velocity
    Strain shear; // a flow within the cell, besides its velocities, that it also resists
    VecArray position, velocity;
    RigidMotion rigid;
} Damper;

static inline Damper damper_with(const World *w, const Cell *c, VecArray velocity, double rate,
                                 Strain shear) {
    Damper d = {rate * c->material.mass, shear, w->position, velocity,
                cell_rigid_motion(w, c, velocity)};
    if (strain_size(shear) == 0) return d;
    double turning = 0, inertia = 0;
    for (int i = c->first; i < c->first + c->n; i++) {
        Vec arm = vec_sub(vecs_get(w->position, i), d.rigid.center);
        turning += vec_cross(arm, strain_shift(shear, arm)), inertia += vec_dot(arm, arm);
    }
    d.rigid.spin += turning / inertia;
    return d;
}

// That of the material's `damping`.
static inline Damper damper_of(const World *w, const Cell *c, VecArray velocity) {
    return damper_with(w, c, velocity, c->material.damping, w->integrator.shear_rate);
}

// On a stored vertex.
static inline Vec damper_force(const Damper *d, int vertex) {
    Vec arm = vec_sub(vecs_get(d->position, vertex), d->rigid.center),
        v = vec_add(vecs_get(d->velocity, vertex), strain_shift(d->shear, arm));
    return vec_scale(vec_sub(vec_step(d->rigid.velocity, d->rigid.spin, vec_perp(arm)), v),
                     d->rate);
}
