// What a floor and a ceiling do to the viscosity within the plane.
//
// With the fluid's own viscosity there, Brinkman's equation lets too much through a duct, since the
// profile over the height flattens beside a wall. So that viscosity is multiplied by a thickening:
// the factor with which a straight channel carries the flux of the exact series for a rectangular
// duct. It runs from 1 in a deep and narrow channel to 1.19 in a wide one.
#pragma once

#include "fluid/lattice.h"

// For a channel this many spacings wide. The fluid must have a gap.
double gap_thickening(const Lattice *l, const Fluid *f, double width);

// Sets l->thickening, once the cuts are listed. A node's channel is as wide as the shortest line of
// links through it from wall to wall. False if out of memory.
bool gap_fit(Lattice *l, const Fluid *f);
