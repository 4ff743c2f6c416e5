// Which vertex follows which. Nothing else closes an outline, and ring_lanes.h does the same a
// vector at a time. Edge i joins vertex i to the one after it.
//
// A fibre is an open ring. Its last vertex is followed by itself, and its first comes after itself.
// So it has an edge for each vertex too, but the last has no length.
#pragma once

#include "base/vec.h"

static inline int ring_after(int i, int n) { return i + 1 == n ? 0 : i + 1; }
static inline int ring_before(int i, int n) { return (i == 0 ? n : i) - 1; }

// The vertex `places` on from i, for places >= 0; and how many places it is from i on to j.
static inline int ring_ahead(int i, int places, int n) { return (i + places) % n; }
static inline int ring_places(int i, int j, int n) { return j >= i ? j - i : j - i + n; }

// The most edges that lie between two vertices, the shorter way round.
static inline int ring_furthest(int n, bool open) { return open ? n - 1 : n / 2; }

// An outline, seen moved by `shift`.
typedef struct {
    const double *x, *y;
    int n;
    Vec shift;
    const double *to_x, *to_y; // if set, where a step takes it: bounds then cover both ends
    bool open;
} Ring;

// ring_after and ring_before know nothing of open ends, and these do.
static inline int ring_next(const Ring *r, int i) { return i + 1 < r->n ? i + 1 : r->open ? i : 0; }
static inline int ring_prior(const Ring *r, int i) {
    return i > 0 ? i - 1 : r->open ? 0 : r->n - 1;
}
static inline int ring_edge_count(const Ring *r) { return r->n - r->open; }
static inline bool ring_is_tip(const Ring *r, int i) {
    return r->open && (i == 0 || i == r->n - 1);
}

static inline Vec ring_point(const Ring *r, int i) {
    return vec_add((Vec){r->x[i], r->y[i]}, r->shift);
}
static inline Vec ring_end(const Ring *r, int i) { return ring_point(r, ring_next(r, i)); }
static inline Vec ring_previous(const Ring *r, int i) { return ring_point(r, ring_prior(r, i)); }
static inline Vec ring_edge(const Ring *r, int i) {
    return vec_sub(ring_end(r, i), ring_point(r, i));
}
static inline Vec ring_target(const Ring *r, int i) {
    return vec_add((Vec){r->to_x[i], r->to_y[i]}, r->shift);
}
