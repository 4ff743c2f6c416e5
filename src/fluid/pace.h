// The choice of the fluid's step, and the guards that its grid resolves the flow.
#pragma once

#include "fluid/lattice.h"

// Gives a fluid that has its constants and its grid a base pressure and a step. Fails if the grid
// cannot resolve what its sides ask for.
bool fluid_begin(Fluid *f, const Box *box, Error *err);
// How many times longer its step could be at another density.
double fluid_gain(const Fluid *f, double density);

// Each checks that the lattice's next step can be taken, changes its length as need be, and sets
// l->wall_velocities: in a run, and on the way to a steady flow.
bool pace_step(Lattice *l, World *w, Error *err);
bool pace_settling(Lattice *l, World *w, const Pose *wall_velocities, Error *err);
// Gives a steady flow, whose velocities have been measured, the step to run with.
void pace_settled(Lattice *l, World *w);

// Shortens the step, if need be, for a speed that the fluid is about to be given.
void pace_allow(Lattice *l, Fluid *f, double speed);

// Before the cells step. A new tension may need a shorter step. And a creeping fluid that is at
// rest, or is given a sudden change, cannot wait for the end of its own step, which may be very
// long.
bool pace_anticipate(Lattice *l, World *w, Error *err);
