// A drop's spring evens its edges. That of a sticky drop (model/sliding.h) does so only within each
// stretch between two vertices that must stay: the ends of its contacts, its pins and its bonds. So
// those move freely, and the spring carries no load. Without it the vertices would crowd toward
// them for ever, and resampling would put them back.
#pragma once

#include "model/world.h"

// Makes room for the ends in every cell.
bool stretches_begin(World *w, Error *err);

// By vertex: 1 where a stretch ends, as the cell was last resampled. NULL unless the cell has
// stretches.
double *cell_stretch_ends(const World *w, const Cell *c);

// For each edge of a drop, the length that its spring pulls it to.
void drop_mean_edges(const World *w, const Cell *c, double *means);

// The first vertex of some stretch, and the number of edges in the one that starts at `first`.
int stretch_first(const double *ends, int n);
int stretch_edges(const double *ends, int n, int first);
