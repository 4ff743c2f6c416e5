// Cells and fibres in the fluid: an immersed boundary.
//
// Each vertex is drawn toward the fluid's velocity by a stiff drag, whose reaction the fluid gets.
// The drag is that with which the slip equals what interpolation misses of the true velocity at the
// outline, so that there is none. docs/model/fluid.md has the reasoning.
#pragma once

#include "fluid/contrast.h"

// An edge that is longer than this many spacings gets markers between its vertices, up to a limit.
static const double MARKER_SPACING = 1.25;
enum { MOST_MARKERS_PER_EDGE = 8 };

// The fluid's velocities at a cell's vertices, in lattice units, and Offsets.spread.
void outline_velocities(const Lattice *l, const World *w, const Cell *c, VecArray out,
                        double *spread);

// Readies the lattice for the tiles of a step.
bool immersion_prepare(Lattice *l, const World *w, Error *err);
// Once a step is accepted, and before the cells move: the fluid gets the reaction to l->drag.
void immersion_accept(Lattice *l, World *w, double dt);

// Before a step of the fluid: fails if it cannot resolve a cell, or has lost one.
bool immersion_check(const World *w, Error *err);
// After one: measures each vertex's CROWDING, which is 1/2 on an outline that is far from others.
void immersion_measure_crowding(Lattice *l, World *w);
