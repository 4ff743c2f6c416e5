#include "kinetics/arrays.h"

#include "expr/functions.h"

#define EACH_VECTOR _Pragma("GCC unroll 2") for (size_t i = 0; i < n; i += LANES)

static void combine(size_t n, double *out, double a, const double *x, double b, const double *y) {
    EACH_VECTOR v_store(out + i, v_fma(v_set(b), v_load(y + i), v_set(a) * v_load(x + i)));
}

static void add_product(size_t n, double *out, double factor, const double *x, const double *y) {
    EACH_VECTOR v_store(out + i, v_load(out + i) + v_set(factor) * v_load(x + i) * v_load(y + i));
}

static void multiply(size_t n, double *out, const double *x, const double *y) {
    EACH_VECTOR v_store(out + i, v_load(x + i) * v_load(y + i));
}

static void invert(size_t n, double *x) { EACH_VECTOR v_store(x + i, v_set(1) / v_load(x + i)); }

static void fill(size_t n, double *out, double value) {
    EACH_VECTOR v_store(out + i, v_set(value));
}

static double dot(size_t n, const double *x, const double *y) {
    Lanes sum = v_zero();
    EACH_VECTOR sum = v_fma(v_load(x + i), v_load(y + i), sum);
    return v_sum(sum);
}

static double least(size_t n, const double *x) {
    Lanes low = v_set(INFINITY);
    EACH_VECTOR low = v_min(low, v_load(x + i));
    return v_least(low);
}

static double size(size_t n, const double *x) {
    Lanes most = v_zero(), sum = most;
    EACH_VECTOR most = v_max(most, v_abs(v_load(x + i))), sum += v_load(x + i);
    return isnan(v_sum(sum)) ? INFINITY : v_most(most);
}

static double ratio(size_t n, const double *error, const double *x, double floor) {
    Lanes most = v_zero();
    EACH_VECTOR most =
        v_max(most, v_abs(v_load(error + i)) / (v_abs(v_load(x + i)) + v_set(floor)));
    return v_most(most);
}

const Arrays *SIMD_DEFINE(arrays)(void) {
    static const Arrays all = {combine, add_product, multiply, invert, fill,
                               dot,     least,       size,     ratio};
    return &all;
}
