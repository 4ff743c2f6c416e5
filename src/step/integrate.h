// Turns a tile's forces into its next velocities and positions.
#pragma once

#include "force/forces.h"

// With dt = 0, the motion only brings velocities level with positions.
Motion motion_for(const World *w, double drag, double dt);

// Writes the trial's velocities and positions, StepLimits.speed and StepLimits.stiffness of each
// cell that is free.
SIMD_DECLARE(void, integrate, (const TileForces *f, const Motion *motion));

// Carries the trial's cells by a strain, which adds to their StepLimits.speed.
SIMD_DECLARE(void, carry_cells, (const TileForces *f, Strain strain, double dt));

// Sets only each cell's StepLimits.stiffness.
SIMD_DECLARE(void, note_stiffness, (const TileForces *f));
