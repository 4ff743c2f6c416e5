// Cell division.
#pragma once

#include "model/cell.h"

// Cuts a free cell through its centre along `axis` or, if that is zero, across its long axis. The
// cell goes on as the daughter on the left of the cut, and the other is returned. Both lie within
// the mother's outline, so they cross nothing. A failure changes nothing.
Cell *cell_divide(World *w, int id, Vec axis, Error *err);
