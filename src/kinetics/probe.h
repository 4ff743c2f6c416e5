// A step sees its equations only at its two ends. This looks between them, for what it would miss.
#pragma once

#include "kinetics/system.h"

// Whether, at `samples` places on the straight way from where the slopes were taken to `next`, each
// equation is on the parabola that the step assumes.
bool system_is_smooth(System *s, const double *next, double time, double dt, int samples);
