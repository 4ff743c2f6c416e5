// The profile of the flow through the sides that take a velocity.
#pragma once

#include "fluid/lattice.h"

// Gives each inlet link its gain. Each stretch of a side between two walls gets a developed flow,
// unless it leads to no outlet while others do. False if out of memory.
bool inlets_shape(Lattice *l, const World *w);

// Fails if a side is open in name only, or if what comes in has no way out.
bool inlets_check(const Lattice *l, const World *w, Error *err);

// The direction in which a link leaves by each BoxEdge.
static const int OUTWARD[BOX_EDGES] = {WEST, EAST, SOUTH, NORTH};
