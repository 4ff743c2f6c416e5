// The solver's iterations. Past a level's last point every coefficient is 0, so whole vectors may
// be stored there.
#include "base/simd.h"
#include "field/solver.h"

static const double DAMPING = 0.8;     // of Jacobi's sweeps
static const double LEAST_REACH = 0.3; // below which sweeps alone converge
// Of the error's energy: as a part of the guess's, and as one of the answer's own.
static const double TOLERANCE = 1e-8, ROUND_OFF = 1e-32;

enum { MAX_ITERATIONS = 5000 };

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`
#define EACH_LANES_OF(i, level) for (int i = 0; (i) < (level)->count; (i) += LANES)

// In differences, so that a uniform x loses nothing to round-off however large the weights are.
static void multiply(const Level *l, const double *x, double *out) {
    int row = l->columns;
    EACH_LANES_OF (i, l) {
        Lanes here = v_load(x + i), sum = v_load(l->own + i) * here;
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

SolverResult SIMD_DEFINE(solver_solve)(Solver *s, const double *b, double reach) {
    Level *l = s->levels, *last = l;
    find_smoothing(l);
    while (reach > LEAST_REACH && last->count > 1) {
        if (!level_coarsen(last + 1, last)) return SOLVER_OUT_OF_MEMORY;
        find_smoothing(++last);
        reach /= 4;
    }
    double *residual = l->b, goal = ROUND_OFF * dot(l, s->x, b), before = 0;
    multiply(l, s->x, s->product);
    combine(l, residual, b, -1, s->product);
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        cycle(l, last);
        double error = dot(l, residual, l->x);
        if (!isfinite(error)) break;
        if (iteration == 0) goal = greater(goal, TOLERANCE * error);
        if (error <= goal) return SOLVED;
        combine(l, s->direction, l->x, iteration ? error / before : 0,
                iteration ? s->direction : b);
        multiply(l, s->direction, s->product);
        double length = error / dot(l, s->direction, s->product);
        combine(l, s->x, s->x, length, s->direction);
        combine(l, residual, residual, -length, s->product);
        before = error;
    }
    return SOLVER_STALLED;
}
