// What a cell reads of its neighbours, across its junctions.
#pragma once

#include "collide/junctions.h"

// A property of all the cells. One of vertices or edges is laid out as it is stored.
typedef struct {
    const double *values;
    Scope scope;
    bool by_index; // one of cells is in their order, and not as it is stored
} Signal;

static inline Signal stored_signal(const World *w, int row) {
    const AddedQuantity *added = &w->added.at[row - BUILT_IN_QUANTITIES];
    return (Signal){added->values, added->quantity.scope, false};
}

double signal_contact_length(const Junctions *all, const World *w, const Cell *c);

// The mean of its neighbours' means, weighted by the lengths of their junctions; 0 without any.
double signal_of_neighbours(const Junctions *all, const World *w, const Cell *c, Signal s);

// Sets `out`, for each of a cell's vertices or edges, to the value on the outline opposite. That
// fades to 0 with the cover, and is the mean where several are opposite.
void signal_facing(const Junctions *all, const World *w, const Cell *c, Signal s, Scope scope,
                   double *out);
