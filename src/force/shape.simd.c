// Edge, bending, area and tension forces. Each edge i gets one vector g_i, and the force on vertex
// i is g_i - g_(i-1), so a cell's forces cancel to round-off.
#include "base/ring_lanes.h"
#include "base/turning.h"
#include "force/rounding.h"
#include "force/terms.h"
#include "model/stretches.h"

SIMD_DECLARE(void, shape_forces, (const TileForces *f));

enum { EDGE, BEND, AREA, TENSION };

// A batch's scratch stays in the first-level cache.
enum { BATCH_VERTICES = 256, BATCH_CELLS = BATCH_VERTICES / MAX_LANES };

// By edge, or for `torque` by vertex. `mid` is twice the edge's midpoint, from the first vertex.
typedef struct {
    double *tx, *ty, *per_length, *pull, *mid_x, *mid_y, *torque;
} Scratch;

typedef struct {
    Lanes twice_area, stiffness, stretch2, length;
} Sums;

// The constants that the passes work with, after users' laws and the rounding of drops.
typedef struct {
    int n;
    double k_edge, k_bend, k_area, tension, scale;
    const double *rest_length;
    bool open;
    Nest nest;
} Constants;

INLINE Constants constants_of(const TileForces *f, const Cell *c, bool plain) {
    const Material *m = &c->material;
    Constants k = {c->n,
                   plain ? m->k_edge : material_k_edge(m),
                   m->k_bend,
                   m->k_area,
                   plain ? m->tension : material_tension(m),
                   m->drop ? 0 : c->scale,
                   .rest_length = c->shape->length};
    if (plain) return k;
    k.open = c->open;
    if (f->nests) k.nest = f->nests[cell_index(f, c)];
    if (is_replaced(f, c, ON_EDGE)) k.k_edge = 0;
    if (is_replaced(f, c, ON_ANGLE)) k.k_bend = 0;
    if (is_replaced(f, c, ON_CELL)) k.k_area = 0;
    k.k_bend += rounding_stiffness(f, c);
    return k;
}

// In the last block of a ring, lanes past the end become the first vertex, which closes the ring.
// A fibre's closing edge is given no length and no direction, so it has no force.
INLINE void measure_edges(const Constants *c, Ring ring, Scratch s, int i, bool last, Sums *sums) {
    Lanes x0 = v_set(ring.x[0]), y0 = v_set(ring.y[0]);
    Lanes ax = v_load(ring.x + i) - x0, bx = v_load(ring.x + i + 1) - x0;
    Lanes ay = v_load(ring.y + i) - y0, by = v_load(ring.y + i + 1) - y0;
    Mask real = ring_lanes(i, c->n);
    if (last) {
        ax = v_select(real, ax, v_zero()), bx = ring_close(bx, 0, i, c->n);
        ay = v_select(real, ay, v_zero()), by = ring_close(by, 0, i, c->n);
    }
    Lanes dx = bx - ax, dy = by - ay, length2 = v_dot(dx, dy, dx, dy),
          per_length = v_rsqrt(length2);
    if (last) per_length = v_select(ring_lanes(i, c->n - c->open), per_length, v_zero());
    Lanes length = length2 * per_length,
          stretch = v_fnma(v_set(c->scale), v_load(c->rest_length + i), length);
    v_store(s.tx + i, dx * per_length);
    v_store(s.ty + i, dy * per_length);
    v_store(s.per_length + i, per_length);
    v_store(s.pull + i, v_fma(v_set(c->k_edge), stretch, v_set(c->tension)));
    v_store(s.mid_x + i, ax + bx);
    v_store(s.mid_y + i, ay + by);
    sums->twice_area += v_cross(ax, ay, bx, by);
    sums->stretch2 = v_fma(stretch, stretch, sums->stretch2);
    sums->length += length;
    // The stiffest modes: a zigzag against bending and tension, and breathing against the fluid.
    Lanes zigzag = per_length * v_fma(per_length, v_set(16 * c->k_bend), v_set(4 * c->tension));
    double k_area = c->k_area + c->nest.k_area;
    sums->stiffness = v_max(sums->stiffness, v_fma(length2, v_set(k_area * c->n), zigzag));
}

