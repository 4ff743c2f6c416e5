// Solves own_i x_i + sum over links of weight (x_i - x_j) = b_i on a mesh, by conjugate gradients
// with a cycle over coarser and coarser meshes as the preconditioner.
#pragma once

#include "base/machine.h"
#include "base/memory.h"
#include "base/vec.h"
#include "model/mesh.h"

enum { MAX_LEVELS = 24 };

// A link across a periodic edge.
typedef struct {
    int from, to;
    double weight;
} Wrap;

// Each array has a row of zeros before and after it.
typedef struct {
    int columns, rows, count;
    double *own, *held; // the second is the part of the first that links to held edges make
    double *right, *up; // the weights of the links within the box
    double *smoothing, *x, *b, *spare;
    ARRAY(Wrap) wraps;
} Level;

typedef struct {
    Level levels[MAX_LEVELS];
    int level_count, coarsest; // the second is the last in use
    double *x, *direction, *product;
    double *memory;
} Solver;

bool solver_open(Solver *s, int columns, int rows); // free it after a failure too
void solver_free(Solver *s);

// Sets the weights of the open links along each axis. False if out of memory.
bool solver_link(Solver *s, const Mesh *m, Vec weight);

// The caller has set `own` and `held` of the first level. Meshes are coarsened while `reach`, about
// a weight over own_i, says that it helps. False if out of memory.
SIMD_DECLARE(bool, solver_prepare, (Solver * s, double reach));

// Sets `out` to what the links bring to each point from `values`.
SIMD_DECLARE(void, solver_spread, (Solver * s, const double *values, double *out));

// In the norm of the energy: an error that will do, and a part of the answer that will.
typedef struct {
    double error, part;
} SolverGoal;

// Leaves the answer in s->x. False if it stalls.
SIMD_DECLARE(bool, solver_solve, (Solver * s, const double *b, SolverGoal goal));

// Makes the next level from one that is complete. False if out of memory.
bool level_coarsen(Level *coarse, const Level *fine);
