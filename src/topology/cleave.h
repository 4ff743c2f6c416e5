// The outlines of a cell's two daughters.
#pragma once

#include "topology/surgery.h"

typedef struct {
    double x[MAX_VERTICES + 2], y[MAX_VERTICES + 2];
    int n;
} Outline;

static inline Ring outline_ring(const Outline *o) {
    return (Ring){.x = o->x, .y = o->y, .n = o->n};
}

Vec ring_short_axis(const Ring *ring);

// The part on the side of the centre that `normal` points to, less a strip for the skins. It has as
// many vertices as the mother, and lies within her. False if it is not one simple piece.
bool cleave(const Ring *mother, double thickness, Vec normal, Outline *daughter);

// Gives such a part an `area`, on its own side of the cut. With a `roundness` of 1 it also takes
// the mother's rest shape, and with 0 it keeps its own.
void regrow(Outline *daughter, const World *w, const Cell *mother, Vec normal, double area,
            double roundness);
