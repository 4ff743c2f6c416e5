// Takes the world to a guess for the end of an implicit step, and back.
#include "base/profile.h"
#include "model/carrying.h"
#include "step/bodies.h"
#include "step/fix.h"
#include "step/iterate_parts.h"

// The centroid of a sliding outline goes with the mean of its velocities. The even shift that sees
// to this is the same whether or not the move has it already.
void iterate_find_centering(Iterate *it, const double *vector) {
    const World *w = &it->sim->world;
    for (size_t k = 0; it->sim->neighbours.features.sliding && k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        if (!cell_drifts(w, c)) continue;
        Ring move = vecs_ring(iterate_vecs(it, vector), c);
        it->leeways.at[k].centering =
            outline_drift(vecs_ring(iterate_vecs(it, it->base), c), &move, 1);
    }
}

void iterate_uncenter(const Iterate *it, VecArray vector, double times) {
    const World *w = &it->sim->world;
    for (size_t k = 0; it->sim->neighbours.features.sliding && k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        for (int i = c->first; i < c->first + c->n; i++)
            vecs_set(vector, i, vec_step(vecs_get(vector, i), -times, it->leeways.at[k].centering));
    }
}

static void aim_mover(const Iterate *it, int index, const Move *goal) {
    Move *move = trial_move(&it->sim->trial, index);
    move->pose = goal->pose, move->velocity = goal->velocity, move->tether = goal->tether;
}

// Makes the move that the trial holds.
static bool arrive(Iterate *it, Report *report, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    Motion leg = {.dt = 1};
    if (!bodies_follow_box(sim, &leg, err)) return false;
    bodies_carry(sim, leg.strain, report);
    vecs_swap(&w->position, &sim->trial.position);
    vecs_swap(&w->velocity, &sim->trial.velocity);
    bodies_accept(sim, 0);
    w->revision.state++;
    w->revision.places++;
    return true;
}

static void aim_bodies(Iterate *it, const double *move) {
    for (size_t k = 0; k < it->movers.count; k++) {
        const Mover *m = &it->movers.at[k];
        Move goal = m->to;
        if (m->loaded) {
            Pose own = iterate_pose(it, move, k),
                 ahead = pose_step(own, -1, iterate_pose(it, it->past_move, k));
            goal.pose = pose_step(goal.pose, 1, own);
            goal.velocity =
                load_blend(&body_of(it, k)->load, pose_step(NO_POSE, it->formula.per_time, ahead),
                           goal.velocity);
        }
        aim_mover(it, m->index, &goal);
    }
}

// All that is not moved: the time, the rates of the box, and what grows.
static void leave_start(Iterate *it) {
    World *w = &it->sim->world;
    Formula f = it->formula;
    Strain rate = it->whole_strain;
    strain_add(&rate, -f.past, w->multistep->strain);
    rate = w->integrator.box_rate = strain_scaled(rate, f.per_time);
    w->integrator.shear_rate = strain_shearing((Strain){
        w->box.periodic_x ? rate.xx : 0, w->box.periodic_x || w->box.periodic_y ? rate.xy : 0,
        w->box.periodic_y ? rate.yy : 0});
    w->time = it->sim->attempt.end, w->states.lag = f.dt;
    it->sim->terms.laws.touching_mode = TOUCHING_ALONE_HELD;
    it->away = true;
    fixes_ahead(it->sim, f.dt);
}

Verdict iterate_guess(Iterate *it, const double *move, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    trial_clear(&sim->trial, w);
    sim->trial.box = it->to;
    mix_vecs(it, sim->trial.position, 1, it->base, 1, move);
    mix_vecs(it, sim->trial.velocity, it->formula.per_time, move, -it->formula.per_time,
             it->past_move);
    iterate_find_centering(it, move);
    iterate_uncenter(it, sim->trial.velocity, it->formula.per_time);
    aim_bodies(it, move);
    if (it->away) mix_vecs(it, iterate_vecs(it, it->scratch), 1, move, -1, it->move);
    Report report = {.folded = -1};
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        double travel = it->away ? longest_of(it, it->scratch, c)
                                 : longest_of(it, move, c) + it->leeways.at[i].carried;
        if (!c->group) sim_spend_slack(sim, (int)i, travel, &report);
    }
    sim->neighbours.cells_stale |= report.lists_spent;
    it->folded = report.folded;
    if (report.folded >= 0 || (report.plunged && w->self_contact)) return GUESS_FOLDS;
    if (!it->away) leave_start(it);
    if (move != it->move) memcpy(it->move, move, it->length * sizeof *move);
    it->work++;
    profile_lap("implicit iterations");
    if (!arrive(it, &report, err) || !sim_evaluate(sim, (Evaluation){.motion = &it->motion}, err))
        return GUESS_FAILS;
    iterate_find_residual(it);
    return it->residual2 < INFINITY ? GUESS_GOOD : GUESS_OVERFLOWS;
}

// Between the start and the last guess, a way that the guesses have shown to be clear. Held cells
// would come back only to round-off.
static bool shuttle(Iterate *it, const double *position, const double *velocity, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    copy_vecs(it, sim->trial.position, iterate_vecs(it, position));
    Report report = {.folded = -1};
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        double travel = longest_of(it, it->move, c) + it->leeways.at[i].carried;
        if (!c->group) sim_spend_margin(sim, (int)i, travel, &report);
        sim->neighbours.slack.at[i].left_out = 0;
    }
    if (!arrive(it, &report, err)) return false;
    copy_vecs(it, w->position, iterate_vecs(it, position));
    copy_vecs(it, w->velocity, iterate_vecs(it, velocity));
    trial_clear(&sim->trial, w);
    return true;
}

bool iterate_undo(Iterate *it, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    it->away = false;
    restore_cells(it);
    w->time = it->time, w->states.lag = 0;
    w->integrator.box_rate = it->integrator.box_rate;
    w->integrator.shear_rate = it->integrator.shear_rate;
    sim->terms.laws.touching_mode = TOUCHING_FOLLOWS;
    copy_vecs(it, iterate_vecs(it, iterate_vector(it, 0)), w->position);
    copy_vecs(it, iterate_vecs(it, iterate_vector(it, 1)), w->velocity);
    trial_clear(&sim->trial, w);
    sim->trial.box = it->from;
    for (size_t k = 0; k < it->movers.count; k++)
        aim_mover(it, it->movers.at[k].index, &it->movers.at[k].from);
    return shuttle(it, it->start, it->start_velocity, err);
}

bool iterate_redo(Iterate *it, Error *err) {
    trial_clear(&it->sim->trial, &it->sim->world);
    it->sim->trial.box = it->to;
    aim_bodies(it, it->move);
    leave_start(it);
    return shuttle(it, iterate_vector(it, 0), iterate_vector(it, 1), err);
}
