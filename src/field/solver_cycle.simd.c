// The solver's iterations. Past a level's last point every coefficient is 0, so whole vectors may
// be stored there.
#include <string.h>

#include "base/simd.h"
#include "field/solver.h"

static const double DAMPING = 0.8;         // of Jacobi's sweeps
static const double LEAST_REACH = 0.3;     // below which sweeps alone converge
static const double LEAST_ENERGY = 1e-280; // below which its products underflow

enum { MAX_ITERATIONS = 5000 };

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`
#define EACH_LANES_OF(i, level) for (int i = 0; (i) < (level)->count; (i) += LANES)

// In differences, so that a uniform x loses nothing to round-off however large the weights are.
INLINE void multiply_with(const Level *l, bool own, const double *x, double *out) {
    int row = l->columns;
    EACH_LANES_OF (i, l) {
        Lanes here = v_load(x + i), sum = v_zero();
        if (own) sum = v_load(l->own + i) * here;
        sum = v_fma(v_load(l->right + i), here - v_load(x + i + 1), sum);
        sum = v_fma(v_load(l->right + i - 1), here - v_load(x + i - 1), sum);
        sum = v_fma(v_load(l->up + i), here - v_load(x + i + row), sum);
        v_store(out + i, v_fma(v_load(l->up + i - row), here - v_load(x + i - row), sum));
    }
    for (size_t k = 0; k < l->wraps.count; k++) {
        Wrap wrap = l->wraps.at[k];
        double flow = wrap.weight * (x[wrap.from] - x[wrap.to]);
        out[wrap.from] += flow, out[wrap.to] -= flow;
    }
}

static void multiply(const Level *l, const double *x, double *out) {
    multiply_with(l, true, x, out);
}

static void find_smoothing(const Level *l) {
    double *diagonal = l->smoothing;
    EACH_LANES_OF (i, l)
        v_store(diagonal + i, v_load(l->own + i) + v_load(l->right + i) + v_load(l->right + i - 1) +
                                  v_load(l->up + i) + v_load(l->up + i - l->columns));
    for (size_t k = 0; k < l->wraps.count; k++) {
        Wrap wrap = l->wraps.at[k];
        diagonal[wrap.from] += wrap.weight, diagonal[wrap.to] += wrap.weight;
    }
    EACH_LANES_OF (i, l) {
        Lanes sum = v_load(diagonal + i);
        v_store(diagonal + i, v_select(v_less(v_zero(), sum), v_set(DAMPING) / sum, v_zero()));
    }
}

static void pass_down(const Level *coarse, const Level *fine) {
    multiply(fine, fine->x, fine->spare);
    double *left = fine->spare;
    EACH_LANES_OF (i, fine) v_store(left + i, v_load(fine->b + i) - v_load(left + i));
    for (size_t row = 0, columns = (size_t)fine->columns; row < (size_t)coarse->rows; row++) {
        const double *restrict lower = left + 2 * row * columns, *restrict upper = lower + columns;
        double *restrict out = coarse->b + row * (size_t)coarse->columns;
        for (size_t k = 0; k < columns / 2; k++)
            out[k] = (lower[2 * k] + upper[2 * k]) + (lower[2 * k + 1] + upper[2 * k + 1]);
        if (columns & 1) out[columns / 2] = lower[columns - 1] + upper[columns - 1];
    }
}

static void pass_up(const Level *coarse, const Level *fine) {
    for (size_t row = 0, columns = (size_t)fine->columns; row < (size_t)fine->rows; row++) {
        const double *restrict in = coarse->x + row / 2 * (size_t)coarse->columns;
        double *restrict out = fine->x + row * columns;
        for (size_t k = 0; k < columns / 2; k++) out[2 * k] += in[k], out[2 * k + 1] += in[k];
        if (columns & 1) out[columns - 1] += in[columns / 2];
    }
}

// Gives the first level an x for its b.
static void cycle(const Level *first, const Level *last) {
    for (const Level *l = first; l <= last; l++) {
        EACH_LANES_OF (i, l) v_store(l->x + i, v_load(l->smoothing + i) * v_load(l->b + i));
        if (l < last) pass_down(l + 1, l);
    }
    for (ptrdiff_t k = last - first; k >= 0; k--) {
        const Level *l = first + k;
        if (l < last) pass_up(l + 1, l);
        multiply(l, l->x, l->spare);
        EACH_LANES_OF (i, l)
            v_store(l->x + i, v_fma(v_load(l->smoothing + i),
                                    v_load(l->b + i) - v_load(l->spare + i), v_load(l->x + i)));
    }
}

static double dot(const Level *l, const double *a, const double *b) {
    Lanes sum = v_zero();
    EACH_LANES_OF (i, l) sum = v_fma(v_load(a + i), v_load(b + i), sum);
    return v_sum(sum);
}

// out = a + factor * b
static void combine(const Level *l, double *out, const double *a, double factor, const double *b) {
    EACH_LANES_OF (i, l) v_store(out + i, v_fma(v_set(factor), v_load(b + i), v_load(a + i)));
}

bool SIMD_DEFINE(solver_prepare)(Solver *s, double reach) {
    Level *last = s->levels;
    find_smoothing(last);
    while (reach > LEAST_REACH && last->count > 1) {
        if (!level_coarsen(last + 1, last)) return false;
        find_smoothing(++last);
        reach /= 4;
    }
    s->coarsest = (int)(last - s->levels);
    return true;
}

void SIMD_DEFINE(solver_spread)(Solver *s, const double *values, double *out) {
    const Level *l = s->levels;
    for (int i = 0; i < l->count; i++) s->x[i] = -values[i];
    multiply_with(l, false, s->x, out);
}

bool SIMD_DEFINE(solver_solve)(Solver *s, const double *b, SolverGoal goal) {
    const Level *l = s->levels;
    size_t bytes = (size_t)l->count * sizeof *b;
    double *residual = memcpy(l->b, b, bytes), energy = 0, before = 0;
    memset(s->x, 0, bytes);
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        cycle(l, l + s->coarsest);
        double error = dot(l, residual, l->x);
        if (!isfinite(error)) break;
        if (error <= goal.error * goal.error + goal.part * goal.part * energy + LEAST_ENERGY)
            return true;
        combine(l, s->direction, l->x, iteration ? error / before : 0,
                iteration ? s->direction : l->x);
        multiply(l, s->direction, s->product);
        double length = error / dot(l, s->direction, s->product);
        combine(l, s->x, s->x, length, s->direction);
        combine(l, residual, residual, -length, s->product);
        energy += length * error, before = error;
    }
    for (const Level *own = l; own <= l + s->coarsest; own++) { // whose padding may be spoilt
        double *arrays[] = {own->x, own->b, own->spare, s->x, s->direction, s->product};
        for (int k = 0; k < 6; k++) memset(arrays[k], 0, (size_t)padded(own->count) * sizeof *b);
    }
    return false;
}
