// Each number is read once and written once, at the same place in its row but for one lane. So a
// step moves 144 bytes for each node, and the processor fetches no line only to overwrite it.
#include "fluid/collide.h"

#include "base/shuffle.h"

typedef struct {
    double *of[DIRECTIONS];
} Rows;

INLINE Rows rows_at(const Fluid *f, int row) {
    Rows rows;
    for (int i = 0; i < DIRECTIONS; i++) rows.of[i] = fluid_row(f, i, row);
    return rows;
}

INLINE Pair momentum_of(const Lanes *odd) {
    return (Pair){odd[EAST] + (odd[NORTH_EAST] - odd[NORTH_WEST]),
                  odd[NORTH] + (odd[NORTH_EAST] + odd[NORTH_WEST])};
}

// As fluid_kept_at. `fluidity` may be NULL.
INLINE Lanes kept_at(const double *fluidity, int x, double drag) {
    if (!fluidity) return v_set(1 / (1 + drag / 2));
    return v_load(fluidity + x) / (v_load(fluidity + x) + v_set(drag / 2));
}

void SIMD_DEFINE(measure_velocities)(Lattice *l, const Fluid *f, int row) {
    Rows rows = rows_at(f, row);
    Vec *out = l->velocities + fluid_node(f, 0, row), half = vec_scale(fluid_body_force(f), 0.5);
    const double *fluidity = f->fluidity ? f->fluidity + fluid_node(f, 0, row) : NULL;
    double drag = fluid_gap_drag(f);
    for (int x = 0, columns = f->columns; x < columns; x += LANES) {
        Lanes odd[WEST];
#pragma GCC unroll 4
        for (int i = EAST; i < WEST; i++)
            odd[i] = v_load(rows.of[i] + x) - v_load(rows.of[i + 4] + x);
        Pair j = momentum_of(odd), u = {j.x + v_set(half.x), j.y + v_set(half.y)};
        if (drag > 0)
            u = (Pair){u.x * kept_at(fluidity, x, drag), u.y * kept_at(fluidity, x, drag)};
        v_store_pair(&out[x].x, v_zip(u.x, u.y));
    }
}

typedef struct {
    Lanes speed2, density2;
} Peaks;

// The equilibrium is that of He and Luo, whose steady flows are incompressible. `kept`
// is NULL without a gap.
INLINE void collide(Lanes p[DIRECTIONS], Pair force, Lanes rate, const Lanes *kept, Peaks *peaks) {
    Lanes even[WEST], odd[WEST], half = v_set(0.5);
#pragma GCC unroll 4
    for (int i = EAST; i < WEST; i++) even[i] = p[i] + p[i + 4], odd[i] = p[i] - p[i + 4];
    Lanes density = p[REST] + ((even[EAST] + even[NORTH]) + (even[NORTH_EAST] + even[NORTH_WEST]));
    Pair j = momentum_of(odd), u = {v_fma(half, force.x, j.x), v_fma(half, force.y, j.y)};
    if (kept) {
        u = (Pair){*kept * u.x, *kept * u.y};
        force = (Pair){v_set(2) * (u.x - j.x), v_set(2) * (u.y - j.y)};
    }
    Lanes speed2 = pair_dot(u, u), common = v_fnma(v_set(1.5), speed2, density),
          keep = v_fnma(half, rate, half), odd_rate = v_set(2) - rate;
    peaks->speed2 = v_max(peaks->speed2, speed2);
    peaks->density2 = v_max(peaks->density2, density * density);
    Pair push = {v_fma(odd_rate, j.x, force.x), v_fma(odd_rate, j.y, force.y)};
    Lanes along[WEST] = {[EAST] = u.x, u.y, u.x + u.y, u.y - u.x},
          pushes[WEST] = {[EAST] = push.x, push.y, push.x + push.y, push.y - push.x},
          taken = v_zero();
#pragma GCC unroll 4
    for (int i = EAST; i < WEST; i++) {
        Lanes rest = v_fma(v_set(4.5) * along[i], along[i], common),
              same = v_fma(rate * v_set(WEIGHT[i]), rest, keep * even[i]),
              opposed = v_fnma(keep, odd[i], v_set(3 * WEIGHT[i]) * pushes[i]);
        p[i] = same + opposed, p[i + 4] = same - opposed;
        taken += same;
    }
    p[REST] = v_fnma(v_set(2), taken, density);
}

