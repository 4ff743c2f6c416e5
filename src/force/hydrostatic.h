// A cell's mass, drag and weight are on its vertices, but belong to its body. Where vertices slide
// freely they would run to one side, and leave half of the body behind. So such a cell's centre is
// its centroid, and is made to move with the mean of its vertices' velocities (step/fix_sliding.c).
// The forces that go with that keep its energy: the net force on the cell is shared evenly among
// its vertices, and the opposite acts on its outline as a hydrostatic pressure.
#pragma once

#include "force/forces.h"

// Adds the two. An even force of the opposite sign on the vertices is then one on the centroid.
void hydrostatic_carry(const TileForces *f, const Cell *c, Vec force);
