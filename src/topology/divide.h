// Cell division.
#pragma once

#include "topology/surgery.h"

// Cuts a free cell through its centre along `axis` or, if that is zero, across its long axis. The
// cell goes on as the daughter on the left of the cut. Its contents are divided or dealt out, and
// its own event comes last.
Outcome cell_divide(const Surgery *s, int id, Vec axis);
