// Lines along the flow: contours of its stream function, so equal fluxes pass between them.
#pragma once

#include "fluid/lattice.h"

// Appends their pieces, each as four doubles x0, y0, x1, y1. It needs lattice_measure first, and is
// false if out of memory.
bool streamlines_find(const Lattice *l, const World *w, int count, int most_across, Buffer *out);
