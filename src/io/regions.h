// The geometry of drawings, by GEOS. Shapes come and go as little-endian well-known binary (WKB).
// Messages complete "cannot read 'file': ".
#pragma once

#include "io/output.h"

typedef enum {
    // These give a shape.
    REGION_UNION,        // of the parts of a
    REGION_DIFFERENCE,   // a without b
    REGION_INTERSECTION, // of a and b
    REGION_BUFFER,       // all within `distance` of a
    REGION_FACES,        // the polygons into which the lines of a divide what they enclose
    // These give doubles, for each part of a.
    REGION_INNER_POINT, // x and y, if possible `distance` from its edge
    REGION_VALID,       // 1 if it neither crosses nor touches itself, and else 0
    REGION_COVERED,     // 1 if none of it is outside b
    REGION_MET,         // 1 if any of it is in b
    REGION_NEIGHBOURS,  // how many parts of b have bounds that meet its own
    REGION_CLEARANCE,   // the least distance of a vertex from another edge
} RegionOperation;

typedef struct {
    RegionOperation operation;
    Bytes a, b;
    double distance, miter_limit;
    int cap, join; // as GEOS numbers them
} RegionTask;

bool regions_compute(const RegionTask *task, Buffer *out, Error *err);
