// The lattice's fluid is slightly compressible. When a cell plugs a channel, all the fluid behind
// it yields as a spring, and stores what should have gone through. That goes as the square of the
// step.
#pragma once

#include "fluid/lattice.h"

// Measures what has been stored lately, `time` after the last look, and sets Fluid.firm_dt.
void slack_measure(const Lattice *l, World *w, double time);
