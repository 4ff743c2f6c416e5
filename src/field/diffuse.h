// One backward Euler step of one field. It is stable for any length of time, leaves nothing below
// 0, and keeps the amount in each compartment to round-off.
#pragma once

#include "field/solver.h"
#include "model/fields.h"

// The rate of change at each point, apart from diffusion and decay.
typedef struct {
    double *rate;
    double *loss; // how fast the rate falls as the value rises; never below 0
} Supply;

typedef struct {
    double amount, lack;
} Balance;

typedef struct {
    Solver solver;
    double *wanted;
    ARRAY(Balance) balances; // by compartment
} Diffuser;

bool diffuser_open(Diffuser *d, const Mesh *m); // free it after a failure too
void diffuser_free(Diffuser *d);

// `out` may be the field's own values.
bool diffuse(Diffuser *d, const Field *f, Supply supply, double dt, double *out, Error *err);

// Takes the error of first order out of `halves`, made by two steps, by `whole`, made by one.
void extrapolate(Diffuser *d, const Mesh *m, double *halves, const double *whole);
