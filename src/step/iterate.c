#include "step/iterate.h"

#include <float.h>
#include <stdlib.h>

#include "model/carrying.h"
#include "model/cell.h"
#include "model/conflicts.h"
#include "model/local.h"
#include "step/bodies.h"
#include "step/fix.h"
#include "step/iterate_parts.h"

static const double FULL_TURN = 0.25; // in radians: friction's anchors cannot follow a longer one

void iterate_free(Iterate *it) {
    free(it->block);
    free(it->movers.at);
    free(it->opening.at);
    free(it->leeways.at);
    free(it->cells.at);
}

Pose iterate_pose(const Iterate *it, const double *vector, size_t mover) {
    const double *q = vector + iterate_body_entry(it, mover);
    return (Pose){{q[0], q[1]}, q[2] == 0 ? 0 : q[2] / body_of(it, mover)->gyration};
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
    it->contacts2 = it->noise2 = it->elastic = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        it->leeways.at[i] =
            (Leeway){.room = sim->limits.at[i].room, .touching = sim->limits.at[i].touching};
        for (size_t k = 0; k < sim->terms.energies.count; k++) {
            EnergyKind kind = sim->terms.energies.at[k].kind;
            double energy = fabs(tally_of(&sim->tally, (int)i)[FIRST_ENERGY + k]);
            if (kind == ENERGY_OF_CONTACTS) it->leeways.at[i].contact += energy;
            if (kind != ENERGY_OTHER) it->elastic += energy;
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
    iterate_find_centering(it, it->prediction);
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
