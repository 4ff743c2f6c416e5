// Walls that move over the lattice.
#pragma once

#include "fluid/lattice.h"

// Brings the wetted pose of each wall level with its own, once it has gone far enough to matter,
// and fills the nodes that it has uncovered or passed over.
bool lattice_follow_walls(Lattice *l, World *w, Error *err);
