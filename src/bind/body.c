// The group userdata, and what groups and walls have in common as rigid bodies.
#include <stdio.h>
#include <stdlib.h>

#include "bind/bind.h"
#include "model/group.h"
#include "step/bodies.h"
#include "step/budget.h"

static const char TYPE[] = "squishy.group";

typedef struct {
    Sim *sim;
    int index;
    Body *body;
} BodyRef;

static BodyRef arg_body(lua_State *L) {
    BodyRef ref;
    const Member *member = luaL_testudata(L, 1, "squishy.wall");
    if (member) {
        ref.sim = handle_sim(L, member->owner);
        const Wall *wall = world_wall(&ref.sim->world, member->id);
        if (!wall) bind_raise(L, "the wall has been removed");
        ref.index = (int)(wall - ref.sim->world.walls.at);
    } else {
        ref.sim = member_sim(L, 1, TYPE);
        ref.index = world_group_index(&ref.sim->world, ((Member *)lua_touserdata(L, 1))->id);
        if (ref.index < 0) bind_raise(L, "the group has been removed");
    }
    ref.body = world_body(&ref.sim->world, ref.index);
    return ref;
}

static BodyRef measured_body(lua_State *L) {
    BodyRef ref = arg_body(L);
    Error err;
    bind_must(L, sim_measure(ref.sim, &err), &err);
    return ref;
}

static Pose arg_pose(lua_State *L) { return (Pose){arg_vec(L, 2), arg_number(L, 4)}; }
static int push_pose(lua_State *L, Pose p) {
    return PUSH_NUMBERS(L, p.shift.x, p.shift.y, p.angle);
}
static int push_wrench(lua_State *L, Wrench w) {
    return PUSH_NUMBERS(L, w.force.x, w.force.y, w.torque);
}

// They live in a userdata that is left on the stack.
static const int *arg_ids(lua_State *L, int index, int *count) {
    *count = lua_istable(L, index) ? (int)lua_rawlen(L, index) : 0;
    int *ids = lua_newuserdatauv(L, (size_t)*count * sizeof(int), 0);
    for (int i = 0; i < *count; i++) {
        lua_rawgeti(L, index, i + 1);
        ids[i] = (int)lua_tointeger(L, -1);
        lua_pop(L, 1);
    }
    return ids;
}

// From the ids of cells, a label, the ids of walls and a pivot.
static int l_add_group(lua_State *L) {
    lua_settop(L, 6);
    const char *label = luaL_optstring(L, 3, NULL);
    Vec pivot = lua_isnil(L, 5) ? (Vec){0, 0} : arg_vec(L, 5);
    Members members = {.pivot = lua_isnil(L, 5) ? NULL : &pivot};
    members.cells = arg_ids(L, 2, &members.cell_count);
    members.walls = arg_ids(L, 4, &members.wall_count);
    Member *member = member_new(L, 1, TYPE);
    Sim *sim = arg_sim(L, 1);
    char numbered[BODY_LABEL_SIZE];
    (void)snprintf(numbered, sizeof numbered, "group %d", sim->world.last_group_id + 1);
    Error err;
    bind_level(L, sim);
    const Body *group = group_add(&sim->world, &members, label ? label : numbered, &err);
    bind_must(L, group != NULL, &err);
    member->id = group->id;
    return 1;
}

static int l_group_id(lua_State *L) {
    const World *w = &member_sim(L, 1, TYPE)->world;
    int id = ((Member *)lua_touserdata(L, 1))->id;
    lua_pushinteger(L, id);
    lua_pushboolean(L, world_group_index(w, id) >= 0);
    return 2;
}

static int l_group_remove(lua_State *L) {
    bind_check(L, 1, TYPE);
    BodyRef ref = arg_body(L);
    bind_level(L, ref.sim);
    group_remove(&ref.sim->world, ref.body);
    return 0;
}

