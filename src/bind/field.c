// Chemical fields. The userdata of one is a world and an id.
#include <limits.h>
#include <string.h>

#include "bind/bind.h"
#include "field/walls.h"
#include "render/shades.h"
#include "step/kinetics.h"

static const char TYPE[] = "squishy.field";

static Field *arg_field(lua_State *L, Sim **sim) {
    *sim = member_sim(L, 1, TYPE);
    Field *f = world_field(&(*sim)->world, ((Member *)lua_touserdata(L, 1))->id);
    if (!f) bind_raise(L, "the field has been removed");
    return f;
}

// The first argument, as it is at the world's time.
static const Field *field_now(lua_State *L, const World **w) {
    Sim *sim;
    ptrdiff_t index = arg_field(L, &sim) - sim->world.fields.list.at;
    Error err;
    const Field *all = sim_fields_now(sim, &err);
    if (!all) bind_raise(L, err.text);
    *w = &sim->world;
    return all + index;
}

// Fields that cannot catch up stay behind, so that what stops them can still be changed.
static void level(lua_State *L, Sim *sim) {
    Error unseen;
    bind_level(L, sim);
    if (sim->world.fields.list.count > 0 && !sim_catch_up(sim, &unseen)) bind_poll(L);
}

static Field *field_to_change(lua_State *L) {
    Sim *sim;
    arg_field(L, &sim);
    level(L, sim);
    world_field_changed(&sim->world);
    return arg_field(L, &sim);
}

// Takes the name, the columns and rows, and what the four edges are held at. Returns the id, or nil
// and the reason. The caller then adds its two laws.
static int l_add_field(lua_State *L) {
    Bytes name = arg_bytes(L, 2);
    luaL_argcheck(L, name.size < FIELD_NAME_SIZE, 2, "the name is too long");
    Field like = {.mesh = {.columns = (int)clamp(arg_number(L, 3), 1, INT_MAX),
                           .rows = (int)clamp(arg_number(L, 4), 1, INT_MAX)}};
    memcpy(like.name, name.data, name.size);
    for (int edge = 0; edge < BOX_EDGES; edge++)
        like.held[edge] = luaL_optnumber(L, 5 + edge, SEALED);
    Sim *sim = arg_sim(L, 1);
    World *w = &sim->world;
    Error err;
    level(L, sim);
    like.id = w->last_law_id + 1;
    Field *f = world_add_field(w, &like, &err);
    if (!f) return push_failure(L, &err);
    if (!field_fit(f, w)) {
        world_remove_field(w, f, &err);
        bind_raise(L, "there is not enough memory");
    }
    world_field_changed(w);
    lua_pushinteger(L, ++w->last_law_id);
    world_account(L, 1);
    return 1;
}

static int l_remove_field(lua_State *L) {
    Sim *sim;
    Field *f = field_to_change(L);
    Error err;
    arg_field(L, &sim);
    if (!world_remove_field(&sim->world, f, &err)) return push_failure(L, &err);
    lua_pushboolean(L, true);
    return 1;
}

// For the nth field: its id, name, diffusion and decay.
static int l_field(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (index >= w->fields.list.count) return 0;
    Field f = w->fields.list.at[index];
    lua_pushinteger(L, f.id);
    lua_pushstring(L, f.name);
    return 2 + PUSH_NUMBERS(L, f.diffusion, f.decay);
}

static int l_set_constants(lua_State *L) {
    Vec constants = arg_vec(L, 2);
    Field *f = field_to_change(L);
    f->diffusion = constants.x, f->decay = constants.y;
    return 0;
}

static int l_set_edges(lua_State *L) {
    double held[BOX_EDGES];
    for (int edge = 0; edge < BOX_EDGES; edge++) held[edge] = luaL_optnumber(L, 2 + edge, SEALED);
    memcpy(field_to_change(L)->held, held, sizeof held);
    return 0;
}

