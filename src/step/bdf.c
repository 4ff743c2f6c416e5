#include "step/bdf.h"

#include <stdlib.h>
#include <string.h>

#include "base/profile.h"
#include "base/refinement.h"
#include "model/cell.h"
#include "step/bodies.h"
#include "step/budget.h"
#include "step/foresight.h"
#include "step/iterate_parts.h"
#include "step/newton.h"
#include "step/step.h"
#include "step/vectors.h"

static const double MOST_GROWTH = 2; // BDF2 is stable for ratios of steps below 1 + sqrt 2
static const double MOST_RATIO = 2.4;
static const double CAUTION = 0.8; // of the step that would just meet the tolerance

// Errors are judged against a thickness, or against the travel of the last few dozen steps if that
// is less. So a small motion is as exact as a large one, down to this part of a thickness.
static const double MEMORY = 30, LEAST_TRAVEL = 1e-5;

static const double AIM = 0.55; // of its room: as ROOM_AIM, for a step that is foreseen better
// The matrix lacks the mode in which a loaded body moves with the cells, so its error shows only in
// the forces. They must then balance this much better, or that mode would be fed.
static const double WITH_LOADS = 0.01;
static const double UNSOLVED = 5; // times shorter: the next try, if a step could not be solved
static const double TURNING = 2, NOISE_SHARE = 0.03; // see turning_noise; the second is Newton's
static const double COASTING = 1;       // times the cube root of the tolerance: see coasting_error
static const double NEWTON_SHARE = 0.3; // of the error that a step may have
static const double PER_AGEING =
    2; // tolerances of the time in which a rest shape or a state changes
static const double LONGEST = 1e12; // explicit steps

struct Implicit {
    Iterate iterate;
    Jacobian jacobian;
    double explicit_dt;           // that the start allows
    double longest;               // that its rates allow
    double driven_error;          // of what is prescribed, as a part of what is allowed
    double driven_travel, travel; // as in Multistep, with this step
    double growth;                // the factor by which this step could have been longer
    bool jumped;
};

void implicit_free(Implicit *s) {
    if (!s) return;
    iterate_free(&s->iterate);
    jacobian_forget(&s->jacobian);
    free(s);
}

double bdf_work(const Sim *sim) { return sim->implicit->iterate.work; }

double bdf_explicit_dt(const Sim *sim) {
    const World *w = &sim->world;
    return w->integrator.safety * stability_limit(w, sim->report.touching_rate.value);
}

// A world that is changed at every step keeps its pace. One that has been left alone for long
// starts with short steps, which show what the change sets off.
bool bdf_first_dt(Sim *sim, double *dt, Error *err) {
    const Multistep *m = sim->world.multistep;
    if (!sim_measure(sim, err)) return false;
    *dt =
        greater(step_share * bdf_explicit_dt(sim), m ? m->pace * exp2(-greater(m->age - 1, 0)) : 0);
    return true;
}

static double tolerance_of(const World *w) {
    return step_share * step_share * step_share * integrator_tolerance(&w->integrator);
}

static bool start_afresh(Sim *sim) {
    World *w = &sim->world;
    Multistep *m = w->multistep;
    size_t bodies = (size_t)world_body_count(w), length = 2 * (size_t)w->stored;
    multistep_forget(m);
    if (!ARRAY_RESERVE(m->bodies, bodies) || !ARRAY_RESERVE(m->move, length + MAX_LANES) ||
        !ARRAY_RESERVE(m->kick, length + MAX_LANES) || !ARRAY_RESERVE(m->way, length + MAX_LANES))
        return false;
    for (m->bodies.count = 0; m->bodies.count < bodies; m->bodies.count++)
        m->bodies.at[m->bodies.count] = (BodyPast){0};
    bool changed = w->integrator.next_dt == 0; // and not just stored or sampled anew
    double kept = changed ? exp2(-greater(m->age - 1, 0)) : 1;
    m->earlier_travel = m->travel *= kept, m->driven_travel *= kept;
    m->move.count = m->kick.count = m->way.count = length;
    for (size_t i = 0; i < length; i++) m->move.at[i] = m->kick.at[i] = m->way.at[i] = 0;
    m->age = changed ? 0 : m->age, m->begun = true, m->strain = (Strain){0};
    jacobian_forget(&sim->implicit->jacobian);
    return true;
}

