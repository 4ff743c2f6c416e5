#include "step/iterate.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/profile.h"
#include "force/hydrostatic.h"
#include "model/carrying.h"
#include "model/cell.h"
#include "model/conflicts.h"
#include "model/local.h"
#include "step/bodies.h"
#include "step/fix.h"
#include "step/vectors.h"

static const double FULL_TURN = 0.25; // in radians: friction's anchors cannot follow a longer one

static const double LOCAL = 5; // times its size that one entry of a vector may be

void iterate_free(Iterate *it) {
    free(it->block);
    free(it->movers.at);
    free(it->opening.at);
    free(it->leeways.at);
    free(it->cells.at);
}

static void copy_vecs(const Iterate *it, VecArray to, VecArray from) {
    size_t bytes = (size_t)it->sim->world.stored * sizeof(double);
    if (bytes == 0) return;
    memcpy(to.x, from.x, bytes);
    memcpy(to.y, from.y, bytes);
}

static void mix_vecs(const Iterate *it, VecArray out, double p, const double *a, double q,
                     const double *b) {
    size_t stored = (size_t)it->sim->world.stored;
    SIMD_CALL(vectors_mix)(out.x, p, a, q, b, stored);
    SIMD_CALL(vectors_mix)(out.y, p, a + stored, q, b + stored, stored);
}

static double longest_of(const Iterate *it, const double *vector, const Cell *c) {
    VecArray own = vecs_from(iterate_vecs(it, vector), c->first);
    return sqrt(SIMD_CALL(vectors_longest2)(own.x, own.y, (size_t)padded(c->n)));
}

static Body *body_of(const Iterate *it, size_t mover) {
    return world_body(&it->sim->world, it->movers.at[mover].index);
}

Pose iterate_pose(const Iterate *it, const double *vector, size_t mover) {
    const double *q = vector + iterate_body_entry(it, mover);
    return (Pose){{q[0], q[1]}, q[2] == 0 ? 0 : q[2] / body_of(it, mover)->gyration};
}

static void set_pose(const Iterate *it, double *vector, size_t mover, Pose pose) {
    const Body *b = body_of(it, mover);
    double *q = vector + iterate_body_entry(it, mover);
    pose = load_free_part(&b->load, pose.shift, pose.angle);
    q[0] = pose.shift.x, q[1] = pose.shift.y, q[2] = pose.angle * b->gyration;
}

static int by_index(const void *a, const void *b) {
    return ((const Mover *)a)->index - ((const Mover *)b)->index;
}

// A motion's velocity is brought to the end of the step, where dashpots compare it with the cells'.
static Mover mover_for(const Iterate *it, int index) {
    Sim *sim = it->sim;
    const Body *b = world_body(&sim->world, index);
    Move *move = &sim->trial.moves.at[index];
    Mover m = {index, move_nowhere(b), .loaded = body_is_loaded(b),
               .arm = body_arm(&sim->world, index), .pressed = sim->on_bodies.at[index].listed};
    if (b->steered) {
        Pose change = pose_step(pose_step(move->pose, -1, b->pose), -it->formula.past,
                                sim->world.multistep->bodies.at[index].move);
        move->velocity = pose_step(NO_POSE, it->formula.per_time, change);
    }
    if (m.loaded) move->pose = load_blend(&b->load, b->pose, move->pose);
    m.to = (Move){move->pose, move->velocity, .tether = move->tether};
    return m;
}

static bool list_movers(Iterate *it, Error *err) {
    const Trial *trial = &it->sim->trial;
    it->movers.count = it->opening.count = 0;
    for (size_t k = 0; k < it->sim->pressed.count; k++) {
        int index = it->sim->pressed.at[k];
        if (!ARRAY_PUSH(it->opening, (Reaction){index, it->sim->on_bodies.at[index]}))
            return FAIL_MEMORY(err);
    }
    for (size_t k = 0; k < trial->movers.count; k++) {
        int index = trial->movers.at[k];
        const Wall *wall = world_body_wall(&it->sim->world, index);
        if (wall && wall->side == SIDE_NONE && trial->moves.at[index].path.points)
            return conflict_refuse(USE_IMPLICIT, USE_RESHAPING, wall->body.label, err);
        if (!ARRAY_PUSH(it->movers, mover_for(it, index))) return FAIL_MEMORY(err);
    }
    if (it->movers.count > 1) qsort(it->movers.at, it->movers.count, sizeof(Mover), by_index);
    return true;
}

