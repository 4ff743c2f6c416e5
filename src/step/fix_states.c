// The states of contacts and bonds, which each evaluation brings forward: see model/states.h.
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->states.list.count > 0;
}

// Takes over what the last evaluation found.
static void keep(Sim *sim) {
    World *w = &sim->world;
    LawSet *set = &sim->terms.laws;
    if (set->keeps_contacts) {
        ContactLists last = w->states.contacts;
        w->states.contacts = set->contacts, set->contacts = last;
    }
    size_t count = (size_t)w->states.bond_count;
    for (size_t k = 0; k < count; k++) {
        for (size_t i = 0; i < w->bonds.count; i++)
            w->states.bonds[k].at[w->bonds.at[i].id - 1] = set->bonds.states.at[i * count + k];
    }
}

static void accept(Sim *sim) {
    keep(sim);
    sim->world.states.lag = sim->attempt.motion.dt; // which is 0 after an implicit step
}

// A law that fails must not stand in the way of its own repair.
static bool catch_up(Sim *sim, Error *err) {
    if (sim->world.states.lag == 0) return true;
    bool found = sim_dry_step(sim, false, err);
    if (found) keep(sim);
    sim->world.states.lag = 0;
    return found || sim->terms.laws.all.failed;
}

const Fix states_fix = {.is_on = is_on, .accept = accept, .pre_change = catch_up};
