// The fluid takes one step to a whole number of the cells'.
#include "base/profile.h"
#include "fluid/advance.h"
#include "fluid/immersion.h"
#include "fluid/pace.h"
#include "fluid/settle.h"
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->fluid != NULL;
}

static Cadence cadence(const World *w) {
    return world_is_immersed(w) ? (Cadence){w->fluid->dt, fluid_time_left(w->fluid)}
                                : (Cadence){INFINITY, INFINITY};
}

static bool catch_up(Sim *sim, Error *err) {
    World *w = &sim->world;
    if (!world_is_immersed(w)) return fluid_keep_steady(&sim->lattice, w, err);
    return pace_anticipate(&sim->lattice, w, err) &&
           (!fluid_is_due(w->fluid) ||
            fluid_catch_up(&sim->lattice, w, sim_features(sim).most.inner_viscosity > 0, err));
}

static bool prepare(Sim *sim, Error *err) {
    return !sim->asked.motion || immersion_prepare(&sim->lattice, &sim->world, err);
}

static bool press_on_bodies(Sim *sim, Error *err) {
    (void)err;
    for (int i = 0; !sim->asked.frictionless && i < world_body_count(&sim->world); i++) {
        const Immersion *own = &world_body(&sim->world, i)->immersion;
        sim_react(sim, (Reaction){i, {.wrench = own->wrench, .power = own->power}});
    }
    return true;
}

static void accept(Sim *sim) {
    World *w = &sim->world;
    if (!world_is_immersed(w)) return;
    profile_lap(NULL);
    immersion_accept(&sim->lattice, w, sim->attempt.dt);
    w->fluid->behind += sim->attempt.dt;
    profile_lap("cells in the fluid");
}

const Fix fluid_fix = {.is_on = is_on,
                       .cadence = cadence,
                       .pre_step = catch_up,
                       .pre_force = prepare,
                       .post_force = press_on_bodies,
                       .accept = accept,
                       .end_of_step = catch_up};
