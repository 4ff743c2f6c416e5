// The matrix of an implicit step: a likeness of how fast its residual falls as the vertices move.
// It is the factored stiffness, with inertia, drag, damping, dashpots and friction. A copy is kept
// in the world's Multistep, so that a checkpoint can go on with the same factors.
#pragma once

#include "step/iterate.h"
#include "step/stiffness.h"

typedef struct {
    Stiffness factors;
    bool ready; // they are those of the world's Multistep
} Jacobian;

// At the present guess.
bool jacobian_factor(Jacobian *j, Iterate *it, Error *err);

// Factors the matrix that the world has kept, if that has not been done. *found is false if there
// is none that suits its cells.
bool jacobian_restore(Jacobian *j, Iterate *it, bool *found, Error *err);

// Replaces forces by the moves that they would cause.
void jacobian_solve(const Jacobian *j, Iterate *it, double *vector);

// Frees it, and leaves it ready for other cells.
void jacobian_forget(Jacobian *j);
