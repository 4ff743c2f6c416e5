// The smooth outlines that stand in for polygons where a cell meets a wall.
#pragma once

#include "model/path.h"

// A drop's is the uniform cubic B-spline of its vertices. Along each edge it is taken as this many
// chords, whose ends are blends of the edge's two vertices and the two beside them.
enum { SPLINE_CHORDS = 17, BLENDED = 4 }; // odd, so that each joint has a nearer vertex

typedef struct {
    Vec ends[2];
    int index;
} Chord;

// The ends of all the chords along an edge, and the share of each vertex in one of them.
void spline_points(const Vec vertices[BLENDED], Vec points[SPLINE_CHORDS + 1]);
void spline_weights(int point, double weights[BLENDED]);

// Bounds how far that part of the spline is from the edge.
static inline double spline_stray(const Ring *r, int edge) {
    Vec own = ring_edge(r, edge), first = vec_sub(own, ring_edge(r, ring_before(edge, r->n))),
        second = vec_sub(own, ring_edge(r, ring_after(edge, r->n)));
    return sqrt(greater(vec_dot(first, first), vec_dot(second, second))) / 6;
}

// A curve's is a cubic Hermite spline through its samples, with tangents from central differences.
// A joint that turns by over 20 degrees is a corner.
// Of the thinnest skin: how close its samples' chords are kept to a curve, and a bound on how far
// they are from its spline, which allows for the time between two counts of them.
#define CURVE_SAGITTA 0.02
#define CURVE_STRAY 0.1

#define CORNER_SLOPE 0.364

typedef struct {
    Vec points[2];
    int others[2];   // the pieces before and after it, or -1
    Vec tangents[2]; // of any length
    bool smooth[2];  // at each end, the next piece has the same tangent
    Vec beside[2];   // their chords, or zero
} Bow;

static inline Bow curve_bow(const Path *path, int piece) {
    const Vec *p = path->points;
    int last = path->pieces - 1;
    bool loops = path->closed || path->endless;
    Bow bow = {.points = {p[piece], p[piece + 1]}};
    Vec own = vec_sub(p[piece + 1], p[piece]);
    int *others = bow.others;
    others[0] = piece > 0 ? piece - 1 : loops ? last : -1;
    others[1] = piece < last ? piece + 1 : loops ? 0 : -1;
    for (int end = 0; end < 2; end++) {
        if (others[end] >= 0) bow.beside[end] = vec_sub(p[others[end] + 1], p[others[end]]);
        bow.smooth[end] =
            fabs(vec_cross(own, bow.beside[end])) < CORNER_SLOPE * vec_dot(own, bow.beside[end]);
        bow.tangents[end] = bow.smooth[end] ? vec_add(own, bow.beside[end]) : own;
    }
    for (int end = 0; end < 2; end++) { // at a corner or a free end, it bends as a circle would
        Vec other = bow.tangents[!end];
        if (!bow.smooth[end] && bow.smooth[!end])
            bow.tangents[end] =
                vec_step(vec_scale(other, -1), 2 * vec_dot(other, own) / vec_dot(own, own), own);
    }
    return bow;
}

// How much of a corner a sample is, to a cell whose edges have some length: in proportion to its
// turn, so that the sum does not depend on the sampling. It fades out from a radius of one edge to
// one of ten, which the vertices alone can follow. `growth` is its logarithm's rate of change.
double curve_cornerness(const Path *path, int piece, const Bow *bow, int end, double edge,
                        double *growth);

typedef struct {
    Vec point, tangent, bend; // and its first two derivatives
} BowPoint;

BowPoint bow_at(const Bow *bow, double place);

// The place in a span at which the bow is at right angles to the way to p. `ahead` is how far p is
// ahead of each end of the span, along the tangent there; the two must differ in sign.
double bow_foot(const Bow *bow, Vec p, Portion span, const double ahead[2]);
