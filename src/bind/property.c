// Properties, and the values of single edges and vertices.
#include <string.h>

#include "bind/property.h"
#include "model/drives.h"
#include "model/local.h"
#include "step/kinetics.h"

static const char *const SCOPES[] = {"cell", "vertex", "edge", NULL};
static const char *const DIVISIONS[] = {"copy", "share", NULL};

// Returns its row, or nil and the reason.
static int l_add_property(lua_State *L) {
    Quantity q = {.scope = (Scope)luaL_checkoption(L, 3, NULL, SCOPES),
                  ANY_NUMBER,
                  .initial = arg_number(L, 4),
                  .division = (Division)luaL_checkoption(L, 5, NULL, DIVISIONS)};
    Bytes name = arg_bytes(L, 2);
    luaL_argcheck(L, name.size < sizeof q.name, 2, "too long");
    memcpy(q.name, name.data, name.size);
    Error err;
    int row = world_add_quantity(&arg_sim(L, 1)->world, &q, &err);
    if (row < 0) return push_failure(L, &err);
    lua_pushinteger(L, row);
    return 1;
}

// Takes back the newest, whose rate could not be made.
static int l_drop_property(lua_State *L) {
    World *w = &arg_sim(L, 1)->world;
    if (w->added.count > 0 && luaL_checkinteger(L, 2) == world_quantity_count(w) - 1)
        free(w->added.at[--w->added.count].values);
    return 0;
}

// The row, name and scope of the nth quantity that the world has added.
static int l_property(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (index >= w->added.count) return 0;
    Quantity q = w->added.at[index].quantity;
    lua_pushinteger(L, BUILT_IN_QUANTITIES + (lua_Integer)index);
    lua_pushstring(L, q.name);
    lua_pushstring(L, SCOPES[q.scope]);
    return 3;
}

static Quantity *arg_property(lua_State *L) {
    World *w = &arg_sim(L, 1)->world;
    size_t index = (size_t)(luaL_checkinteger(L, 2) - BUILT_IN_QUANTITIES);
    luaL_argcheck(L, index < w->added.count, 2, "no such property");
    return &w->added.at[index].quantity;
}

// Its diffusion, its noise, and the constant that it drives, if any.
static int l_dynamics(lua_State *L) {
    Quantity q = *arg_property(L);
    PUSH_NUMBERS(L, q.diffusion, q.noise);
    lua_pushstring(L, q.drives[0] ? q.drives : NULL);
    return 3;
}

static int l_set_dynamics(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    World *w = &sim->world;
    double diffusion = arg_number(L, 3), noise = arg_number(L, 4);
    const char *drives = luaL_optstring(L, 5, "");
    luaL_argcheck(L, !drives[0] || drive_is_possible(arg_property(L)->scope, drives), 5,
                  "no such constant");
    bind_level(L, sim);
    Quantity *q = arg_property(L);
    q->diffusion = diffusion, q->noise = noise;
    memcpy(q->drives, drives, strlen(drives) + 1);
    w->revision.laws++;
    world_restructured(w);
    Error err;
    bind_must(L, drives_apply(w, 0, w->cells.count, &(DriveWatch){0}, &err), &err);
    return 0;
}

static int l_can_drive(lua_State *L) {
    Scope scope = (Scope)luaL_checkoption(L, 1, NULL, SCOPES);
    lua_pushboolean(L, drive_is_possible(scope, luaL_checkstring(L, 2)));
    return 1;
}

void refuse_if_driven(lua_State *L, const World *w, const char *constant) {
    int driver = world_driver(w, constant);
    Error err;
    if (driver < 0) return;
    const char *name = world_quantity(w, driver)->name;
    error_format(&err, "the cell's %s follows the property '%s'; use cell:set(\"%s\", value)",
                 constant, name, name);
    bind_raise(L, err.text);
}

// The second argument is the row of a property of vertices or edges, or the name of a Local.
static int arg_row_or_local(lua_State *L, const World *w, Local *local) {
    if (lua_type(L, 2) == LUA_TSTRING) {
        *local = (Local)luaL_checkoption(L, 2, NULL, local_names);
        return -1;
    }
    lua_Integer row = luaL_checkinteger(L, 2);
    luaL_argcheck(L,
                  row >= BUILT_IN_QUANTITIES && row < world_quantity_count(w) &&
                      world_quantity(w, (int)row)->scope != PER_CELL,
                  2, "no such property");
    return (int)row;
}

