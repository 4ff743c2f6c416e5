// Books each step, for a world that has an energy budget: see budget.h.
#include <string.h>

#include "step/bdf.h"
#include "step/budget.h"
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return budget_is_on(w);
}

static bool ask_for_gains(Sim *sim, Error *err) {
    (void)err;
    Evaluation asked = sim->asked;
    if (!asked.motion) return true;
    if (asked.motion->dt > 0) budget_before(sim, NO_ACCOUNT), asked.booked = true;
    const World *w = &sim->world;
    asked.strained =
        asked.booked && (barostat_is_on(&w->barostat) ||
                         strain_size(asked.motion->strain) + strain_size(w->books.lagging) > 0);
    sim->asked = asked;
    return true;
}

static void book_tile(const TileForces *f) {
    if (f->gains && f->motion->per_time > 0)
        bdf_book_tile(f);
    else if (f->gains)
        SIMD_CALL(budget_tile)(f);
}

static void accept(Sim *sim) { budget_accept(sim, &sim->attempt.motion); }

// Whether a law's energy may change though nothing moves: with the time, with what touches, or with
// a heading, a property or a field.
static bool energy_drifts(const Sim *sim) {
    const World *w = &sim->world;
    for (const CompiledLaw *law = sim->terms.laws.laws.at;
         law && law < sim->terms.laws.laws.at + sim->terms.laws.laws.count; law++) {
        for (size_t k = 0; law->kind == LAW_ENERGY && k < law->inputs.count; k++) {
            Variable v = law->inputs.at[k];
            const Quantity *q = variable_is_quantity(v.what) ? world_quantity(w, v.row) : NULL;
            if (v.what == V_TIME || v.what == V_STATE || v.what == V_TOUCHING ||
                v.what == V_EDGE_TOUCHING || variable_is_field(v.what) ||
                (v.what == V_CELL_HELD_PRESSURE && w->fluid) ||
                (q && (q->is_angle || (v.row >= BUILT_IN_QUANTITIES && !strchr(q->name, '.')))))
                return true;
        }
    }
    return false;
}

// The energy before such a drift is that of the new positions, at the old time and contacts. An
// implicit step has booked the time already.
static void note_drift(Sim *sim) {
    World *w = &sim->world;
    if (!energy_drifts(sim)) return;
    double time = w->time;
    w->time -= sim->attempt.motion.dt, sim->terms.laws.touching_mode = TOUCHING_HELD;
    budget_before(sim, WORK_CHANGES);
    w->time = time, sim->terms.laws.touching_mode = TOUCHING_FOLLOWS;
}

static bool end_changes(Sim *sim, Error *err) {
    (void)err;
    budget_before(sim, energy_drifts(sim) ? WORK_CHANGES : NO_ACCOUNT);
    return true;
}

static bool level(Sim *sim, Error *err) {
    (void)err;
    budget_level(sim);
    return true;
}

const Fix budget_fix = {.is_on = is_on,
                        .pre_force = ask_for_gains,
                        .post_integrate = book_tile,
                        .accept = accept,
                        .post_move = note_drift,
                        .end_of_step = end_changes,
                        .pre_change = level};
