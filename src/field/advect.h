// Carries a field with the fluid. It loses nothing but through open sides, and goes nowhere below
// 0.
#pragma once

#include "field/diffuse.h"
#include "fluid/lattice.h"

// The areas that cross in unit time, by point: its right side and its top; and then, along each
// BoxEdge, inward.
typedef struct {
    double *right, *up, *edges[BOX_EDGES];
    double fastest; // the largest part of a square that leaves it in unit time
} Currents;

void currents_free(Currents *c);
// The lattice must have been measured. `solver` and `spare` are scratch of the field's size.
bool currents_measure(Currents *c, const Lattice *l, const World *w, const Mesh *m, Solver *solver,
                      double *spare, Error *err);

// It takes about time * fastest steps, which the caller bounds.
void advect(Field *f, const Currents *c, double time, double *spare);
