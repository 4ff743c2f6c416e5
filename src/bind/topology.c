// Fibres and cells within cells; dividing, merging and resampling; and the events of those.
#include "bind/bind.h"
#include "model/nesting.h"
#include "topology/divide.h"
#include "topology/merge.h"
#include "topology/resample.h"

// Whether it is a fibre, the id of its host or 0, and how many hosts are around it.
static int l_nature(lua_State *L) {
    Sim *sim;
    const Cell *c = arg_cell(L, 1, &sim);
    lua_pushboolean(L, c->open);
    lua_pushinteger(L, c->host);
    lua_pushinteger(L, cell_depth(&sim->world, c));
    return 3;
}

// Their ids, from the newest to the oldest.
static int l_contents(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    Sim *sim;
    const Cell *host = arg_cell(L, 1, &sim);
    lua_Integer count = 0;
    EACH_CONTENT (c, &sim->world, host) {
        lua_pushinteger(L, c->id);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

// The shortest and the longest edge, the time to coalesce or nil, whether it pinches off, and
// whether it is a drop.
static int l_habits(lua_State *L) {
    Sim *sim;
    Material m = arg_cell(L, 1, &sim)->material;
    PUSH_NUMBERS(L, m.habits.shortest, m.habits.longest);
    if (m.habits.coalesces)
        push_number(L, m.habits.coalesce_after);
    else
        lua_pushnil(L);
    lua_pushboolean(L, m.habits.pinches_off);
    lua_pushboolean(L, m.drop);
    return 5;
}

Habits arg_habits(lua_State *L, int first) {
    return (Habits){arg_number(L, first), arg_number(L, first + 1), luaL_optnumber(L, first + 2, 0),
                    lua_isnumber(L, first + 2), lua_toboolean(L, first + 3)};
}

static int l_set_habits(lua_State *L) {
    Habits habits = arg_habits(L, 2);
    World *w;
    Cell *cell = cell_to_change(L, &w);
    cell->material.habits = habits;
    world_cell_changed(w, cell);
    return 0;
}

// For the first argument, which must be free.
static Surgery begin(lua_State *L, int *id, Error *err) {
    World *w;
    *id = free_cell_to_change(L, &w)->id;
    return sim_surgery(member_sim(L, 1, "squishy.cell"), err);
}

static int finish(lua_State *L, Outcome outcome, const Error *err) {
    bind_must(L, outcome == DONE, err);
    lua_getiuservalue(L, 1, 2);
    world_account(L, lua_gettop(L));
    return 0;
}

static int l_divide(lua_State *L) {
    Vec axis = arg_vec(L, 2);
    Error err;
    int id;
    Surgery s = begin(L, &id, &err);
    return finish(L, cell_divide(&s, id, axis), &err);
}

static int l_merge(lua_State *L) {
    Sim *own;
    Error err;
    int other = arg_cell(L, 2, &own)->id, id;
    Surgery s = begin(L, &id, &err);
    luaL_argcheck(L, &own->world == s.world, 2, "no such cell");
    return finish(L, cell_merge(&s, id, other), &err);
}

static int l_resample(lua_State *L) {
    lua_Integer n = luaL_checkinteger(L, 2);
    luaL_argcheck(L, n >= MIN_VERTICES && n <= MAX_VERTICES, 2, "too few or too many vertices");
    Error err;
    int id;
    Surgery s = begin(L, &id, &err);
    return finish(L, cell_resample(&s, id, (int)n), &err);
}

// The nth event: its kind and the ids of its two cells. For a bond that broke, those are followed
// by its vertices, its wall, where its second end was, and its id. Past the last, the list is
// emptied.
static int l_event(lua_State *L) {
    static const char *const names[] = {"divide", "merge", "split", "break"};
    Events *events = &arg_sim(L, 1)->events;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (index >= events->count) {
        events->count = 0;
        return 0;
    }
    Event e = events->at[index];
    const BondEnd *ends = e.bond.ends;
    lua_pushstring(L, names[e.kind]);
    lua_pushinteger(L, e.kind == EVENT_BREAK ? ends[0].cell : e.cell);
    lua_pushinteger(L, e.kind == EVENT_BREAK ? ends[1].cell : e.other);
    if (e.kind != EVENT_BREAK) return 3;
    lua_pushinteger(L, ends[0].vertex + 1);
    lua_pushinteger(L, ends[1].vertex + 1);
    lua_pushinteger(L, e.bond.wall);
    push_vec(L, e.bond_point);
    lua_pushinteger(L, e.bond.id);
    return 9;
}

void bind_topology(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"cell_nature", l_nature},
        {"cell_contents", l_contents},
        {"cell_habits", l_habits},
        {"cell_set_habits", l_set_habits},
        {"cell_divide", l_divide},
        {"cell_merge", l_merge},
        {"cell_resample", l_resample},
        {"event", l_event},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
