// The outlines of a cell's two daughters.
#pragma once

#include "topology/draft.h"

Vec ring_short_axis(const Ring *ring);

// The part on the side of the centre that `normal` points to, less a strip for the skins. It has as
// many vertices as the mother, numbered to fit her rest shape, and lies within her. False if it is
// not one simple piece.
bool cleave(const World *w, const Cell *mother, Vec normal, Draft *daughter);

// Gives such a part an `area`, on its own side of the cut. With a `roundness` of 1 it also takes
// the mother's rest shape, and with 0 it keeps its own.
void regrow(Draft *daughter, const World *w, const Cell *mother, Vec normal, double area,
            double roundness);