// Its own pose, how far the box has carried it besides, and where its pivot is.
static int l_pose(lua_State *L) {
    const Body *b = arg_body(L).body;
    Vec pivot = body_pivot(b);
    return PUSH_NUMBERS(L, b->pose.shift.x, b->pose.shift.y, b->pose.angle, b->offset.x,
                        b->offset.y, pivot.x, pivot.y);
}

static int l_set_pose(lua_State *L) {
    BodyRef ref = arg_body(L);
    Error err;
    bind_must(L, body_set_pose(ref.sim, ref.index, arg_pose(L), &err), &err);
    return 0;
}

// Bounds how far a change of pose takes it, in thicknesses of the thinnest cell.
static int l_way(lua_State *L) {
    BodyRef ref = arg_body(L);
    Pose way = arg_pose(L);
    double far = vec_length(way.shift) + fabs(way.angle) * body_arm(&ref.sim->world, ref.index);
    return push_number(L, far / sim_features(ref.sim).least_thickness);
}

static int l_approach(lua_State *L) {
    BodyRef ref = arg_body(L);
    bool arrived;
    Error err;
    bind_must(L, body_approach(ref.sim, ref.index, arg_pose(L), &arrived, &err), &err);
    lua_pushboolean(L, arrived);
    return 1;
}

// Where its springs pull it to, counted as its pose is; nothing if it has none.
static int l_tether(lua_State *L) {
    const Body *b = arg_body(L).body;
    return body_is_sprung(b) ? push_pose(L, pose_step(b->tether.pose, 1, (Pose){b->offset, 0})) : 0;
}

static int l_velocity(lua_State *L) {
    BodyRef ref = arg_body(L);
    const World *w = &ref.sim->world;
    bool carried = world_body_is_carried(w, ref.index);
    if (body_is_loaded(carried ? world_wall_body(w, &w->walls.at[ref.index]) : ref.body))
        measured_body(L);
    return push_pose(L, body_velocity(ref.sim, ref.index));
}

static void set_velocity(BodyRef ref, Pose velocity) {
    World *w = &ref.sim->world;
    ref.body->velocity = velocity;
    trial_note_mover(&ref.sim->trial, w, ref.index);
    if ((size_t)ref.index >= w->walls.count) group_spread_velocity(w, ref.body);
    w->revision.state++;
}

// The velocity that a script gives is that of the tether, if the body has one.
static void drive_at(BodyRef ref, Pose velocity) {
    Body *b = ref.body;
    if (body_is_sprung(b)) b->tether.velocity = velocity;
    set_velocity(ref, body_is_sprung(b) ? load_blend(&b->load, b->velocity, velocity) : velocity);
}

static int l_set_velocity(lua_State *L) {
    BodyRef ref = arg_body(L);
    if (body_is_loaded(ref.body)) bind_level(L, ref.sim);
    drive_at(ref, arg_pose(L));
    return 0;
}

static int l_wrench(lua_State *L) {
    BodyRef ref = measured_body(L);
    return push_wrench(L, ref.sim->on_bodies.at[ref.index].wrench);
}

static int l_impulse(lua_State *L) {
    BodyRef ref = measured_body(L);
    return push_wrench(L, body_impulse(ref.sim, ref.index));
}

static int l_work(lua_State *L) {
    BodyRef ref = measured_body(L);
    return push_number(L, body_work_done(ref.sim, ref.index));
}

// Work that it did while no time passed. A budget has taken the energy for a change by hand.
static int l_add_work(lua_State *L) {
    BodyRef ref = arg_body(L);
    World *w = &ref.sim->world;
    double work = arg_number(L, 2);
    ref.body->work += work;
    if (budget_is_on(w) && !world_body_is_carried(w, ref.index))
        w->books.gains[WORK_CHANGES] -= work, w->books.gains[WORK_WALLS] += work;
    return 0;
}

