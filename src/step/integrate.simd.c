#include "step/integrate.h"

#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "model/carrying.h"
#include "model/inertia.h"

enum { BATCH = 16 }; // cells

// Each from the tile's first vertex.
typedef struct {
    VecArray position, velocity, next_position, next_velocity, force, push;
    Vec gravity;
} Arrays;

// One cell in those arrays.
typedef struct {
    int first, last, n; // `last` starts its last block
    Mask real;          // the lanes of that block that hold vertices
    Vec origin;         // its first vertex
    double per_mass;
    bool pushed;
} Span;

// `plain` promises that the cell has no outside forces, and that the box does not shear.
INLINE Span span_of(const TileForces *f, const Arrays *a, const Cell *c, bool plain) {
    int first = c->first - f->tile->first_vertex, last = ring_last_block(c->n);
    return (Span){first,
                  first + last,
                  c->n,
                  v_first(c->n - last),
                  vecs_get(a->position, first),
                  1 / c->material.mass,
                  !plain && a->push.x && c->pushed};
}

INLINE Pair pair_load(VecArray f, int i) { return (Pair){v_load(f.x + i), v_load(f.y + i)}; }
INLINE void pair_store(VecArray f, int i, Pair p) { v_store(f.x + i, p.x), v_store(f.y + i, p.y); }

// Zeroes the lanes past the end of the ring.
INLINE Pair trimmed(Pair p, const Span *c, bool last) {
    return last ? (Pair){v_select(c->real, p.x, v_zero()), v_select(c->real, p.y, v_zero())} : p;
}

INLINE Pair kicked(const Arrays *a, const Span *c, int i, bool last, Pair v, Kick kick) {
    Pair f = pair_load(a->force, i);
    if (c->pushed) f = (Pair){f.x + v_load(a->push.x + i), f.y + v_load(a->push.y + i)};
    Lanes keep = v_set(kick.keep), gain = v_set(kick.gain * c->per_mass);
    Vec fall = vec_scale(a->gravity, kick.gain);
    return trimmed((Pair){v_fma(gain, f.x, v_fma(keep, v.x, v_set(fall.x))),
                          v_fma(gain, f.y, v_fma(keep, v.y, v_set(fall.y)))},
                   c, last);
}

// `total` is there to carry a NaN, which a maximum would drop.
typedef struct {
    Lanes most, total;
} Speeds;

INLINE void drift(const Arrays *a, int i, Pair v, double dt, Speeds *speeds) {
    Pair p = pair_load(a->position, i);
    pair_store(a->next_velocity, i, v);
    pair_store(a->next_position, i, (Pair){v_fma(v_set(dt), v.x, p.x), v_fma(v_set(dt), v.y, p.y)});
    Lanes speed2 = v_dot(v.x, v.y, v.x, v.y);
    speeds->most = v_max(speeds->most, speed2);
    speeds->total += speed2;
}

INLINE Pair arm_of(const Arrays *a, const Span *c, int i, bool last) {
    Pair p = pair_load(a->position, i);
    return trimmed((Pair){p.x - v_set(c->origin.x), p.y - v_set(c->origin.y)}, c, last);
}

INLINE Pair strained(Pair base, double sign, Strain s, Pair arm) {
    return (Pair){v_fma(v_set(sign * s.xx), arm.x, v_fma(v_set(sign * s.xy), arm.y, base.x)),
                  v_fma(v_set(sign * s.yy), arm.y, base.y)};
}

// Between the two kicks of a damped cell, all but `survives` of the motion that is not rigid is
// taken away. In a box that shears, that motion includes the box's flow.
typedef struct {
    Vec velocity; // of the rigid motion, at the first vertex
    double spin, survives;
} Damping;

typedef struct {
    Pair arms, momentum;
    Lanes turning, inertia;
} Moments;

INLINE void close_block(const Arrays *a, const Span *c, int i, bool last, const Motion *m,
                        bool sheared, Moments *sum) {
    Pair v = kicked(a, c, i, last, pair_load(a->velocity, i), m->close), r = arm_of(a, c, i, last);
    if (sheared) v = strained(v, 1, m->shear_rate, r);
    pair_store(a->next_velocity, i, v);
    sum->arms = (Pair){sum->arms.x + r.x, sum->arms.y + r.y};
    sum->momentum = (Pair){sum->momentum.x + v.x, sum->momentum.y + v.y};
    sum->turning += v_cross(r.x, r.y, v.x, v.y);
    sum->inertia += v_dot(r.x, r.y, r.x, r.y);
}

