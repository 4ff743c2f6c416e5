// Poisson's equation on a coarse grid over the lattice, by bilinear finite elements. Where walls
// cut an element in parts, each part has corners of its own, so that nothing passes through a wall.
#pragma once

#include "model/world.h"

typedef struct Lattice Lattice;

// The nodes of one row and one element that no wall parts.
typedef struct {
    int column, count;
    int corners[4];  // unknowns: the lower left and right, and the upper left and right
    Vec first, step; // the place of its first node in the element, from 0 to 1; and that of a node
    double sum, moment; // of the nodes' densities, and of those times their numbers from 0
} Strip;

typedef struct {
    size_t diagonal; // in `factor`, where the row ends
    int first;       // the column at which it starts
    int compartment;
    double area; // in nodes
} CoarseUnknown;

// A compartment is `fixed` if a pressure is given somewhere on it. Otherwise its mean is left out.
typedef struct {
    bool fixed, pinned;
    double area, sum;
} CoarseRegion;

typedef struct {
    uint64_t key; // of the lattice and the loaded walls that it was built for, or 0
    ARRAY(Strip) strips;
    ARRAY(int) row_starts; // the first strip of each row, and then their count
    ARRAY(int) strip_of;   // by node; -1 if it is not wet
    ARRAY(CoarseUnknown) unknowns;
    ARRAY(CoarseRegion) regions; // by compartment
    ARRAY(double) factor;        // Cholesky's, in skyline form, with the inverses of its diagonal
    ARRAY(double) values;        // three vectors of unknowns, as scratch
} Coarse;

// The side of an element in nodes, which is enough that a solution costs less than a step.
int coarse_element(const Fluid *f);
void coarse_free(Coarse *c);
// Brings l->coarse up to date with the lattice. False if out of memory.
bool coarse_fit(Lattice *l, const World *w);

// Adds the strips' densities, as weighted by each corner's function, to `sources`.
void coarse_restrict(const Coarse *c, double *sources);
// Replaces sources by the solution of -laplacian(x) / 6 = sources, in lattice units. That is the
// density whose streaming would carry them off in one step.
void coarse_solve(Coarse *c, double *x);
double coarse_steepest(const Coarse *c, const double *x); // the largest gradient

// A solution at a strip's first node, and its change from one node to the next.
static inline Vec strip_line(const Strip *s, const double *x) {
    double left = x[s->corners[0]] + s->first.y * (x[s->corners[2]] - x[s->corners[0]]),
           right = x[s->corners[1]] + s->first.y * (x[s->corners[3]] - x[s->corners[1]]);
    return (Vec){left + s->first.x * (right - left), s->step.x * (right - left)};
}
