// Properties follow their rates. Those that have to do with a field trail the world with it.
#include "base/profile.h"
#include "step/fix.h"
#include "step/kinetics.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    for (size_t i = 0; i < w->laws.count; i++) {
        if (w->laws.at[i].kind == LAW_RATE && law_is_kinetic(&w->laws.at[i])) return true;
    }
    return false;
}

static double longest_dt(const Sim *sim) {
    return sim->world.fields.felt_dt > 0 ? sim->world.fields.felt_dt : INFINITY;
}

static bool try_step(Sim *sim, Error *err) {
    Kinetics *k = sim_kinetics(sim, err);
    if (!k) return false;
    k->prompt.pace = INFINITY;
    if (k->plans.prompt.species.count == 0) return true;
    profile_lap(NULL);
    WorldStep step = {&sim->trial, sim->attempt.dt, sim->terms.laws.touching,
                      sim->neighbours.team.size};
    bool ok = prompt_try(&k->prompt, &k->plans.prompt, &sim->world, step, err);
    profile_lap("rates");
    return ok;
}

// The world's steps follow the properties that its laws read, but do not leap to one hard moment.
static void accept(Sim *sim) {
    const Kinetics *k = sim->kinetics;
    prompt_accept(&k->prompt, &k->plans.prompt, &sim->world);
    sim->world.fields.felt_dt =
        k->prompt.pace < 1e200 ? greater(k->prompt.pace, sim->attempt.dt / 2) : 0;
}

const Fix rates_fix = {
    .is_on = is_on, .longest_dt = longest_dt, .check = try_step, .post_move = accept};