INLINE Damping close_damped(const Arrays *a, const Span *c, const Motion *m, bool sheared,
                            double survives) {
    Moments sum = {{v_zero(), v_zero()}, {v_zero(), v_zero()}, v_zero(), v_zero()};
    for (int i = c->first; i < c->last; i += LANES) close_block(a, c, i, false, m, sheared, &sum);
    close_block(a, c, c->last, true, m, sheared, &sum);
    double share = 1.0 / c->n;
    Vec arms = {v_sum(sum.arms.x), v_sum(sum.arms.y)}, center = vec_scale(arms, share);
    Vec mean = vec_scale((Vec){v_sum(sum.momentum.x), v_sum(sum.momentum.y)}, share);
    double spin =
        (v_sum(sum.turning) - vec_cross(arms, mean)) / (v_sum(sum.inertia) - vec_dot(arms, center));
    return (Damping){vec_step(mean, -spin, vec_perp(center)), spin, survives};
}

INLINE Pair opened(const Arrays *a, const Span *c, int i, bool last, const Motion *m, bool sheared,
                   Damping d) {
    Pair v = pair_load(a->next_velocity, i), r = arm_of(a, c, i, false);
    Pair rigid = {v_fnma(v_set(d.spin), r.y, v_set(d.velocity.x)),
                  v_fma(v_set(d.spin), r.x, v_set(d.velocity.y))};
    v = (Pair){v_fma(v_set(d.survives), v.x - rigid.x, rigid.x),
               v_fma(v_set(d.survives), v.y - rigid.y, rigid.y)};
    if (sheared) v = strained(v, -1, m->shear_rate, r);
    return kicked(a, c, i, last, v, m->open);
}

INLINE Speeds advance_damped(const Arrays *a, const Span *c, const Motion *m, bool sheared,
                             Damping d) {
    Speeds speeds = {v_zero(), v_zero()};
    for (int i = c->first; i < c->last; i += LANES)
        drift(a, i, opened(a, c, i, false, m, sheared, d), m->dt, &speeds);
    drift(a, c->last, opened(a, c, c->last, true, m, sheared, d), m->dt, &speeds);
    return speeds;
}

INLINE Speeds advance(const Arrays *a, const Span *c, Kick both, double dt) {
    Speeds speeds = {v_zero(), v_zero()};
    for (int i = c->first; i < c->last; i += LANES)
        drift(a, i, kicked(a, c, i, false, pair_load(a->velocity, i), both), dt, &speeds);
    drift(a, c->last, kicked(a, c, c->last, true, pair_load(a->velocity, c->last), both), dt,
          &speeds);
    return speeds;
}

// SLLOD: the strain carries every vertex, but does not change the cell's area, and velocities stay
// relative to that flow. Returns a bound on how far the cell reaches from its centre, or
// from its `host`'s, if the box swells.
INLINE double carry(const Arrays *a, const Span *c, Strain strain, Vec box_center,
                    const Vec *host) {
    Pair arms = {v_zero(), v_zero()}, momentum = arms;
    Lanes longest2 = v_zero();
    Strain shearing = strain_shearing(strain);
    double swelling = strain_swelling(strain), radius = 0;
    Vec center = {0, 0}, mean = center;
    if (swelling != 0) {
        for (int i = c->first; i <= c->last; i += LANES) {
            Pair r = arm_of(a, c, i, i == c->last), v = pair_load(a->next_velocity, i);
            arms = (Pair){arms.x + r.x, arms.y + r.y};
            momentum = (Pair){momentum.x + v.x, momentum.y + v.y};
            longest2 = v_max(longest2, v_dot(r.x, r.y, r.x, r.y));
        }
        double share = 1.0 / c->n;
        center = host ? vec_sub(*host, c->origin)
                      : vec_scale((Vec){v_sum(arms.x), v_sum(arms.y)}, share);
        mean = vec_scale((Vec){v_sum(momentum.x), v_sum(momentum.y)}, share);
        radius = sqrt(v_most(longest2)) + vec_length(center);
    }
    Vec shift = vec_step(strain_shift(strain, vec_sub(c->origin, box_center)), swelling, center);
    for (int i = c->first; i <= c->last; i += LANES) {
        Pair p = pair_load(a->next_position, i), v = pair_load(a->next_velocity, i);
        Pair by = strained((Pair){v_set(shift.x), v_set(shift.y)}, 1, shearing,
                           arm_of(a, c, i, i == c->last));
        Pair kept = {v.x - v_set(swelling * mean.x), v.y - v_set(swelling * mean.y)};
        pair_store(a->next_position, i, (Pair){p.x + by.x, p.y + by.y});
        pair_store(a->next_velocity, i, trimmed(strained(kept, -1, shearing, v), c, i == c->last));
    }
    return radius;
}

