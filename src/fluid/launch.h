// A drop that is given a velocity.
#pragma once

#include "fluid/lattice.h"

// The fluid within a drop has a part of its mass, and so takes on the drop's rigid motion. Does
// nothing to other cells, or without a fluid that has inertia.
bool fluid_launch(Lattice *l, World *w, const Cell *c, Error *err);