// Returns the squares of the bends, summed by lane.
INLINE Lanes measure_turns(const Cell *c, double stiffness, Scratch s, bool plain) {
    int n = c->n;
    Lanes bent2 = v_zero();
    if (stiffness == 0) {
        for (int i = 0; i < n; i += LANES) v_store(s.torque + i, v_zero());
        return bent2;
    }
    Lanes before_x = ring_load_before_first(s.tx, n), before_y = ring_load_before_first(s.ty, n),
          k_bend = v_set(stiffness);
    const double *rest = c->material.drop ? NULL : c->shape->angle;
    for (int i = 0; i < n; i += LANES) {
        Lanes tx = v_load(s.tx + i), ty = v_load(s.ty + i), px = v_prev(before_x, tx),
              py = v_prev(before_y, ty);
        Lanes cosine = v_dot(px, py, tx, ty);
        if (n - i < LANES) cosine = v_select(v_first(n - i), cosine, v_set(1));
        Lanes sine = v_cross(px, py, tx, ty);
        if (!plain && c->open) // a tip has one edge, and does not turn
            cosine =
                v_select(v_less(v_zero(), v_dot(sine, cosine, sine, cosine)), cosine, v_set(1));
        Lanes at_rest =
            rest ? v_load(rest + i) : v_select(ring_lanes(i, n), v_set(2 * PI / n), v_zero());
        Lanes bent = turning_angle(sine, cosine) - at_rest;
        v_store(s.torque + i, k_bend * bent);
        bent2 = v_fma(bent, bent, bent2);
        before_x = tx, before_y = ty;
    }
    return bent2;
}

typedef struct {
    Lanes x, y;
} EdgeVector;

INLINE EdgeVector edge_vector(Scratch s, int i, Lanes next_torque, Lanes half_pressure) {
    Lanes tx = v_load(s.tx + i), ty = v_load(s.ty + i), pull = v_load(s.pull + i);
    Lanes shear = (v_load(s.torque + i) - next_torque) * v_load(s.per_length + i);
    return (EdgeVector){v_fma(half_pressure, v_load(s.mid_y + i), v_fnma(shear, ty, pull * tx)),
                        v_fnma(half_pressure, v_load(s.mid_x + i), v_fma(shear, tx, pull * ty))};
}

INLINE void spread_forces(int n, Scratch s, double pressure, VecArray force, double *stiffness) {
    int last = ring_last_block(n);
    Lanes half_pressure = v_set(pressure / 2), tail = v_load(s.torque + last);
    EdgeVector closing =
        edge_vector(s, last, ring_close(v_next(tail, tail), s.torque[0], last, n), half_pressure);
    EdgeVector before = {ring_before_first(closing.x, n), ring_before_first(closing.y, n)};
    for (int i = 0; i < last; i += LANES) {
        EdgeVector g = edge_vector(s, i, v_next(v_load(s.torque + i), v_load(s.torque + i + LANES)),
                                   half_pressure);
        v_store(force.x + i, g.x - v_prev(before.x, g.x));
        v_store(force.y + i, g.y - v_prev(before.y, g.y));
        v_store(stiffness + i, v_zero());
        before = g;
    }
    Mask real = v_first(n - last);
    v_store(force.x + last, v_select(real, closing.x - v_prev(before.x, closing.x), v_zero()));
    v_store(force.y + last, v_select(real, closing.y - v_prev(before.y, closing.y), v_zero()));
    v_store(stiffness + last, v_zero());
}

static double unevenness(const World *w, const Cell *c) {
    double sum = 0, means[MAX_VERTICES];
    Ring ring = world_ring(w, c);
    drop_mean_edges(w, c, means);
    for (int i = 0; i < c->n; i++) sum += pow(vec_length(ring_edge(&ring, i)) - means[i], 2);
    return sum;
}

INLINE Scratch scratch_at(const Workspace *space, int at) {
    double *r = space->ring + at;
    const size_t stride = RING_STRIDE;
    return (Scratch){r,
                     r + stride,
                     r + 2 * stride,
                     r + 3 * stride,
                     r + 4 * stride,
                     r + 5 * stride,
                     r + 6 * stride};
}