// Its columns and rows, and what the four edges are held at.
static int l_mesh(lua_State *L) {
    Sim *sim;
    Field f = *arg_field(L, &sim);
    lua_pushinteger(L, f.mesh.columns);
    lua_pushinteger(L, f.mesh.rows);
    return 2 + push_numbers(L, BOX_EDGES, f.held);
}

// From one number, or a list of them row by row.
static int l_set_values(lua_State *L) {
    Field *f = field_to_change(L);
    bool listed = lua_istable(L, 2);
    for (int i = 0; i < mesh_count(&f->mesh); i++) {
        if (listed) lua_rawgeti(L, 2, i + 1);
        f->values[i] = f->mesh.flags[i] & IN_SOLID ? 0 : lua_tonumber(L, listed ? -1 : 2) + 0.0;
        if (listed) lua_pop(L, 1);
    }
    return 0;
}

// As doubles, row by row.
static int l_values(lua_State *L) {
    Buffer *out = scratch_new(L);
    const World *w;
    const Field *f = field_now(L, &w);
    if (!buffer_put(out, f->values, (size_t)mesh_count(&f->mesh) * sizeof(double)))
        bind_raise(L, "there is not enough memory");
    return push_scratch(L);
}

static int l_at(lua_State *L) {
    const World *w;
    const Field *f = field_now(L, &w);
    return push_number(L, field_read(f, w, arg_vec(L, 2), PART_VALUE));
}

static int l_gradient(lua_State *L) {
    const World *w;
    const Field *f = field_now(L, &w);
    Vec p = arg_vec(L, 2);
    return PUSH_NUMBERS(L, field_read(f, w, p, PART_DX), field_read(f, w, p, PART_DY));
}

static int l_total(lua_State *L) {
    const World *w;
    return push_number(L, field_total(field_now(L, &w)));
}

static int l_range(lua_State *L) {
    const World *w;
    const Field *f = field_now(L, &w);
    double most = field_most(f), least = most;
    for (int i = 0; i < mesh_count(&f->mesh); i++) {
        if (!(f->mesh.flags[i] & IN_SOLID)) least = lesser(least, f->values[i]);
    }
    return PUSH_NUMBERS(L, least, most);
}

static double value_of(const void *field, const World *w, Vec p) {
    return field_read(field, w, p, PART_VALUE);
}

Shading arg_shading(lua_State *L, Shades *shades) {
    lua_Integer columns = luaL_checkinteger(L, 6), rows = luaL_checkinteger(L, 7);
    luaL_argcheck(L, columns > 0 && columns <= MAX_CANVAS_SIDE, 6, "bad size");
    luaL_argcheck(L, rows > 0 && rows <= MAX_CANVAS_SIDE, 7, "bad size");
    Shading shading = {arg_bounds(L, 2), arg_number(L, 8), .high = arg_number(L, 9)};
    Buffer *out = scratch_new(L);
    if (!ARRAY_RESERVE(*out, columns * rows)) bind_raise(L, "there is not enough memory");
    out->count = (size_t)(columns * rows);
    *shades = (Shades){out->at, (int)columns, (int)rows};
    return shading;
}

static int l_shades(lua_State *L) {
    Shades shades;
    Shading shading = arg_shading(L, &shades);
    const World *w;
    shading.value = value_of, shading.context = field_now(L, &w);
    shades_measure(shades, w, &shading);
    bind_poll(L);
    return push_scratch(L);
}

void bind_field(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_field", l_add_field},
        {"remove_field", l_remove_field},
        {"field", l_field},
        {"field_mesh", l_mesh},
        {"field_set_constants", l_set_constants},
        {"field_set_edges", l_set_edges},
        {"field_set_values", l_set_values},
        {"field_values", l_values},
        {"field_at", l_at},
        {"field_gradient", l_gradient},
        {"field_total", l_total},
        {"field_range", l_range},
        {"field_shades", l_shades},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
