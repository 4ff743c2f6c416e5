// The properties of contacts and bonds.
#include "bind/bind.h"

// Returns its number, or nil and the reason.
static int l_add_state(lua_State *L) {
    State state = {.site = (Site)luaL_checkoption(L, 3, NULL, site_names),
                   .initial = arg_number(L, 4)};
    Bytes name = arg_bytes(L, 2);
    luaL_argcheck(L, name.size < sizeof state.name, 2, "too long");
    luaL_argcheck(L, state.site == ON_CONTACT || state.site == ON_BOND, 3, "no such place");
    memcpy(state.name, name.data, name.size);
    Sim *sim = arg_sim(L, 1);
    Error err;
    bind_level(L, sim);
    if (!world_add_state(&sim->world, state, &err)) return push_failure(L, &err);
    lua_pushinteger(L, (lua_Integer)sim->world.states.list.count);
    return 1;
}

// Takes back the newest, whose rate could not be made.
static int l_drop_state(lua_State *L) {
    World *w = &arg_sim(L, 1)->world;
    if (w->states.list.count > 0 && luaL_checkinteger(L, 2) == (lua_Integer)w->states.list.count)
        world_drop_newest_state(w);
    return 0;
}

// The name and the site of the nth.
static int l_state(lua_State *L) {
    const States *states = &arg_sim(L, 1)->world.states;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (index >= states->list.count) return 0;
    State state = states->list.at[index];
    lua_pushstring(L, state.name);
    lua_pushstring(L, site_names[state.site]);
    return 2;
}

State arg_state(lua_State *L, int index, const World *w, Site site) {
    const State *state = state_named(w, luaL_checkstring(L, index));
    if (!state || state->site != site) bind_raise(L, "no such property");
    return *state;
}

// That of the deepest contact of a cell's vertex.
static int l_contact_state(lua_State *L) {
    Sim *sim;
    Error err;
    int id = arg_cell(L, 1, &sim)->id;
    State state = arg_state(L, 2, &sim->world, ON_CONTACT);
    bind_must(L, sim_measure_cell(sim, id, &err), &err);
    const Cell *cell = arg_cell(L, 1, &sim);
    lua_Integer vertex = luaL_checkinteger(L, 3) - 1;
    luaL_argcheck(L, vertex >= 0 && vertex < cell->n, 3, "no such vertex");
    const LawSet *set = &sim->terms.laws;
    if (!set->keeps_contacts) return push_number(L, state.initial);
    const ContactState *deepest = NULL;
    EACH_CONTACT (c, set->contacts.at[cell->id - 1], vertex) {
        if (!deepest || c->overlap > deepest->overlap) deepest = c;
    }
    return push_number(L, deepest ? deepest->values[state.column] : state.initial);
}

void bind_states(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_state", l_add_state},
        {"drop_state", l_drop_state},
        {"state_property", l_state},
        {"contact_state", l_contact_state},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