static bool reserve(Iterate *it, int more) {
    const World *w = &it->sim->world;
    it->length = iterate_body_entry(it, 0) + (size_t)padded(3 * (int)it->movers.count + 1);
    size_t all = it->length * (size_t)(ITERATE_VECTORS + more);
    if (all > it->capacity) {
        free(it->block);
        it->capacity = all + all / 8;
        bool fits =
            (double)it->capacity * sizeof(double) + (double)sim_bytes(it->sim) < memory_installed();
        it->block = fits ? doubles_new(it->capacity) : NULL;
        if (!it->block) return it->capacity = 0, false;
    }
    double **vectors[ITERATE_VECTORS] = {&it->move,      &it->residual,   &it->start_velocity,
                                         &it->start,     &it->base,       &it->velocity,
                                         &it->past_move, &it->prediction, &it->shift,
                                         &it->offset,    &it->scratch};
    size_t bodies = iterate_body_entry(it, 0);
    for (size_t k = 0; k < ITERATE_VECTORS; k++) {
        *vectors[k] = it->block + k * it->length;
        memset(*vectors[k] + bodies, 0, (it->length - bodies) * sizeof(double));
    }
    return ARRAY_RESERVE(it->leeways, w->cells.count);
}

// Takes the rooms from the evaluation of the start, and the scales of the forces.
static void note_start(Iterate *it) {
    const Sim *sim = it->sim;
    const World *w = &sim->world;
    copy_vecs(it, iterate_vecs(it, it->start), w->position);
    copy_vecs(it, iterate_vecs(it, it->start_velocity), w->velocity);
    it->least_room = sim->report.least_room;
    it->contacts2 = it->noise2 = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        it->leeways.at[i] = (Leeway){.room = sim->limits.at[i].room};
        for (size_t k = 0; k < sim->terms.energies.count; k++) {
            if (sim->terms.energies.at[k].kind == ENERGY_OF_CONTACTS)
                it->leeways.at[i].contact += fabs(tally_of(&sim->tally, (int)i)[FIRST_ENERGY + k]);
        }
        it->contacts2 += 2 * c->material.k_contact * it->leeways.at[i].contact;
        double reach = vec_length(vecs_get(w->position, c->first)) + c->scale * c->shape->radius,
               noise = 2 * DBL_EPSILON * sim->limits.at[i].stiffness * reach;
        it->leeways.at[i].noise = noise, it->noise2 += c->n * noise * noise;
    }
}

// Leaves in the trial what the box's strain alone does to the positions and the velocities.
static void carry_by_box(Iterate *it) {
    Sim *sim = it->sim;
    const World *w = &sim->world;
    copy_vecs(it, sim->trial.position, w->position);
    copy_vecs(it, sim->trial.velocity, w->velocity);
    for (size_t i = 0; i < w->cells.count; i++) sim->limits.at[i].speed = 0;
    Motion motion = {.dt = 1, .strain = it->strain};
    for (size_t i = 0; strain_size(it->strain) > 0 && i < sim->neighbours.tiles.count; i++) {
        TileForces f = {.world = w,
                        .trial = &sim->trial,
                        .tile = &sim->neighbours.tiles.at[i],
                        .limits = sim->limits.at,
                        .motion = &motion};
        FIXES_CALL(sim->fixes, post_integrate, &f)
    }
    for (size_t i = 0; i < w->cells.count; i++) it->leeways.at[i].carried = sim->limits.at[i].speed;
    copy_vecs(it, iterate_vecs(it, it->base), sim->trial.position);
    copy_vecs(it, iterate_vecs(it, it->velocity), sim->trial.velocity);
}