// Each pass over a ring is a long chain of dependent operations. Taking several cells through one
// pass before starting the next gives the processor independent chains to overlap.
INLINE void batch_forces(const TileForces *f, int first, int end, bool tally, bool plain) {
    const Cell *cells = f->world->cells.at;
    int origin = cells[first].first;
    double pressure[BATCH_CELLS], k_bend[BATCH_CELLS];
    for (int index = first; index < end; index++) {
        const Cell *c = &cells[index];
        __builtin_prefetch(c + 12), __builtin_prefetch(&c[12].material.tension);
        Constants m = constants_of(f, c, plain);
        bool drop = c->material.drop;
        k_bend[index - first] = m.k_bend;
        Ring ring = world_ring(f->world, c);
        Scratch s = scratch_at(f->space, c->first - origin);
        Sums sums = {v_zero(), v_zero(), v_zero(), v_zero()};
        int last = ring_last_block(c->n);
        for (int i = 0; i < last; i += LANES) measure_edges(&m, ring, s, i, false, &sums);
        measure_edges(&m, ring, s, last, true, &sums);
        if (!plain && material_has_stretches(&c->material)) {
            drop_mean_edges(f->world, c, s.torque); // which is free for now
            for (int i = 0; i < c->n; i++) s.pull[i] -= m.k_edge * s.torque[i];
        } else if (drop) {
            Lanes slack = v_set(m.k_edge * (v_sum(sums.length) / c->n));
            for (int i = 0; i < c->n; i += LANES) v_store(s.pull + i, v_load(s.pull + i) - slack);
        }
        double excess = v_sum(sums.twice_area) / 2 - c->rest_area - m.nest.overfill;
        pressure[index - first] = -m.k_area * excess - m.nest.pressure;
        f->limits[index].shape_stiffness =
            4 * m.k_edge + v_most(sums.stiffness) + fabs(pressure[index - first]);
        if (!plain && f->held_pressures) pressure[index - first] += c->held_pressure;
        f->limits[index].room = c->material.thickness / 4;
        if (!tally) continue;
        add_energy(f, c, EDGE,
                   m.k_edge / 2 * (drop ? unevenness(f->world, c) : v_sum(sums.stretch2)));
        add_energy(f, c, AREA, m.k_area / 2 * excess * excess);
        add_energy(f, c, TENSION, m.tension * v_sum(sums.length));
    }
    for (int index = first; index < end; index++) {
        const Cell *c = &cells[index];
        Lanes bent2 =
            measure_turns(c, k_bend[index - first], scratch_at(f->space, c->first - origin), plain);
        if (!plain && f->adhesion && c->material.drop) rounding_of(f, c)->bent2 = v_sum(bent2);
        if (tally) add_energy(f, c, BEND, k_bend[index - first] / 2 * v_sum(bent2));
    }
    for (int index = first; index < end; index++) {
        const Cell *c = &cells[index];
        int at = c->first - f->tile->first_vertex;
        spread_forces(c->n, scratch_at(f->space, c->first - origin), pressure[index - first],
                      (VecArray){f->space->force.x + at, f->space->force.y + at},
                      f->space->stiffness + at);
    }
}

// What users' laws replace in cells of one kind.
typedef struct {
    int kind;
    bool edges, angles, area;
} Replaced;

// Whether they have taken the place of all that this term would do to a cell.
INLINE bool is_idle(const TileForces *f, const Cell *c, Replaced *r) {
    const Material *m = &c->material;
    if (r->kind != c->kind)
        *r = (Replaced){c->kind, is_replaced(f, c, ON_EDGE), is_replaced(f, c, ON_ANGLE),
                        is_replaced(f, c, ON_CELL)};
    return r->edges && (r->angles || m->k_bend == 0) && (r->area || m->k_area == 0) &&
           material_tension(m) == 0 && !m->drop && !f->nests && !f->held_pressures;
}

static void leave_idle(const TileForces *f, const Cell *c) {
    for (int i = c->first - f->tile->first_vertex, end = i + c->n; i < end; i += LANES) {
        v_store(f->space->force.x + i, v_zero()), v_store(f->space->force.y + i, v_zero());
        v_store(f->space->stiffness + i, v_zero());
    }
    f->limits[cell_index(f, c)].shape_stiffness = 0;
    f->limits[cell_index(f, c)].room = c->material.thickness / 4;
}

void SIMD_DEFINE(shape_forces)(const TileForces *f) {
    const Cell *cells = f->world->cells.at;
    Replaced replaced = {.kind = -1};
    for (int first = f->tile->first_cell, end; first < f->tile->end_cell; first = end) {
        end = first + 1;
        if (f->laws && is_idle(f, &cells[first], &replaced)) {
            leave_idle(f, &cells[first]);
            continue;
        }
        while (end < f->tile->end_cell &&
               cells[end].first + cells[end].n - cells[first].first <= BATCH_VERTICES)
            end++;
        if (f->tally)
            batch_forces(f, first, end, true, false);
        else if (f->laws || f->adhesion || f->sliding || f->nests || f->world->fiber_count > 0)
            batch_forces(f, first, end, false, false);
        else
            batch_forces(f, first, end, false, true);
    }
}

#ifdef SIMD_ONCE
static void add(const TileForces *f) {
    if (f->adhesion) wall_survey_wetting(f);
    SIMD_CALL(shape_forces)(f);
    if (!f->virial) return;
    EACH_CELL (c, f) { // these forces sum to zero, so any origin gives their virial
        Ring ring = world_ring(f->world, c);
        for (int i = 0; i < c->n; i++)
            add_virial(f, c, vec_sub(ring_point(&ring, i), ring_point(&ring, 0)),
                       vecs_get(f->space->force, c->first + i - f->tile->first_vertex));
    }
}

const Term shape_term = {"shape forces",
                         {[EDGE] = {"edge", ENERGY_OF_SPRINGS},
                          [BEND] = {"bend", ENERGY_OF_SPRINGS},
                          [AREA] = {"area", ENERGY_OF_SPRINGS},
                          [TENSION] = {"tension", ENERGY_OTHER}},
                         .add = add,
                         .curvature = shape_curvature};
#endif
