// Junctions whose tension a script has set. Each has one record for each of its two cells.
#pragma once

#include "base/error.h"

typedef struct World World;

typedef struct {
    int cell, other; // ids
    double tension;  // of the whole junction
    // The part of the cell's outline that the junction had when it was set. It stands for the
    // junction in the cell's perimeter, which therefore does not pull there. Below 0 if not known.
    double length;
} Hold;

// The holds of one cell, in order of the other.
typedef struct {
    Hold *first, *end;
} Holds;

Holds holds_of(const World *w, int cell);
Hold *hold_find(const World *w, int cell, int other); // NULL if there is none
bool hold_put(World *w, Hold hold);                   // false if out of memory

// A new cell gets the holds of its mother. False if out of memory.
bool holds_inherit(World *w, int mother, int daughter);
