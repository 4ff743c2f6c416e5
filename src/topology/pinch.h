// Splits a drop where its neck has closed.
#pragma once

#include "topology/surgery.h"

// A quick test, which every drop with a neck passes.
bool cell_may_pinch(const World *w, const Cell *c);
// The larger part goes on as the cell. It is refused if no neck has closed.
Outcome cell_pinch(const Surgery *s, int id);
