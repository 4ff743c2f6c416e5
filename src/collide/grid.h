// A hashed grid of bounding boxes. It works in open space, at any mix of sizes, and finds every
// periodic image.
#pragma once

#include "base/memory.h"
#include "model/box.h"

typedef struct {
    Bounds bounds;   // moved into the box
    Image image;     // by this
    int column, row; // of its first bin
} GridItem;

typedef struct {
    int next, item, column, row;
} GridNode;

typedef struct {
    Box box;
    double bins_per_length;
    Bounds all;
    ARRAY(GridItem) items; // numbered in order of insertion
    ARRAY(GridNode) nodes;
    ARRAY(int) heads; // a power of two of them
    ARRAY(int) large; // items that would fill too many bins, which every query looks at
} Grid;

// This image of this item overlaps the query.
typedef struct {
    int item;
    Image image;
} Found;

typedef ARRAY(Found) FoundList;

// Each returns false if memory runs out.
bool grid_reset(Grid *grid, const Box *box, double typical_size, size_t expected_items);
bool grid_insert(Grid *grid, Bounds bounds);
bool grid_move(Grid *grid, int item, Bounds bounds);

// Replaces `found` with the overlaps among the items outside [skip_from, skip_to), in order of item
// and then of image.
bool grid_query(const Grid *grid, Bounds bounds, int skip_from, int skip_to, FoundList *found);
void grid_free(Grid *grid);

// The geometric mean of many sizes, near enough: a few giants or dwarfs do not sway it.
typedef struct {
    double bits, count;
} TypicalSize;

void typical_size_add(TypicalSize *t, double size);
double typical_size(const TypicalSize *t);
