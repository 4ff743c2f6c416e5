// How one set of things is shared among the points of a mesh: the cells, or the points of a finer
// mesh.
#pragma once

#include "model/world.h"

typedef struct {
    int point;
    double weight;
} Share;

typedef struct {
    size_t first, end; // of its shares, whose weights sum to 1
    double inside;     // the part of it that is in the box; at 0 it has the points nearest to it
} Footprint;

typedef struct {
    ARRAY(Footprint) list;
    ARRAY(Share) shares;
    ARRAY(double) cover; // scratch
} Footprints;

void footprints_free(Footprints *f);

// Each is false if out of memory. Nothing has a share in a point behind a wall.
bool footprints_of_cells(Footprints *f, const Mesh *m, const World *w);
bool footprints_of_squares(Footprints *f, const Mesh *m, const Mesh *fine, const World *w);

static inline double footprint_mean(const Footprints *f, size_t index, const double *values) {
    const Share *s = f->shares.at + f->list.at[index].first,
                *end = f->shares.at + f->list.at[index].end;
    double even = 0, odd = 0;
    for (; s + 1 < end; s += 2)
        even += s[0].weight * values[s[0].point], odd += s[1].weight * values[s[1].point];
    return (s < end ? even + s->weight * values[s->point] : even) + odd;
}
