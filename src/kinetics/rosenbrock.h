// Integrates a system by the Rosenbrock method RODAS3 (Sandu and others, 1997). It is of third
// order and L-stable, as is the method of second order within it, which estimates the error.
#pragma once

#include "kinetics/system.h"

typedef struct {
    double start, length;
    double grain;   // the world's step: whatever lasts so long is seen
    bool disturbed; // something else keeps moving the values, so their small changes mean nothing
} Interval;

static inline double *system_values(const System *s, int species) {
    return s->vectors[0] + s->segments.at[species].at;
}

// Bounds how fast a species relaxes or swings, by the slopes that were last taken.
double rosenbrock_rate(const System *s, int species);

// What `pace` is likely to be, before any step has been taken.
double rosenbrock_first_pace(System *s, double time);

// Advances system_values. `pace` gets a step that follows what the laws feel of them, or INFINITY.
bool rosenbrock_advance(System *s, Interval span, double *pace, Error *err);
