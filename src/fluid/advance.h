// The fluid in time.
#pragma once

#include "fluid/lattice.h"

// For a fluid that has just been given to the world, or has another body force than `before`.
void fluid_shift_force(Lattice *l, Fluid *f, Vec before);

// The world's steps land on the fluid's.
static inline double fluid_time_left(const Fluid *f) { return f->dt - f->behind; }
static inline bool fluid_is_due(const Fluid *f) { return fluid_time_left(f) <= 1e-7 * f->dt; }

// Takes the step that is due. After a failure it is still due. The world must be compact.
bool fluid_catch_up(Lattice *l, World *w, bool has_inner_viscosity, Error *err);
