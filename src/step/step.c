#include "step/step.h"

#include <float.h>

#include "collide/swept.h"

static const double ROOM_AIM = 0.4; // of its room that the fastest vertex is meant to use in a step
static const double ROOM_LIMIT = 0.8;     // beyond which the step is taken again
static const double OVERSHOOT = 1.25;     // of the aimed-at stiffness limit, likewise
static const double GROWTH = 1.02;        // per step
static const double STRAINED = 1e-3;      // of the step that a cell allows at rest
static const double HELD_DOWN = 1.0 / 32; // the least part of what is allowed that a step stays at

enum { MAX_ATTEMPTS = 200, MAX_STRAINED_STEPS = 20000 };

static bool is_overdamped(const World *w) { return w->integrator.method == METHOD_OVERDAMPED; }

static bool check_method(const World *w, Error *err) {
    return !is_overdamped(w) || w->drag > 0 ||
           FAIL(err, "the overdamped method needs a drag; set the world's drag above 0");
}

static double stability_limit(const World *w, double rate) {
    return is_overdamped(w) ? 2 * w->drag / rate : 2 / sqrt(rate);
}

// The step that the state of the last sweep asks for.
static double suggested_dt(const Sim *sim) {
    const World *w = &sim->world;
    const Report *r = &sim->report;
    double dt = lesser(w->integrator.safety * stability_limit(w, r->wary_rate.value),
                       ROOM_AIM / r->haste.value);
    if (!is_overdamped(w))
        dt = lesser(dt, 1 / r->damping); // or damping would not slow a steady squeeze in full
    return lesser(dt, w->integrator.max_dt);
}

bool sim_stable_dt(Sim *sim, double *dt, Error *err) {
    if (!check_method(&sim->world, err) || !sim_measure(sim, err)) return false;
    *dt = stability_limit(&sim->world, sim->report.wary_rate.value);
    return true;
}

bool sim_planned_dt(Sim *sim, double *dt, Error *err) {
    const Integrator *in = &sim->world.integrator;
    if (!check_method(&sim->world, err) || !census_check(&sim->census, &sim->world, err))
        return false;
    *dt = in->fixed_dt > 0 ? in->fixed_dt : in->next_dt;
    if (*dt > 0) return true;
    Motion level = motion_for(&sim->world, 0);
    if (!sim_sweep(sim, (Sweep){.motion = &level}, err)) return false;
    *dt = suggested_dt(sim);
    return (*dt > 0 && !sim->report.overflowed) ||
           FAIL(err,
                "at time %.9g the forces on cell %d overflow; make the loads or the constants "
                "smaller",
                sim->world.time, sim->world.cells.at[sim->report.haste.cell].id);
}

typedef struct {
    double dt;
    bool lands;
} Stride;

// A step that ends on `until` but for round-off keeps its length, so that stopping there does not
// change the trajectory.
static Stride stride_towards(const World *w, double dt, double until) {
    double left = until - w->time - w->time_error,
           round_off = 1e-9 * dt + 4 * DBL_EPSILON * fabs(w->time);
    if (left < dt - round_off && left > 0) return (Stride){left, true};
    return (Stride){dt, left <= dt + round_off};
}

static void accept(World *w, Stride stride, double until) {
    field_swap(&w->position, &w->next_position);
    field_swap(&w->velocity, &w->next_velocity);
    double owed = stride.dt + w->time_error, time = w->time + owed;
    w->time_error = stride.lands ? 0 : owed - (time - w->time);
    w->time = stride.lands ? until : time;
    w->steps++;
    w->integrator.last_dt = stride.dt;
    w->integrator.lag = stride.dt / 2;
    w->revision.state++;
    w->revision.places++;
}

static int id_of(const Sim *sim, int cell) { return sim->world.cells.at[cell].id; }

static bool attempt(Sim *sim, double dt, Error *err) {
    Motion motion = motion_for(&sim->world, dt);
    sim->levelled = 0;
    return sim_sweep(sim, (Sweep){.motion = &motion}, err);
}

// A fixed step is allowed to move further than the rooms, if it is stable and nothing is in the
// way.
static bool vouch_for_fixed(Sim *sim, double dt, Error *err) {
    const World *w = &sim->world;
    const Report *r = &sim->report;
    Error what;
    double limit = stability_limit(w, r->rate.value);
    bool within_room = !r->overflowed && dt * r->haste.value < 1;
    if (r->folded >= 0 && within_room && dt <= limit)
        return sim_refuse_fold(sim, sim->report.folded, err);
    if (r->overflowed || (dt > limit && (!within_room || r->folded >= 0)))
        error_format(&what, "cell %d is about to blow up", id_of(sim, r->haste.cell));
    else if (within_room || swept_check(w, &what))
        return true;
    return FAIL(
        err,
        "at time %.9g %s: the fixed dt of %g is too large; use dt = \"auto\", or a dt below %.3g",
        w->time, what.text, w->integrator.fixed_dt, suggested_dt(sim));
}

