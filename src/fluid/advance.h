// The fluid in time: the choice of its step, its guards, and its steady state.
#pragma once

#include "fluid/lattice.h"

// Gives a fluid that has its constants and its grid a base pressure and a step. Fails if the grid
// cannot resolve what its sides ask for.
bool fluid_begin(Fluid *f, const Box *box, Error *err);
// For one that has just been given to the world, or has another body force than `before`.
void fluid_shift_force(Lattice *l, Fluid *f, Vec before);

// The world's steps land on the fluid's.
static inline double fluid_time_left(const Fluid *f) { return f->dt - f->behind; }
static inline bool fluid_is_due(const Fluid *f) { return fluid_time_left(f) <= 1e-7 * f->dt; }

// Takes the step that is due. After a failure it is still due. The world must be compact.
bool fluid_catch_up(Lattice *l, World *w, bool has_inner_viscosity, Error *err);

// Finds the steady flow without cells, with these velocities of the walls. A failure changes
// nothing. `roughly` is soon over, even if there is no such flow.
bool fluid_settle(Lattice *l, World *w, const Pose *wall_velocities, bool roughly, int64_t *steps,
                  Error *err);
// Before a run: it is not coupled, or has yet to start and is fed through a side. From rest, that
// would make it ring with sound.
bool fluid_needs_settling(const World *w);
