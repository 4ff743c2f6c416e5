#include "step/bodies.h"

#include "collide/swept.h"
#include "model/cell.h"
#include "model/conflicts.h"
#include "model/group.h"
#include "model/nesting.h"
#include "step/reshaping.h"
#include "step/stretch.h"

static const double HURRIED = 0.3;   // of its room in a step: a wall may soon limit the step
static const double SAFE_PART = 0.8; // of its room, that a body which is moved by hand may use
enum { MOST_MEASURED = 8 };

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a name being declared
#define EACH_MOVER(index, trial)                                                                   \
    for (const int *index = (trial)->movers.at;                                                    \
         (index) && (index) < (trial)->movers.at + (trial)->movers.count; (index)++)
// NOLINTEND(bugprone-macro-parentheses)

// A new box concerns every wall, and otherwise only the movers are looked at.
static bool aim_walls_at_box(const World *w, Trial *trial, Error *err) {
    bool changes = !box_equal(&w->box, &trial->box);
    for (size_t k = 0; k < (changes ? w->walls.count : trial->movers.count); k++) {
        int index = changes ? (int)k : trial->movers.at[k];
        const Wall *wall = world_body_wall(w, index);
        Move *move = &trial->moves.at[index];
        if (!wall) continue;
        if (changes && wall->side != SIDE_NONE &&
            !wall_aim_at_box(wall, trial_move(trial, index), &trial->box, err))
            return false;
        if (!wall_check_move(wall, move, &trial->box, err)) return false;
    }
    return true;
}

static bool box_may_change(const World *w, const Box *box, Error *err) {
    return !w->fluid || box_equal(&w->box, box) ||
           conflict_refuse(USE_CHANGING_BOX, USE_FLUID, NULL, err);
}

bool bodies_follow_box(Sim *sim, Motion *motion, Error *err) {
    if (!box_may_change(&sim->world, &sim->trial.box, err)) return false;
    motion->strain = box_strain(&sim->world.box, &sim->trial.box, false);
    motion->shear_rate = strain_scaled(strain_shearing(motion->strain), 1 / motion->dt);
    return aim_walls_at_box(&sim->world, &sim->trial, err);
}

static void seat_walls(Sim *sim) {
    const World *w = &sim->world;
    Trial *trial = &sim->trial;
    if (w->groups.count == 0) return;
    EACH_MOVER (i, trial) {
        const Wall *wall = world_body_wall(w, *i);
        if (!wall || !wall->group) continue;
        int group = world_group_index(w, wall->group);
        group_seat_wall(world_body(w, group), &trial->moves.at[group], wall, &trial->moves.at[*i]);
    }
}

// A body on springs keeps its own velocity where it is free, and its tether does the moving.
static void prescribe(const Body *b, Move *move, double dt) {
    Tether now = body_is_sprung(b) ? b->tether : (Tether){b->pose, b->velocity}, next = now;
    next.pose = b->steered ? steering_pose(&b->steering, b->steering.value)
                           : pose_step(now.pose, dt, now.velocity);
    if (b->steered) next.velocity = pose_step(NO_POSE, 1 / dt, pose_step(next.pose, -1, now.pose));
    move->pose = next.pose, move->velocity = next.velocity;
    if (!body_is_sprung(b)) return;
    move->tether = next;
    move->velocity = load_blend(&b->load, b->velocity, next.velocity);
    move->pose = pose_step(b->pose, dt, move->velocity);
}

bool bodies_prescribe(Sim *sim, Motion *motion, Error *err) {
    const World *w = &sim->world;
    Trial *trial = &sim->trial;
    if (!trial_fit(trial, w)) return FAIL_MEMORY(err);
    EACH_MOVER (i, trial) {
        const Wall *wall = world_body_wall(w, *i);
        Move *move = &trial->moves.at[*i];
        if (wall && wall->curve && wall->curve->moves &&
            !wall_aim_curve(wall, move, wall->curve, sim->attempt.end, err))
            return false;
        prescribe(world_body(w, *i), move, motion->dt);
    }
    seat_walls(sim);
    return bodies_follow_box(sim, motion, err);
}

// Until the fluid has met a wall, that is taken to carry a layer of it.
static double wetted_mass(const World *w, const Wall *wall) {
    if (wall->body.immersion.mass > 0 || !world_is_immersed(w)) return wall->body.immersion.mass;
    return 4 * w->fluid->density * w->fluid->spacing *
           (2 * wall_arm(wall) + wall->thickness + w->fluid->spacing);
}

