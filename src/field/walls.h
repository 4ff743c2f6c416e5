// Where the world's walls close the links of a mesh.
#pragma once

#include "model/world.h"

// Of the box and the walls as they are now. It is never 0.
uint64_t walls_signature(const World *w);

// Gives a mesh the world's box, and the flags and compartments that its walls make.
bool mesh_fit(Mesh *m, const World *w); // false if out of memory
