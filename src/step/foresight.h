// An implicit step sees a law that reads the time only at its ends. This looks between them, so
// that none passes over a pulse. lua/squishy/model/foresight.lua does that for motions.
#pragma once

#include "step/iterate.h"

// The part of an opened step, at most 1, over which the laws change smoothly with time. `run` is
// the length of the run, or infinite; and nothing shorter than `least` is looked for.
double foresight_share(Iterate *it, double run, double least);