static double least_mass(const World *w, int index) {
    const Body *b = world_body(w, index);
    if (world_body_wall(w, index)) return wetted_mass(w, world_body_wall(w, index));
    double mass = b->immersion.mass;
    for (size_t i = 0; w->fluid && i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        if (wall->group != b->id) continue;
        double arm = vec_distance(body_pivot(&wall->body), body_pivot(b)) + wall->body.gyration;
        mass += wetted_mass(w, wall) * greater(pow(arm / b->gyration, 2), 1);
    }
    return mass;
}

// One row of cells across the world is what a piston usually has to push.
double body_mass(Sim *sim, int index) {
    const World *w = &sim->world;
    const Body *b = world_body(w, index);
    if (b->load.mass > 0) return greater(b->load.mass, least_mass(w, index));
    if (sim->row_mass_layout != w->revision.layout) {
        double total = 0;
        for (size_t i = 0; i < w->cells.count; i++)
            total += w->cells.at[i].material.mass * w->cells.at[i].n;
        sim->row_mass = w->cells.count > 0 ? total / sqrt((double)w->cells.count) : 1;
        sim->row_mass_layout = w->revision.layout;
    }
    return greater(sim->row_mass, least_mass(w, index));
}

double body_drag(const World *w, const Body *b) {
    bool needs_one = w->integrator.method == METHOD_OVERDAMPED && b->load.drag == 0;
    return b->load.drag < 0 || needs_one ? world_drag(w) : b->load.drag;
}

typedef enum { CLOSING, OPENING } Half;

// The velocity with which noise gives back what the drag took in one kick.
static Pose thermal_velocity(Sim *sim, int index, Kick kick, Half half) {
    const World *w = &sim->world;
    const Body *b = world_body(w, index);
    if (w->integrator.method != METHOD_LANGEVIN) return NO_POSE;
    uint64_t name = 4 * (uint64_t)b->id + 2 * (uint64_t)!world_body_wall(w, index) + half;
    Random random =
        random_seeded(w->noise_key + (uint64_t)w->steps, ~name); // apart from the cells'
    double size = sqrt((1 - kick.keep * kick.keep) * w->integrator.temperature /
                       body_mass(sim, index)),
           x = size * random_normal(&random), y = size * random_normal(&random);
    return load_free_part(&b->load, (Vec){x, y}, size * random_normal(&random) / b->gyration);
}

static Pose kicked(Sim *sim, int index, Pose velocity, Kick kick, Half half) {
    const Body *b = world_body(&sim->world, index);
    Pose push = body_net_load(b, sim->on_bodies.at[index].wrench);
    push.angle /= b->gyration * b->gyration;
    velocity = pose_step(velocity, kick.keep - 1,
                         load_free_part(&b->load, velocity.shift, velocity.angle));
    velocity = pose_step(velocity, 1, thermal_velocity(sim, index, kick, half));
    return pose_step(velocity, kick.gain / body_mass(sim, index), push);
}

Pose body_velocity(Sim *sim, int index) {
    const World *w = &sim->world;
    const Body *b = world_body(w, index);
    if (world_body_is_carried(w, index)) {
        const Wall *wall = &w->walls.at[index];
        Pose v = body_velocity(sim, world_group_index(w, wall->group));
        return (Pose){velocity_at(v, vec_sub(body_pivot(b), body_pivot(world_wall_body(w, wall)))),
                      v.angle};
    }
    if (!body_is_loaded(b) || w->integrator.lag == 0) return b->velocity;
    return kicked(sim, index, b->velocity, motion_for(w, body_drag(w, b), 0).close, CLOSING);
}

Wrench body_impulse(const Sim *sim, int index) {
    return wrench_step(world_body(&sim->world, index)->impulse, sim->world.integrator.lag,
                       sim->on_bodies.at[index].wrench);
}

double body_work_done(const Sim *sim, int index) {
    const Body *b = world_body(&sim->world, index);
    return b->work + body_work(b, &sim->on_bodies.at[index], NO_POSE, sim->world.integrator.lag);
}

void bodies_level(Sim *sim) {
    for (int i = 0; i < world_body_count(&sim->world); i++) {
        Body *b = world_body(&sim->world, i);
        b->velocity = body_velocity(sim, i);
        b->impulse = body_impulse(sim, i);
        b->work = body_work_done(sim, i), b->lagging = NO_POSE;
    }
}

double bodies_max_force(const Sim *sim) {
    double most = 0;
    for (int i = 0; i < world_body_count(&sim->world); i++) {
        const Body *b = world_body(&sim->world, i);
        if (!body_is_loaded(b)) continue;
        Pose net = body_net_load(b, sim->on_bodies.at[i].wrench);
        most = greater(most, greater(vec_length(net.shift), fabs(net.angle) / b->gyration));
    }
    return most;
}

