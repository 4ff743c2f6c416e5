// The mass in compartments that have no outlet.
#pragma once

#include "fluid/lattice.h"

// Once the cuts have what they return: sets each compartment's leak for a unit of its links'
// weight, and adds to Fluid.trapped.
void leaks_find(Lattice *l, World *w);

// Fails if walls have squeezed or stretched trapped fluid by more than the lattice may hide.
bool leaks_check(Fluid *f, Error *err);
