// Where the world's walls close the links of a mesh.
#pragma once

#include "model/world.h"

// Of the box and the walls, as they now are for a field. It is never 0.
uint64_t walls_signature(const Field *f, const World *w);

// Gives its mesh the world's box, and the flags and compartments that the walls make.
bool field_fit(Field *f, const World *w); // false if out of memory