static void respond_to_load(Sim *sim, int index, double dt) {
    const World *w = &sim->world;
    const Body *b = world_body(w, index);
    Move *move = &sim->trial.moves.at[index];
    double drag = body_drag(w, b);
    Motion motion = motion_stretched(motion_for(w, drag, dt), dt > 0 ? sim->attempt.stretch : 1);
    move->velocity = kicked(sim, index, kicked(sim, index, move->velocity, motion.close, CLOSING),
                            motion.open, OPENING);
    move->pose = pose_step(b->pose, dt, move->velocity);

    double stiffness = body_stiffness(b, &sim->on_bodies.at[index]);
    double per_mass =
        (w->integrator.method == METHOD_OVERDAMPED ? w->drag / drag : 1) / body_mass(sim, index);
    Report *r = &sim->report;
    r->rate.value = greater(r->rate.value, stiffness * per_mass);
    r->body_rate = greater(r->body_rate, greater(stiffness, r->first_touch) * per_mass);
    r->touching_rate.value = greater(r->touching_rate.value, r->body_rate);
    r->body_drag |= drag > 0;
    if (vec_length(move->pose.shift) + fabs(move->pose.angle) < 1e100) return;
    r->overflowed = true;
    r->body = (Extreme){INFINITY, index};
}

double body_arm(const World *w, int index) {
    if ((size_t)index < w->walls.count) return wall_arm(&w->walls.at[index]);
    const Body *group = world_body(w, index);
    double arm = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        Ring ring = world_ring(w, &w->cells.at[i]);
        for (int k = 0; w->cells.at[i].group == group->id && k < ring.n; k++)
            arm = greater(arm, vec_distance(ring_point(&ring, k), body_pivot(group)));
    }
    for (size_t i = 0; i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        if (wall->group == group->id)
            arm = greater(arm, wall_arm(wall) +
                                   vec_distance(body_pivot(&wall->body), body_pivot(group)));
    }
    return arm;
}

// Free cells ride on the strain and bodies do not, so they close in on each other by this much.
static double slip(const World *w, Strain strain, Bounds body) {
    return strain_size(strain) * bounds_reach(body, box_center(&w->box));
}

// At most the gap between the wall's skin and that of any cell, and at most `limit`.
static double clearance(const World *w, const Wall *wall, double limit) {
    double gap = lesser(limit, lesser(w->box.size.x, w->box.size.y));
    Bounds all = wall_bounds(wall);
    for (size_t i = 0; i < w->cells.count && gap > 0; i++) {
        const Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        Bounds b = bounds_grow(ring_bounds(&ring), c->material.thickness / 2 + adhesion_width(c));
        double radius = vec_length(bounds_size(b)) / 2 + wall->thickness / 2;
        EACH_IMAGE (walk, &w->box, all, bounds_grow(b, gap)) {
            Vec p = frame_in(wall_frame_at(wall, walk.shift), bounds_center(b));
            Bounds near = bounds_grow(bounds_of(p, p), radius + gap);
            EACH_PIECE (piece, &wall->path, near)
                gap = lesser(gap, vec_distance(p, path_nearest(&wall->path, piece, p)) - radius);
        }
    }
    return gap;
}

// Returns how far the walls go at most. A wall has the room of the tightest cell, or half of its
// clearance, which is only measured for a few that would shorten the step.
static double carry_walls(const Sim *sim, Strain strain, Extreme *most) {
    const World *w = &sim->world;
    bool strained = strain_size(strain) > 0;
    double furthest = 0;
    // A step that was cut to land on a time must still allow for a whole one after it.
    double whole = sim->attempt.dt > 0 ? greater(sim->attempt.wanted / sim->attempt.dt, 1) : 1;
    int measured = 0;
    for (size_t k = 0; k < (strained ? w->walls.count : sim->trial.movers.count); k++) {
        int index = strained ? (int)k : sim->trial.movers.at[k];
        const Wall *wall = world_body_wall(w, index);
        if (!wall) continue;
        double travel = wall_travel(wall, &sim->trial.moves.at[index]);
        if (strained) travel += slip(w, strain, wall_bounds(wall));
        furthest = greater(furthest, travel);
        double room = sim->report.least_room;
        if (travel > greater(HURRIED / whole, most->value) * room && !strained &&
            sim->on_bodies.at[index].sliding == 0 && measured++ < MOST_MEASURED)
            room = greater(room, clearance(w, wall, 2 * whole * travel / HURRIED) / 2);
        extreme_raise(most, (Extreme){travel / room, index});
    }
    return furthest;
}

