// Solves the linear equations of an implicit step, (1 - dt J) x = b, where J is a system's Jacobian
// with its diffusion. However roughly that is done, x has every sum that J conserves as b has it.
#pragma once

#include "kinetics/system.h"

enum { FIRST_LINEAR_VECTOR = 9 }; // those before it are the caller's

typedef enum { LINEAR_DONE, LINEAR_TOO_LONG, LINEAR_OUT_OF_MEMORY } LinearResult;

typedef struct {
    System *system;
    double dt;
    bool direct;    // the local matrix is the whole of it, and loses few digits
    double largest; // of the answers so far, as a part of the values
    int culprit;    // the species for which dt was too long
} Linear;

// Whether some pattern among neighbours might grow e-fold within about this time. After the slopes
// were taken, and before linear_prepare.
bool linear_may_pattern(System *s, double time);

// After the slopes were taken.
LinearResult linear_prepare(Linear *l, System *s, double dt);

// If there is a `base`, dt times its diffusion is added to b, which is spoilt. Diffusion is solved
// to a `part` of x.
LinearResult linear_solve(Linear *l, double *b, const double *base, double part, double *x);
