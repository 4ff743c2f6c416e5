// Saving, loading and cloning. The library's own part of the state travels as a string.
#include "io/checkpoint.h"

#include <stdlib.h>

#include "bind/bind.h"

static const World *compact_world(lua_State *L) {
    World *w = &arg_sim(L, 1)->world;
    world_compact(w);
    return w;
}

static int l_save(lua_State *L) {
    const char *path = luaL_checkstring(L, 2);
    Bytes extra = arg_bytes(L, 3);
    const World *w = compact_world(L);
    Buffer file = {0};
    Output out;
    Error err, unseen;
    bool ok = output_open(&out, path, &err) && checkpoint_encode(w, extra, true, &file, &err);
    out.durable = true;
    ok = ok && output_append(&out, (Bytes){file.at, file.count}, 0, &err);
    free(file.at);
    ok = output_close(&out, ok ? &err : &unseen) && ok;
    bind_must(L, ok, &err);
    return 0;
}

// Returns the world and the library's part, or nil and the reason.
static int l_load(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    WorldHandle *handle = world_new(L);
    Buffer *extra = scratch_new(L), file = {0};
    Error err;
    bool ok = checkpoint_read(path, &file, &err) &&
              checkpoint_decode((Bytes){file.at, file.count}, &handle->sim.world, extra, &err);
    free(file.at);
    if (!ok) return push_failure(L, &err);
    push_scratch(L);
    world_account(L, 2);
    return 2;
}

static int l_clone(lua_State *L) {
    lua_settop(L, 1);
    WorldHandle *handle = world_new(L);
    Buffer file = {0}, extra = {0};
    Error err;
    bool ok = checkpoint_encode(compact_world(L), (Bytes){0}, false, &file, &err) &&
              checkpoint_decode((Bytes){file.at, file.count}, &handle->sim.world, &extra, &err);
    free(file.at);
    free(extra.at);
    bind_must(L, ok, &err);
    world_account(L, 2);
    return 1;
}

// What l_save would write, as a string.
static int l_pack(lua_State *L) {
    Bytes extra = arg_bytes(L, 2);
    Buffer *file = scratch_new(L);
    Error err;
    bind_must(L, checkpoint_encode(compact_world(L), extra, true, file, &err), &err);
    return push_scratch(L);
}

// Like l_load, from such a string.
static int l_unpack(lua_State *L) {
    Bytes file = arg_bytes(L, 1);
    lua_settop(L, 1);
    WorldHandle *handle = world_new(L);
    Buffer *extra = scratch_new(L);
    Error err;
    if (!checkpoint_decode(file, &handle->sim.world, extra, &err)) return push_failure(L, &err);
    push_scratch(L);
    world_account(L, 2);
    return 2;
}

// The ids of a world's cells, walls and groups, as three lists.
static int l_ids(lua_State *L) {
    lua_settop(L, 1);
    for (int list = 0; list < 3; list++) lua_newtable(L); // made first: filling runs no finalisers
    const World *w = compact_world(L);
    for (size_t i = 0; i < w->cells.count; i++) {
        lua_pushinteger(L, w->cells.at[i].id);
        lua_rawseti(L, 2, (lua_Integer)i + 1);
    }
    for (int i = 0, walls = (int)w->walls.count; i < world_body_count(w); i++) {
        lua_pushinteger(L, world_body(w, i)->id);
        lua_rawseti(L, i < walls ? 3 : 4, i < walls ? i + 1 : i + 1 - walls);
    }
    return 3;
}

// A new userdata for the member of a type that has an id. A removed cell's is negated.
static int l_member(lua_State *L) {
    static const char *const types[] = {"squishy.cell",
                                        "squishy.wall",
                                        "squishy.group",
                                        "squishy.law",
                                        "squishy.params",
                                        "squishy.curve",
                                        "squishy.property",
                                        "squishy.bond",
                                        "squishy.budget",
                                        "squishy.field",
                                        "squishy.fluid",
                                        "squishy.junction",
                                        NULL};
    lua_Integer number = luaL_checkinteger(L, 3), first = number > 0 ? number >> MEMBER_ID_BITS : 0;
    Member *member = member_new(L, 1, types[luaL_checkoption(L, 2, NULL, types)]);
    member->first_id = (int)first, member->id = (int)(number - (first << MEMBER_ID_BITS));
    return 1;
}

void bind_checkpoint(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"save", l_save},     {"load", l_load}, {"clone", l_clone},   {"pack", l_pack},
        {"unpack", l_unpack}, {"ids", l_ids},   {"member", l_member}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
