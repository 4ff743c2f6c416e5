// Making and reading bundles. The points of a link's candidates lie close together along two
// outlines. So a bundle names two windows of LANES vertices on each, and every lane picks its
// points out of those: a few loads and shuffles then fetch what would take dozens of loads.
#pragma once

#include "base/shuffle.h"
#include "collide/neighbours.h"

typedef enum { PICK_VERTEX, PICK_START, PICK_BEFORE, PICK_END } Pick;

// Where a link's outlines are stored: their first vertices, and how many each has.
typedef struct {
    int first, n;
} Stored;

#if defined(SIMD_BUILD_AVX512) || defined(SIMD_BUILD_AVX2)
enum { NO_PLACE = 1 << 16 };

// A ring's last window is its last LANES vertices, so that two windows hold any three in a row.
INLINE int window_of(Stored ring, int i) {
    int last = ring.n > LANES ? ring.n - LANES : 0;
    return ring.first + ((i & -LANES) < last ? i & -LANES : last);
}

// The place of vertex i in two windows, of which the second is free while it equals the first.
INLINE unsigned place_in(int windows[2], Stored ring, int i) {
    unsigned in_first = (unsigned)(ring.first + i - windows[0]);
    if (in_first < LANES) return in_first;
    if (windows[1] == windows[0]) windows[1] = window_of(ring, i);
    unsigned in_second = (unsigned)(ring.first + i - windows[1]);
    return in_second < LANES ? LANES + in_second : NO_PLACE;
}

// Adds a candidate, numbered along its rings. False if there is no room; an empty bundle has.
INLINE bool bundle_add(Bundle *b, Stored points, Stored outline, Candidate c) {
    int *near = b->of.windows.first, *far = near + 2;
    if (b->count == LANES) return false;
    if (b->count == 0) {
        near[0] = near[1] = window_of(points, c.vertex);
        far[0] = far[1] = window_of(outline, c.start);
    }
    unsigned picks = place_in(near, points, c.vertex);
    picks |= place_in(far, outline, c.start) << 4 * PICK_START;
    picks |= place_in(far, outline, c.before) << 4 * PICK_BEFORE;
    picks |= place_in(far, outline, c.end) << 4 * PICK_END;
    if (picks >= NO_PLACE) return false;
    uint16_t *lane = b->of.windows.picks + (size_t)b->count++ * (MAX_LANES / LANES);
    // AVX2 shuffles the two halves of a double one by one.
    lane[0] = (uint16_t)(LANES == 4 ? 2 * picks : picks);
    if (LANES == 4) lane[1] = (uint16_t)(2 * picks + 0x1111);
    return true;
}

// For when the two outlines have moved in storage by so many places.
INLINE void bundle_move(Bundle *b, int points, int outline) {
    for (int i = 0; i < 4; i++) b->of.windows.first[i] += i < 2 ? points : outline;
}

INLINE Lanes pick_from(const double *at, const Bundle *b, Pick which) {
    const int *windows = b->of.windows.first + (which == PICK_VERTEX ? 0 : 2);
    Lanes first = v_load(at + windows[0]), second = v_load(at + windows[1]);
    __m128i all = _mm_loadu_si128((const __m128i *)b->of.windows.picks);
#ifdef SIMD_BUILD_AVX512
    return _mm512_permutex2var_pd(first, _mm512_srli_epi64(_mm512_cvtepu16_epi64(all), 4 * which),
                                  second);
#else
    __m256i picks = _mm256_cvtepu16_epi32(all), places = _mm256_srli_epi32(picks, 4 * (int)which);
    return (Lanes)_mm256_blendv_ps(_mm256_permutevar8x32_ps((__m256)first, places),
                                   _mm256_permutevar8x32_ps((__m256)second, places),
                                   (__m256)_mm256_slli_epi32(picks, 28 - 4 * (int)which));
#endif
}

#else
// With two lanes and no shuffles, a bundle holds the numbers of its points themselves.
INLINE bool bundle_add(Bundle *b, Stored points, Stored outline, Candidate c) {
    if (b->count == LANES) return false;
    int *lane = b->of.points[b->count++];
    lane[PICK_VERTEX] = points.first + c.vertex, lane[PICK_START] = outline.first + c.start;
    lane[PICK_BEFORE] = outline.first + c.before, lane[PICK_END] = outline.first + c.end;
    return true;
}

INLINE void bundle_move(Bundle *b, int points, int outline) {
    for (int lane = 0; lane < b->count; lane++) {
        for (int i = 0; i < 4; i++) b->of.points[lane][i] += i == PICK_VERTEX ? points : outline;
    }
}

INLINE Lanes pick_from(const double *at, const Bundle *b, Pick which) {
    return (Lanes){at[b->of.points[0][which]], at[b->of.points[1][which]]};
}
#endif

// One of the points of each candidate. Lanes past the bundle's count hold some other vertex.
INLINE Pair bundle_pick(const Bundle *b, VecArray of, Pick which) {
    return (Pair){pick_from(of.x, b, which), pick_from(of.y, b, which)};
}
