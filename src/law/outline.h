// Batches of the vertices or edges of a run of cells.
#pragma once

#include "law/batch.h"

// Moves a batch on to the next cells, short of `limit`. False if there are none. To start, set
// `end` to the first cell.
SIMD_DECLARE(bool, outline_next, (Batch * b, const Cell *limit));

// Runs a law on those of the cells that it suits.
SIMD_DECLARE(void, outline_run, (Batch * b, const CompiledLaw *law));

// A variable of the vertices or edges.
SIMD_DECLARE(const double *, outline_values, (Batch * b, What what));

// Any that a site reads. `room` is there to be filled, if need be.
SIMD_DECLARE(const double *, outline_read, (Batch * b, Site site, Variable v, double *room));

// Where a cell's elements start in the batch's arrays.
static inline int outline_offset(const Batch *b, const Cell *c) {
    return c->first - b->first->first;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `c` is a name being declared
#define EACH_OUTLINE(c, b) for (const Cell *c = (b)->first; (c) < (b)->end; (c)++)
// NOLINTEND(bugprone-macro-parentheses)
