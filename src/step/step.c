#include "step/step.h"

#include <float.h>

#include "base/refinement.h"
#include "collide/swept.h"
#include "model/cell.h"
#include "model/conflicts.h"
#include "model/multistep.h"
#include "step/bdf.h"
#include "step/bodies.h"
#include "step/choice.h"
#include "step/fix.h"
#include "step/stretch.h"

static const double OVERSHOOT = 1.25; // of the aimed-at stiffness limit, likewise
static const double GROWTH = 1.02;    // per step
static const double STRAINED = 1e-3;  // of the step that a cell allows at rest
static const double SHUT = 1e-4;      // of its thickness: a cell with less room than this has none
static const double INSTANT = 1e-9;   // of the stable step: a move in less time is a jump
static const double HELD_DOWN = 1.0 / 32; // the least part of what is allowed that a step stays at

static const double PER_DRAG = 0.25; // of 1/drag, which keeps diffusion right to 0.5%

// Contacts that open and close heat the cells. At worst, a step of half the stable one adds HEATING
// of the energy of their vibrations, and that rises as the eighth power of the step.
static const double HEATING = 2e-5, HEATING_SHARE = 0.1; // of what damping takes, that it may add
static const double MOST_SAFETY = 0.85;
static const double PER_DAMPING = 0.1; // of 1/damping, beyond which a step is not lengthened

// The fewest steps in a run: without cells; and implicit ones, of that method and of the
// overdamped.
static const double IDLE_STEPS = 1024, LEAST_STEPS = 10, OVERDAMPED_STEPS = 200;

enum { MAX_ATTEMPTS = 200, MAX_STRAINED_STEPS = 20000 };

static bool is_overdamped(const World *w) { return w->integrator.method == METHOD_OVERDAMPED; }

static bool check_conflicts(Sim *sim, Error *err) {
    const World *w = &sim->world;
    if (sim->compatible == w->revision.terms) return true;
    Features features = sim_features(sim);
    if (!conflicts_check(w, &features, err)) return false;
    sim->compatible = w->revision.terms;
    return true;
}

double stability_limit(const World *w, double rate) {
    return is_overdamped(w) ? 2 * w->drag / rate : 2 / sqrt(rate);
}

// Laws and bonds take the velocities of the last step, which leaves an overdamped one less room.
static double stable_step(const Sim *sim) {
    const World *w = &sim->world;
    double limit = stability_limit(w, sim->report.touching_rate.value);
    if (!is_overdamped(w)) return limit;
    return limit * (1 - lesser(sim->terms.laws.all.damping / w->drag, MOST_DAMPING));
}

// What the damping of laws and bonds allows, and the states of contacts and bonds.
static double laws_dt(const Sim *sim) {
    const World *w = &sim->world;
    const LawLog *laws = &sim->terms.laws.all;
    double dt = PER_RATE / laws->pace;
    return is_overdamped(w) ? dt : lesser(dt, w->integrator.safety / laws->damping);
}

// The longest step that the state of the last evaluation allows, apart from its stiffness.
static double longest_dt(const Sim *sim) {
    const World *w = &sim->world;
    const Report *r = &sim->report;
    double dt = ROOM_AIM / r->speed_per_room.value;
    if (!is_overdamped(w))
        dt = lesser(dt, 1 / r->damping); // or damping would not slow a steady squeeze in full
    if (w->integrator.method == METHOD_LANGEVIN) dt = lesser(dt, PER_DRAG / w->drag);
    dt = lesser(dt, laws_dt(sim));
    return step_share * lesser(lesser(dt, PER_RATE / sim->neighbours.features.fastest_rate),
                               w->integrator.max_dt);
}

// The factor by which damping lengthens a step of `usual`. What damping takes grows with the step,
// which leaves a seventh power. Only the cells' own springs are known to heat so little.
static double damped_gain(const Sim *sim, double usual) {
    const Integrator *in = &sim->world.integrator;
    const Features *features = &sim->neighbours.features;
    if (features->least_damping == 0 || in->method != METHOD_VERLET || features->dashpots ||
        sim->terms.laws.on)
        return 1;
    double cooled = pow(1 + HEATING_SHARE * features->least_damping * usual / HEATING, 1.0 / 7);
    double most = lesser(lesser(MOST_SAFETY / in->safety, MOST_SAFETY / DEFAULT_SAFETY),
                         PER_DAMPING / (features->most.damping * usual));
    return greater(lesser(cooled, most), 1);
}

