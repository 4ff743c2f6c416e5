// The noise of properties: white in time, and along an outline too.
//
// Each of the world's steps adds to a Wiener process for each element, which is a quantity of its
// own. Catching up spends that as a force that is constant over each of some pieces of time, with a
// Brownian bridge between them. So a measurement sees the same path as the run then takes.
#pragma once

#include "kinetics/rosenbrock.h"

// All of it is a cache. The arrays are vectors of the system.
typedef struct {
    Scratch memory;
    double *unspent, *amplitude, *forcing;
    double left;  // the time over which that is to be spent
    int pieces;   // so far
    double piece; // the longest that the last rates allowed
} Noise;

int noise_row(const World *w, int row); // of a property's Wiener process, or -1
bool noise_add_rows(const Plan *plan, World *w, Error *err); // those that are missing

void noise_draw(const Plan *plan, World *w, double dt); // for the step that is being accepted
void noise_clear(const Plan *plan, World *w);           // once it has been spent

bool noise_open(Noise *n, System *s); // after the system was laid out; false if out of memory

// As rosenbrock_advance.
bool noise_advance(Noise *n, System *s, Interval span, double *pace, Error *err);