// A shorter step to try in place of the attempted one, or 0 if that one is good.
static double retry_dt(const Sim *sim, double dt) {
    const Report *r = &sim->report;
    if (r->overflowed) return dt / 16;
    double safety = sim->world.integrator.safety,
           limit = stability_limit(&sim->world, r->wary_rate.value);
    if (dt > lesser(OVERSHOOT * safety, 1) * limit) return safety * limit;
    double used = dt * r->haste.value;
    // The root allows for speed that this very step gave.
    return used > ROOM_LIMIT ? dt * sqrt(ROOM_AIM / used) : 0;
}

// A varying step drifts in energy, so without drag or damping it only shrinks, unless one hard
// impact would otherwise hold it down for good.
static double next_dt(const Sim *sim, double dt) {
    const Report *r = &sim->report;
    double allowed = suggested_dt(sim);
    bool may_grow = sim->world.drag > 0 || r->damping > 0 || dt < HELD_DOWN * allowed;
    return lesser(allowed, may_grow ? GROWTH * dt : dt);
}

// Under a load that leaves no room, the step shrinks without end and time stands still.
static bool check_strain(Sim *sim, Error *err) {
    World *w = &sim->world;
    Extreme stiffest = sim->report.wary_rate;
    const Cell *c = &w->cells.at[stiffest.cell];
    const Material *m = &c->material;
    double edge = c->scale * c->shape->shortest_edge, mean = cell_mean_edge(c);
    double at_rest = 4 * (m->k_edge + m->k_contact + m->tension / edge) +
                     16 * m->k_bend / (edge * edge) + m->k_area * c->n * mean * mean;
    bool strained =
        stability_limit(w, stiffest.value) < STRAINED * stability_limit(w, at_rest / m->mass);
    w->integrator.strained_steps = strained ? w->integrator.strained_steps + 1 : 0;
    return w->integrator.strained_steps <= MAX_STRAINED_STEPS ||
           FAIL(err,
                "at time %.9g cell %d is being crushed: it has no room left; ease the load, or "
                "make k_contact or the thickness larger",
                w->time, c->id);
}

static bool step_automatic(Sim *sim, double dt, double until, Error *err) {
    World *w = &sim->world;
    for (int tries = 0; tries < MAX_ATTEMPTS && dt > 0; tries++) {
        Stride stride = stride_towards(w, dt, until);
        if (!attempt(sim, stride.dt, err)) return false;
        double shorter = retry_dt(sim, stride.dt);
        if (shorter > 0) {
            dt = shorter;
            continue;
        }
        if (sim->report.folded >= 0) return sim_refuse_fold(sim, sim->report.folded, err);
        if (!check_strain(sim, err)) return false;
        w->integrator.next_dt = next_dt(sim, dt);
        accept(w, stride, until);
        return true;
    }
    return FAIL(
        err, "at time %.9g no step is short enough for cell %d; make its speed or its load smaller",
        w->time, id_of(sim, sim->report.haste.cell));
}

static bool step(Sim *sim, Leg leg, Error *err) {
    World *w = &sim->world;
    double dt;
    if (!sim_prepare(sim, err) || !sim_planned_dt(sim, &dt, err)) return false;
    bool automatic = w->integrator.fixed_dt == 0;
    if (automatic && w->cells.count > 0) return step_automatic(sim, dt, leg.until, err);
    Stride stride = stride_towards(w, isfinite(dt) ? dt : leg.idle_dt, leg.until);
    if (!attempt(sim, stride.dt, err) || !vouch_for_fixed(sim, stride.dt, err)) return false;
    accept(w, stride, leg.until);
    return true;
}

bool sim_advance(Sim *sim, Leg leg, Error *err) {
    World *w = &sim->world;
    double deadline = leg.steps > 1 ? machine_clock() + leg.seconds : INFINITY;
    for (int64_t done = 1; w->time < leg.until && !machine.signal; done++) {
        if (!step(sim, leg, err)) return false;
        if (done >= leg.steps || w->time >= leg.pause || machine_clock() > deadline) break;
    }
    return true;
}