// The step that the stiffness of the last evaluation calls for.
static double stiff_dt(const Sim *sim) {
    const World *w = &sim->world;
    double usual = w->integrator.safety * stable_step(sim);
    return step_share * lesser(damped_gain(sim, usual) * usual,
                               w->integrator.safety * stability_limit(w, sim->report.body_rate));
}

static double suggested_dt(const Sim *sim) { return lesser(stiff_dt(sim), longest_dt(sim)); }

bool sim_stable_dt(Sim *sim, double *dt, Error *err) {
    if (!check_conflicts(sim, err) || !sim_measure(sim, err)) return false;
    *dt = stable_step(sim);
    return true;
}

bool sim_headroom(Sim *sim, double *steps, Error *err) {
    const World *w = &sim->world;
    Features features = sim_features(sim);
    *steps = 0;
    if (w->integrator.method != METHOD_VERLET || w->drag + features.least_damping == 0 ||
        conflicts_obstacle(w, &features, USE_IMPLICIT))
        return true;
    if (!sim_dry_step(sim, false, err)) return false;
    *steps = lesser(ROOM_AIM / sim->report.speed_per_room.value, w->integrator.max_dt) /
             w->integrator.last_dt;
    *steps = lesser(*steps, bdf_longest_dt(sim) / w->integrator.last_dt);
    return true;
}

// Names what limits the step.
static Error fastest(const Sim *sim) {
    const World *w = &sim->world;
    Error name;
    if (sim->report.body.value > ROOM_LIMIT)
        error_format(&name, "%s", world_body(w, sim->report.body.index)->label);
    else if (w->cells.count > 0)
        error_format(&name, "cell %d", w->cells.at[sim->report.speed_per_room.index].id);
    else
        error_format(&name, "a loaded wall");
    return name;
}

bool sim_planned_dt(Sim *sim, double *dt, Error *err) {
    World *w = &sim->world;
    if (!check_conflicts(sim, err) || !overlaps_check(&sim->overlap_search, w, err)) return false;
    const Integrator *in = &w->integrator;
    *dt = in->fixed_dt > 0 ? step_share * in->fixed_dt
                           : lesser(in->next_dt * stretch_planned(w), step_share * in->max_dt);
    double longest = fixes_cadence(sim).dt;
    if (longest < INFINITY && *dt == 0 && w->cells.count == 0) *dt = step_share * in->max_dt;
    if ((*dt = lesser(*dt, longest)) > 0) return true;
    if (sim_solves(sim)) {
        if (!bdf_first_dt(sim, dt, err)) return false;
        *dt = lesser(*dt, step_share * in->max_dt);
    } else {
        if (!sim_dry_step(sim, false, err)) return false;
        *dt = lesser(suggested_dt(sim), longest);
    }
    return (*dt > 0 && !sim->report.overflowed) ||
           FAIL(err,
                "at time %.9g the forces on %s overflow; make the loads or the constants smaller",
                w->time, fastest(sim).text);
}

// Equal steps fill what is left of a fix's own.
static double fitted(Cadence cadence, double dt) {
    return isfinite(cadence.left) ? cadence.left / ceil(cadence.left / dt * (1 - 1e-6)) : dt;
}

// Nothing else keeps an implicit step from passing over all that a script does in time.
static double least_steps(const World *w) {
    return is_overdamped(w) ? OVERDAMPED_STEPS : LEAST_STEPS;
}

static double share_of_run(const World *w, double idle_dt) {
    return step_share * idle_dt * IDLE_STEPS / least_steps(w);
}

// Brings *until forward to what is due. That makes no step shorter than an explicit one, which
// would be as late.
static bool heed_due(Sim *sim, const RunLimits *run, double dt, double *until, Error *err) {
    const World *w = &sim->world;
    if (run->leeway == 0 || w->time + 2 * dt <= run->due + run->leeway) return true;
    if (!sim_measure(sim, err)) return false;
    double least = lesser(bdf_explicit_dt(sim), run->idle_dt > 0 ? run->idle_dt : 1 / IDLE_STEPS),
           end = greater(run->due, w->time + least);
    if (end < *until - 1e-6 * (end - w->time)) *until = end;
    return true;
}

