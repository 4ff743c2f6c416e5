// Walls that change their shape: curves in time, and what is tied to an outline that is replaced.
#pragma once

#include "step/sim.h"

// Samples each curve as finely as its shape, the cells and the fluid now call for.
bool curves_refine(Sim *sim, Error *err);

// Gives a wall another curve at once, unless it would pass through a cell. It takes over the curve,
// whether or not it succeeds.
bool wall_set_curve(Sim *sim, int index, Curve *curve, Error *err);

// Takes a wall's move, with the friction anchors and the bonds that are tied to it.
void wall_take_move(Sim *sim, int index, Move *move, bool new_box);
