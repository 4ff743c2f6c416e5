// Joins two cells that touch.
#pragma once

#include "topology/surgery.h"

// The first goes on, with its constants, and the second is removed.
Outcome cell_merge(const Surgery *s, int id, int other);
