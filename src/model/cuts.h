// A closed outline reaches a hole by a cut: an edge that it runs along both ways. A cut is no wall.
#pragma once

#include "base/geometry.h"

// Empties the bounds of each cut. The last of the `pieces` + 1 points is the first again. False if
// memory runs out.
bool cuts_hide(const Vec *points, int pieces, Bounds *bounds);