// Sends each population along its row. `last` holds the vector before, after its collision.
INLINE void stream(const Rows *rows, int x, const Lanes *p, Lanes *last) {
#pragma GCC unroll 9
    for (int i = 0; i < DIRECTIONS; i++) {
        if (STEP_X[i] == 0) v_store(rows->of[i] + x, p[i]);
        if (STEP_X[i] > 0) v_store(rows->of[i] + x, v_prev(last[i], p[i]));
        if (STEP_X[i] < 0 && x > 0) v_store(rows->of[i] + x - LANES, v_next(last[i], p[i]));
        last[i] = p[i];
    }
}

INLINE void step_row(const Lattice *l, const Fluid *f, int row, Peaks *peaks, bool stirred,
                     bool varied, bool shallow) {
    Rows rows = rows_at(f, row);
    int node = fluid_node(f, 0, row), columns = f->columns, x = 0;
    const uint8_t *wet = l->wet + node / 8;
    Vec body = fluid_body_force(f), *impulses = f->impulses + node;
    const Vec *velocities = l->velocities + node;
    const double *fluidity = varied ? f->fluidity + node : NULL,
                 *thickening = shallow ? l->thickening + node : NULL;
    double nu = fluid_nu(f), drag = fluid_gap_drag(f), first[DIRECTIONS] = {0};
    Lanes last[DIRECTIONS] = {0}, rate = v_set(even_rate(nu));
    for (; x < columns; x += LANES) {
        Lanes p[DIRECTIONS];
        Pair force = {v_set(body.x), v_set(body.y)};
#pragma GCC unroll 9
        for (int i = 0; i < DIRECTIONS; i++) p[i] = v_load(rows.of[i] + x);
        if (stirred) {
            __builtin_prefetch(velocities + x, 1, 2); // they are written after the next row
            Pair given = v_unzip(v_load(&impulses[x].x), v_load(&impulses[x].x + LANES));
            v_store_pair(&impulses[x].x, (Pair){v_zero(), v_zero()});
            force = (Pair){force.x + given.x, force.y + given.y};
        }
        if (varied || shallow) {
            Lanes own = v_set(1), lag = v_set(3 * nu);
            if (varied) own = v_load(fluidity + x);
            if (shallow) lag *= v_load(thickening + x);
            rate = own / v_fma(v_set(0.5), own, lag);
        }
        if (wet[x / 8] != 0xFF) {
            Mask real = v_mask((unsigned)wet[x / 8] >> x % 8);
#pragma GCC unroll 9
            for (int i = 0; i < DIRECTIONS; i++) p[i] = v_select(real, p[i], v_zero());
            force = (Pair){v_select(real, force.x, v_zero()), v_select(real, force.y, v_zero())};
        }
        Lanes kept = shallow ? kept_at(fluidity, x, drag) : v_zero();
        collide(p, force, rate, shallow ? &kept : NULL, peaks);
        if (x == 0)
            first[WEST] = p[WEST][0], first[NORTH_WEST] = p[NORTH_WEST][0],
            first[SOUTH_WEST] = p[SOUTH_WEST][0];
        stream(&rows, x, p, last);
    }
    stream(&rows, x, (Lanes[DIRECTIONS]){0}, last);
    for (int i = EAST; i < DIRECTIONS; i++) {
        if (STEP_X[i] > 0) rows.of[i][0] = rows.of[i][columns];
        if (STEP_X[i] < 0) rows.of[i][columns - 1] = first[i];
    }
}

Extremes SIMD_DEFINE(collide_rows)(Lattice *l, const Fluid *f, int first, int end,
                                   const uint8_t *wanted) {
    Peaks peaks = {v_zero(), v_zero()};
    Fluid next = *f;
    next.turn = wrapped(f->turn + 1, f->rows);
    for (int row = first; row < end; row++) {
        if (f->gap > 0 && f->fluidity)
            step_row(l, f, row, &peaks, true, true, true);
        else if (f->gap > 0)
            step_row(l, f, row, &peaks, true, false, true);
        else if (f->fluidity)
            step_row(l, f, row, &peaks, true, true, false);
        else if (l->stirred[row])
            step_row(l, f, row, &peaks, true, false, false);
        else
            step_row(l, f, row, &peaks, false, false, false);
        if (wanted && row - 1 > first && wanted[row - 1])
            SIMD_DEFINE(measure_velocities)(l, &next, row - 1);
    }
    return (Extremes){v_most(peaks.speed2), v_most(peaks.density2)};
}
