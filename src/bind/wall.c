// The wall userdata: a world and an id.
#include <stdio.h>
#include <string.h>

#include "bind/bind.h"
#include "step/reshaping.h"

static const char TYPE[] = "squishy.wall";

Wall *arg_wall(lua_State *L, int index, Sim **sim) {
    *sim = member_sim(L, index, TYPE);
    Wall *wall = world_wall(&(*sim)->world, ((Member *)lua_touserdata(L, index))->id);
    if (!wall) bind_raise(L, "the wall has been removed");
    return wall;
}

// Copies a list of points {x, y} into a userdata. It returns nothing if the list is anything else,
// or has a metatable, so that the library may look more closely.
static int l_pack_points(lua_State *L) {
    if (!lua_istable(L, 1) || lua_getmetatable(L, 1)) return 0;
    size_t count = lua_rawlen(L, 1);
    if (count < 2 || count > MAX_WALL_POINTS) return 0;
    lua_settop(L, 1);
    Vec *points = lua_newuserdatauv(L, count * sizeof(Vec), 0);
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(L, 1, (lua_Integer)i + 1) != LUA_TTABLE || lua_rawlen(L, 3) != 2 ||
            lua_rawgeti(L, 3, 1) != LUA_TNUMBER || lua_rawgeti(L, 3, 2) != LUA_TNUMBER)
            return 0;
        points[i] = (Vec){lua_tonumber(L, 4), lua_tonumber(L, 5)};
        if (!(fabs(points[i].x) <= 1e60 && fabs(points[i].y) <= 1e60)) return 0;
        lua_settop(L, 2);
    }
    return 1;
}

// From { points = what pack_points gave, closed =, fillet = } or { x =, y =, radius =, start =,
// sweep = }.
static PathDef arg_path(lua_State *L, int index) {
    if (lua_getfield(L, index, "points") != LUA_TUSERDATA) {
        Vec center = {field_number(L, index, "x"), field_number(L, index, "y")};
        return (PathDef){.arc = {center, field_number(L, index, "radius"),
                                 field_number(L, index, "start"), field_number(L, index, "sweep")}};
    }
    PathDef def = {.points = lua_touserdata(L, -1),
                   .point_count = (int)(lua_rawlen(L, -1) / sizeof(Vec)),
                   .fillet = field_number(L, index, "fillet")};
    lua_getfield(L, index, "closed");
    def.closed = lua_toboolean(L, -1);
    return def;
}

// Its pivot is by default the mean of its samples, with ends that meet counted once.
static bool give_curve(Wall *wall, const Curve *given, double time, bool has_pivot, Error *err) {
    const char *label = wall->body.label;
    Path path;
    if (!(wall->curve = curve_new(given, label, err)) ||
        !curve_refine(wall->curve, time, INFINITY, 0, label, err) ||
        !curve_sample(wall->curve, time, &path, label, err)) {
        curve_free(wall->curve);
        return false;
    }
    for (int i = 0; !has_pivot && i < path.pieces + !path.closed; i++)
        wall->body.pivot = vec_mix(wall->body.pivot, path.points[i], 1.0 / (i + 1));
    path_free(&path);
    return true;
}