static Scope scope_of(const World *w, int row, Local local) {
    if (row >= 0) return world_quantity(w, row)->scope;
    return local <= LOCAL_TENSION || local == LOCAL_REST_LENGTH ? PER_EDGE : PER_VERTEX;
}

static int value_count(const World *w, const Cell *c, int row, Local local) {
    return scope_of(w, row, local) == PER_EDGE ? cell_edge_count(c) : c->n;
}

const double *cell_values_now(lua_State *L, int row) {
    Sim *sim;
    const Cell *c = arg_cell(L, 1, &sim);
    if (row < BUILT_IN_QUANTITIES) return cell_values(&sim->world, c, row);
    Error err;
    const double *stored = sim_property_now(sim, row, &err);
    if (!stored) bind_raise(L, err.text);
    return stored + (cell_values(&sim->world, arg_cell(L, 1, &sim), row) -
                     quantity_storage(&sim->world, row));
}

// As a list, or only that of the index in the third argument.
static int l_values(lua_State *L) {
    lua_Integer index = luaL_optinteger(L, 3, 0);
    if (!index) lua_newtable(L); // made first: filling it runs no finalisers
    Sim *sim;
    const Cell *c = arg_cell(L, 1, &sim);
    Local local = LOCALS;
    int row = arg_row_or_local(L, &sim->world, &local);
    int count = value_count(&sim->world, c, row, local);
    luaL_argcheck(L, index >= 0 && index <= count, 3, "no such index");
    const double *values = row < 0 ? NULL : cell_values_now(L, row);
    for (int i = index ? (int)index - 1 : 0; i < count; i++) {
        push_number(L, values ? values[i] : local_get(&sim->world, c, local, i));
        if (index) break;
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int l_mean(lua_State *L) {
    double values[MAX_VERTICES];
    Sim *sim;
    const Cell *c = arg_cell(L, 1, &sim);
    const World *w = &sim->world;
    Local local = LOCALS;
    int row = arg_row_or_local(L, w, &local);
    for (int i = 0; i < value_count(w, c, row, local); i++)
        values[i] = row < 0 ? local_get(w, c, local, i) : cell_values(w, c, row)[i];
    return push_number(L, cell_mean(w, c, values, scope_of(w, row, local), false));
}

static int l_is_field_reading(lua_State *L) {
    lua_pushboolean(L, world_find_reading(&arg_sim(L, 1)->world, luaL_checkstring(L, 2)) >= 0);
    return 1;
}

// From a list of values, and the index of the first.
static int l_set_values(lua_State *L) {
    double values[MAX_VERTICES];
    luaL_checktype(L, 3, LUA_TTABLE);
    World *w;
    Setting setting;
    Cell *c = cell_to_set(L, &w, &setting);
    lua_Integer first = luaL_checkinteger(L, 4) - 1, count = (lua_Integer)lua_rawlen(L, 3);
    luaL_argcheck(L, first >= 0 && count <= c->n - first, 3, "too many values");
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, 3, i + 1);
        values[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    Local local = LOCALS;
    Error err;
    int row = arg_row_or_local(L, w, &local);
    if (row < 0) refuse_if_driven(L, w, local_names[local]);
    if (row < 0) bind_must(L, local_set(w, c, local, (int)first, (int)count, values, &err), &err);
    for (int i = 0; row >= 0 && i < count; i++)
        bind_must(L, cell_set(w, c, row, (int)first + i, values[i], &err), &err);
    if (row >= 0) bind_must(L, cell_drive(w, c, &err), &err);
    setting_end(&setting);
    return 0;
}

static int l_set_forces(lua_State *L) {
    Points room;
    Ring given = arg_points(L, 2, &room);
    World *w;
    Setting setting;
    Cell *c = cell_to_set(L, &w, &setting);
    Error err;
    luaL_argcheck(L, given.n == c->n, 2, "one force a vertex");
    for (int i = 0; i < c->n; i++)
        bind_must(L, cell_set_push(w, c, ring_point(&given, i), i, &err), &err);
    setting_end(&setting);
    return 0;
}

void bind_property(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_property", l_add_property},
        {"drop_property", l_drop_property},
        {"property", l_property},
        {"property_dynamics", l_dynamics},
        {"set_property_dynamics", l_set_dynamics},
        {"can_drive", l_can_drive},
        {"cell_values", l_values},
        {"cell_mean", l_mean},
        {"is_field_reading", l_is_field_reading},
        {"cell_set_values", l_set_values},
        {"cell_set_forces", l_set_forces},
        {NULL, NULL},
    };
    bind_type(L, "squishy.property", NULL, functions);
}
