// What bodies bear besides the forces on themselves: a group those on its walls, and a loaded body
// its springs and its pressure.
#include "step/fix.h"
#include "step/loads.h"

static bool varies(const Body *b) { return body_is_sprung(b) || b->load.pressure != 0; }

static bool is_on(const World *w, const Features *features) {
    (void)features;
    for (int i = 0; i < world_body_count(w); i++) {
        const Wall *wall = world_body_wall(w, i);
        if (varies(world_body(w, i)) || (wall && wall->group)) return true;
    }
    return false;
}

// The stiffness against turning is bounded by the triangle inequality.
static void pass_to_group(Sim *sim, const Wall *wall, Response own) {
    const World *w = &sim->world;
    int group = world_group_index(w, wall->group);
    Vec arm = vec_sub(body_pivot(&wall->body), body_pivot(world_body(w, group)));
    own.wrench.torque += vec_cross(arm, own.wrench.force);
    own.turning = pow(sqrt(fabs(own.turning)) + vec_length(arm) * sqrt(fabs(own.sliding)), 2);
    sim_react(sim, (Reaction){group, own});
}

static bool bear(Sim *sim, Error *err) {
    (void)err;
    World *w = &sim->world;
    for (int i = 0; i < world_body_count(w); i++) {
        const Wall *wall = world_body_wall(w, i);
        if (wall && wall->group && sim->on_bodies.at[i].listed)
            pass_to_group(sim, wall, sim->on_bodies.at[i]);
        if (varies(world_body(w, i))) world_body(w, i)->varying = load_varying(w, i);
    }
    return true;
}

const Fix loads_fix = {.is_on = is_on, .post_force = bear};
