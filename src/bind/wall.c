// The wall userdata: a world and an id.
#include <stdio.h>

#include "bind/bind.h"

static const char TYPE[] = "squishy.wall";

Wall *arg_wall(lua_State *L, int index, Sim **sim) {
    *sim = member_sim(L, index, TYPE);
    Wall *wall = world_wall(&(*sim)->world, ((Member *)lua_touserdata(L, index))->id);
    if (!wall) bind_raise(L, "the wall has been removed");
    return wall;
}

// From { points = a flat list, closed = } or { x =, y =, radius =, start =, sweep = }. The points
// live in a userdata that is left on the stack.
static PathDef arg_path(lua_State *L, int index) {
    if (lua_getfield(L, index, "points") != LUA_TTABLE) {
        Vec center = {field_number(L, index, "x"), field_number(L, index, "y")};
        return (PathDef){.arc = {center, field_number(L, index, "radius"),
                                 field_number(L, index, "start"), field_number(L, index, "sweep")}};
    }
    int list = lua_gettop(L);
    size_t count = lua_rawlen(L, list) / 2;
    luaL_argcheck(L, count >= 2 && count <= MAX_WALL_POINTS, index, "too few or too many points");
    Vec *points = lua_newuserdatauv(L, count * sizeof(Vec), 0);
    for (int i = 0; i < (int)count; i++) {
        lua_rawgeti(L, list, 2 * i + 1);
        lua_rawgeti(L, list, 2 * i + 2);
        points[i] = (Vec){lua_tonumber(L, -2), lua_tonumber(L, -1)};
        lua_pop(L, 2);
    }
    lua_getfield(L, index, "closed");
    return (PathDef){.points = points, .point_count = (int)count, .closed = lua_toboolean(L, -1)};
}

static int l_add_wall(lua_State *L) {
    Wall wall = {.thickness = arg_number(L, 4), .pivot = arg_vec(L, 5)};
    const char *name = luaL_optstring(L, 3, NULL);
    PathDef def = arg_path(L, 2);
    Member *member = member_new(L, 1, TYPE);
    Sim *sim = arg_sim(L, 1);
    if (name)
        (void)snprintf(wall.label, sizeof wall.label, "wall '%.64s'", name);
    else
        (void)snprintf(wall.label, sizeof wall.label, "wall %d", sim->world.last_wall_id + 1);
    Error err;
    bind_level(L, sim);
    const Wall *added = world_add_wall(&sim->world, wall, &def, &err);
    bind_must(L, added != NULL, &err);
    member->id = added->id;
    bind_account(L, (size_t)def.point_count * (sizeof(Vec) + 4 * sizeof(Bounds)));
    return 1;
}

static int l_remove(lua_State *L) {
    Sim *sim;
    Wall *wall = arg_wall(L, 1, &sim);
    bind_level(L, sim);
    world_remove_wall(&sim->world, wall);
    return 0;
}

static int l_id(lua_State *L) {
    const World *w = &member_sim(L, 1, TYPE)->world;
    int id = ((Member *)lua_touserdata(L, 1))->id;
    lua_pushinteger(L, id);
    lua_pushboolean(L, world_wall(w, id) != NULL);
    return 2;
}

static int l_thickness(lua_State *L) {
    Sim *sim;
    return push_number(L, arg_wall(L, 1, &sim)->thickness);
}

static int l_bounds(lua_State *L) {
    Sim *sim;
    return push_bounds(L, wall_bounds(arg_wall(L, 1, &sim)));
}

static int l_wrench(lua_State *L) {
    Sim *sim;
    const Wall *wall = arg_wall(L, 1, &sim);
    Error err;
    bind_must(L, sim_measure(sim, &err), &err);
    Wrench wrench = sim->on_walls.at[wall - sim->world.walls.at];
    return PUSH_NUMBERS(L, wrench.force.x, wrench.force.y, wrench.torque);
}

void bind_wall(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_wall", l_add_wall},
        {"wall_remove", l_remove},
        {"wall_id", l_id},
        {"wall_thickness", l_thickness},
        {"wall_bounds", l_bounds},
        {"wall_wrench", l_wrench},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
