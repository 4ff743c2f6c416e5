// The implicit diffusion of one field. It keeps the amount in each compartment to round-off,
// however roughly it is solved for.
#pragma once

#include "field/solver.h"
#include "model/fields.h"

typedef struct {
    double lack, weight;
    bool stirred; // anything happens in it
} Balance;

typedef struct {
    Solver solver;
    double *wanted;
    Vec weight;              // of a link
    double reach;            // about a weight over `own`
    ARRAY(Balance) balances; // by compartment
} Diffuser;

bool diffuser_open(Diffuser *d, const Mesh *m); // free it after a failure too
void diffuser_free(Diffuser *d);

// Sets up the equations own x - dt D lap(x + base) = own * given, where each of `own` is above 0.
// False if out of memory.
bool diffuser_prepare(Diffuser *d, const Field *f, const double *own, double dt);

// Adds dt D lap(base) to `out`. Its round-off grows with the reach, which that of `diffuse` does
// not.
void diffuse_explicitly(Diffuser *d, const Field *f, const double *base, double *out);

// Turns `given` into x, to a `part` of its size, and sets `flow` to own * (x - given). Held edges
// are part of `base`, so without one they are at 0. False if the solver stalls.
bool diffuse(Diffuser *d, const Field *f, const double *own, const double *base, double part,
             double *given, double *flow);

// Raises values below 0 to it, at the cost of the rest of their compartment. Returns the sum that
// those could not pay. Needs no more than diffuser_open, and returns NAN if out of memory.
double diffuser_clip(Diffuser *d, const Mesh *m, double *values);
