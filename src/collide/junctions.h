// Junctions: the stretches of outline that two cells share.
//
// A vertex stands for half of each of its edges. That length is shared in full where the skins
// touch, and fades to nothing as the gap opens to junction_width. As in smooth contact, the cover
// is summed over the other outline's edges, less its vertices. A junction's length is the mean of
// what its two outlines share, so it has a continuous slope. A sliding outline has a vertex where a
// junction ends, and shares its edges as force/attachments.h says.
#pragma once

#include "collide/grid.h"
#include "model/sliding.h"

static inline double junction_side_width(const Cell *c) {
    return material_slides(&c->material) ? adhesion_width(c) : c->material.thickness / 2;
}

// With half a thickness, what the fading adds at a corner of 120 degrees is nearly what the skins
// take away. So a junction of a hexagonal sheet is as long as the side of the tiling.
static inline double junction_width(const Cell *a, const Cell *b) {
    return (junction_side_width(a) + junction_side_width(b)) / 2;
}

// Fibres have no junctions, and neither has a content with its host.
static inline bool cells_may_join(const Cell *a, const Cell *b) {
    return a->shape && b->shape && !a->open && !b->open && a->host == b->host;
}

// A vertex, and the place on an edge of the other outline that it faces.
typedef struct {
    int vertex, edge;
    double along;
    double cover; // up to 1; negative for a corner that two edges have both counted
} Facing;

// Where one cell meets one image of another, or of itself. Side 1 is that image.
typedef struct {
    int cells[2]; // indices
    Image image;
    size_t first[3]; // the facings of side k are from first[k] up to first[k + 1], by vertex
    double shared[2];
} Junction;

static inline double junction_length(const Junction *j) {
    return (j->shared[0] + j->shared[1]) / 2;
}

// All of it is a cache.
typedef struct {
    ARRAY(Junction) list; // by their first cell, their second and its image
    ARRAY(Facing) facings;
    ARRAY(int) sides; // cell by cell: twice the index of a junction, plus which side the cell is
    ARRAY(int) first; // by cell, and one more: where its sides start

    ARRAY(Bounds) bounds; // by cell, with the reach of its skin
    ARRAY(int) near;
    FoundList found;
    Grid grid;
} Junctions;

void junctions_free(Junctions *all);

// Each replaces what `all` held, and returns false if out of memory. The second finds those of two
// cells alone, and leaves `sides` and `first` unset.
bool junctions_find(Junctions *all, const World *w);
bool junctions_between(Junctions *all, const World *w, const Cell *a, const Cell *b);

// The length that the first of two cells, by their ids, shares with all images of the second.
bool junction_share(Junctions *all, const World *w, int cell, int other, double *length);

// Fills in `count` points, at least 2, from end to end of the line between the two outlines. They
// lie beside the first cell, and go counter-clockwise round it.
void junction_trace(const Junctions *all, const Junction *j, const World *w, int count,
                    Vec *points);
