// The background flow, toward which drag pulls every vertex: the sum of its parts.
#pragma once

#include <stddef.h>

#include "model/box.h"

enum { MAX_FLOW_NODES = 1 << 24 };

typedef struct {
    bool on;
    Vec velocity;
    double shear, extension; // about `center`: u = (shear y + extension x, -extension y)
    Vec center;
    double channel;    // the peak of a parabola along x, which is 0 at and beyond the banks
    double bank[2];    // their y
    int columns, rows; // of the grid's nodes, which span `region`; 0 without a grid
    Bounds region;
    Vec *nodes; // row by row
} Flow;

static inline size_t flow_node_count(const Flow *flow) {
    return (size_t)flow->columns * (size_t)flow->rows;
}

// Beyond the grid's region, its edge holds. On a periodic axis, the grid repeats with the box.
Vec flow_at(const Flow *flow, const Box *box, Vec p);
