// A cell's mass, drag and weight are on its vertices, but belong to its body. Where vertices slide
// freely they would run to one side, and leave half of the body behind. So such a cell's centre is
// its centroid, and is made to move with the mean of its vertices' velocities (step/fix_sliding.c).
// The forces that go with that keep its energy: the net force on the cell is shared evenly among
// its vertices, and the opposite acts on its outline as a hydrostatic pressure.
#pragma once

#include "base/block.h"
#include "force/forces.h"

// What a vertex gets of a force on the centroid, about which the ring is given.
static inline Block hydrostatic_share(const Ring *ring, int i, double area) {
    Vec before = ring_previous(ring, i), here = ring_point(ring, i), after = ring_end(ring, i);
    return block_scale(
        block_add(block_outer(vec_perp(vec_sub(here, before)), vec_step(before, 2, here)),
                  block_outer(vec_perp(vec_sub(after, here)), vec_step(after, 2, here))),
        -1 / (6 * area));
}

// Adds the two. An even force of the opposite sign on the vertices is then one on the centroid.
void hydrostatic_carry(const TileForces *f, const Cell *c, Vec force);
