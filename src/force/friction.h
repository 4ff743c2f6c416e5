// The law of friction, after Cundall and Strack: a tangential spring, which stretches as the
// surfaces slide and gives way at the coefficient times the normal force.
//
// Sliding is measured from positions alone, against a point that is fixed in the other body. So it
// is right for bodies that turn, stretch or ride on a strained box, and a contact that sticks is a
// true spring, which does not creep.
#pragma once

#include "force/forces.h"

// Of the normal stiffness: the ratio at which a rolling sphere's two kinds of vibration match.
#define TANGENTIAL_STIFFNESS (2.0 / 7)

// Where `p` is in the frame of the edge from a to b, and back.
static inline Vec anchor_at(Vec p, Vec a, Vec b) {
    Vec edge = vec_sub(b, a);
    return vec_scale(vec_unturn(vec_sub(p, a), edge), 1 / vec_dot(edge, edge));
}
static inline Vec anchor_place(Vec anchor, Vec a, Vec b) {
    return vec_add(a, vec_turn(anchor, vec_sub(b, a)));
}

// The stretch of the spring, after `slid` more of it.
static inline double friction_slip(double slid, double coefficient, double load, double stiffness) {
    double most = coefficient * load / (TANGENTIAL_STIFFNESS * stiffness);
    return clamp(slid, -most, most);
}

static inline const GripList *last_grips(const World *w, const Cell *c) {
    return &c->grips->side[w->grip_side];
}

// Several springs may join one vertex to one body, and the strongest speaks for them.
static inline void friction_remember(const TileForces *f, const Cell *c, Grip grip) {
    GripList *list = &c->grips->side[!f->world->grip_side];
    Grip *known = grip_list_find(list, grip.vertex, grip.other, grip.disk);
    if (!known) {
        f->log->out_of_memory |= !grip_list_add(list, grip);
    } else if (grip.load > known->load) {
        grip.next = known->next;
        *known = grip;
    }
}
