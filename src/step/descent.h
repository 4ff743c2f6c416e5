// What the minimisers share: one descent, and when it ends.
#pragma once

#include "step/landscape.h"
#include "step/minimize.h"

// A state in which forces balance, while it is being tried for a saddle.
typedef struct {
    const double *place, *force; // NULL at other times
    double energy;
} Balanced;

typedef struct {
    Landscape land;
    Balanced balanced;
    MinimizeDef def;
    double least_force, least_energy;
    bool evens, uneven;  // it stops when outlines need resampling; it has done so
    int64_t looked_at;   // the evaluation at which it last asked that
    int64_t improved_at; // the evaluation that last lowered either
} Descent;

// Also false once round-off has kept both the energy and the force from falling for a long time.
bool descent_goes_on(Descent *d);

enum { LBFGS_MEMORY = 5, LBFGS_VECTORS = 3 + 2 * LBFGS_MEMORY };
bool descend_lbfgs(Descent *d, Error *err);

// Once forces balance: moves on downhill if that is at a saddle, and else leaves all as it was.
enum { SADDLE_VECTORS = 3 + LBFGS_VECTORS };
bool descent_leave_saddle(Descent *d, bool *left, Error *err);
bool descent_has_escaped(const Descent *d);
