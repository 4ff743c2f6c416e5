#include "fluid/streamlines.h"

#include <stdlib.h>

#include "fluid/probe.h"

// Every `skip`th node, with one more row and column across a periodic side.
typedef struct {
    int skip, columns, rows;
    double *values;
    double least, most;
} Samples;

// Along the bottom row, and from there up each column, by the trapezoid rule.
static void integrate(Samples *s, const Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    double base = 0;
    for (int x = 0; x <= (s->columns - 1) * s->skip; x++) {
        int column = x % f->columns;
        if (x > 0)
            base -= (fluid_node_velocity(l, w, wrapped(column - 1, f->columns), 0).y +
                     fluid_node_velocity(l, w, column, 0).y) /
                    2;
        double value = base, before = 0;
        for (int y = 0; x % s->skip == 0 && y <= (s->rows - 1) * s->skip; y++) {
            double u = fluid_node_velocity(l, w, column, y % f->rows).x;
            value += y > 0 ? (before + u) / 2 : 0, before = u;
            if (y % s->skip == 0) s->values[y / s->skip * s->columns + x / s->skip] = value;
            s->least = lesser(s->least, value), s->most = greater(s->most, value);
        }
    }
}

static bool is_in_solid(const Lattice *l, const Fluid *f, int x, int y) {
    return !lattice_is_wet(l, fluid_node(f, x % f->columns, y % f->rows));
}

// Marching squares.
static bool trace_square(const Samples *s, const Lattice *l, const Fluid *f, int column, int row,
                         int count, Buffer *out) {
    double values[4], gap = (s->most - s->least) / count, low = INFINITY, high = -INFINITY;
    Vec points[4];
    int solid = 0;
    for (int k = 0; k < 4; k++) {
        int x = column + (k == 1 || k == 2), y = row + k / 2;
        values[k] = (s->values[y * s->columns + x] - s->least) / gap - 0.5;
        points[k] = fluid_point(f, x * s->skip, y * s->skip);
        low = lesser(low, values[k]), high = greater(high, values[k]);
        solid += is_in_solid(l, f, x * s->skip, y * s->skip);
    }
    for (int level = (int)ceil(low); solid < 3 && level < high; level++) {
        for (int k = 0; k < 4; k++) {
            double a = values[k] - level, b = values[(k + 1) % 4] - level;
            if ((a > 0) == (b > 0)) continue;
            Vec p = vec_mix(points[k], points[(k + 1) % 4], a / (a - b));
            if (!buffer_put(out, &p, sizeof p)) return false;
        }
    }
    return true;
}

bool streamlines_find(const Lattice *l, const World *w, int count, int most_across, Buffer *out) {
    const Fluid *f = w->fluid;
    int skip = (int)clamp(ceil(greater(f->columns, f->rows) / most_across), 1,
                          lesser(f->columns, f->rows) / 2);
    Samples s = {skip, (f->columns - !w->box.periodic_x) / skip + 1,
                 (f->rows - !w->box.periodic_y) / skip + 1, .least = INFINITY, .most = -INFINITY};
    if (!(s.values = calloc((size_t)s.columns * (size_t)s.rows, sizeof(double)))) return false;
    integrate(&s, l, w);
    bool ok = true, flows = s.most - s.least > 1e-13 * fluid_speed_unit(f);
    for (int row = 0; flows && ok && row + 1 < s.rows; row++) {
        for (int column = 0; ok && column + 1 < s.columns; column++)
            ok = trace_square(&s, l, f, column, row, count, out);
    }
    free(s.values);
    return ok;
}
