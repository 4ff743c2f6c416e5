// Makes two cells of one, once their outlines are known.
#pragma once

#include "model/world.h"

// A daughter's constants, with her `share` of what the mother has.
Cell daughter_of(const World *w, Cell mother, double share);

// The mother becomes the first daughter, and the second is returned. Room must have been reserved.
Cell *daughters_settle(World *w, Cell *mother, const Cell daughters[2], const Ring outlines[2],
                       double share);
