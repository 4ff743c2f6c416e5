// What moves a field without changing its amount: the box, and walls that pass over its points.
#pragma once

#include "field/currents.h"

// Makes `to`, which has the same size, what `from` becomes in the world's present box and walls.
// False if out of memory.
bool field_carry(Field *to, const Field *from, Currents *c, const World *w);