// Outlines close in by the strain of the gap, and by the swelling that cells do not share.
INLINE void carry_cell(const TileForces *f, const Arrays *a, const Span *span, const Cell *c,
                       Strain strain, double dt) {
    Vec host = c->host ? carried_center(f->world, c) : (Vec){0, 0};
    double radius = carry(a, span, strain, box_center(&f->world->box), c->host ? &host : NULL);
    f->limits[cell_index(f, c)].speed +=
        (strain_size(strain) * cell_strained_gap(c) + fabs(strain_swelling(strain)) * radius) / dt;
}

void SIMD_DEFINE(carry_cells)(const TileForces *f, Strain strain, double dt) {
    int first = f->tile->first_vertex;
    Arrays a = {.position = vecs_from(f->world->position, first),
                .next_position = vecs_from(f->trial->position, first),
                .next_velocity = vecs_from(f->trial->velocity, first)};
    EACH_CELL (c, f) {
        Span span = span_of(f, &a, c, true);
        if (cell_is_carried(f->world, c)) carry_cell(f, &a, &span, c, strain, dt);
    }
}

INLINE void set_stiffness(const TileForces *f, int index) {
    const Cell *c = &f->world->cells.at[index];
    const double *contact = f->space->stiffness + (c->first - f->tile->first_vertex);
    Lanes most = v_zero();
    for (int i = 0; i < c->n; i += LANES) most = v_max(most, v_load(contact + i));
    f->limits[index].stiffness = f->limits[index].shape_stiffness + v_most(most);
}

void SIMD_DEFINE(note_stiffness)(const TileForces *f) {
    for (int index = f->tile->first_cell; index < f->tile->end_cell; index++) {
        const Cell *c = &f->world->cells.at[index];
        const double *contact = f->space->stiffness + (c->first - f->tile->first_vertex);
        int touching = 0;
        for (int i = 0; i < c->n; i += LANES)
            touching += __builtin_popcount(v_bits(v_less(v_zero(), v_load(contact + i))));
        f->limits[index].touching = touching;
        set_stiffness(f, index);
    }
}

static double surviving(const Motion *m, double damping) {
    return m->overdamped_drag > 0 ? m->overdamped_drag / (m->overdamped_drag + damping)
                                  : exp(-damping * m->kick_time);
}

// A damped cell's rigid motion ends a long chain of dependent operations. It is found for a batch
// of cells before any is used, so that the chains overlap.
INLINE void integrate_tile(const TileForces *f, const Arrays *a, Motion m, bool plain) {
    const Cell *cells = f->world->cells.at;
    Kick both = motion_kick(&m);
    double rate = 0, survives = 1;
    bool sheared = !plain && strain_size(m.shear_rate) > 0;
    Lanes total = v_zero();
    for (int first = f->tile->first_cell; first < f->tile->end_cell; first += BATCH) {
        int end = first + BATCH < f->tile->end_cell ? first + BATCH : f->tile->end_cell;
        Damping damping[BATCH];
        for (int index = first; index < end; index++) {
            const Cell *c = &cells[index];
            if (c->material.damping == 0 || c->group) continue;
            double own = cell_damping_rate(f->world, c);
            if (own != rate) survives = surviving(&m, rate = own);
            Span span = span_of(f, a, c, plain);
            damping[index - first] = close_damped(a, &span, &m, sheared, survives);
        }
        for (int index = first; index < end; index++) {
            const Cell *c = &cells[index];
            if (c->group) continue;
            Span span = span_of(f, a, c, plain);
            Speeds speeds = c->material.damping == 0
                                ? advance(a, &span, both, m.dt)
                                : advance_damped(a, &span, &m, sheared, damping[index - first]);
            total += speeds.total;
            if (m.overdamped_drag > 0) f->limits[index].speeds2 = v_sum(speeds.total);
            f->limits[index].speed = sqrt(v_most(speeds.most));
            set_stiffness(f, index);
        }
    }
    f->log->overflowed = !(v_sum(total) < INFINITY);
}

void SIMD_DEFINE(integrate)(const TileForces *f, const Motion *motion) {
    const World *w = f->world;
    int first = f->tile->first_vertex;
    if (first == f->tile->end_vertex) return;
    Arrays a = {vecs_from(w->position, first),
                vecs_from(w->velocity, first),
                vecs_from(f->trial->position, first),
                vecs_from(f->trial->velocity, first),
                f->space->force,
                w->push.x ? vecs_from(w->push, first) : w->push,
                w->gravity};
    if (!w->push.x && strain_size(motion->shear_rate) == 0)
        integrate_tile(f, &a, *motion, true);
    else
        integrate_tile(f, &a, *motion, false);
}
