// ring.h, a vector at a time. A ring's values are stored in whole vectors, and `block` is the
// vertex at which one starts.
#pragma once

#include "base/ring.h"
#include "base/simd.h"

INLINE int ring_last_block(int n) { return (n - 1) & -LANES; }

// The lanes that hold vertices.
INLINE Mask ring_lanes(int block, int n) { return v_first(n - block < LANES ? n - block : LANES); }

// Given the values one place further on in storage, those of the vertices after the block's.
INLINE Lanes ring_close(Lanes further, double first, int block, int n) {
    return n - block > LANES ? further : v_select(v_first(n - block - 1), further, v_set(first));
}

INLINE Lanes ring_load_after(const double *values, int block, int n) {
    return ring_close(v_load(values + block + 1), values[0], block, n);
}

// The same two for a ring that may be open: the lanes that hold edges, and the values at their
// ends.
INLINE Mask ring_edge_lanes(const Ring *r, int block) {
    return ring_lanes(block, ring_edge_count(r));
}
INLINE Lanes ring_load_next(const Ring *r, const double *values, int block) {
    return ring_close(v_load(values + block + 1), values[ring_next(r, r->n - 1)], block, r->n);
}

// What comes before the first block, for v_prev: from the last block, or from the stored values.
INLINE Lanes ring_before_first(Lanes last, int n) {
    return v_set(last[n - 1 - ring_last_block(n)]);
}
INLINE Lanes ring_load_before_first(const double *values, int n) { return v_set(values[n - 1]); }

// Writes a ring out again and again, to `length` values, so that a load at any offset follows it.
INLINE void ring_unroll(double *out, const double *values, int n, int length) {
    for (int start = 0; start < length; start += n) {
        for (int i = 0; i < n && start + i < length; i += LANES)
            v_store(out + start + i, v_load(values + i));
    }
}

// Of a value at each vertex, summed from `origin` so that little is lost.
INLINE double ring_lanes_mean(const double *values, int n, double origin) {
    Lanes sum = v_zero();
    for (int i = 0; i < n; i += LANES)
        sum += v_select(ring_lanes(i, n), v_load(values + i) - v_set(origin), v_zero());
    return origin + v_sum(sum) / n;
}
