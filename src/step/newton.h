// Solves the equations of an implicit step, by Newton's method with factors that are kept for as
// long as they pay. BFGS updates make up for their age, and for what the matrix leaves out.
#pragma once

#include "step/jacobian.h"

enum { NEWTON_MEMORY = 8, NEWTON_VECTORS = 4 + 2 * NEWTON_MEMORY };

typedef struct {
    double accuracy; // of the move, in thicknesses
    double balance;  // the residual, as a part of the forces
    double reach;    // the part of the rooms that a guess may use
    bool hopeless;   // the step is as short as an explicit one, which would not balance them either
    bool jumps;      // the forces may jump, so that no move balances them
    bool noisy;      // the velocities change at random, by more than a step's error
} NewtonGoal;

typedef enum {
    NEWTON_SOLVED,
    NEWTON_TOO_FAR, // the solution is out of reach
    NEWTON_STUCK,
    NEWTON_FOLDS,
    NEWTON_FAILS, // with an error
} NewtonResult;

// Starts from the prediction. The world is left at the last guess, with its forces evaluated.
NewtonResult newton_solve(Iterate *it, Jacobian *j, NewtonGoal goal, Error *err);

// Once a step is over, taken or not: judges whether the factors are worth another, and how far
// to trust the next prediction.
void newton_review(const Iterate *it, bool solved);
