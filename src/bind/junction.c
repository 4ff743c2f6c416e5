// The junction userdata: a world and the ids of two cells, the lower first.
#include "bind/bind.h"
#include "measure/tension.h"

static const char TYPE[] = "squishy.junction";

enum { MOST_POINTS = 64 };

// Those of all the second cell's images. There are none once either cell is gone.
static const Junctions *arg_junctions(lua_State *L, const World **w) {
    *w = &member_sim(L, 1, TYPE)->world;
    const Member *pair = lua_touserdata(L, 1);
    Junctions *found = &pair->owner->junctions;
    const Cell *a = world_cell(*w, pair->first_id), *b = world_cell(*w, pair->id);
    Error err;
    found->list.count = 0;
    bind_must(L, !a || !b || junctions_between(found, *w, a, b) || FAIL_MEMORY(&err), &err);
    return found;
}

static int l_length(lua_State *L) {
    const World *w;
    const Junctions *found = arg_junctions(L, &w);
    double length = 0;
    for (size_t i = 0; i < found->list.count; i++) length += junction_length(&found->list.at[i]);
    return push_number(L, length);
}

// The length at the nth image that is touched, and then so many points along it, as x and y.
static int l_trace(lua_State *L) {
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    lua_Integer count = luaL_checkinteger(L, 3);
    luaL_argcheck(L, count >= 2 && count <= MOST_POINTS, 3, "out of range");
    luaL_checkstack(L, 2 * MOST_POINTS + 1, NULL);
    const World *w;
    const Junctions *found = arg_junctions(L, &w);
    if (index >= found->list.count) return 0;
    Vec points[MOST_POINTS];
    junction_trace(found, &found->list.at[index], w, (int)count, points);
    push_number(L, junction_length(&found->list.at[index]));
    for (int k = 0; k < count; k++) push_vec(L, points[k]);
    return 1 + 2 * (int)count;
}

static void arg_cells(lua_State *L, const World *w, Cell *cells[2]) {
    const Member *pair = lua_touserdata(L, 1);
    cells[0] = world_cell(w, pair->first_id), cells[1] = world_cell(w, pair->id);
    if (!cells[0] || !cells[1])
        bind_raise(L, lua_pushfstring(L, "cell %d has been removed, so its junction has no tension",
                                      cells[0] ? pair->id : pair->first_id));
}

static int l_tension(lua_State *L) {
    const World *w = &member_sim(L, 1, TYPE)->world;
    Junctions *scratch = &((Member *)lua_touserdata(L, 1))->owner->junctions;
    Cell *cells[2];
    double tension;
    Error err;
    arg_cells(L, w, cells);
    bind_must(L, junction_tension(scratch, w, cells[0], cells[1], &tension, &err), &err);
    return push_number(L, tension);
}

static int l_hold(lua_State *L) {
    Sim *sim = member_sim(L, 1, TYPE);
    Junctions *scratch = &((Member *)lua_touserdata(L, 1))->owner->junctions;
    double tension = arg_number(L, 2);
    Cell *cells[2];
    Error err;
    bind_level(L, sim);
    arg_cells(L, &sim->world, cells);
    bind_must(L, junction_hold(scratch, &sim->world, cells[0], cells[1], tension, &err), &err);
    return 0;
}

// In no order, and once for each image.
static int l_ids(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    World *w = &arg_sim(L, 1)->world;
    Junctions *found = &((WorldHandle *)lua_touserdata(L, 1))->junctions;
    Error err;
    world_compact(w);
    bind_must(L, junctions_find(found, w) || FAIL_MEMORY(&err), &err);
    for (size_t i = 0; i < found->list.count; i++) {
        int a = w->cells.at[found->list.at[i].cells[0]].id,
            b = w->cells.at[found->list.at[i].cells[1]].id;
        lua_pushinteger(L, member_number(&(Member){NULL, a < b ? b : a, a < b ? a : b}));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void bind_junction(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"junction_length", l_length}, {"junction_trace", l_trace}, {"junction_tension", l_tension},
        {"junction_hold", l_hold},     {"junction_ids", l_ids},     {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