Extreme bodies_carry(Sim *sim, Strain strain, Report *report) {
    World *w = &sim->world;
    Extreme most = {0, -1};
    seat_walls(sim);
    double furthest = carry_walls(sim, strain, &most);
    sim->neighbours.wall_slack -= furthest;
    sim->neighbours.walls_stale |= furthest > 0 && sim->neighbours.wall_slack <= 0;
    for (size_t i = 0; w->groups.count > 0 && i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        if (!c->group) continue;
        int index = world_group_index(w, c->group);
        Ring ring = world_ring(w, c);
        double travel = group_carry(w, &sim->trial, c);
        if (strain_size(strain) > 0) travel += slip(w, strain, ring_bounds(&ring));
        extreme_raise(&most, (Extreme){travel / sim->limits.at[i].room, index});
        sim_spend_margin(sim, (int)i, travel, report);
    }
    sim->neighbours.cells_stale |= report->lists_spent;
    return most;
}

void bodies_respond(Sim *sim, const Motion *motion) {
    World *w = &sim->world;
    EACH_MOVER (i, &sim->trial) {
        if (body_is_loaded(world_body(w, *i))) respond_to_load(sim, *i, motion->dt);
    }
    Report *r = &sim->report;
    if (r->overflowed) return;
    r->body = bodies_carry(sim, motion->strain, r);
    if (motion->dt > 0)
        r->speed_per_room.value = greater(r->speed_per_room.value, r->body.value / motion->dt);
}

void bodies_accept(Sim *sim, double impulse_time) {
    World *w = &sim->world;
    Trial *trial = &sim->trial;
    bool new_box = !box_equal(&w->box, &trial->box);
    w->box = trial->box;
    for (size_t k = 0; impulse_time > 0 && k < sim->pressed.count; k++) {
        Body *b = world_body(w, sim->pressed.at[k]);
        b->impulse =
            wrench_step(b->impulse, impulse_time, sim->on_bodies.at[sim->pressed.at[k]].wrench);
        b->work += body_work(b, &sim->on_bodies.at[sim->pressed.at[k]],
                             move_change(b, &trial->moves.at[sim->pressed.at[k]]), impulse_time);
    }
    for (size_t k = 0; k < (new_box ? (size_t)world_body_count(w) : trial->movers.count); k++) {
        int index = new_box ? (int)k : trial->movers.at[k];
        Body *b = world_body(w, index);
        Wall *wall = world_body_wall(w, index);
        Move *move = &trial->moves.at[index];
        b->velocity = move->velocity, b->tether = move->tether;
        if (impulse_time > 0) b->lagging = pose_step(NO_POSE, 0.5, move_change(b, move));
        if (!wall)
            b->pose = move->pose;
        else if (new_box || move->path.points || !pose_is_zero(move_change(b, move)))
            wall_take_move(sim, index, move, new_box);
    }
}

bool bodies_begin_jump(Sim *sim, Error *err) {
    World *w = &sim->world;
    if (!overlaps_check(&sim->overlap_search, w, err) || !sim_level(sim, err) ||
        !sim_measure(sim, err) || !sim_clear_trial(sim, err))
        return false;
    for (int i = 0; i < w->stored; i++) vecs_set(sim->trial.position, i, vecs_get(w->position, i));
    sim->levelled = 0;
    return true;
}

bool bodies_jump(Sim *sim, const Body *body, const char *remedy, Error *err) {
    World *w = &sim->world;
    Report report = {.folded = -1};
    Error what;
    seat_walls(sim);
    bool ok =
        aim_walls_at_box(w, &sim->trial, err) &&
        (bodies_carry(sim, (Strain){0}, &report).value < 1 || swept_check(w, &sim->trial, &what) ||
         FAIL(err, "at time %.9g %s jumps, and %s; %s", w->time, body->label, what.text, remedy));
    if (ok) {
        vecs_swap(&w->position, &sim->trial.position);
        bodies_accept(sim, 0);
        for (size_t i = 0; i < w->groups.count; i++) group_spread_velocity(w, &w->groups.at[i]);
        w->revision.state++;
        w->revision.places++;
    }
    trial_clear(&sim->trial, w);
    return ok;
}

