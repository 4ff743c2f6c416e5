// Distances between points and segments, and searches along outlines.
#pragma once

#include "base/ring.h"

// Where the segment from a to b is nearest to p, from 0 at a to 1 at b.
static inline double segment_nearest(Vec p, Vec a, Vec b) {
    Vec e = vec_sub(b, a);
    double along = vec_dot(vec_sub(p, a), e), length2 = vec_dot(e, e);
    if (along <= 0) return 0;
    return along >= length2 ? 1 : along / length2;
}

static inline double segment_distance(Vec p, Vec a, Vec b) {
    return vec_length(vec_step(vec_sub(p, a), -segment_nearest(p, a, b), vec_sub(b, a)));
}

// An outline holds p if this is true of an odd number of its edges.
static inline bool segment_passes_right_of(Vec p, Vec a, Vec b) {
    a = vec_sub(a, p), b = vec_sub(b, p);
    return (a.y > 0) != (b.y > 0) && (vec_cross(a, b) > 0) == (b.y > a.y);
}

// 0 when the segments ab and cd cross.
double segments_distance(Vec a, Vec b, Vec c, Vec d);

double ring_area(const Ring *r); // negative if clockwise, and 0 if open
double ring_perimeter(const Ring *r);
double ring_hull_perimeter(const Ring *r, Vec *scratch); // scratch holds 2 n points
double ring_turn(const Ring *r, int vertex); // in (-pi, pi], positive where it is convex
Vec ring_mean(const Ring *r);
Vec ring_centroid(const Ring *r, double *area); // of what a closed ring encloses
Bounds ring_bounds(const Ring *r);
Bounds ring_edge_bounds(const Ring *r, int first, int end);
bool ring_contains(const Ring *r, Vec p);

// Looks at edge i of `a` and edge j of `b`; returns true to end the search.
typedef bool EdgeVisitor(const Ring *a, int i, const Ring *b, int j, void *context);

// Visits at least every pair of edges within `margin` of each other. True if a visit ended it.
bool rings_search(const Ring *a, const Ring *b, double margin, EdgeVisitor *visit, void *context);

// The same within one outline, for i < j.
bool ring_search_self(const Ring *r, double margin, EdgeVisitor *visit, void *context);

// True if two edges that share no vertex meet; they are then in edges[0] and edges[1].
bool ring_crosses_itself(const Ring *r, int edges[2]);

// The least distance between two outlines, or between edges of one that share no vertex; but at
// most `enough`, which must be above 0.
double rings_gap(const Ring *a, const Ring *b, double enough);
double ring_self_gap(const Ring *r, double enough);

int ring_nearest_vertex(const Ring *r, Vec p);
