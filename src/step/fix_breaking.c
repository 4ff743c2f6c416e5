// Bonds break when they are pulled too hard.
#include "step/budget.h"
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->bonds.count > 0;
}

static bool note_events(Sim *sim, Error *err) {
    const LawSet *set = &sim->terms.laws;
    for (size_t i = 0; i < set->logs.count; i++) {
        for (size_t k = 0; k < set->logs.at[i].broken.count; k++) {
            const Bond *bond = &sim->world.bonds.at[set->logs.at[i].broken.at[k]];
            Event event = {EVENT_BREAK, .bond = *bond,
                           .bond_point = bond_end(&sim->world, bond, 1)};
            if (!ARRAY_PUSH(sim->events, event)) return FAIL_MEMORY(err);
        }
    }
    return true;
}

static void remove_broken(Sim *sim) {
    World *w = &sim->world;
    for (size_t i = 0; i < sim->events.count; i++) {
        const Event *event = &sim->events.at[i];
        if (event->kind != EVENT_BREAK || !world_bond(w, event->bond.id)) continue;
        budget_before(sim, HEAT_BONDS);
        world_bond(w, event->bond.id)->removed = true;
        w->revision.bonds++;
    }
}

const Fix breaking_fix = {.is_on = is_on, .check = note_events, .post_move = remove_broken};