// A step that ends on `until` but for round-off keeps its length, so that stopping there does not
// change the trajectory.
bool sim_plan(Sim *sim, const RunLimits *run, Error *err) {
    World *w = &sim->world;
    double dt, until = run->until, idle_dt = run->idle_dt;
    bool solves = sim_solves(sim);
    if (solves ? w->integrator.lag > 0 : w->multistep && w->multistep->known) {
        if (!sim_level(sim, err)) return false;
        multistep_forget(w->multistep);
        w->integrator.next_dt = 0;
    }
    if (!sim_prepare(sim, err) || !FIXES_RUN(sim, pre_step, err) || !sim_clear_trial(sim, err) ||
        !sim_planned_dt(sim, &dt, err))
        return false;
    if (!isfinite(dt))
        dt = step_share * (idle_dt > 0 ? idle_dt : 1 / IDLE_STEPS);
    else if (solves && idle_dt > 0)
        dt = lesser(dt, share_of_run(w, idle_dt));
    double wanted = dt;
    if (w->integrator.fixed_dt == 0) dt = lesser(dt, fixes_longest_dt(sim));
    dt = fitted(fixes_cadence(sim), dt);
    if (solves && !heed_due(sim, run, dt, &until, err)) return false;
    double left = until - w->time - w->time_error,
           round_off = 1e-9 * dt + 4 * DBL_EPSILON * fabs(w->time);
    // An implicit step may only be twice as long as the last, so it leaves no short one to land
    // with.
    if (solves && left > dt + round_off && left < 2 * dt) dt = left / 2;
    Attempt *s = &sim->attempt;
    s->solves = solves, s->longest = idle_dt > 0 ? share_of_run(w, idle_dt) : INFINITY;
    w->integrator.stretch = stretch_planned(w);
    s->wanted = wanted / w->integrator.stretch;
    s->dt = left < dt - round_off && left > 0 ? left : dt;
    s->stretch = w->integrator.stretch > 1 ? greater(s->dt / s->wanted, 1) : 1;
    s->lands = left <= dt + round_off;
    s->end = s->lands ? until : w->time + (s->dt + w->time_error);
    return true;
}

static void accept(Sim *sim) {
    World *w = &sim->world;
    const Attempt *s = &sim->attempt;
    unsigned fixes = fixes_on(sim);
    if (!s->solves) { // an implicit step has moved the world already
        w->integrator.box_rate =
            strain_scaled(box_strain(&w->box, &sim->trial.box, true), 1 / s->dt);
        w->integrator.shear_rate = s->motion.shear_rate;
    }
    FIXES_CALL(fixes, accept, sim)
    if (!s->solves) {
        vecs_swap(&w->position, &sim->trial.position);
        vecs_swap(&w->velocity, &sim->trial.velocity);
    }
    bodies_accept(sim, s->motion.kick_time);
    for (size_t i = 0; i < sim->trial.history.count; i++) {
        AnchorList *last = w->cells.at[i].history;
        w->cells.at[i].history = sim->trial.history.at[i];
        sim->trial.history.at[i] = last;
    }
    w->integrator.last_dt = s->dt;
    w->integrator.lag = s->motion.lag;
    w->revision.places++;
    w->time_error = s->lands ? 0 : (s->dt + w->time_error) - (s->end - w->time);
    w->time = s->end;
    FIXES_CALL(fixes, post_move, sim)
    w->steps++;
    w->revision.state++;
}

static bool is_clear(const Sim *sim, const Motion *motion, Error *what) {
    return strain_size(motion->strain) == 0
               ? swept_check(&sim->world, &sim->trial, what)
               : FAIL(what, "cells could pass through each other while the box deforms");
}

// A fixed step may move further than the rooms, if it is stable and nothing is in the way.
static bool judge_fixed(Sim *sim, const Motion *motion, Error *err) {
    const World *w = &sim->world;
    const Report *r = &sim->report;
    Error what;
    double dt = motion->dt, limit = stability_limit(w, r->rate.value);
    bool within_room = !r->overflowed && dt * r->speed_per_room.value < 1;
    if (r->folded >= 0 && within_room && dt <= limit) return sim_refuse_fold(sim, r->folded, err);
    if (r->overflowed || (dt > limit && (!within_room || r->folded >= 0)))
        error_format(&what, "%s is about to blow up", fastest(sim).text);
    else if (within_room || is_clear(sim, motion, &what))
        return true;
    const Body *body = r->body.value >= 1 ? world_body(w, r->body.index) : bodies_pressing(sim);
    return FAIL(err,
                "at time %.9g %s: the fixed dt of %g is too large%s%s; use dt = \"auto\", or a dt "
                "below %.3g",
                w->time, what.text, w->integrator.fixed_dt, body ? " for the motion of " : "",
                body ? body->label : "", suggested_dt(sim));
}

