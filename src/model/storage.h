// Where a world keeps its quantities, and in what order its cells are stored.
//
// A quantity of the vertices is one long array, in which each cell has a run that is padded to
// MAX_LANES. Padding holds finite positions, and otherwise zeros.
#pragma once

#include "model/world.h"

// Rows are numbered with the built-in ones first, and then the world's own.
static inline int world_quantity_count(const World *w) {
    return BUILT_IN_QUANTITIES + (int)w->added.count;
}
static inline const Quantity *world_quantity(const World *w, int row) {
    return row < BUILT_IN_QUANTITIES ? &built_in_quantities[row]
                                     : &w->added.at[row - BUILT_IN_QUANTITIES].quantity;
}
int world_find_quantity(const World *w, const char *name); // -1 if there is none

// Gives every cell, present and future, one more quantity. Returns its row, or -1 on failure.
int world_add_quantity(World *w, const Quantity *quantity, Error *err);

// A cell's values of a row, of which there are quantity_length.
double *cell_values(const World *w, const Cell *c, int row);
static inline int quantity_length(const Quantity *q, const Cell *c) {
    return q->scope == PER_CELL ? 1 : q->only_if_pushed && !c->pushed ? 0 : c->n;
}

// Fails if more cells of n vertices would pass a limit or the machine's memory.
bool world_admits(const World *w, double cells, int n, Error *err);

// Each is false if out of memory.
bool world_reserve_vertices(World *w, size_t stored);
bool world_reserve_pushes(World *w);
void world_free_storage(World *w);

// Makes room for more cells of up to n vertices. Cells may move in storage.
bool world_reserve(World *w, int cells, int n, Error *err);

// Appends a cell whose vertices the caller then sets. Room must have been reserved.
Cell *world_append(World *w, Cell cell);

// The same for a cell that takes the place and the id of another. The old one's shape and history
// are the caller's to release, and its values can be read through a copy until cells next move.
Cell *world_replace(World *w, Cell *old, Cell cell);

// Closes the gaps that removed cells left, keeping the order.
void world_compact(World *w);

// Puts storage in an order in which neighbours in space are near in memory. Needs a compact world.
bool world_sort(World *w, Error *err);
