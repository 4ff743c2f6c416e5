// The contacts of a world that are closed or nearly so, its bonds and its users' laws, as linear
// springs, each filed under a vertex that it pushes.
#pragma once

#include "force/curvature.h"
#include "step/sim.h"

// Its energy is stiffness/2 times the square of the sum of slope . move, over its ends.
typedef struct {
    int ends[3]; // stored vertices, or -1
    Vec slopes[3];
    double stiffness;
    int next; // under the same vertex, or -1
} LinearSpring;

// What laws give a cell as a whole.
typedef struct {
    double k_area, k_perimeter, tension;
} WholeSprings;

typedef struct {
    ARRAY(LinearSpring) all;
    ARRAY(int) first;          // by stored vertex: the start of a list whose order no cache affects
    ARRAY(WholeSprings) whole; // by cell; empty without laws
    Curvatures of_laws;
} Springs;

// A contact that is about to close must be foreseen, or moves run into it again and again. So one
// that is still open counts as the weaker spring that a force of `push` would just close, for as
// long as that is stiffer than `shift`.
typedef struct {
    double shift; // a stiffness that ties every vertex to where it is
    double push;
    // These are for an implicit step. The second adds to the shift, for each unit of a mass.
    Motion *motion;
    double per_mass;
} Likeness;

static const double FURTHEST_AHEAD = 0.125; // of a cell's margin

// A cell's share of the widest gap that counts, and the spring of one.
static inline double springs_look_ahead(const Cell *c, Likeness likeness) {
    return lesser(likeness.push / (likeness.shift + likeness.per_mass * c->material.mass) / 2,
                  FURTHEST_AHEAD * cell_margin(c));
}
static inline double springs_foreseen(double k, double gap, Likeness likeness) {
    return gap > 0 ? k * likeness.push / (likeness.push + k * gap) : k;
}

// Only an implicit step has friction. The world must have been evaluated where it is.
bool springs_find(Springs *springs, Sim *sim, Likeness likeness, Error *err);
bool springs_file(Springs *springs, LinearSpring spring); // false if memory runs out
void springs_free(Springs *springs);
