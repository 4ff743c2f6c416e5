// The vector type of `.simd.c` files. `Lanes` holds LANES doubles and takes + - * / directly.
// The compiler never contracts a * b + c, so every rounding is the one written.
//
//   v_prev(before, v)   v moved one lane up, with the last lane of `before` coming in
//   v_next(v, after)    v moved one lane down, with the first lane of `after` coming in
//   v_first(count)      a mask of the first `count` lanes, for 0 <= count <= LANES
//   v_bits(mask)        the mask as an integer, lane 0 lowest;  v_mask(bits) undoes it
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/machine.h"

#define INLINE static inline __attribute__((always_inline))

#if defined(SIMD_BUILD_AVX512)
#include <immintrin.h>
#define SIMD_DEFINE(name) name##_avx512
enum { LANES = 8 };
typedef __m512d Lanes;
typedef __mmask8 Mask;

INLINE Lanes v_set(double a) { return _mm512_set1_pd(a); }
INLINE Lanes v_fma(Lanes a, Lanes b, Lanes c) { return _mm512_fmadd_pd(a, b, c); }
INLINE Lanes v_fnma(Lanes a, Lanes b, Lanes c) { return _mm512_fnmadd_pd(a, b, c); }
INLINE Lanes v_min(Lanes a, Lanes b) { return _mm512_min_pd(a, b); }
INLINE Lanes v_max(Lanes a, Lanes b) { return _mm512_max_pd(a, b); }
INLINE Mask v_less(Lanes a, Lanes b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
INLINE Mask v_first(int count) { return (Mask)((1U << count) - 1); }
INLINE unsigned v_bits(Mask m) { return m; }
INLINE Mask v_mask(unsigned bits) { return (Mask)bits; }
INLINE Lanes v_select(Mask m, Lanes yes, Lanes no) { return _mm512_mask_blend_pd(m, no, yes); }
INLINE Lanes v_prev(Lanes before, Lanes v) {
    return (Lanes)_mm512_alignr_epi64((__m512i)v, (__m512i)before, 7);
}
INLINE Lanes v_next(Lanes v, Lanes after) {
    return (Lanes)_mm512_alignr_epi64((__m512i)after, (__m512i)v, 1);
}
INLINE double v_sum(Lanes a) { return _mm512_reduce_add_pd(a); }
INLINE double v_least(Lanes a) { return _mm512_reduce_min_pd(a); }
INLINE double v_most(Lanes a) { return _mm512_reduce_max_pd(a); }

// The 14-bit estimate, corrected by the series of 1/sqrt(1 - e) to third order.
INLINE Lanes v_rsqrt(Lanes a) {
    Lanes y = _mm512_rsqrt14_pd(a);
    Lanes e = v_fnma(a * y, y, v_set(1));
    return v_fma(y * e, v_fma(e, v_fma(e, v_set(5.0 / 16), v_set(3.0 / 8)), v_set(0.5)), y);
}

#elif defined(SIMD_BUILD_AVX2)
#include <immintrin.h>
#define SIMD_DEFINE(name) name##_avx2
enum { LANES = 4 };
typedef __m256d Lanes;
typedef __m256d Mask;

INLINE Lanes v_set(double a) { return _mm256_set1_pd(a); }
INLINE Lanes v_fma(Lanes a, Lanes b, Lanes c) { return _mm256_fmadd_pd(a, b, c); }
INLINE Lanes v_fnma(Lanes a, Lanes b, Lanes c) { return _mm256_fnmadd_pd(a, b, c); }
INLINE Lanes v_min(Lanes a, Lanes b) { return _mm256_min_pd(a, b); }
INLINE Lanes v_max(Lanes a, Lanes b) { return _mm256_max_pd(a, b); }
INLINE Mask v_less(Lanes a, Lanes b) { return _mm256_cmp_pd(a, b, _CMP_LT_OQ); }
INLINE Mask v_first(int count) { return v_less(_mm256_setr_pd(0, 1, 2, 3), v_set(count)); }
INLINE unsigned v_bits(Mask m) { return (unsigned)_mm256_movemask_pd(m); }
INLINE Mask v_mask(unsigned bits) {
    __m256i own = _mm256_setr_epi64x(1, 2, 4, 8);
    return (Mask)_mm256_cmpeq_epi64(_mm256_set1_epi64x(bits) & own, own);
}
INLINE Lanes v_select(Mask m, Lanes yes, Lanes no) { return _mm256_blendv_pd(no, yes, m); }
INLINE Lanes v_prev(Lanes before, Lanes v) {
    return _mm256_shuffle_pd(_mm256_permute2f128_pd(before, v, 0x21), v, 5);
}
INLINE Lanes v_next(Lanes v, Lanes after) {
    return _mm256_shuffle_pd(v, _mm256_permute2f128_pd(v, after, 0x21), 5);
}
INLINE Lanes v_halves(Lanes a) { return _mm256_permute2f128_pd(a, a, 1); }
INLINE double v_sum(Lanes a) {
    a += v_halves(a);
    return a[0] + a[1];
}
INLINE double v_least(Lanes a) {
    a = v_min(a, v_halves(a));
    return a[0] < a[1] ? a[0] : a[1];
}
INLINE double v_most(Lanes a) {
    a = v_max(a, v_halves(a));
    return a[0] > a[1] ? a[0] : a[1];
}
INLINE Lanes v_rsqrt(Lanes a) { return v_set(1) / _mm256_sqrt_pd(a); }

#else
#define SIMD_DEFINE(name) name##_portable
#define SIMD_ONCE // marks what a file defines once, and not for each path
enum { LANES = 2 };
typedef double Lanes __attribute__((vector_size(16)));
typedef int64_t Mask __attribute__((vector_size(16)));

INLINE Lanes v_set(double a) { return (Lanes){a, a}; }
INLINE Lanes v_fma(Lanes a, Lanes b, Lanes c) { return a * b + c; }
INLINE Lanes v_fnma(Lanes a, Lanes b, Lanes c) { return c - a * b; }
INLINE Mask v_less(Lanes a, Lanes b) { return (Mask)(a < b); }
INLINE Mask v_first(int count) { return v_less((Lanes){0, 1}, v_set(count)); }
INLINE unsigned v_bits(Mask m) { return (unsigned)((m[0] & 1) | (m[1] & 2)); }
INLINE Mask v_mask(unsigned bits) {
    return (Mask){-(int64_t)(bits & 1), -(int64_t)(bits >> 1 & 1)};
}
INLINE Lanes v_select(Mask m, Lanes yes, Lanes no) {
    return (Lanes)((m & (Mask)yes) | (~m & (Mask)no));
}
INLINE Lanes v_min(Lanes a, Lanes b) { return v_select(v_less(a, b), a, b); }
INLINE Lanes v_max(Lanes a, Lanes b) { return v_select(v_less(b, a), a, b); }
INLINE Lanes v_prev(Lanes before, Lanes v) { return (Lanes){before[1], v[0]}; }
INLINE Lanes v_next(Lanes v, Lanes after) { return (Lanes){v[1], after[0]}; }
INLINE double v_sum(Lanes a) { return a[0] + a[1]; }
INLINE double v_least(Lanes a) { return a[0] < a[1] ? a[0] : a[1]; }
INLINE double v_most(Lanes a) { return a[0] > a[1] ? a[0] : a[1]; }
INLINE Lanes v_rsqrt(Lanes a) { return v_set(1) / (Lanes){sqrt(a[0]), sqrt(a[1])}; }
#endif

// Unlike a store through memcpy, a store through this type is known to change only doubles.
typedef double LooseLanes
    __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));

INLINE Lanes v_load(const double *p) { return *(const LooseLanes *)p; }
INLINE void v_store(double *p, Lanes v) { *(LooseLanes *)p = v; }
INLINE Lanes v_zero(void) { return v_set(0); }
INLINE Lanes v_dot(Lanes ax, Lanes ay, Lanes bx, Lanes by) { return v_fma(ax, bx, ay * by); }
INLINE Lanes v_cross(Lanes ax, Lanes ay, Lanes bx, Lanes by) { return v_fnma(ay, bx, ax * by); }

// The bits that are set. The portable path may have no instruction for it, and most of its masks
// are of two.
INLINE unsigned v_count(uint64_t bits) {
    return LANES == 2 && bits < 4 ? (unsigned)(bits - bits / 2)
                                  : (unsigned)__builtin_popcountll(bits);
}
