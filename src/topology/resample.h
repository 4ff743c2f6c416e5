// Gives an outline other vertices.
#pragma once

#include "topology/draft.h"
#include "topology/surgery.h"

// On demand, for a cell that no group holds.
Outcome cell_resample(const Surgery *s, int id, int n);

// The outline `now` comes from `places` along the cell's own, which is `was`.
Outcome cell_take_outline(const Surgery *s, int id, const Draft *was, const double *places,
                          const Draft *now);

// How many vertices an outline should have, with edges like those of a cell.
int remeshed_vertices(const Ring *ring, const World *w, const Cell *like, int least);

// Whether some edge is outside the range that the cell's material asks for.
bool cell_wants_remeshing(const World *w, const Cell *c);
// Resamples it, if that brings its edges nearer to that range.
Outcome cell_remesh(const Surgery *s, int id);

// Spreads vertices evenly over a rough outline, with edges as long as the cell's should be. False
// if that would take too many.
bool draft_even_out(Draft *to, const Draft *from, const World *w, const Cell *like);
