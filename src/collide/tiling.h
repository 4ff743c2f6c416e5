// Splits a world's cells into sections and tiles. Each is false if out of memory.
#pragma once

#include "collide/neighbours.h"

// Starts afresh, with no lists. Each thread gets the same number of tiles, of about the same size.
bool tiling_make(Neighbours *nb, const World *w);

// Follows a change of some cells, and keeps the lists of the others. Cells stay in their tiles, and
// new ones join the last. Their sections, from `first_new` on, have yet to be measured and paired.
bool tiling_follow(Neighbours *nb, const World *w, size_t *first_new);

// Whether the tiles still suit the world's size and share it out evenly.
bool tiling_is_even(const Neighbours *nb, const World *w);
