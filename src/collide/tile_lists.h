// The lists of one tile. Each is false if out of memory.
#pragma once

#include "collide/neighbours.h"

// Gives the tile a run of the listed cells.
void tile_set_cells(Tile *tile, const Neighbours *nb, int first, int end);

// Adds the pairs of the sections from `first` on, which are new, to the tiles that they concern.
bool tiles_add_pairs(Neighbours *nb, size_t first);

// If the tile was regrouped: finds its guests, and gives its lists their new local numbers.
bool tile_relocate(const Neighbours *nb, const World *w, Tile *tile);

// Finds the tile's pairs of sections in the grid, and its guests, and empties its other lists.
bool tile_find_pairs(const Neighbours *nb, const World *w, Tile *tile);

// Lists again the pairs that have a renewed section. `spare` gets the old lists.
bool tile_list_pairs(const Neighbours *nb, const World *w, Tile *tile, Tile *spare);

// The local number of a cell's first vertex.
int tile_first_local(const Tile *tile, const World *w, int cell);

void tile_free(Tile *tile);
