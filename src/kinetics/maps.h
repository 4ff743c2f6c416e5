// The maps between a system's vectors and the elements of one equation.
#pragma once

#include "kinetics/system.h"

static inline const Mesh *reaction_mesh(const System *s, const Equation *e) {
    return &s->fields[s->plan->species.at[e->species].host].mesh;
}

// An unknown input, by element. Held edges count only if `v` holds values, and not changes.
const double *map_read(System *s, const Equation *e, int input, const double *v, bool values);

// A cell releases evenly over its area, and takes up in proportion to what is at each place.
typedef struct {
    const double *source, *mean, *values; // the first two by cell; without a mean, it is even
    const double *change, *mean_change;   // of the last two, if this is a slope along them
    const double *slope;                  // and then that of the source against the mean
} Uptake;

// Adds `factor` times what each element gives to the equation's species.
void map_give(const System *s, const Equation *e, double factor, const double *given, Uptake uptake,
              double *out);
