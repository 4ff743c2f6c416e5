#include "fluid/streamlines.h"

#include <stdlib.h>

#include "fluid/probe.h"

// The stream function at every `skip`th node, with one more row and column across a periodic side.
typedef struct {
    int skip, columns, rows;
    double *values;
    Vec *rises; // from each to the next along x, and along y
    double least, most;
} Samples;

// The flux between a node and that `skip` further on, by the trapezoid rule.
static Vec rise_from(const Lattice *l, const World *w, int x, int y, int skip) {
    const Fluid *f = w->fluid;
    Vec sum = {0, 0};
    for (int k = 0; k <= skip; k++) {
        double weight = k == 0 || k == skip ? 0.5 : 1;
        sum.x -= weight * fluid_node_velocity(l, w, (x + k) % f->columns, y % f->rows).y;
        sum.y += weight * fluid_node_velocity(l, w, x % f->columns, (y + k) % f->rows).x;
    }
    return sum;
}

// Along the bottom row, and from there up each column.
static void integrate(Samples *s, const Lattice *l, const World *w) {
    for (int y = 0, i = 0; y < s->rows; y++) {
        for (int x = 0; x < s->columns; x++, i++) {
            s->rises[i] = rise_from(l, w, x * s->skip, y * s->skip, s->skip);
            s->values[i] = y > 0   ? s->values[i - s->columns] + s->rises[i - s->columns].y
                           : x > 0 ? s->values[i - 1] + s->rises[i - 1].x
                                   : 0;
        }
    }
}

// The velocities have a little divergence where an outline pushes hard, and that would run up the
// whole column as a kink. These sweeps go toward the best fit to the fluxes along both axes.
static void relax(Samples *s) {
    enum { SWEEPS = 32 };
    double *v = s->values;
    for (int half = 0; half < 2 * SWEEPS; half++) {
        for (int y = 0, up = s->columns; y < s->rows; y++) {
            for (int x = (y + half) % 2; x < s->columns; x += 2) {
                int i = y * up + x;
                double sum = 0, count = 0;
                if (x > 0) sum += v[i - 1] + s->rises[i - 1].x, count++;
                if (y > 0) sum += v[i - up] + s->rises[i - up].y, count++;
                if (x + 1 < s->columns) sum += v[i + 1] - s->rises[i].x, count++;
                if (y + 1 < s->rows) sum += v[i + up] - s->rises[i].y, count++;
                v[i] += 1.8 * (sum / count - v[i]);
            }
        }
    }
    for (int i = 0; i < s->columns * s->rows; i++)
        s->least = lesser(s->least, v[i]), s->most = greater(s->most, v[i]);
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
    size_t size = (size_t)s.columns * (size_t)s.rows;
    s.values = calloc(size, sizeof *s.values), s.rises = calloc(size, sizeof *s.rises);
    bool ok = s.values && s.rises;
    if (ok) integrate(&s, l, w), relax(&s);
    bool flows = s.most - s.least > 1e-13 * fluid_speed_unit(f);
    for (int row = 0; flows && ok && row + 1 < s.rows; row++) {
        for (int column = 0; ok && column + 1 < s.columns; column++)
            ok = trace_square(&s, l, f, column, row, count, out);
    }
    free(s.values), free(s.rises);
    return ok;
}
