#include "step/kinetics.h"

#include "base/profile.h"
#include "model/drives.h"
#include "step/budget.h"

void kinetics_free(Kinetics *k) {
    if (!k) return;
    plans_free(&k->plans);
    prompt_free(&k->prompt);
    trailing_free(&k->trailing);
    free(k);
}

Kinetics *sim_kinetics(Sim *sim, Error *err) {
    if (!sim->kinetics && !(sim->kinetics = calloc(1, sizeof *sim->kinetics))) {
        (void)FAIL_MEMORY(err);
        return NULL;
    }
    return plans_update(&sim->kinetics->plans, &sim->world, err) ? sim->kinetics : NULL;
}

const Field *sim_fields_now(Sim *sim, Error *err) {
    Kinetics *k = sim_kinetics(sim, err);
    return k && trailing_level(&k->trailing, &k->plans.trailing, &sim->lattice, &sim->world, err)
               ? k->trailing.fields
               : NULL;
}

const double *sim_property_now(Sim *sim, int row, Error *err) {
    const World *w = &sim->world;
    if (w->fields.behind == 0) return quantity_storage(w, row);
    Kinetics *k = sim_kinetics(sim, err);
    if (!k) return NULL;
    int species = plan_find_property(&k->plans.trailing, row);
    if (species < 0) return quantity_storage(w, row);
    return sim_fields_now(sim, err)
               ? trailing_property(&k->trailing, &k->plans.trailing, w, species)
               : NULL;
}

static void book_changes(void *sim) { budget_before(sim, WORK_CHANGES); }

// The lists keep the features, and may outlive a change of constants.
static bool drive(Sim *sim, double elapsed, Error *err) {
    World *w = &sim->world;
    DriveWatch watch = {book_changes, sim, elapsed, false};
    bool ok = drives_apply(w, 0, w->cells.count, &watch, err);
    if (watch.changed) sim->row_mass_layout = 0;
    if (watch.changed && sim->neighbours.layout == w->revision.layout)
        sim->neighbours.features = world_features(w);
    return ok;
}

bool sim_catch_up(Sim *sim, Error *err) {
    profile_lap(NULL);
    if (sim->kinetics) sim->kinetics->trailing.state = 0;
    if (!sim_fields_now(sim, err)) return false;
    double elapsed = sim->world.fields.behind;
    trailing_accept(&sim->kinetics->trailing, &sim->kinetics->plans.trailing, &sim->world);
    profile_lap(sim->world.fields.list.count > 0 ? "fields" : "rates");
    return drive(sim, elapsed, err);
}
