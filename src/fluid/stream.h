// One step of the lattice, with the rules of its cut links.
#pragma once

#include "fluid/lattice.h"

// Walls move as l->wall_velocities says, and each gets its Immersion. With `for_cells`, the
// velocities near the rows that cells have stirred are left up to date.
void lattice_step(Lattice *l, World *w, bool for_cells);

// Gives the fluid another step and density, and the populations that mean the same flow with those.
void lattice_rescale(Lattice *l, Fluid *f, double dt, double density);
