// Rounds the corners of a polyline, each by a run of short segments.
#pragma once

#include "base/memory.h"
#include "model/path.h"

typedef struct {
    ARRAY(Vec) points;
    ARRAY(Vec) earlier; // where each of them was, if the definition has earlier corners
    bool closed;
} Rounded;

// Free the arrays in either case.
bool fillet_round(const PathDef *def, Rounded *out, const char *label, Error *err);
