// For the drops that adhere, but do not slide (model/sliding.h).
//
// Where a drop adheres, its outline turns sharply. A little bending spreads the turn over a few
// vertices, so that they can pass through it. It leaves a round drop alone, and fades as 1/n^2.
//
// A drop has all of it once its own adhesion is a tenth of its tension, or once walls wet it as two
// vertices would at an adhesion equal to the tension. Both set in smoothly, so energy is kept.
#pragma once

#include "force/forces.h"

// Sets each drop's Rounding.wetted. It goes before the shape's forces, which set the rest.
void wall_survey_wetting(const TileForces *f);

static inline bool is_rounded(const Cell *c) {
    return c->material.drop && !material_slides(&c->material);
}

static inline Rounding *rounding_of(const TileForces *f, const Cell *c) {
    return &f->space->rounding[cell_index(f, c) - f->tile->first_cell];
}

// The parts of the rounding that the drop's own adhesion leaves to walls, and how far they are.
static inline double rounding_left(const TileForces *f, const Cell *c) {
    double own = 10 * greater(c->material.adhesion, tag_adhesion(f->world, c));
    return own < c->material.tension ? 1 - own / c->material.tension : 0;
}
static inline double rounding_onset(const TileForces *f, const Cell *c) {
    return lesser(rounding_of(f, c)->wetted / (2 * c->material.tension), 1);
}

static inline double rounding_stiffness(const TileForces *f, const Cell *c) {
    double left = is_rounded(c) && f->adhesion ? rounding_left(f, c) : -1;
    if (left < 0) return 0;
    double u = left > 0 ? rounding_onset(f, c) : 0;
    return 2 * c->material.tension * cell_mean_edge(c) * (1 - left * (1 - u * u * (3 - 2 * u)));
}

// What one more wetted vertex costs in bending, as a length that it then adheres with less.
static inline double rounding_cost(const TileForces *f, const Cell *c) {
    double left = is_rounded(c) ? rounding_left(f, c) : 0;
    if (left == 0) return 0;
    double u = rounding_onset(f, c);
    return left * 3 * u * (1 - u) * cell_mean_edge(c) * rounding_of(f, c)->bent2;
}
