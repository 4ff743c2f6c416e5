// The fluid's steady flow, without cells.
#pragma once

#include "fluid/lattice.h"

// Finds it for these velocities of the walls. A failure changes nothing. `roughly` is soon over,
// even if there is no such flow.
bool fluid_settle(Lattice *l, World *w, const Pose *wall_velocities, bool roughly, int64_t *steps,
                  Error *err);
// Before a run: it is not coupled, or has yet to start and is fed through a side.
bool fluid_needs_settling(const World *w);
// For a fluid that is not coupled: finds it again if a wall has moved, or moves otherwise.
bool fluid_keep_steady(Lattice *l, World *w, Error *err);
