// Rest shapes for cells that get other vertices. Each gives `heir` its n, shape and scale, and the
// constants that keep it as stiff as `old` is. False if out of memory.
#pragma once

#include "topology/draft.h"

// For an outline that follows `old`'s own draft through these places. At rest it stays at rest.
bool rest_follow(Cell *heir, const World *w, const Cell *old, const Draft *marked,
                 const double *places, const Draft *outline);
// For any outline: the old rest shape, scaled to the heir's rest area and turned to fit.
bool rest_refit(Cell *heir, const World *w, const Cell *old, const Draft *outline);

// The vertex of an outline that best stands for the first of a rest shape with as many.
int rest_best_start(const Ring *outline, const Ring *rest);