static Formula formula_for(const World *w, double dt) {
    double ratio = w->multistep->known ? dt / w->integrator.last_dt : 0;
    if (ratio > MOST_RATIO) ratio = 0;
    return (Formula){dt, (1 + 2 * ratio) / ((1 + ratio) * dt), ratio * ratio / (1 + 2 * ratio),
                     ratio};
}

// The part of a move's distance from the prediction that is its error.
static double error_share(Formula f) { return f.ratio > 0 ? f.ratio / (f.ratio + 2) : 0.5; }

static double growth_for(Formula f, double error) {
    return CAUTION * pow(error, f.ratio > 0 ? -1.0 / 3 : -0.5);
}

static double with_step(double travel, double more) { return (1 - 1 / MEMORY) * travel + more; }

static double allowed_error(const World *w, double travel) {
    return tolerance_of(w) * clamp(travel, LEAST_TRAVEL, 1);
}

// A motion that turns within a step would be missed, so it is judged as the cells' is.
static void judge_driving(Implicit *s) {
    const Iterate *it = &s->iterate;
    const World *w = &it->sim->world;
    const Multistep *m = w->multistep;
    Formula f = it->formula;
    double ahead = f.dt * (1 + f.ratio), back = f.ratio * f.ratio,
           per_length = 1 / it->sim->neighbours.features.least_thickness,
           size = greater(w->box.size.x, w->box.size.y) / sqrt((double)w->cells.count + 1);
    Strain off = it->whole_strain;
    strain_add(&off, -ahead, w->integrator.box_rate);
    strain_add(&off, back, m->strain);
    double travel = size * strain_size(it->whole_strain), error = size * strain_size(off);
    for (const Mover *v = it->movers.at; v && v < it->movers.at + it->movers.count; v++) {
        const Body *b = world_body(w, v->index);
        Pose move = pose_step(v->to.pose, -1, v->from.pose),
             miss =
                 pose_step(pose_step(move, -ahead, b->velocity), back, m->bodies.at[v->index].move);
        if (body_is_sprung(b)) {
            move = pose_step(v->to.tether.pose, -1, v->from.tether.pose);
            miss = pose_step(move, -f.dt, v->from.tether.velocity);
        } else if (v->loaded || world_body_is_carried(w, v->index)) {
            continue;
        }
        travel = greater(travel, vec_length(move.shift) + fabs(move.angle) * b->gyration);
        error = greater(error, vec_length(miss.shift) + fabs(miss.angle) * b->gyration);
    }
    s->driven_travel = with_step(m->driven_travel, travel * per_length);
    s->driven_error = error_share(f) * error * per_length / allowed_error(w, s->driven_travel);
}

// Rest shapes, headings and states are brought forward apart from the motion, to first order.
double bdf_longest_dt(const Sim *sim) {
    const Features *features = &sim->neighbours.features;
    double ageing = PER_AGEING * integrator_tolerance(&sim->world.integrator) /
                    greater(features->most.plasticity, sim->terms.laws.all.pace);
    return lesser(step_share * lesser(ageing, PER_RATE / features->fastest_rate),
                  LONGEST * bdf_explicit_dt(sim));
}

// An error that no step can meet, as at a kink, is let pass in one that is far below an explicit
// step.
static double shortest_dt(const Implicit *s) {
    return sqrt(tolerance_of(&s->iterate.sim->world)) * s->explicit_dt;
}

static double for_error(const Implicit *s, double error) {
    Formula f = s->iterate.formula;
    if (error <= 1 || f.dt <= 1.01 * shortest_dt(s)) return 0;
    return greater(f.dt * clamp(growth_for(f, error), 0.1, CAUTION), shortest_dt(s));
}

static double aimed_usage(void) { return step_share * AIM; }

