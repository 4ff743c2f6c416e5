// Chemical fields trail the world, and catch up when enough has happened.
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->fields.list.count > 0;
}

static bool catch_up(Sim *sim, Error *err) {
    World *w = &sim->world;
    return !fields_are_due(w) || fields_catch_up(&sim->field_work, &sim->lattice, w, err);
}

static void accept(Sim *sim) {
    fields_note_step(&sim->world, sim->attempt.dt,
                     greater(sim->neighbours.features.fastest_rate, sim->terms.laws.all.speed),
                     sim->attempt.dt * sim->report.speed_per_room.value);
}

static bool level(Sim *sim, Error *err) {
    return fields_before_change(&sim->field_work, &sim->lattice, &sim->world, err);
}

const Fix fields_fix = {
    .is_on = is_on, .pre_step = catch_up, .accept = accept, .pre_change = level};
