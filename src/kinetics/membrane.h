// Diffusion of a property along outlines, by finite volumes on their vertices or edges.
#pragma once

#include "kinetics/gauge.h"

// Arrays are by element. A property that divides by "share" holds amounts, and any other holds
// amounts for each length.
typedef struct {
    double *length;  // that an element stands for
    double *link;    // the diffusion over the distance to the next element; 0 at a fibre's tip
    double *pivot;   // inverted
    double *to_last; // an element's link to the last of its cell, as elimination leaves it
    bool amounts;
} Membrane;

// Each cell's own part of `out` gets the lengths that its elements stand for.
void element_lengths(const World *w, CellRun run, Site site, double *out);

// Returns the fastest rate at which diffusion evens out any ripple.
double membrane_measure(Membrane *m, const World *w, CellRun run, const Species *property);

// Adds dt times the rate at which diffusion changes `values`.
void membrane_add_rate(const Membrane *m, CellRun run, Site site, const double *values, double dt,
                       double *out);

// The second replaces x by the solution y of own y - dt diffusion(y + base) = own x, and sets
// `flow` to dt diffusion(y + base). `own` is above 0, and `base` may be NULL.
void membrane_prepare(const Membrane *m, CellRun run, Site site, const double *own, double dt);
void membrane_solve(const Membrane *m, CellRun run, Site site, const double *own, double dt,
                    const double *base, double *x, double *flow);
