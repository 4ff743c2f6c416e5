// The surface-Voronoi tessellation: a cell's region holds the points that are nearer to its outline
// than to any other.
//
// Outlines are sampled finely, and a region is the union of its samples' ordinary Voronoi polygons.
// So the regions tile the box to round-off, and their borders are right to second order in the
// spacing.
#pragma once

#include "collide/grid.h"
#include "model/world.h"

typedef struct {
    int cell;            // its id
    size_t first, count; // of its outline, in Voronoi.points
    double area, perimeter;
} Region;

typedef struct {
    ARRAY(Region) regions; // in storage order
    ARRAY(Vec) points;
} Voronoi;

// Replaces the tessellation. The world must be compact, and its cells within the box's open axes.
bool measure_voronoi(const World *w, Voronoi *voronoi, Error *err);
void voronoi_free(Voronoi *voronoi);
