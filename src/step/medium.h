// The forces that cells get from what they are in: its flow, its heat, and their own crawling on
// it. They have no potential, so only steps feel them.
#pragma once

#include "step/integrate.h"

// Adds them to the tile's forces.
void medium_forces(const TileForces *f, const Motion *motion);
