// The bond userdata: a world and an id.
#include "bind/bind.h"

static const char TYPE[] = "squishy.bond";

static Bond *find_bond(lua_State *L, Sim **sim) {
    *sim = member_sim(L, 1, TYPE);
    return world_bond(&(*sim)->world, ((Member *)lua_touserdata(L, 1))->id);
}

static Bond *arg_bond(lua_State *L, Sim **sim) {
    Bond *bond = find_bond(L, sim);
    if (!bond)
        bind_raise(L, lua_pushfstring(L, "bond %d has broken or been removed",
                                      ((Member *)lua_touserdata(L, 1))->id));
    return bond;
}

// Evaluating forces may move the bond in storage, so it is looked up again afterwards.
static Bond *bond_to_set(lua_State *L, World **w, Setting *setting) {
    Sim *sim;
    arg_bond(L, &sim);
    bind_level(L, sim);
    *w = &sim->world;
    Bond *bond = arg_bond(L, &sim);
    *setting = setting_begin(sim, bond->ends[0].cell);
    return bond;
}

static const Bond *measured_bond(lua_State *L, Sim **sim) {
    Error err;
    int id = arg_bond(L, sim)->ends[0].cell;
    bind_must(L, sim_measure_cell(*sim, id, &err), &err);
    return arg_bond(L, sim);
}

static BondEnd arg_end(lua_State *L, int index, const Sim *sim) {
    Sim *own;
    const Cell *c = arg_cell(L, index, &own);
    lua_Integer vertex = luaL_checkinteger(L, index + 1);
    luaL_argcheck(L, own == sim && vertex >= 1 && vertex <= c->n, index, "no such vertex");
    return (BondEnd){c->id, (int)vertex - 1};
}

// From a table of constants, a cell and a vertex; and then the same, or a wall or false and x, y.
static int l_add_bond(lua_State *L) {
    Bond bond = {.k = field_number(L, 2, "k"),
                 .length = field_number(L, 2, "length"),
                 .damping = field_number(L, 2, "damping"),
                 .breaks_at = field_number(L, 2, "breaks_at"),
                 .kind = (int)field_number(L, 2, "kind")};
    Sim *sim = arg_sim(L, 1), *own = sim;
    bond.ends[0] = arg_end(L, 3, sim);
    if (luaL_testudata(L, 5, "squishy.cell")) {
        bond.ends[1] = arg_end(L, 5, sim);
    } else {
        bond.wall = lua_toboolean(L, 5) ? arg_wall(L, 5, &own)->body.id : 0;
        bond.point = arg_vec(L, 6);
        luaL_argcheck(L, own == sim, 5, "no such wall");
    }
    Error err;
    bind_level(L, sim);
    const Bond *added = world_add_bond(&sim->world, bond, &err);
    bind_must(L, added != NULL, &err);
    lua_pushinteger(L, added->id);
    return 1;
}

static int l_alive(lua_State *L) {
    Sim *sim;
    lua_pushboolean(L, find_bond(L, &sim) != NULL);
    return 1;
}

static int l_remove(lua_State *L) {
    World *w;
    Setting setting;
    Bond *bond = bond_to_set(L, &w, &setting);
    world_remove_bond(w, bond);
    setting_end(&setting);
    return 0;
}

static int l_kind(lua_State *L) {
    Sim *sim;
    lua_pushinteger(L, arg_bond(L, &sim)->kind);
    return 1;
}

static int l_force(lua_State *L) {
    Sim *sim;
    const Bond *bond = measured_bond(L, &sim);
    return push_number(L, sim->terms.laws.bonds.tensions.at[bond - sim->world.bonds.at]);
}

// The ids and vertices of its two cells, the id of its wall, and where its ends are.
static int l_ends(lua_State *L) {
    Sim *sim;
    const Bond *bond = arg_bond(L, &sim);
    for (int end = 0; end < 2; end++) {
        lua_pushinteger(L, bond->ends[end].cell);
        lua_pushinteger(L, bond->ends[end].vertex + 1);
    }
    lua_pushinteger(L, bond->wall);
    push_vec(L, bond_end(&sim->world, bond, 0));
    push_vec(L, bond_end(&sim->world, bond, 1));
    return 9;
}

static double *constant_of(lua_State *L, Bond *bond) {
    static const char *const names[] = {"k", "length", "damping", "breaks_at", NULL};
    return (double *[]){&bond->k, &bond->length, &bond->damping,
                        &bond->breaks_at}[luaL_checkoption(L, 2, NULL, names)];
}

static int l_get(lua_State *L) {
    Sim *sim;
    return push_number(L, *constant_of(L, arg_bond(L, &sim)));
}

static int l_set(lua_State *L) {
    World *w;
    double value = arg_number(L, 3);
    Setting setting;
    *constant_of(L, bond_to_set(L, &w, &setting)) = value;
    w->revision.bonds++;
    world_terms_changed(w);
    setting_end(&setting);
    return 0;
}

static int l_state(lua_State *L) {
    Sim *sim;
    arg_bond(L, &sim);
    const World *w = &sim->world;
    State state = arg_state(L, 2, w, ON_BOND);
    if (w->states.lag == 0)
        return push_number(L, bond_state(&w->states, &state, arg_bond(L, &sim)->id));
    const Bond *bond = measured_bond(L, &sim);
    ptrdiff_t index = bond - w->bonds.at;
    return push_number(
        L, sim->terms.laws.bonds.states.at[index * w->states.bond_count + state.column]);
}

static int l_set_state(lua_State *L) {
    World *w;
    double value = arg_number(L, 3);
    Setting setting;
    int id = bond_to_set(L, &w, &setting)->id;
    State state = arg_state(L, 2, w, ON_BOND);
    Error err;
    bind_must(L, states_reserve_bonds(&w->states, id) || FAIL_MEMORY(&err), &err);
    w->states.bonds[state.column].at[id - 1] = value;
    world_terms_changed(w);
    setting_end(&setting);
    return 0;
}

static int l_ids(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    const World *w = &arg_sim(L, 1)->world;
    lua_Integer count = 0;
    for (size_t i = 0; i < w->bonds.count; i++) {
        if (!bond_is_alive(w, &w->bonds.at[i])) continue;
        lua_pushinteger(L, w->bonds.at[i].id);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

void bind_bond(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_bond", l_add_bond},
        {"bond_alive", l_alive},
        {"bond_remove", l_remove},
        {"bond_kind", l_kind},
        {"bond_force", l_force},
        {"bond_ends", l_ends},
        {"bond_get", l_get},
        {"bond_set", l_set},
        {"bond_ids", l_ids},
        {"bond_state", l_state},
        {"bond_set_state", l_set_state},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
