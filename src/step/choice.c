#include "step/choice.h"

#include "model/conflicts.h"
#include "model/multistep.h"

// In evaluations of the forces.
static const double LEAST_STEP = 20;                  // that an implicit step takes
static const double OF_STAGES = 256, OF_SOLVES = 512; // over which each way is judged

static const double RECALLED_STEPS = 30;
enum { MOST_VERTICES = 1000000 }; // implicit steps take about two kilobytes for each

static bool has_choice(const Sim *sim, const Features *features) {
    const Integrator *in = &sim->world.integrator;
    return in->method == METHOD_OVERDAMPED && in->fixed_dt == 0 && !features->dashpots;
}

static bool may_solve(const World *w, const Features *features) {
    return w->vertex_count <= MOST_VERTICES && !conflicts_obstacle(w, features, USE_IMPLICIT);
}

bool sim_solves(const Sim *sim) {
    const World *w = &sim->world;
    if (w->integrator.method != METHOD_OVERDAMPED) return w->integrator.method == METHOD_IMPLICIT;
    Features features = sim_features(sim);
    if (!has_choice(sim, &features)) return features.dashpots;
    return w->multistep && w->multistep->choice.solves && may_solve(w, &features);
}

bool sim_may_solve(const Sim *sim) {
    Features features = sim_features(sim);
    return sim_solves(sim) || (has_choice(sim, &features) && may_solve(&sim->world, &features));
}

// A long step could pass over a pulse in such a law.
static bool reads_time(const Sim *sim) {
    return sim->terms.laws.on && sim->terms.laws.reads[V_TIME];
}

static void change_way(Sim *sim, double rate) {
    World *w = &sim->world;
    Multistep *m = w->multistep;
    m->choice.solves = !m->choice.solves, m->choice.rival = rate;
    m->pace = w->integrator.last_dt, m->age = 0;
    m->travel = m->driven_travel = RECALLED_STEPS * m->pace * sim->report.speed_per_room.value / 4;
    w->integrator.next_dt = 0;
}

bool choice_withdraw(Sim *sim) {
    World *w = &sim->world;
    Features features = sim_features(sim);
    if (!has_choice(sim, &features) || isinf(w->multistep->choice.rival)) return false;
    for (size_t k = 0; k < sim->trial.movers.count; k++) {
        int index = sim->trial.movers.at[k];
        if (!sim->trial.moves.at[index].path.points) continue;
        w->multistep->choice = (Choice){0};
        w->integrator.next_dt = 0;
        return true;
    }
    return false;
}

bool choice_insist(Sim *sim, Error *err) {
    World *w = &sim->world;
    const char *obstacle = conflicts_obstacle(w, &sim->neighbours.features, USE_IMPLICIT);
    if (!may_solve(w, &sim->neighbours.features))
        return FAIL(err,
                    "at time %.9g the forces on cell %d, from a bond's damping or a law, depend on "
                    "velocity as much as its drag does. The overdamped method then needs implicit "
                    "steps, which cannot go with %s; weaken those forces, or use \"verlet\"",
                    w->time, w->cells.at[sim->terms.laws.all.damped].id,
                    obstacle ? obstacle : "over a million vertices");
    if (!world_multistep(w)) return FAIL_MEMORY(err);
    w->multistep->choice = (Choice){.solves = true, .rival = INFINITY};
    w->integrator.next_dt = 0;
    return true;
}

bool choice_note(Sim *sim, double work, bool taken, double longest) {
    World *w = &sim->world;
    if (!has_choice(sim, &sim->neighbours.features)) return true;
    if (!world_multistep(w)) return false;
    Choice *c = &w->multistep->choice;
    bool solved = sim->attempt.solves;
    if (!taken && c->solves != solved) return true; // it has just insisted or withdrawn
    if (solved && isfinite(c->rival) && reads_time(sim)) c->rival = 0;
    if (c->solves != solved) *c = (Choice){.solves = solved};
    c->work += work, c->time += taken ? sim->attempt.dt : 0;
    if (!taken || c->work < (solved ? OF_SOLVES : OF_STAGES)) return true;
    double rate = c->work / c->time;
    if (solved && rate > c->rival) {
        c->wait = c->patience = 2 * c->patience + c->work;
        change_way(sim, rate);
    } else if (solved) {
        c->patience /= 2;
    } else if ((c->wait = greater(c->wait - c->work, 0)) == 0 && rate * longest > LEAST_STEP &&
               !reads_time(sim) && may_solve(w, &sim->neighbours.features)) {
        change_way(sim, rate);
    }
    c->work = c->time = 0;
    return true;
}
