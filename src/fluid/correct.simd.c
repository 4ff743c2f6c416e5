// The passes over the lattice that fluid/compressibility.h needs.
#include "base/simd.h"
#include "fluid/collide.h"

enum { CHUNK = 512 }; // nodes, which stay in the nearest cache

// Some strips of one row that lie within a chunk of columns, from `column` on.
typedef struct {
    Strip *first, *end;
    int column, count;
} Batch;

INLINE Batch batch_from(Strip *first, const Strip *end) {
    Batch b = {first, first, first->column / LANES * LANES, 0};
    for (; b.end < end && b.end->column + b.end->count <= b.column + CHUNK; b.end++)
        b.count = b.end->column + b.end->count - b.column;
    return b;
}

// With `added`, each node's density first rises by that.
INLINE void weigh(const Fluid *f, int row, Batch b, const double *added) {
    double densities[CHUNK], *of[DIRECTIONS];
    for (int i = 0; i < DIRECTIONS; i++) of[i] = fluid_row(f, i, row) + b.column;
    for (int x = 0; x < b.count; x += LANES) {
        Lanes sum = v_zero(), more = added ? v_load(added + x) : v_zero();
#pragma GCC unroll 9
        for (int i = 0; i < DIRECTIONS; i++) {
            Lanes p = v_load(of[i] + x);
            if (added) v_store(of[i] + x, p = v_fma(v_set(WEIGHT[i]), more, p));
            sum += p;
        }
        v_store(densities + x, sum);
    }
    for (Strip *s = b.first; s < b.end; s++) {
        const double *own = densities + (s->column - b.column);
        double sum = 0, moment = 0;
        for (int k = s->count - 1; k >= 0; k--) moment += sum, sum += own[k];
        s->sum = sum, s->moment = moment;
    }
}

void SIMD_DEFINE(weigh_strips)(Lattice *l, const Fluid *f, int row) {
    Coarse *c = &l->coarse;
    for (int i = c->row_starts.at[row], end = c->row_starts.at[row + 1]; i < end;) {
        Batch b = batch_from(c->strips.at + i, c->strips.at + end);
        weigh(f, row, b, NULL);
        i += (int)(b.end - b.first);
    }
}

void SIMD_DEFINE(correct_strips)(Lattice *l, const Fluid *f, int row, const double *solution,
                                 double now, double before) {
    Coarse *c = &l->coarse;
    double added[CHUNK], *last = f->corrections + fluid_node(f, 0, row);
    for (int i = c->row_starts.at[row], end = c->row_starts.at[row + 1]; i < end;) {
        Batch b = batch_from(c->strips.at + i, c->strips.at + end);
        for (int x = 0; x < b.count; x += LANES) v_store(added + x, v_zero());
        for (const Strip *s = b.first; s < b.end; s++) {
            Vec line = strip_line(s, solution);
            for (int x = s->column, stop = x + s->count; x < stop; x++) {
                added[x - b.column] = now * line.x - before * last[x];
                last[x] = line.x, line.x += line.y;
            }
        }
        weigh(f, row, b, added);
        i += (int)(b.end - b.first);
    }
}
