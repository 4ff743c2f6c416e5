// Passing numbers between points and the lattice, through the nine nodes around each point. The
// weights are those of Roma, Peskin and Berger. A node behind a wall stands for that wall.
#pragma once

#include "fluid/lattice.h"

// The coordinates must have room to be read in whole vectors.
typedef struct {
    const double *x, *y;
    int count;
} Markers;

// A grid's values at the markers. With `walls`, a wall has its velocity in lattice units, and else
// 0.
SIMD_DECLARE(void, markers_read,
             (const Lattice *l, const World *w, const Vec *grid, bool walls, Markers at,
              VecArray out));

// Adds `scale` times their amounts to the fluid's impulses. With `walls`, a wall gathers its share.
SIMD_DECLARE(void, markers_give,
             (Lattice * l, World *w, bool walls, Markers at, VecArray amounts, double scale));

SIMD_DECLARE(double, longest_edge, (const Ring *ring));
