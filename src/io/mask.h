// Label masks: PNG pictures in which each pixel holds the number of its cell, or 0.
#pragma once

#include "io/output.h"

enum { MAX_MASK_PIXELS = 1 << 27, MAX_MASK_STEPS = 20000000 };

// Appends the outer border of every patch of one label, as int32_t: the label, a count, and then
// that many x, y of pixel corners, one step apart. Messages complete "cannot read 'file': ".
bool mask_trace(Bytes file, Buffer *borders, Error *err);