bool bdf_open(Sim *sim, double run, double *shorter, Error *err) {
    World *w = &sim->world;
    if (!sim->implicit) sim->implicit = calloc(1, sizeof *sim->implicit);
    Implicit *s = sim->implicit;
    if (!s || !world_multistep(w)) return FAIL_MEMORY(err);
    bool fresh = w->integrator.next_dt == 0 || !w->multistep->begun ||
                 w->multistep->bodies.count != (size_t)world_body_count(w) ||
                 w->multistep->move.count != 2 * (size_t)w->stored;
    if (fresh && !start_afresh(sim)) return FAIL_MEMORY(err);
    budget_before(sim, NO_ACCOUNT);
    Iterate *it = &s->iterate;
    double dt = sim->attempt.dt;
    if (!iterate_open(it, sim, formula_for(w, dt), NEWTON_VECTORS, err)) return false;
    s->explicit_dt = bdf_explicit_dt(sim);
    s->longest = bdf_longest_dt(sim);
    judge_driving(s);
    double used = greater(it->driven.value, iterate_usage(it, it->prediction).value);
    *shorter = used > ROOM_LIMIT        ? dt * greater(aimed_usage() / used, 1e-3)
               : dt > 1.25 * s->longest ? s->longest
                                        : for_error(s, s->driven_error);
    if (*shorter > 0) return true;
    double share = foresight_share(it, run, s->explicit_dt);
    if (share < 1) *shorter = share * dt;
    return true;
}

// As a part of what is allowed.
static double estimate_error(Implicit *s, double allowed) {
    Iterate *it = &s->iterate;
    const World *w = &it->sim->world;
    double *miss = iterate_vector(it, 0), share = error_share(it->formula) / allowed;
    SIMD_CALL(vectors_mix)(miss, share, it->move, -share, it->prediction, it->length);
    double plain = iterate_size(it, miss);
    if (growth_for(it->formula, plain) >= MOST_GROWTH) return plain;
    // The matrix has the inertia and the drag of the step that it was made for.
    double scale = shift_per_mass(w, w->drag, w->multistep->per_time) /
                   shift_per_mass(w, w->drag, it->formula.per_time);
    for (size_t i = 0; i < it->length; i++)
        miss[i] *= it->shift[i] * (i < iterate_body_entry(it, 0) ? scale : 1);
    jacobian_solve(&s->jacobian, it, miss);
    return lesser(plain, iterate_size(it, miss));
}

static double box_travel(const Iterate *it) {
    const World *w = &it->sim->world;
    double most = 0;
    for (size_t i = 0; strain_size(it->strain) > 0 && i < w->cells.count; i++)
        most = greater(most, it->leeways.at[i].carried / w->cells.at[i].material.thickness);
    return most;
}

// A heading turns at random between steps, which no step's error can be below.
static double turning_noise(const Iterate *it) {
    const World *w = &it->sim->world;
    double dt = it->formula.dt, most = 0;
    if (it->sim->neighbours.features.most.persistence == 0) return 0;
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        const Material *m = &c->material;
        if (m->persistence > 0 && !c->group)
            most = greater(most, m->motility * dt * sqrt(2 * dt / m->persistence) / m->thickness);
    }
    return most * TURNING * (world_has_inertia(w) ? lesser(w->drag * dt, 1) : 1);
}

// A body that presses at a steady speed shows how far the cells will go in a part of the run. The
// ringing that its start sets off is then judged against that.
static double coming_travel(const Iterate *it) {
    const Sim *sim = it->sim;
    double most = 0;
    for (const Mover *v = it->movers.at; v && v < it->movers.at + it->movers.count; v++) {
        if (v->pressed && !v->loaded && !world_body(&sim->world, v->index)->steered)
            most = greater(most, vec_length(v->to.velocity.shift));
    }
    return most > 0 && isfinite(sim->attempt.longest)
               ? most * sim->attempt.longest / sim->neighbours.features.most.thickness
               : 0;
}

// As in Multistep, after a move. It also counts the vertices that take part.
static double travel_with(Iterate *it, const double *move) {
    const Multistep *m = it->sim->world.multistep;
    double *way = iterate_vector(it, 0);
    memcpy(way, move, it->length * sizeof *way);
    SIMD_CALL(vectors_mix)(way, 1, way, 1, m->way.at, m->way.count);
    Extent extent = iterate_extent(it, way);
    it->moving = extent.most > 0 ? extent.squares / (extent.most * extent.most) : 1;
    return greater(greater(m->travel, coming_travel(it)),
                   m->earlier_travel + box_travel(it) + extent.most);
}

