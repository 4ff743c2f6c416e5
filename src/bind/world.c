// The world userdata and its settings.
#include <stdlib.h>

#include "bind/bind.h"
#include "collide/place.h"
#include "step/bodies.h"

Sim *handle_sim(lua_State *L, WorldHandle *handle) {
    if (!handle->alive) bind_raise(L, "the world has been collected");
    return &handle->sim;
}

Sim *arg_sim(lua_State *L, int index) {
    return handle_sim(L, bind_check(L, index, "squishy.world"));
}

Sim *member_sim(lua_State *L, int index, const char *type) {
    return handle_sim(L, ((Member *)bind_check(L, index, type))->owner);
}

Member *member_new(lua_State *L, int world_index, const char *type) {
    WorldHandle *owner = bind_check(L, world_index, "squishy.world");
    Member *member = bind_new(L, type, sizeof *member);
    member->owner = owner;
    lua_pushvalue(L, world_index);
    lua_setiuservalue(L, -2, 2);
    return member;
}

void world_account(lua_State *L, int world_index) {
    WorldHandle *handle = lua_touserdata(L, world_index);
    size_t before = handle->accounted, now = sim_bytes(&handle->sim);
    if (now <= before) return;
    handle->accounted = now;
    bind_account(L, now - before);
}

void bind_level(lua_State *L, Sim *sim) {
    Error err;
    bind_must(L, sim_level(sim, &err), &err);
}

static int l_collect(lua_State *L) {
    WorldHandle *handle = lua_touserdata(L, 1);
    if (handle->alive) {
        sim_free(&handle->sim);
        free(handle->contacts.at);
        junctions_free(&handle->junctions);
    }
    handle->alive = false;
    return 0;
}

WorldHandle *world_new(lua_State *L) {
    WorldHandle *handle = bind_new(L, "squishy.world", sizeof *handle);
    handle->alive = true;
    return handle;
}

static int l_world(lua_State *L) {
    World *w = &world_new(L)->sim.world;
    *w = world_empty((Box){.size = arg_vec(L, 1),
                           .periodic_x = lua_toboolean(L, 3),
                           .periodic_y = lua_toboolean(L, 4)});
    w->rough = lua_toboolean(L, 5);
    w->self_contact = lua_toboolean(L, 6);
    w->random = random_seeded((uint64_t)luaL_checkinteger(L, 7), (uint64_t)luaL_checkinteger(L, 8));
    w->noise_key = random_mix(w->random.state);
    return 1;
}

static int l_time(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    lua_pushnumber(L, w->time);
    lua_pushinteger(L, w->steps);
    return 2;
}

static int l_counts(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    lua_pushinteger(L, world_cell_count(w) - w->fiber_count);
    lua_pushinteger(L, w->vertex_count);
    lua_pushinteger(L, w->fiber_count);
    return 3;
}

static int l_box(lua_State *L) {
    const Box *box = &arg_sim(L, 1)->world.box;
    return PUSH_NUMBERS(L, box->size.x, box->size.y, box->shear);
}

static int l_bounds(lua_State *L) { return push_bounds(L, box_bounds(&arg_sim(L, 1)->world.box)); }

// Whether x and y are periodic, and whether contact is rough.
static int l_nature(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    lua_pushboolean(L, w->box.periodic_x);
    lua_pushboolean(L, w->box.periodic_y);
    lua_pushboolean(L, w->rough);
    return 3;
}

static int l_drag(lua_State *L) { return push_number(L, arg_sim(L, 1)->world.drag); }

static int l_set_drag(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    bind_level(L, sim);
    sim->world.drag = arg_number(L, 2);
    sim->world.revision.state++;
    sim->world.revision.terms++;
    return 0;
}

static int l_set_gravity(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    bind_level(L, sim);
    sim->world.gravity = arg_vec(L, 2);
    sim->world.revision.state++;
    return 0;
}

static int l_random(lua_State *L) {
    return push_number(L, random_next(&arg_sim(L, 1)->world.random));
}

// A mark holds what a failed `fill` must put back besides the cells.
static int l_mark(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    lua_pushinteger(L, (lua_Integer)w->random.state);
    lua_pushinteger(L, (lua_Integer)w->slots.count);
    return 2;
}

static int l_rewind(lua_State *L) {
    World *w = &arg_sim(L, 1)->world;
    w->random.state = (uint64_t)luaL_checkinteger(L, 2);
    size_t ids = (size_t)luaL_checkinteger(L, 3);
    world_drop_bonds(w); // before the ids of their cells come back
    while (w->slots.count > ids && w->slots.at[w->slots.count - 1] < 0) w->slots.count--;
    return 0;
}

static int l_admit(lua_State *L) {
    Error err;
    const World *w = &arg_sim(L, 1)->world;
    bind_must(L,
              world_admits(w, arg_number(L, 2), lua_isnil(L, 3) ? MIN_VERTICES : arg_shape(L, 3)->n,
                           &err),
              &err);
    return 0;
}

static int l_find_place(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    CellDef def = {.shape = arg_shape(L, 2), .material = arg_material(L, 3)};
    Placing placing = {arg_bounds(L, 7), lua_toboolean(L, 5), lua_toboolean(L, 6),
                       (int)luaL_checkinteger(L, 4)};
    Error err;
    bool found;
    bind_must(L, place_find(&sim->overlap_search, &sim->world, &placing, &def, &found, &err), &err);
    bind_poll(L);
    lua_pushinteger(L, placing.tries);
    return found ? 1 + PUSH_NUMBERS(L, def.at.x, def.at.y, def.angle) : 1;
}

// Whether a cell would touch nothing, where its shape's coordinates put it.
static int l_is_free(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    const Shape *shape = arg_shape(L, 2);
    OverlapQuery query = {.outline = shape_ring(shape),
                          .thickness = material_resolve(arg_material(L, 3), shape).thickness,
                          .least = TOUCHING,
                          .first_only = true};
    query.outline.shift =
        lua_isnoneornil(L, 4) ? shape->center : (Vec){arg_number(L, 4), arg_number(L, 5)};
    Error err;
    bind_must(L, overlaps_find(&sim->overlap_search, &sim->world, &query, &err), &err);
    lua_pushboolean(L, sim->overlap_search.overlaps.count == 0);
    return 1;
}

static int l_scale_cells(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    World *w = &sim->world;
    double factor = arg_number(L, 2);
    Error err;
    world_compact(w);
    for (size_t i = 0; i < w->cells.count; i++)
        bind_must(L, cell_can_scale(w, &w->cells.at[i], factor, &err), &err);
    bind_level(L, sim);
    for (size_t i = 0; i < w->cells.count; i++) {
        if (!w->cells.at[i].host) cell_scale(w, &w->cells.at[i], factor);
    }
    return 0;
}

static int l_set_box(lua_State *L) {
    Error err;
    bind_must(L, sim_set_box(arg_sim(L, 1), arg_vec(L, 2), arg_number(L, 4), &err), &err);
    return 0;
}

void bind_world(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"world", l_world},           {"time", l_time},
        {"counts", l_counts},         {"box", l_box},
        {"bounds", l_bounds},         {"drag", l_drag},
        {"set_drag", l_set_drag},     {"set_gravity", l_set_gravity},
        {"random", l_random},         {"mark", l_mark},
        {"rewind", l_rewind},         {"admit", l_admit},
        {"find_place", l_find_place}, {"scale_cells", l_scale_cells},
        {"set_box", l_set_box},       {"nature", l_nature},
        {"is_free", l_is_free},       {NULL, NULL},
    };
    bind_type(L, "squishy.world", l_collect, functions);
}