// The box carries an earlier move as it does positions, with the sign 1, and an earlier change of
// velocity as it does velocities, with -1. That is the integrating factor of its flow.
static void carry_vector(const Iterate *it, double *vector, double sign) {
    const World *w = &it->sim->world;
    if (strain_size(it->strain) == 0) return;
    VecArray to = iterate_vecs(it, vector), from = iterate_vecs(it, it->scratch);
    copy_vecs(it, from, to);
    Strain shearing = strain_shearing(it->strain);
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (!cell_is_carried(w, c)) continue;
        Vec swelling = vec_scale(vecs_mean(from, sign > 0 ? cell_outermost(w, c) : c),
                                 strain_swelling(it->strain));
        for (int i = c->first; i < c->first + c->n; i++) {
            Vec v = vecs_get(from, i);
            vecs_set(to, i, vec_step(v, sign, vec_add(strain_shift(shearing, v), swelling)));
        }
    }
    pins_clear(w, to);
}

static bool is_centered(const World *w, const Cell *c) {
    return cell_centers_on_area(w, c) && !cell_is_pinned(w, c);
}

// The centroid of a sliding outline goes with the mean of its velocities. The even shift that sees
// to this is the same whether or not the move has it already.
static void find_centering(Iterate *it, const double *vector) {
    const World *w = &it->sim->world;
    VecArray base = iterate_vecs(it, it->base), move = iterate_vecs(it, vector),
             moved = iterate_vecs(it, it->scratch);
    for (size_t k = 0; it->sim->neighbours.features.sliding && k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        if (!is_centered(w, c)) continue;
        Ring before = vecs_ring(base, c), after = vecs_ring(moved, c);
        before.shift = vec_scale(ring_point(&before, 0), -1);
        for (int i = 0; i < c->n; i++)
            vecs_set(moved, c->first + i,
                     vec_add(ring_point(&before, i), vecs_get(move, c->first + i)));
        double area;
        it->leeways.at[k].centering =
            vec_add(vecs_mean(move, c),
                    vec_sub(ring_centroid(&before, &area), ring_centroid(&after, &area)));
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

// The forces on such a cell are those on its velocities. Turned into those on its move, they are
// symmetric again, as BFGS needs.
static void balance_centered(Iterate *it) {
    const World *w = &it->sim->world;
    Workspace space = {.force = iterate_vecs(it, it->residual)};
    TileForces f = {.world = w, .tile = &(Tile){0}, .space = &space};
    for (size_t k = 0; k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        if (!is_centered(w, c)) continue;
        for (int i = 0; i < c->n; i++)
            add_force(&f, c, i, vec_scale(it->leeways.at[k].centering, it->shift[c->first]));
        hydrostatic_carry(&f, c, vec_scale(vecs_mean(space.force, c), -c->n));
    }
}

// The prediction is the parabola through the last two places, with the last velocity. It leaves
// Formula.past times the last change of velocity in `offset`.
static void recall_steps(Iterate *it) {
    const World *w = &it->sim->world;
    const Multistep *m = w->multistep;
    Formula f = it->formula;
    const double *move = f.ratio > 0 ? m->move.at : it->start_velocity,
                 *kick = f.ratio > 0 ? m->kick.at : it->start_velocity;
    double ahead = f.dt * (1 + f.ratio), back = -f.ratio * f.ratio;
    mix_vecs(it, iterate_vecs(it, it->prediction), ahead, it->start_velocity, back, move);
    mix_vecs(it, iterate_vecs(it, it->past_move), f.past, move, 0, move);
    mix_vecs(it, iterate_vecs(it, it->offset), f.past, kick, 0, kick);
    carry_vector(it, it->prediction, 1);
    carry_vector(it, it->past_move, 1);
    carry_vector(it, it->offset, -1);
    for (size_t k = 0; k < it->movers.count; k++) {
        if (!it->movers.at[k].loaded) continue;
        const Body *b = body_of(it, k);
        BodyPast past = f.ratio > 0 ? m->bodies.at[it->movers.at[k].index] : (BodyPast){0};
        double mass = body_mass(it->sim, it->movers.at[k].index),
               shift = mass * shift_per_mass(w, body_drag(w, b), f.per_time),
               inertia = world_has_inertia(w) ? mass * f.per_time : 0;
        Pose before = pose_step(NO_POSE, f.past, past.move);
        set_pose(it, it->prediction, k,
                 pose_step(pose_step(NO_POSE, ahead, b->velocity), back, past.move));
        set_pose(it, it->past_move, k, before);
        set_pose(it, it->offset, k,
                 pose_step(pose_step(NO_POSE, shift, before), inertia,
                           pose_step(b->velocity, f.past, past.kick)));
        for (size_t i = 0; i < 3; i++) it->shift[iterate_body_entry(it, k) + i] = shift;
    }
}

// With the cells as they are at the end of the step.
static void weigh_cells(Iterate *it) {
    const World *w = &it->sim->world;
    double per_time = it->formula.per_time, per_mass = shift_per_mass(w, w->drag, per_time);
    VecArray shift = iterate_vecs(it, it->shift), offset = iterate_vecs(it, it->offset),
             velocity = iterate_vecs(it, it->velocity), past = iterate_vecs(it, it->past_move),
             prediction = iterate_vecs(it, it->prediction);
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        const double *pins = cell_pins(w, c);
        double own = c->material.mass * per_mass,
               inertia = world_has_inertia(w) ? c->material.mass * per_time : 0;
        for (int k = 0, i = c->first; k < padded(c->n); k++, i++) {
            if (!vertex_is_free(c, pins, k)) {
                const VecArray idle[] = {shift, offset, past, prediction};
                for (size_t v = 0; v < sizeof idle / sizeof *idle; v++)
                    vecs_set(idle[v], i, (Vec){0, 0});
                continue;
            }
            Vec coasting = vec_add(vecs_get(velocity, i), vecs_get(offset, i));
            vecs_set(shift, i, (Vec){own, own});
            vecs_set(
                offset, i,
                vec_step(vec_step(cell_load(w, c, k), inertia, coasting), own, vecs_get(past, i)));
        }
    }
    it->noise2 +=
        16 * DBL_EPSILON * DBL_EPSILON * SIMD_CALL(vectors_dot)(it->offset, it->offset, it->length);
}

static bool save_cells(Iterate *it) {
    const World *w = &it->sim->world;
    it->cells.count = 0;
    if (!fixes_ahead(it->sim, 0) || w->cells.count == 0) return true;
    if (!ARRAY_RESERVE(it->cells, w->cells.count)) return false;
    it->cells.count = w->cells.count;
    memcpy(it->cells.at, w->cells.at, w->cells.count * sizeof(Cell));
    return true;
}

static void restore_cells(Iterate *it) {
    if (it->cells.count > 0)
        memcpy(it->sim->world.cells.at, it->cells.at, it->cells.count * sizeof(Cell));
}

bool iterate_open(Iterate *it, Sim *sim, Formula formula, int more, Error *err) {
    World *w = &sim->world;
    it->sim = sim, it->formula = formula, it->away = false, it->folded = -1, it->work = 1;
    it->motion = (Motion){.per_time = formula.per_time};
    it->from = w->box, it->to = sim->trial.box, it->time = w->time, it->integrator = w->integrator;
    Motion *whole = &sim->attempt.motion;
    *whole = (Motion){.dt = formula.dt, .per_time = formula.per_time};
    if (!sim_evaluate(sim, (Evaluation){.motion = &it->motion, .energies = true}, err) ||
        !bodies_prescribe(sim, whole, err) || !list_movers(it, err))
        return false;
    if (!reserve(it, more)) return FAIL_MEMORY(err);
    it->motion.elapsed = formula.dt;
    it->strain = whole->strain, it->whole_strain = box_strain(&it->from, &it->to, true);
    note_start(it);
    carry_by_box(it);
    recall_steps(it);
    if (!save_cells(it)) return FAIL_MEMORY(err);
    fixes_ahead(sim, formula.dt);
    weigh_cells(it);
    restore_cells(it);
    find_centering(it, it->prediction);
    iterate_uncenter(it, iterate_vecs(it, it->prediction), -1);
    it->driven = bodies_carry(sim, it->strain, &sim->report);
    for (const Mover *m = it->movers.at; m && m < it->movers.at + it->movers.count; m++) {
        double turn = fabs(m->to.pose.angle - m->from.pose.angle);
        if (m->pressed) extreme_raise(&it->driven, (Extreme){turn / FULL_TURN, m->index});
    }
    sim->report.body = it->driven;
    return true;
}

static double mover_travel(const Iterate *it, const double *vector, size_t mover) {
    Pose move = iterate_pose(it, vector, mover);
    return vec_length(move.shift) + fabs(move.angle) * it->movers.at[mover].arm;
}

Extreme iterate_usage(const Iterate *it, const double *move) {
    const World *w = &it->sim->world;
    Extreme most = {0, -1};
    for (size_t i = 0; i < w->cells.count; i++) {
        const Leeway *own = &it->leeways.at[i];
        double travel = longest_of(it, move, &w->cells.at[i]) + own->carried;
        extreme_raise(&most, (Extreme){travel / own->room, (int)i});
    }
    for (size_t k = 0; k < it->movers.count; k++) {
        const Mover *m = &it->movers.at[k];
        if (!m->loaded) continue;
        bool driven = !pose_is_zero(pose_step(m->to.pose, -1, m->from.pose)) ||
                      strain_size(it->whole_strain) > 0;
        double used = mover_travel(it, move, k) / it->least_room + (driven ? it->driven.value : 0);
        extreme_raise(
            &most, (Extreme){greater(used, fabs(iterate_pose(it, move, k).angle) / FULL_TURN), -1});
    }
    return most;
}

Extent iterate_extent(const Iterate *it, const double *vector) {
    const World *w = &it->sim->world;
    Extent all = SIMD_CALL(iterate_cells_extent)(it, vector);
    double thinnest = it->sim->neighbours.features.least_thickness;
    for (size_t k = 0; k < it->movers.count; k++) {
        if (!it->movers.at[k].loaded) continue;
        const double *q = vector + iterate_body_entry(it, k);
        double own = (hypot(q[0], q[1]) + fabs(q[2])) / lesser(thinnest, body_of(it, k)->gyration);
        // It counts as a row of vertices.
        all.most = greater(all.most, own), all.squares += sqrt(w->vertex_count + 1) * own * own;
    }
    return all;
}

double iterate_size(const Iterate *it, const double *vector) {
    Extent extent = iterate_extent(it, vector);
    return clamp(sqrt(extent.squares / it->moving), extent.most / LOCAL, extent.most);
}

bool iterate_cells_balance(const Iterate *it, double balance, double accuracy) {
    const Sim *sim = it->sim;
    const World *w = &sim->world;
    VecArray residual = iterate_vecs(it, it->residual);
    for (size_t k = 0; k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        Vec center = vecs_mean(w->position, c), net = {0, 0};
        double torque = 0, inertia = 0, shift = 0;
        for (int i = c->first; i < c->first + c->n; i++) {
            Vec arm = vec_sub(vecs_get(w->position, i), center), r = vecs_get(residual, i);
            net = vec_add(net, r), torque += vec_cross(arm, r);
            inertia += vec_dot(arm, arm), shift += it->shift[i];
        }
        double allowed =
            LOCAL * shift * accuracy * c->material.thickness + c->n * it->leeways.at[k].noise;
        if (sim->limits.at[k].stiffness != sim->limits.at[k].shape_stiffness) // it touches
            allowed += LOCAL * balance *
                       sqrt(greater(2 * c->material.k_contact * it->leeways.at[k].contact,
                                    it->forces2 / (double)w->cells.count));
        if (vec_dot(net, net) + torque * torque * c->n / inertia > allowed * allowed) return false;
    }
    for (size_t k = 0; k < it->movers.count; k++) {
        const double *r = it->residual + iterate_body_entry(it, k);
        if (r[0] * r[0] + r[1] * r[1] + r[2] * r[2] > balance * balance * it->forces2 + it->noise2)
            return false;
    }
    return true;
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

Damper damper_of(const World *w, const Cell *c) {
    Damper d = {c->material.damping * c->material.mass, vecs_mean(w->position, c),
                vecs_mean(w->velocity, c), 0};
    double inertia = 0;
    for (int i = c->first; i < c->first + c->n; i++) {
        Vec arm = vec_sub(vecs_get(w->position, i), d.center);
        d.spin += vec_cross(
            arm, vec_add(vecs_get(w->velocity, i), strain_shift(w->integrator.shear_rate, arm)));
        inertia += vec_dot(arm, arm);
    }
    d.spin /= inertia;
    return d;
}

Vec damper_force(const Damper *d, const World *w, int vertex) {
    Vec arm = vec_sub(vecs_get(w->position, vertex), d->center),
        v = vec_add(vecs_get(w->velocity, vertex), strain_shift(w->integrator.shear_rate, arm));
    return vec_scale(vec_sub(vec_step(d->velocity, d->spin, vec_perp(arm)), v), d->rate);
}

static void add_damping(Iterate *it) {
    const World *w = &it->sim->world;
    VecArray residual = iterate_vecs(it, it->residual);
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (c->material.damping == 0 || c->group) continue;
        Damper damper = damper_of(w, c);
        for (int i = c->first; i < c->first + c->n; i++) {
            if (it->shift[i] == 0) continue;
            Vec force = damper_force(&damper, w, i);
            vecs_set(residual, i, vec_add(vecs_get(residual, i), force));
            it->forces2 += vec_dot(force, force);
        }
    }
}

static void find_residual(Iterate *it) {
    const Sim *sim = it->sim;
    size_t stored = (size_t)sim->world.stored, bodies = 2 * stored;
    memset(it->scratch + bodies, 0, (it->length - bodies) * sizeof(double));
    for (size_t k = 0; k < it->movers.count; k++) {
        const Body *b = body_of(it, k);
        if (!it->movers.at[k].loaded) continue;
        Pose net = body_net_load(b, sim->on_bodies.at[it->movers.at[k].index].wrench);
        set_pose(it, it->scratch, k, (Pose){net.shift, net.angle / (b->gyration * b->gyration)});
    }
    it->forces2 = it->contacts2 + SIMD_CALL(iterate_balance)(it, sim->force.x, 0, stored);
    it->forces2 += SIMD_CALL(iterate_balance)(it, sim->force.y, stored, stored);
    it->forces2 +=
        SIMD_CALL(iterate_balance)(it, it->scratch + bodies, bodies, it->length - bodies);
    if (sim->neighbours.features.most.damping > 0) add_damping(it);
    if (sim->neighbours.features.sliding) balance_centered(it);
    it->residual2 = SIMD_CALL(vectors_dot)(it->residual, it->residual, it->length);
}

Verdict iterate_guess(Iterate *it, const double *move, Error *err) {
    Sim *sim = it->sim;
    World *w = &sim->world;
    trial_clear(&sim->trial, w);
    sim->trial.box = it->to;
    mix_vecs(it, sim->trial.position, 1, it->base, 1, move);
    mix_vecs(it, sim->trial.velocity, it->formula.per_time, move, -it->formula.per_time,
             it->past_move);
    find_centering(it, move);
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
    find_residual(it);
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