// The estimate passes a collision that is over within the step, which would stop a cell dead. So a
// cell's change of velocity must also be foreseen, beside its speed and what its contacts could
// give it, unless the drag would soon take that anyway.
static double coasting_error(const Iterate *it) {
    const World *w = &it->sim->world;
    double dt = it->formula.dt, kept = exp(-w->drag * dt), fastest2 = 0, most = 0;
    if (!world_has_inertia(w) || kept < 0.01) return 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < w->cells.count; i++) {
            const Cell *c = &w->cells.at[i];
            Vec move = vecs_mean(iterate_vecs(it, it->move), c),
                foreseen = vecs_mean(iterate_vecs(it, it->prediction), c);
            double own2 = greater(vec_dot(move, move), vec_dot(foreseen, foreseen)),
                   least = tolerance_of(w) * LEAST_TRAVEL * c->material.thickness;
            fastest2 = greater(fastest2, own2);
            own2 += 2 * it->leeways.at[i].contact * dt * dt / (c->n * c->material.mass);
            if (pass == 1)
                most = greater(
                    most,
                    vec_distance(move, foreseen) /
                        (COASTING * cbrt(tolerance_of(w)) * sqrt(own2 + fastest2 / 16) + least));
        }
    }
    return kept * most;
}

// A contact that closes or opens within a step pushes for all of it or for none. The work that this
// gets wrong is held to the tolerance of a cell's energy, again unless the drag would soon take it.
static double landing_error(const Iterate *it) {
    const World *w = &it->sim->world;
    double dt = it->formula.dt, kept = exp(-w->drag * dt), energy = it->elastic, most = 0;
    if (!world_has_inertia(w) || kept < 0.01) return 0;
    for (size_t k = 0; k < it->movers.count; k++) { // about the kinetic energy of loaded bodies
        for (size_t i = iterate_body_entry(it, k); i < iterate_body_entry(it, k + 1); i++)
            energy += it->shift[i] * it->move[i] * it->move[i] / 2;
    }
    VecArray move = iterate_vecs(it, it->move);
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        energy += cell_energy(w, c, w->velocity).kinetic;
        if (c->group || it->leeways.at[i].touching == it->sim->limits.at[i].touching) continue;
        Vec miss = vec_sub(vecs_mean(move, c), vecs_mean(iterate_vecs(it, it->prediction), c));
        double force = c->n * it->shift[c->first] * vec_length(miss);
        most = greater(most, force * longest_of(it, it->move, c) / 2);
    }
    return most > 0 ? kept * most * (double)w->cells.count / (tolerance_of(w) * energy) : 0;
}

static double judge_solution(Implicit *s) {
    Iterate *it = &s->iterate;
    Sim *sim = it->sim;
    const World *w = &sim->world;
    Formula f = it->formula;
    Extreme used = iterate_usage(it, it->move);
    s->travel = travel_with(it, it->move);
    double error = estimate_error(s, allowed_error(w, s->travel) + turning_noise(it));
    error = greater(error, greater(coasting_error(it), landing_error(it)));
    sim->report.speed_per_room = (Extreme){used.value / f.dt, used.index < 0 ? 0 : used.index};
    s->growth =
        lesser(greater(growth_for(f, greater(error, s->driven_error)), shortest_dt(s) / f.dt),
               aimed_usage() / greater(used.value, it->driven.value));
    return for_error(s, error);
}

static bool has_loads(const Iterate *it) {
    for (size_t k = 0; k < it->movers.count; k++) {
        if (it->movers.at[k].loaded) return true;
    }
    return false;
}

