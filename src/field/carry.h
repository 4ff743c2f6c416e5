// What moves a field without changing its amount: the box, and walls that pass over its points.
#pragma once

#include "model/world.h"

// Makes `to`, which has the same size, what `from` becomes in the world's present box and walls.
bool field_carry(Field *to, const Field *from, const World *w); // false if out of memory