// A shorter step to try in place of the attempted one, or 0 if that one is good.
static double retry_dt(const Sim *sim, double dt) {
    const Report *r = &sim->report;
    if (r->overflowed) return dt / 16;
    double aim = sim->attempt.stretch * stiff_dt(sim),
           limit = sim->attempt.stretch * stable_step(sim);
    if (dt > lesser(OVERSHOOT * aim, limit)) return aim;
    // A contact may bring its damping all at once.
    if (dt > OVERSHOOT * laws_dt(sim)) return step_share * laws_dt(sim);
    double used = dt * r->speed_per_room.value;
    if (used <= ROOM_LIMIT && r->plunged && sim->world.self_contact) return dt / 2;
    // The root allows for speed that this very step gave.
    return used > ROOM_LIMIT ? dt * greater(sqrt(ROOM_AIM / used), 1e-3) : 0;
}

// A varying step of two half kicks drifts in energy, so without drag or damping it only shrinks,
// unless one hard impact would otherwise hold it down for good.
static double next_dt(const Sim *sim, double dt) {
    const Report *r = &sim->report;
    if (r->touching_rate.value == 0) return 0; // nothing is free, so there is no time scale to keep
    double allowed = suggested_dt(sim);
    bool may_grow = sim->world.drag > 0 || sim->attempt.motion.lag == 0 || r->damping > 0 ||
                    r->body_drag || sim->neighbours.features.dashpots ||
                    sim->neighbours.features.sliding || sim->terms.laws.damps ||
                    dt < HELD_DOWN * allowed;
    return lesser(allowed, may_grow ? GROWTH * dt : dt);
}

// Under a load that leaves no room, the step shrinks without end and time stands still.
static bool check_strain(Sim *sim, Error *err) {
    World *w = &sim->world;
    int index = sim->report.touching_rate.index, tightest = sim->report.speed_per_room.index;
    if (w->cells.count == 0 || w->cells.at[index].group) return true;
    const char *largest;
    double at_rest = cell_resting_stiffness(&w->cells.at[index], &largest);
    if (sim->terms.laws.on) at_rest += sim->terms.laws.cells.at[index].stiffness;
    bool strained = stability_limit(w, sim->limits.at[index].stiffness) <
                    STRAINED * stability_limit(w, at_rest);
    if (!strained &&
        sim->limits.at[tightest].room < SHUT * w->cells.at[tightest].material.thickness)
        strained = true, index = tightest;
    // A crushed cell rattles, so one free step does not clear the count.
    w->integrator.strained_steps += strained ? 1 : w->integrator.strained_steps > 0 ? -1 : 0;
    return w->integrator.strained_steps <= MAX_STRAINED_STEPS ||
           sim_refuse(sim, index, "is being crushed: it has no room left",
                      "ease the load, or make k_contact or the thickness larger", err);
}

// Whether something prescribed still moves too far in a step that cannot usefully be shorter.
static bool is_jump(const Sim *sim, const Motion *motion) {
    const Report *r = &sim->report;
    double stable = stability_limit(&sim->world, r->touching_rate.value);
    double instant =
        greater(isfinite(stable) ? INSTANT * stable : 0, 64 * DBL_EPSILON * fabs(sim->world.time));
    bool prescribed =
        strain_size(motion->strain) > 0 ||
        (r->body.value > ROOM_LIMIT && !body_is_loaded(world_body(&sim->world, r->body.index)));
    return prescribed && !r->overflowed &&
           (motion->dt <= instant || sim->attempt.refused >= MAX_ATTEMPTS);
}

static bool judge_jump(Sim *sim, const Motion *motion, Error *err) {
    World *w = &sim->world;
    Error what;
    w->integrator.next_dt = 0;
    if (strain_size(motion->strain) > 0)
        return FAIL(
            err,
            "at time %.9g the box jumps from Lx, Ly, shear = %.9g, %.9g, %.9g to %.9g, %.9g, "
            "%.9g; make the function given to deform continuous, starting from world:box()",
            w->time, w->box.size.x, w->box.size.y, w->box.shear, sim->trial.box.size.x,
            sim->trial.box.size.y, sim->trial.box.shear);
    return swept_check(w, &sim->trial, &what) ||
           FAIL(err,
                "at time %.9g %s, because %s jumps or is driven into it; make its motion "
                "continuous, and leave it room",
                w->time, what.text, world_body(w, sim->report.body.index)->label);
}

