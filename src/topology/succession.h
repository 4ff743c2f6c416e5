// Puts new cells in the place of old ones, and hands on all that the old ones had.
#pragma once

#include "topology/draft.h"
#include "topology/surgery.h"

typedef struct {
    Cell cell; // with its constants and its shape, which the world takes over
    const Draft *draft;
    double share;  // of what the donors have in all
    bool respaced; // its constants suit edges of another length than the donor's
} Heir;

// The first heir takes the id of the first donor. Room must have been reserved, so nothing fails.
// Heirs get the donors' momentum, angular momentum, properties, outside forces, pins, bonds,
// the states of their contacts, and their host. The caller sees to their contents and their
// friction history. `made` gets the new cells.
void succeed(const Surgery *s, Cell *const *donors, int donor_count, const Heir *heirs,
             int heir_count, Cell **made);

// The sum of a value of each edge over a stretch of an outline, which may start before it does.
double sum_along(const double *values, int n, double from, double length);
