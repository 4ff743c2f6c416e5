// The energy budget of an implicit step. Each force works over the step's move by the trapezoid
// rule. What the method damps is the work of them all, less the gain in kinetic energy.
#include <string.h>

#include "force/ledger.h"
#include "model/damper.h"
#include "model/local.h"
#include "step/bdf.h"
#include "step/budget.h"
#include "step/fix.h"

static const double NUDGE = 1e-3; // of the step, for a central difference

// A drag toward a flow makes heat by the velocity relative to that flow.
static void book_account(const TileForces *f, const Cell *c, size_t index, double *gains) {
    const World *w = f->world;
    const double *pins = cell_pins(w, c);
    VecArray without = ledger_forces(f, index), with = ledger_forces(f, index + 1);
    double work = 0, size = 0;
    for (int k = 0, i = c->first - f->tile->first_vertex; k < c->n; k++, i++) {
        Vec force = vec_sub(vecs_get(with, i), vecs_get(without, i));
        if (!vertex_is_free(c, pins, k)) continue;
        work += vec_dot(force, vecs_get(f->trial->velocity, c->first + k));
        size += vec_dot(force, force);
    }
    Account account = f->space->accounts.at[index];
    gains[account] += work;
    if (account != WORK_FLUID) return;
    double more = f->motion->kick_time * size / (w->drag * c->material.mass) - 2 * work;
    gains[WORK_FLUID] += more, gains[HEAT_DRAG] -= more;
}

// The trial's velocities hold half of the move. Damping also resists the flow of a box that shears,
// which does that work.
void bdf_book_tile(const TileForces *f) {
    const World *w = f->world;
    EACH_CELL (c, f) {
        if (c->group || f->log->out_of_memory) continue;
        double *gains = f->gains[cell_index(f, c)].by_motion;
        Damper damper = damper_of(w, c, w->velocity);
        for (int k = 0, i = c->first; k < c->n; k++, i++) {
            Vec way = vecs_get(f->trial->velocity, i), damping = damper_force(&damper, i),
                drag = vec_scale(vecs_get(w->velocity, i), -w->drag * c->material.mass),
                all = vec_add(vecs_get(f->space->force, i - f->tile->first_vertex),
                              vec_add(cell_load(w, c, k), vec_add(drag, damping))),
                flow = strain_shift(w->integrator.shear_rate,
                                    vec_sub(vecs_get(w->position, i), damper.rigid.center));
            double by_box = -f->motion->kick_time * vec_dot(damping, flow);
            gains[HEAT_DRAG] += vec_dot(drag, way);
            gains[HEAT_DAMPING] += vec_dot(damping, way) - by_box;
            gains[WORK_BOX] += by_box;
            gains[HEAT_INTEGRATOR] -= vec_dot(all, way);
            if (c->pushed) gains[WORK_FORCES] += vec_dot(vecs_get(w->push, i), way);
        }
        for (size_t k = 0; k < f->space->accounts.count; k++) book_account(f, c, k, gains);
    }
}

// Half of what growth, or else the time that laws read, would add in the step at its present rate.
static bool book_drift(Iterate *it, Account account, Cell *saved, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    double time = w->time, energies[2], spans[2];
    for (int side = 0; side < 2; side++) {
        double by = spans[side] = (side ? NUDGE : -NUDGE) * it->formula.dt;
        if (account == WORK_GROWTH) {
            memcpy(saved, w->cells.at, w->cells.count * sizeof *saved);
            fixes_ahead(sim, by);
        } else {
            w->time += by, spans[side] = w->time - time;
        }
        bool ok = budget_energy(sim, &energies[side], err);
        if (account == WORK_GROWTH) memcpy(w->cells.at, saved, w->cells.count * sizeof *saved);
        w->time = time;
        if (!ok) return false;
    }
    if (spans[1] > spans[0])
        w->books.gains[account] +=
            (energies[1] - energies[0]) / (spans[1] - spans[0]) * it->formula.dt / 2;
    return true;
}

// What the step did to the properties of contacts and bonds, at its end.
static bool book_states(Sim *sim, Error *err) {
    World *w = &sim->world;
    double lag = w->states.lag, before, after;
    if (w->states.list.count == 0 || lag == 0) return true;
    w->states.lag = 0;
    bool ok = budget_energy(sim, &before, err);
    w->states.lag = lag;
    if (!ok || !budget_energy(sim, &after, err)) return false;
    w->books.gains[WORK_CHANGES] += after - before;
    return true;
}

// Leaves the forces at one end of the step for budget_accept.
static bool evaluate_end(Iterate *it, Motion *motion, Strain strain, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    Cell *saved = it->cells.count > 0 ? malloc(w->cells.count * sizeof *saved) : NULL;
    bool ok = it->cells.count == 0 ||
              (saved ? book_drift(it, WORK_GROWTH, saved, err) : FAIL_MEMORY(err));
    free(saved);
    if (!ok || !book_states(sim, err) ||
        (sim->terms.laws.on && sim->terms.laws.reads[V_TIME] &&
         !book_drift(it, WORK_CHANGES, NULL, err)))
        return false;
    VecArray move = iterate_vecs(it, it->move);
    for (int i = 0; i < w->stored; i++)
        vecs_set(sim->trial.velocity, i, vec_scale(vecs_get(move, i), 0.5));
    iterate_uncenter(it, sim->trial.velocity, 0.5);
    w->books.lagging = strain_scaled(strain, 0.5);
    return sim_evaluate(sim, (Evaluation){.motion = motion, .booked = true}, err);
}

// The box's part is what it does to the velocities that it carries.
static void book_kinetic(const Iterate *it) {
    World *w = &it->sim->world;
    VecArray start = iterate_vecs(it, it->start_velocity), carried = iterate_vecs(it, it->velocity);
    for (size_t k = 0; world_has_inertia(w) && k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k], *was = it->cells.count > 0 ? &it->cells.at[k] : c;
        double half = (c->material.mass + was->material.mass) / 4;
        for (int i = c->first; !c->group && i < c->first + c->n; i++) {
            Vec a = vecs_get(start, i), b = vecs_get(carried, i), v = vecs_get(w->velocity, i);
            w->books.gains[WORK_BOX] += half * (vec_dot(b, b) - vec_dot(a, a));
            w->books.gains[HEAT_INTEGRATOR] += half * (vec_dot(v, v) - vec_dot(b, b));
        }
    }
}

bool bdf_book(Iterate *it, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    Books books = w->books;
    Motion start = {.kick_time = it->formula.dt / 2, .per_time = it->formula.per_time};
    it->motion.kick_time = start.kick_time;
    bool ok = iterate_undo(it, err) && evaluate_end(it, &start, it->strain, err);
    if (ok) budget_accept(sim, &start);
    Strain back = strain_scaled(box_strain(&it->to, &it->from, false), -1);
    ok = ok && iterate_redo(it, err) && evaluate_end(it, &it->motion, back, err);
    if (ok)
        book_kinetic(it);
    else
        w->books = books;
    return ok;
}