static bool try_again(Sim *sim, double shorter, Error *err) {
    World *w = &sim->world;
    w->integrator.next_dt = shorter / sim->attempt.stretch;
    w->integrator.stretch = sim->attempt.stretch;
    if (sim->attempt.refused < MAX_ATTEMPTS) return true;
    w->integrator.next_dt = 0;
    return FAIL(err,
                "at time %.9g no step is short enough for %s; make its speed or its load smaller",
                w->time, fastest(sim).text);
}

static bool judge_automatic(Sim *sim, const Motion *motion, bool *taken, Error *err) {
    World *w = &sim->world;
    double shorter = retry_dt(sim, motion->dt);
    if (shorter > 0 && is_jump(sim, motion)) return judge_jump(sim, motion, err);
    if (shorter > 0) return *taken = false, try_again(sim, shorter, err);
    if (sim->report.folded >= 0) return sim_refuse_fold(sim, sim->report.folded, err);
    if (!check_strain(sim, err)) return false;
    w->integrator.next_dt = next_dt(sim, sim->attempt.wanted);
    stretch_adapt(sim, longest_dt(sim));
    return true;
}

static bool try_explicit(Sim *sim, bool *taken, Error *err) {
    World *w = &sim->world;
    Motion *motion = &sim->attempt.motion;
    *motion = motion_stretched(motion_for(w, world_drag(w), sim->attempt.dt), sim->attempt.stretch);
    if (!bodies_prescribe(sim, motion, err) ||
        !sim_evaluate(sim, (Evaluation){.motion = motion}, err) || !FIXES_RUN(sim, adjust, err))
        return false;
    // Such a step finds each velocity from the last, and no shorter one makes that converge.
    if (is_overdamped(w) && sim->terms.laws.all.damping > MOST_DAMPING * w->drag)
        return *taken = false, choice_insist(sim, err);
    bodies_respond(sim, motion);
    return (w->integrator.fixed_dt > 0 ? judge_fixed(sim, motion, err)
                                       : judge_automatic(sim, motion, taken, err)) &&
           (!*taken || FIXES_RUN(sim, check, err));
}

static bool try_implicit(Sim *sim, bool *taken, Error *err) {
    const Motion *motion = &sim->attempt.motion;
    double shorter;
    if (choice_withdraw(sim)) return *taken = false, true;
    if (!bdf_open(sim, sim->attempt.longest * least_steps(&sim->world), &shorter, err))
        return false;
    bool jumps = shorter > 0 && is_jump(sim, motion);
    if (jumps && !judge_jump(sim, motion, err)) return false;
    bool ok = (shorter > 0 && !jumps) || bdf_solve(sim, jumps, &shorter, err);
    *taken = shorter == 0;
    ok = ok && (*taken ? check_strain(sim, err) && FIXES_RUN(sim, check, err) && bdf_keep(sim, err)
                       : try_again(sim, shorter, err));
    Error unseen;
    return bdf_drop(sim, ok ? err : &unseen) && ok;
}

bool sim_try(Sim *sim, bool *taken, Error *err) {
    World *w = &sim->world;
    bool solves = sim->attempt.solves;
    sim->levelled = 0;
    *taken = true;
    bool ok = check_conflicts(sim, err) && overlaps_check(&sim->overlap_search, w, err) &&
              (solves ? try_implicit : try_explicit)(sim, taken, err);
    if (ok && *taken)
        accept(sim);
    else if (sim->trial.fitted.bodies == w->revision.bodies)
        trial_clear(&sim->trial, w);
    sim->attempt.refused = ok && !*taken ? sim->attempt.refused + 1 : 0;
    if (ok && is_overdamped(w) &&
        !choice_note(sim, solves ? bdf_work(sim) : 1, *taken,
                     lesser(longest_dt(sim), sim->attempt.longest)))
        return FAIL_MEMORY(err);
    return ok && (!*taken || FIXES_RUN(sim, end_of_step, err));
}

bool sim_advance(Sim *sim, RunLimits run, Error *err) {
    World *w = &sim->world;
    double deadline = run.steps > 1 ? machine_clock() + run.seconds : INFINITY;
    for (int64_t done = 0; w->time < run.until && !machine.signal;) {
        bool taken;
        if (!sim_plan(sim, &run, err)) return machine.signal != 0;
        if (!sim_try(sim, &taken, err)) return false;
        if (taken && (++done >= run.steps || w->time >= run.pause || sim->events.count > 0 ||
                      machine_clock() > deadline))
            break;
    }
    return true;
}