// `pose` counts what the box has carried it, as the script does.
static void aim_pose(Sim *sim, int index, Pose pose) {
    const Body *b = world_body(&sim->world, index);
    Move *move = trial_move(&sim->trial, index);
    move->pose = pose_step(pose, -1, (Pose){b->offset, 0});
    if (!body_is_sprung(b)) return;
    move->tether.pose = move->pose;
    move->pose = load_blend(&b->load, b->pose, move->pose);
}

bool body_set_pose(Sim *sim, int index, Pose pose, Error *err) {
    if (!bodies_begin_jump(sim, err)) return false;
    aim_pose(sim, index, pose);
    return bodies_jump(sim, world_body(&sim->world, index),
                       "to push cells aside, use world:press or move", err);
}

bool body_approach(Sim *sim, int index, Pose goal, bool *arrived, Error *err) {
    const Body *b = world_body(&sim->world, index);
    if (!bodies_begin_jump(sim, err)) return false;
    Pose now = pose_step(body_is_sprung(b) ? b->tether.pose : b->pose, 1, (Pose){b->offset, 0});
    if (body_is_loaded(b) && !body_is_sprung(b)) {
        Pose way = pose_step(goal, -1, now), held = load_blend(&b->load, NO_POSE, way);
        if (pose_is_zero(held) && !pose_is_zero(way))
            return FAIL(err,
                        "%s cannot be pressed in a direction that its load leaves free; call "
                        "set_load(nil) first",
                        b->label);
        goal = pose_step(now, 1, held);
    }
    aim_pose(sim, index, goal);
    Attempt last = sim->attempt;
    sim->attempt.dt = 0;
    double part = SAFE_PART / bodies_carry(sim, (Strain){0}, &(Report){.folded = -1}).value;
    sim->attempt = last;
    *arrived = part >= 1;
    if (!*arrived) aim_pose(sim, index, pose_step(now, part, pose_step(goal, -1, now)));
    return bodies_jump(sim, b, "press it less far", err);
}

static bool check_cells_fit(const World *w, const Box *box, Strain strain, Error *err) {
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        ring.shift = strain_shift(strain, vec_sub(ring_mean(&ring), box_center(&w->box)));
        if (!cell_check_fits(box, c, ring_bounds(&ring), err)) return false;
    }
    return true;
}

// Contents go with their host.
static void carry_cell(World *w, Cell *c, Vec shift) {
    if (c->group) shift = (Vec){0, 0};
    for (int i = c->first; !c->group && i < c->first + c->n; i++)
        vecs_set(w->position, i, vec_add(vecs_get(w->position, i), shift));
    world_cell_placed(w, c);
    EACH_CONTENT (inner, w, c) carry_cell(w, inner, shift);
}

// Tissue cells would part from each other if only their centres moved.
static void strain_outline(World *w, const Cell *c, Strain strain) {
    Ring ring = world_ring(w, c);
    Vec center = ring_mean(&ring);
    for (int i = 0; c->material.tissue && !c->group && i < c->n; i++) {
        Vec p = ring_point(&ring, i);
        vecs_set(w->position, c->first + i, vec_add(p, strain_shift(strain, vec_sub(p, center))));
    }
}

bool sim_set_box(Sim *sim, Vec size, double shear, Error *err) {
    World *w = &sim->world;
    world_compact(w);
    if (!sim_level(sim, err)) return false;
    if (!sim_clear_trial(sim, err)) return false;
    sim->trial.box = box_resized(&w->box, size, shear);
    Strain strain = box_strain(&w->box, &sim->trial.box, true);
    if (!box_may_change(w, &sim->trial.box, err) ||
        !check_cells_fit(w, &sim->trial.box, strain, err) || !aim_walls_at_box(w, &sim->trial, err))
        return false;
    for (size_t k = 0; k < w->cells.count; k++) {
        Cell *c = &w->cells.at[k];
        Ring ring = world_ring(w, c);
        if (c->host) continue;
        carry_cell(w, c, strain_shift(strain, vec_sub(ring_mean(&ring), box_center(&w->box))));
        strain_outline(w, c, strain);
    }
    bodies_accept(sim, 0);
    w->revision.places++;
    world_restructured(w);
    return true;
}

const Body *bodies_pressing(const Sim *sim) {
    Extreme most = {0, -1};
    EACH_MOVER (i, &sim->trial) {
        const Body *b = world_body(&sim->world, *i);
        const Move *move = &sim->trial.moves.at[*i];
        if (move->path.points || b->steered || body_is_loaded(b) ||
            !pose_is_zero(move_change(b, move)))
            extreme_raise(&most, (Extreme){sim->on_bodies.at[*i].sliding, *i});
    }
    return most.index >= 0 ? world_body(&sim->world, most.index) : NULL;
}