bool bdf_solve(Sim *sim, bool jump, double *shorter, Error *err) {
    Implicit *s = sim->implicit;
    Iterate *it = &s->iterate;
    const World *w = &sim->world;
    double dt = it->formula.dt, travel = travel_with(it, it->prediction);
    const Features *features = &sim->neighbours.features;
    double allowed = allowed_error(w, travel), noise = turning_noise(it);
    NewtonGoal goal = {.accuracy = NEWTON_SHARE * allowed + NOISE_SHARE * noise,
                       .balance = tolerance_of(w) * (has_loads(it) ? WITH_LOADS : 1),
                       .reach = ROOM_LIMIT,
                       .hopeless = dt <= s->explicit_dt,
                       .jumps = features->friction || features->dashpots,
                       .noisy = noise > allowed};
    s->jumped = jump;
    NewtonResult result = newton_solve(it, &s->jacobian, goal, err);
    *shorter = result == NEWTON_SOLVED ? judge_solution(s) : dt / UNSOLVED;
    newton_review(it, result == NEWTON_SOLVED);
    profile_lap("implicit iterations");
    // A guess may have gone where the cells would not, unless the step is as short as this.
    bool hopeless = dt <= shortest_dt(s);
    if (result == NEWTON_FAILS) return !hopeless && sim->terms.laws.all.failed;
    if (result == NEWTON_FOLDS && hopeless && it->folded >= 0 && !w->self_contact)
        return sim_refuse_fold(sim, it->folded, err);
    return true;
}

bool bdf_drop(Sim *sim, Error *err) {
    return !sim->implicit || !sim->implicit->iterate.away ||
           iterate_undo(&sim->implicit->iterate, err);
}

static void remember(Implicit *s) {
    const Iterate *it = &s->iterate;
    const World *w = &it->sim->world;
    Multistep *m = w->multistep;
    size_t stored = (size_t)w->stored;
    SIMD_CALL(vectors_mix)(m->way.at, 1, m->way.at, 1, it->move, 2 * stored);
    m->earlier_travel += box_travel(it);
    memcpy(m->move.at, it->move, 2 * stored * sizeof(double));
    iterate_uncenter(it, iterate_vecs(it, m->move.at), 1);
    SIMD_CALL(vectors_mix)(m->kick.at, 1, w->velocity.x, -1, it->velocity, stored);
    SIMD_CALL(vectors_mix)
    (m->kick.at + stored, 1, w->velocity.y, -1, it->velocity + stored, stored);
    for (const Mover *v = it->movers.at; v && v < it->movers.at + it->movers.count; v++) {
        const Body *b = world_body(w, v->index);
        m->bodies.at[v->index].move = pose_step(b->pose, -1, v->from.pose);
        m->bodies.at[v->index].kick = pose_step(b->velocity, -1, v->from.velocity);
    }
    m->strain = it->whole_strain, m->travel = s->travel, m->driven_travel = s->driven_travel;
    m->known = true, m->age += m->age < 1000;
}

// A body's impulse and work take half of the step from each of its ends. bodies_accept adds the
// second, as it does for velocities that trail.
static void open_accounts(Iterate *it) {
    const World *w = &it->sim->world;
    for (const Mover *v = it->movers.at; v && v < it->movers.at + it->movers.count; v++) {
        Body *b = world_body(w, v->index);
        b->lagging = pose_step(NO_POSE, -0.5, move_change(b, &v->from));
    }
    for (const Reaction *r = it->opening.at; r && r < it->opening.at + it->opening.count; r++) {
        Body *b = world_body(w, r->body);
        b->impulse = wrench_step(b->impulse, it->formula.dt / 2, r->response.wrench);
        b->work += body_work(b, &r->response, NO_POSE, it->formula.dt / 2);
    }
}

bool bdf_keep(Sim *sim, Error *err) {
    Implicit *s = sim->implicit;
    Iterate *it = &s->iterate;
    World *w = &sim->world;
    double dt = it->formula.dt;
    trial_clear(&sim->trial, w);
    open_accounts(it);
    if (budget_is_on(w) && !bdf_book(it, err)) {
        for (size_t k = 0; k < it->movers.count; k++)
            world_body(w, it->movers.at[k].index)->lagging = NO_POSE;
        return false;
    }
    remember(s);
    it->away = false;
    w->time = it->time;
    sim->terms.laws.touching_mode = TOUCHING_FOLLOWS;
    sim->attempt.motion = (Motion){.kick_time = dt / 2, .per_time = it->formula.per_time};
    double most = sim->attempt.refused > 0 ? dt : greater(MOST_GROWTH * dt, sim->attempt.wanted);
    double next = lesser(lesser(dt * s->growth, most), s->longest);
    w->multistep->pace = s->jumped || !isfinite(s->explicit_dt) ? 0 : next;
    w->integrator.next_dt = w->multistep->pace;
    return true;
}