// The path may also be a traced formula, with `closed`.
static int l_add_wall(lua_State *L) {
    static const char *const sides[] = {"none", "left", "right", "bottom", "top", NULL};
    lua_settop(L, 8);
    bool has_pivot = !lua_isnil(L, 5), is_curve = lua_getfield(L, 2, "nodes") != LUA_TNIL;
    Wall wall = {.thickness = arg_number(L, 4),
                 .solid = lua_toboolean(L, 8),
                 .body.pivot = has_pivot ? arg_vec(L, 5) : (Vec){0, 0},
                 .side = (BoxSide)luaL_checkoption(L, 7, "none", sides)};
    const char *name = luaL_optstring(L, 3, NULL);
    lua_getfield(L, 2, "closed");
    Curve curve = {.closes = lua_toboolean(L, -1)};
    if (is_curve) curve.formula = arg_formula(L);
    PathDef def = arg_path(L, 2);
    Member *member = member_new(L, 1, TYPE);
    Sim *sim = arg_sim(L, 1);
    if (name)
        (void)snprintf(wall.body.label, BODY_LABEL_SIZE, "wall '%.64s'", name);
    else
        (void)snprintf(wall.body.label, BODY_LABEL_SIZE, "wall %d", sim->world.last_wall_id + 1);
    Error err;
    bind_level(L, sim);
    bind_must(L, !is_curve || give_curve(&wall, &curve, sim->world.time, has_pivot, &err), &err);
    const Wall *added = world_add_wall(&sim->world, wall, &def, &err);
    bind_must(L, added != NULL, &err);
    member->id = added->body.id;
    bind_account(L, (size_t)added->path.pieces * (sizeof(Vec) + 4 * sizeof(Bounds)));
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

// Its thickness, friction and adhesion, its surface speed, whether it is solid, and its group's id.
static int l_surface(lua_State *L) {
    Sim *sim;
    const Wall *wall = arg_wall(L, 1, &sim);
    PUSH_NUMBERS(L, wall->thickness, wall->friction, wall->adhesion, wall->surface_speed);
    lua_pushboolean(L, wall->solid);
    lua_pushinteger(L, wall->group);
    return 6;
}

static int l_set_surface(lua_State *L) {
    Sim *sim;
    Wall *wall = arg_wall(L, 1, &sim);
    bind_level(L, sim);
    bool changed = wall->friction != arg_number(L, 2) || wall->adhesion != arg_number(L, 3);
    wall->friction = arg_number(L, 2);
    wall->adhesion = arg_number(L, 3);
    wall->surface_speed = arg_number(L, 4);
    sim->world.revision.state++;
    if (changed) world_restructured(&sim->world);
    return 0;
}

// The points that it was given, as a flat list, and then the numbers of an arc.
static int l_path(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    Sim *sim;
    const Path *path = &arg_wall(L, 1, &sim)->path;
    Circle arc = path->arc;
    for (int i = 0; i < path->given_count; i++) {
        push_vec(L, path->given[i]);
        lua_rawseti(L, -3, 2 * i + 2);
        lua_rawseti(L, -2, 2 * i + 1);
    }
    return 1 + PUSH_NUMBERS(L, arc.center.x, arc.center.y, arc.radius, arc.start, arc.sweep);
}

// A wall that is given a shape of its own no longer follows the box.
static int l_aim_shape(lua_State *L) {
    PathDef def = arg_path(L, 2);
    Sim *sim;
    Wall *wall = arg_wall(L, 1, &sim);
    Error err, what;
    if (!trial_fit(&sim->trial, &sim->world)) bind_raise(L, "there is not enough memory");
    Move *move = trial_move(&sim->trial, (int)(wall - sim->world.walls.at));
    wall->side = SIDE_NONE;
    bind_must(L,
              wall_aim_shape(wall, move, &def, sim->attempt.dt, &what) ||
                  FAIL(&err, "at time %.9g %.600s", sim->attempt.end, what.text),
              &err);
    return 0;
}

// Its reshaping is over. A curve goes on.
static int l_keep_shape(lua_State *L) {
    Sim *sim;
    Wall *wall = arg_wall(L, 1, &sim);
    if (wall->curve || !wall->path.moving) return 0;
    wall->path.moving = false;
    sim->world.revision.state++;
    return 0;
}

// The name and the value of the nth symbol of its curve.
static int l_curve_symbol(lua_State *L) {
    Sim *sim;
    const Curve *curve = arg_wall(L, 1, &sim)->curve;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (!curve || index >= (size_t)curve->formula.symbol_count) {
        lua_pushnil(L);
        return 1;
    }
    Symbol symbol = curve->formula.symbols[index];
    lua_pushstring(L, symbol.name);
    return 1 + push_number(L, symbol.value);
}

// From a table of values, by the numbers of their symbols.
static int l_curve_set_parameters(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    Sim *sim;
    const Wall *wall = arg_wall(L, 1, &sim);
    luaL_argcheck(L, wall->curve, 1, "no curve");
    Symbol symbols[MAX_SYMBOLS];
    Curve wanted = *wall->curve;
    wanted.formula.symbols = memcpy(symbols, wanted.formula.symbols,
                                    (size_t)wanted.formula.symbol_count * sizeof(Symbol));
    bool changes = false;
    for (int i = 0; i < wanted.formula.symbol_count; i++, lua_pop(L, 1)) {
        if (lua_rawgeti(L, 2, i + 1) != LUA_TNUMBER) continue;
        changes |= symbols[i].value != lua_tonumber(L, -1);
        symbols[i].value = lua_tonumber(L, -1);
    }
    if (!changes) return 0;
    Error err;
    Curve *curve = curve_new(&wanted, wall->body.label, &err);
    bind_must(L, curve && wall_set_curve(sim, (int)(wall - sim->world.walls.at), curve, &err),
              &err);
    return 0;
}

void bind_wall(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"pack_points", l_pack_points},
        {"add_wall", l_add_wall},
        {"wall_remove", l_remove},
        {"wall_id", l_id},
        {"wall_surface", l_surface},
        {"wall_set_surface", l_set_surface},
        {"wall_path", l_path},
        {"wall_aim_shape", l_aim_shape},
        {"wall_keep_shape", l_keep_shape},
        {"curve_symbol", l_curve_symbol},
        {"curve_set_parameters", l_curve_set_parameters},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
    bind_type(L, "squishy.curve", NULL, (const luaL_Reg[]){{NULL, NULL}});
}
