// Long vectors, whose length is a multiple of MAX_LANES. Sums do not depend on the threads.
#pragma once

#include <stddef.h>

#include "base/machine.h"

SIMD_DECLARE(double, vectors_dot, (const double *a, const double *b, size_t length));

// out = p a + q b, where `out` may be either of them.
SIMD_DECLARE(void, vectors_mix,
             (double *out, double p, const double *a, double q, const double *b, size_t length));

// The same, returning the dot product of the result with c, which may be `out` too.
SIMD_DECLARE(double, vectors_mix_dot,
             (double *out, double p, const double *a, double q, const double *b, const double *c,
              size_t length));
// The largest x[i]^2 + y[i]^2.
SIMD_DECLARE(double, vectors_longest2, (const double *x, const double *y, size_t length));
