// A cell's mass, drag and loads are on its vertices, but belong to its body. Where vertices slide
// freely they would run to one side, and leave half of the body behind. So the body carries them:
// a force is shared evenly among the vertices, and its opposite acts as a hydrostatic pressure.
#pragma once

#include "force/forces.h"

// A fluid gives its own cells their pressure, and a group holds its cells rigid.
static inline bool cell_is_hydrostatic(const World *w, const Cell *c) {
    return material_slides(&c->material) && !c->group && !world_is_immersed(w);
}

// Returns the way from the mean of the vertices to the centroid.
Vec hydrostatic_carry(const TileForces *f, const Cell *c, Vec force);
