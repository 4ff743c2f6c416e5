// Chemical fields and some properties trail the world, and catch up when enough has happened.
#include "base/profile.h"
#include "base/refinement.h"
#include "step/fix.h"
#include "step/kinetics.h"

// They catch up after so many steps: fewer if a law reads a field, or a property that trails too.
static const double MOST_STEPS = 256, FELT_STEPS = 64, FELT_PROPERTY_STEPS = 16;
// Or after so much change: in a cell or the box, in what their equations read, or in what laws do.
static const double MOST_CHANGE = 0.02;
static const double MOST_SIGNAL_CHANGE = 0.005; // if properties trail of themselves
// Or after so much travel, in spacings. A cell may always go one of its rooms, and never more than
// these.
static const double MOST_ROOMS = 4, MOST_SWEEP = 0.5;
static const double JUNCTION_ROOMS = 1; // the most, if junctions are read: half of their width

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return world_trails(w);
}

static double finest_spacing(const World *w) {
    double finest = INFINITY;
    for (size_t i = 0; i < w->fields.list.count; i++) {
        Vec h = mesh_spacing(&w->fields.list.at[i].mesh);
        finest = lesser(finest, lesser(h.x, h.y));
    }
    return finest;
}

// With no cells to shorten the step, a wall could pass many points at once.
static double longest_dt(const Sim *sim) {
    const World *w = &sim->world;
    return w->cells.count > 0 ? (w->fields.trailing_dt > 0 ? w->fields.trailing_dt : INFINITY)
                              : step_share * MOST_SWEEP * finest_spacing(w) / w->fields.wall_speed;
}

static bool catch_up(Sim *sim, Error *err) {
    World *w = &sim->world;
    Kinetics *k = sim_kinetics(sim, err);
    if (!k) return false;
    Means *means = &k->trailing.means;
    if (!means_find(means, &k->plans.trailing, w)) return FAIL_MEMORY(err);
    if ((w->fields.urgency >= 1 || !means->complete) && !sim_catch_up(sim, err)) return false;
    const Plan *plan = &k->plans.trailing;
    if (plan->signals && plan->felt_property && w->fields.span == 0 && w->fields.behind == 0 &&
        !trailing_foresee(&k->trailing, plan, w, err))
        return false;
    return (means->complete || means_add(means, &k->plans.trailing, w, err)) &&
           (!k->plans.trailing.noisy || noise_add_rows(&k->plans.trailing, w, err));
}

static bool measure_cells(Sim *sim, Error *err) {
    Kinetics *k = sim_kinetics(sim, err);
    if (!k) return false;
    const Plan *plan = &k->plans.trailing;
    Trailing *t = &k->trailing;
    t->departure = 0;
    if (!plan->moves) return true;
    profile_lap(NULL);
    bool ok = means_find(&t->means, plan, &sim->world) &&
              gauge_prepare(&t->gauge, plan, &sim->world, sim->terms.laws.touching) &&
              !isnan(t->departure = means_measure(&t->means, plan, &t->gauge));
    profile_lap("fields");
    return ok || FAIL_MEMORY(err);
}

// Through the fields' meshes, which deform with the box.
static double wall_travel_in(const Sim *sim, double strain) {
    const World *w = &sim->world;
    double most = 0;
    for (size_t k = 0; k < sim->trial.movers.count; k++) {
        int body = sim->trial.movers.at[k];
        const Wall *wall = world_body_wall(w, body);
        if (wall) most = greater(most, wall_travel(wall, &sim->trial.moves.at[body]));
    }
    return most + (w->walls.count > 0 ? strain * greater(w->box.size.x, w->box.size.y) / 2 : 0);
}

static void note_step(Sim *sim) {
    World *w = &sim->world;
    Fields *f = &w->fields;
    const Plan *plan = &sim->kinetics->plans.trailing;
    Trailing *t = &sim->kinetics->trailing;
    double dt = sim->attempt.dt, strain = dt * strain_size(w->integrator.box_rate),
           travel = wall_travel_in(sim, strain), spacing = finest_spacing(w),
           rate = greater(sim->neighbours.features.fastest_rate, f->pace);
    double rooms = reads_junctions(plan->reads) ? JUNCTION_ROOMS
                   : plan->fields == 0
                       ? INFINITY
                       : clamp(MOST_SWEEP * spacing / sim->report.least_room, 1, MOST_ROOMS);
    const double parts[] = {
        1 / (plan->felt_property ? FELT_PROPERTY_STEPS
             : plan->felt        ? FELT_STEPS
                                 : MOST_STEPS),
        greater(dt * rate, strain) / (plan->signals ? MOST_SIGNAL_CHANGE : MOST_CHANGE),
        dt * sim->report.speed_per_room.value / rooms, travel / (MOST_SWEEP * spacing),
        w->fluid ? dt * w->fluid->fastest * fluid_speed_unit(w->fluid) / spacing : 0};
    double most = 0;
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++) most = greater(most, parts[k]);
    bool due =
        (w->cells.count == 0 && !world_is_immersed(w)) ||
        (plan->signals && (plan->noisy || plan->felt_property) && f->behind + 2 * dt > f->span) ||
        (f->behind > 0 && t->departure > step_share * MOST_CHANGE);
    f->urgency = due ? 1 : lesser(f->urgency + most / step_share, 1);
    f->behind += dt, f->steps++, f->wall_speed = lesser(travel / dt, 1e200);
    if (plan->noisy) noise_draw(plan, w, dt);
    if (plan->moves) means_update(&t->means, plan, w, dt / f->behind);
}

// Fields that cannot catch up stay behind, so that what stops them can be changed. The change may
// be to the box or the walls, which they then follow before the next step.
static bool level(Sim *sim, Error *err) {
    if (sim->world.fields.behind > 0 && !sim_catch_up(sim, err) && machine.signal) return false;
    sim->world.fields.urgency = 1, sim->world.fields.span = sim->world.fields.trailing_dt = 0;
    return true;
}

const Fix fields_fix = {.is_on = is_on,
                        .longest_dt = longest_dt,
                        .pre_step = catch_up,
                        .check = measure_cells,
                        .accept = note_step,
                        .pre_change = level};
