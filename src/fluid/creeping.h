// Creeping flow. The fluid's step is in proportion to its density, so with inertia = false that is
// made as high as leaves the flow within 1% of one that has no inertia. Two numbers bound it: that
// of Reynolds, and the time in which viscosity evens out the flow times the rate at which it
// changes.
#pragma once

#include "fluid/lattice.h"

// What drives the next step, in the world's units.
typedef struct {
    double speed;  // the highest that the fluid has, or is about to be given
    double change; // the largest at a side or a wall since the last step, over its largest value
} Drive;

// Before each step, with or without inertia: brings Fluid.creep up to date, and gives the density
// to step with. Fails if there is no creeping flow.
bool creeping_density(Lattice *l, World *w, Drive drive, double *density, Error *err);
// The same for a flow that has just been settled, at this highest speed.
double creeping_start(const Lattice *l, World *w, double speed);
// The density with which to meet a flow of which nothing is known but its present speed.
double creeping_startled(const Lattice *l, const World *w, double speed);
// The highest density that the Reynolds number allows.
double creeping_limit(const Lattice *l, const Fluid *f, double speed);

// Of a channel that has the fluid's area and its length of wall, and its floor and ceiling if any.
// It is in spacings.
double lattice_width(const Lattice *l, const Fluid *f);
double highest_tension(const World *w); // of any cell
