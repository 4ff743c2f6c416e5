// Arithmetic on arrays whose length is a multiple of MAX_LANES. The result may be an operand.
#pragma once

#include <stddef.h>

#include "base/machine.h"

typedef struct {
    void (*combine)(size_t n, double *out, double a, const double *x, double b, const double *y);
    void (*add_product)(size_t n, double *out, double factor, const double *x, const double *y);
    void (*multiply)(size_t n, double *out, const double *x, const double *y);
    void (*invert)(size_t n, double *x);
    void (*fill)(size_t n, double *out, double value);
    double (*dot)(size_t n, const double *x, const double *y);
    double (*least)(size_t n, const double *x);
    double (*size)(size_t n, const double *x); // the largest magnitude; infinite if any is NaN
    // The largest |error| / (|x| + floor).
    double (*ratio)(size_t n, const double *error, const double *x, double floor);
} Arrays;

SIMD_DECLARE(const Arrays *, arrays, (void));
