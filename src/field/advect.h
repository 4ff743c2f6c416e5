// Moves a field with its currents, by finite volumes with limited slopes, one axis at a time. It
// loses nothing but through openings, and goes nowhere below 0.
#pragma once

#include "field/currents.h"

// It takes about time * fastest steps, which the caller bounds.
void advect(Field *f, Currents *c, double time);

// For the currents of currents_to_even. Each value is the amount in its square's volume.
void advect_to_even(Field *f, Currents *c);

// The monotonised central slope, with which no part of a square falls below its neighbours.
static inline double limited_slope(double left, double right) {
    if (left * right <= 0) return 0;
    return copysign(lesser(fabs(left + right) / 2, 2 * lesser(fabs(left), fabs(right))), left);
}
