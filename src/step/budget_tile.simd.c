// The work of each force on the vertices of a tile.
#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "model/carrying.h"
#include "model/inertia.h"
#include "model/local.h"
#include "step/budget.h"

// With the velocities before and after the kick, and the acceleration that the forces ask for:
//   a vertex goes      way_before * before + way_after * after,
//   the drag is        m (drag_before * before + drag_after * after + drag_forced * acceleration),
//   and the damping    m damping (after - what that would be without it).
typedef struct {
    double way_before, way_after, drag_before, drag_after, drag_forced, damping;
    Kick kick;
} Weights;

static Weights weights_of(const World *w, const Motion *m) {
    Kick kick = motion_kick(m);
    double time = m->kick_time;
    if (m->overdamped_drag > 0)
        return (Weights){time - m->dt / 2, m->dt / 2, 0, -w->drag, 0, m->overdamped_drag, kick};
    return (Weights){time / 2, time / 2, (kick.keep - 1) / time, 0, (kick.gain - time) / time,
                     1 / time, kick};
}

INLINE Pair load_pair(VecArray a, int i) { return (Pair){v_load(a.x + i), v_load(a.y + i)}; }
INLINE Pair mixed(double p, Pair a, double q, Pair b) {
    return (Pair){v_fma(v_set(p), a.x, v_set(q) * b.x), v_fma(v_set(p), a.y, v_set(q) * b.y)};
}
INLINE Pair only(Mask m, Pair p) {
    return (Pair){v_select(m, p.x, v_zero()), v_select(m, p.y, v_zero())};
}

// One cell, each array from its first vertex.
typedef struct {
    const Cell *cell;
    int local; // its first vertex in the tile
    VecArray before, after;
    const double *pinned;
} Mover;

INLINE Mask free_lanes(const Mover *v, int i) {
    Mask real = ring_lanes(i, v->cell->n);
    return v->pinned ? v_mask(v_bits(real) & v_bits(v_less(v_load(v->pinned + i), v_set(0.5))))
                     : real;
}

INLINE Pair way_of(const Mover *v, const Weights *k, int i) {
    return mixed(k->way_before, load_pair(v->before, i), k->way_after, load_pair(v->after, i));
}

// A stretched overdamped step lags the forces, as if it had inertia, and loses what that holds.
// Damping also resists the flow of a box that shears, which does that work.
static void book_integrator(const TileForces *f, const Mover *v, const Weights *k, double *gains) {
    const World *w = f->world;
    const Cell *c = v->cell;
    double mass = c->material.mass;
    Strain shear = f->motion->shear_rate;
    bool damped = c->material.damping > 0, sheared = damped && strain_size(shear) > 0;
    Vec origin = vecs_get(w->position, c->first);
    Pair gravity = {v_set(w->gravity.x), v_set(w->gravity.y)};
    Lanes drag = v_zero(), damping = drag, pushing = drag, flowing = drag, lagging = drag;
    for (int i = 0; i < c->n; i += LANES) {
        Mask real = free_lanes(v, i);
        Pair before = load_pair(v->before, i), after = load_pair(v->after, i),
             way = only(real, way_of(v, k, i)), force = load_pair(f->space->force, v->local + i);
        if (c->pushed) {
            Pair push = load_pair(w->push, c->first + i);
            pushing += pair_dot(push, way), force = mixed(1, force, 1, push);
        }
        Pair forced = only(real, mixed(1 / mass, force, 1, gravity));
        drag += pair_dot(way, mixed(1, mixed(k->drag_before, before, k->drag_after, after),
                                    k->drag_forced, forced));
        lagging += pair_dot(way, pair_sub(after, before));
        if (!damped) continue;
        Pair lost = pair_sub(after, mixed(k->kick.keep, before, k->kick.gain, forced));
        damping += pair_dot(way, lost);
        if (!sheared) continue;
        Pair arm = pair_sub(load_pair(w->position, c->first + i),
                            (Pair){v_set(origin.x), v_set(origin.y)});
        flowing += pair_dot(only(real, lost),
                            (Pair){v_fma(v_set(shear.xx), arm.x, v_set(shear.xy) * arm.y),
                                   v_set(shear.yy) * arm.y});
    }
    gains[HEAT_DRAG] += mass * v_sum(drag);
    if (f->motion->overdamped_drag > w->drag)
        gains[HEAT_INTEGRATOR] -= mass * (f->motion->overdamped_drag - w->drag) * v_sum(lagging);
    if (c->pushed) gains[WORK_FORCES] += v_sum(pushing);
    if (!damped) return;
    double by_box = sheared ? -mass * k->damping * f->motion->kick_time * v_sum(flowing) : 0;
    // In a creeping fluid, the rest of a vertex's inertia is the fluid's.
    double inertia = cell_inertia(w, c), slowed = k->damping * v_sum(damping);
    gains[HEAT_DAMPING] += inertia * slowed - by_box;
    gains[WORK_FLUID] += (mass - inertia) * slowed;
    gains[WORK_BOX] += by_box;
}

