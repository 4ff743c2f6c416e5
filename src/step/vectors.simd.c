#include "step/vectors.h"

#include "base/simd.h"

double SIMD_DEFINE(vectors_dot)(const double *a, const double *b, size_t length) {
    enum { CHAINS = 4 }; // independent sums hide the latency of an addition
    Lanes sums[CHAINS] = {v_zero(), v_zero(), v_zero(), v_zero()};
    size_t i = 0;
    while (i + (size_t)CHAINS * LANES <= length) {
#pragma GCC unroll 4
        for (int k = 0; k < CHAINS; k++, i += LANES)
            sums[k] = v_fma(v_load(a + i), v_load(b + i), sums[k]);
    }
    for (; i < length; i += LANES) sums[0] = v_fma(v_load(a + i), v_load(b + i), sums[0]);
    return v_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

void SIMD_DEFINE(vectors_mix)(double *out, double p, const double *a, double q, const double *b,
                              size_t length) {
    for (size_t i = 0; i < length; i += LANES)
        v_store(out + i, v_fma(v_set(q), v_load(b + i), v_set(p) * v_load(a + i)));
}

double SIMD_DEFINE(vectors_mix_dot)(double *out, double p, const double *a, double q,
                                    const double *b, const double *c, size_t length) {
    Lanes sum = v_zero(), other = v_zero(); // they take turns, to hide the latency of an addition
    for (size_t i = 0; i < length; i += LANES) {
        Lanes mixed = v_fma(v_set(q), v_load(b + i), v_set(p) * v_load(a + i));
        v_store(out + i, mixed);
        Lanes next = v_fma(mixed, v_load(c + i), other);
        other = sum;
        sum = next;
    }
    return v_sum(sum + other);
}

double SIMD_DEFINE(vectors_longest2)(const double *x, const double *y, size_t length) {
    Lanes most = v_zero();
    for (size_t i = 0; i < length; i += LANES)
        most = v_max(most, v_dot(v_load(x + i), v_load(y + i), v_load(x + i), v_load(y + i)));
    return v_most(most);
}
