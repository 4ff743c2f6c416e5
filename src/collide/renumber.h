// Carries a tile's lists over a change in which cells there are. Cells that stay keep their order,
// and so do their entries; only their numbers change.
#pragma once

#include "collide/neighbours.h"

// What has become of a cell. The last two are added to the numbers that it had.
typedef struct {
    int cell; // -1 if it has gone
    int sections, vertices;
} Renumbering;

// Drops the entries of cells that have gone, and renumbers all but the local vertices. `to` is by
// the old cells, as nb->sections still is. Sets `regrouped` if a pair went.
SIMD_DECLARE(void, tile_renumber, (const Neighbours *nb, const Renumbering *to, Tile *tile));