// A drag toward a flow makes heat by the velocity relative to that flow.
static void book_account(const TileForces *f, const Mover *v, const Weights *k, size_t index,
                         double *gains) {
    VecArray without = ledger_forces(f, index), with = ledger_forces(f, index + 1);
    Lanes work = v_zero(), size = work;
    for (int i = 0; i < v->cell->n; i += LANES) {
        Pair force = only(free_lanes(v, i), pair_sub(load_pair(with, v->local + i),
                                                     load_pair(without, v->local + i)));
        work += pair_dot(force, way_of(v, k, i)), size += pair_dot(force, force);
    }
    Account account = f->space->accounts.at[index];
    gains[account] += v_sum(work);
    if (account != WORK_FLUID || world_drag(f->world) == 0) return;
    double more = f->motion->kick_time * v_sum(size) / (f->world->drag * v->cell->material.mass) -
                  2 * v_sum(work);
    gains[WORK_FLUID] += more, gains[HEAT_DRAG] -= more;
}

static void note_squares(const Mover *v, CellGains *gains) {
    const Cell *c = v->cell;
    Lanes x = v_zero(), y = x, xx = x, xy = x, yy = x;
    for (int i = 0; i < c->n; i += LANES) {
        Pair u = only(free_lanes(v, i), load_pair(v->after, i));
        x += u.x, y += u.y;
        xx = v_fma(u.x, u.x, xx), xy = v_fma(u.x, u.y, xy), yy = v_fma(u.y, u.y, yy);
    }
    Vec sum = {v_sum(x), v_sum(y)};
    gains->squares = strain_scaled((Strain){v_sum(xx), v_sum(xy), v_sum(yy)}, c->material.mass);
    gains->mean_squares = strain_scaled((Strain){sum.x * sum.x, sum.x * sum.y, sum.y * sum.y},
                                        c->material.mass / c->n);
}

void SIMD_DEFINE(budget_tile)(const TileForces *f) {
    const World *w = f->world;
    if (f->motion->kick_time == 0 || f->log->out_of_memory) return;
    Weights weights = weights_of(w, f->motion);
    bool pins = local_row(w, LOCAL_PIN) >= 0;
    EACH_CELL (c, f) {
        if (c->group) continue;
        Mover v = {c, c->first - f->tile->first_vertex, vecs_from(w->velocity, c->first),
                   vecs_from(f->trial->velocity, c->first), pins ? cell_pins(w, c) : NULL};
        CellGains *gains = &f->gains[cell_index(f, c)];
        book_integrator(f, &v, &weights, gains->by_motion);
        for (size_t k = 0; k < f->space->accounts.count; k++)
            book_account(f, &v, &weights, k, gains->by_motion);
        if (f->strained && cell_is_carried(w, c)) note_squares(&v, gains);
    }
}