// What the old load set moving stops, unless the new one leaves it free. Springs start slack, and
// when they go, a motion goes on from where the body is.
static int l_set_load(lua_State *L) {
    BodyRef ref = arg_body(L);
    Body *b = ref.body;
    Load load = {lua_toboolean(L, 2), lua_toboolean(L, 3), {arg_vec(L, 4), arg_number(L, 6)},
                 arg_vec(L, 7),       arg_number(L, 9),    arg_number(L, 10),
                 arg_number(L, 11),   arg_number(L, 12),   arg_number(L, 13)};
    bind_level(L, ref.sim);
    bool was_sprung = body_is_sprung(b);
    Pose was_free = body_is_loaded(b) ? load_blend(&b->load, b->velocity, NO_POSE) : NO_POSE;
    Tether driven =
        was_sprung ? b->tether : (Tether){b->pose, pose_step(b->velocity, -1, was_free)};
    b->load = load, b->varying = (Wrench){0};
    b->tether = body_is_sprung(b) ? driven : (Tether){0};
    if (was_sprung && !body_is_sprung(b))
        b->steering.base = pose_step(b->steering.base, 1, pose_step(b->pose, -1, driven.pose));
    ref.sim->world.revision.terms++;
    set_velocity(ref, was_sprung
                          ? load_blend(&load, b->velocity, driven.velocity)
                          : pose_step(driven.velocity, 1, load_blend(&load, was_free, NO_POSE)));
    return 0;
}

// With a motion's value at its start, and then optionally the axis, it begins; without, it ends.
static int l_steer(lua_State *L) {
    BodyRef ref = arg_body(L);
    Body *b = ref.body;
    if (b->load.slides || b->load.turns) bind_level(L, ref.sim);
    b->steered = lua_isnumber(L, 2);
    if (b->steered) {
        Pose base = body_is_sprung(b) ? b->tether.pose : b->pose;
        Vec pivot = vec_add(body_pivot(b), vec_sub(base.shift, b->pose.shift)),
            arm = lua_isnumber(L, 5) ? vec_sub(pivot, arg_vec(L, 5)) : (Vec){0, 0};
        b->steering = (Steering){base, arg_pose(L), arm, arg_pose(L)};
    }
    drive_at(ref, NO_POSE);
    return 0;
}

static int l_is_steered(lua_State *L) {
    lua_pushboolean(L, arg_body(L).body->steered);
    return 1;
}

static int l_steered_pose(lua_State *L) {
    return push_pose(L, steering_pose(&arg_body(L).body->steering, arg_pose(L)));
}

// Calls a motion at a time and returns its value, which a body that is given will aim for. If the
// motion fails, it returns nil and then what pcall would.
static int l_follow(lua_State *L) {
    lua_settop(L, 3);
    bool ok = lua_pcall(L, 1, 3, 0) == LUA_OK, good = ok;
    double v[3] = {0, 0, 0};
    for (int i = 0; good && i < 3; i++) {
        if (lua_isnil(L, 2 + i)) continue;
        v[i] = lua_tonumber(L, 2 + i);
        good = lua_type(L, 2 + i) == LUA_TNUMBER && fabs(v[i]) <= 1e60;
    }
    if (good) {
        if (!lua_isnil(L, 1)) arg_body(L).body->steering.value = (Pose){{v[0], v[1]}, v[2]};
        return push_numbers(L, 3, v);
    }
    lua_pushnil(L);
    lua_pushboolean(L, ok);
    lua_rotate(L, 2, 2);
    return lua_gettop(L) - 1;
}

void bind_body(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_group", l_add_group},
        {"group_id", l_group_id},
        {"group_remove", l_group_remove},
        {"body_pose", l_pose},
        {"body_set_pose", l_set_pose},
        {"body_way", l_way},
        {"body_approach", l_approach},
        {"body_add_work", l_add_work},
        {"body_tether", l_tether},
        {"body_velocity", l_velocity},
        {"body_set_velocity", l_set_velocity},
        {"body_wrench", l_wrench},
        {"body_impulse", l_impulse},
        {"body_work", l_work},
        {"body_set_load", l_set_load},
        {"body_steer", l_steer},
        {"body_is_steered", l_is_steered},
        {"body_steered_pose", l_steered_pose},
        {"body_follow", l_follow},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
