// A world's flow, the pressure that its box holds, and the adhesion between its kinds of cell.
#include <stdlib.h>

#include "bind/bind.h"
#include "fluid/probe.h"
#include "model/conflicts.h"

// From a table with the names of Flow's members, and its nodes as a flat list; or from nil.
static int l_set_flow(lua_State *L) {
    Flow flow = {.on = lua_istable(L, 2)};
    if (flow.on) {
#define NUMBER(name) field_number(L, 2, name)
        flow = (Flow){true,
                      {NUMBER("ux"), NUMBER("uy")},
                      NUMBER("shear"),
                      NUMBER("extension"),
                      {NUMBER("x"), NUMBER("y")},
                      NUMBER("channel"),
                      {NUMBER("low"), NUMBER("high")},
                      (int)NUMBER("columns"),
                      (int)NUMBER("rows"),
                      {{NUMBER("x0"), NUMBER("y0")}, {NUMBER("x1"), NUMBER("y1")}},
                      NULL};
    }
    Sim *sim = arg_sim(L, 1);
    Error err;
    bind_must(L, !flow.on || !sim->world.fluid || conflict_refuse(USE_FLOW, USE_FLUID, NULL, &err),
              &err);
    bind_level(L, sim);
    size_t nodes = flow_node_count(&flow);
    if (nodes > 0 && !(flow.nodes = malloc(nodes * sizeof(Vec))))
        bind_raise(L, "there is not enough memory");
    for (size_t i = 0; i < nodes; i++) flow.nodes[i] = flat_point(L, 3, i);
    free(sim->world.flow.nodes);
    sim->world.flow = flow;
    sim->world.revision.state++;
    sim->world.revision.terms++;
    bind_account(L, nodes * sizeof(Vec));
    return 0;
}

static int l_flow(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    const World *w = &sim->world;
    Error err;
    if (!w->fluid) return push_vec(L, flow_at(&w->flow, &w->box, arg_vec(L, 2)));
    bind_must(L, lattice_measure(&sim->lattice, w, &err), &err);
    return push_vec(L, fluid_velocity_at(&sim->lattice, w, arg_vec(L, 2)));
}

static int l_set_pressure(lua_State *L) {
    Barostat given = {lua_toboolean(L, 2), lua_toboolean(L, 3), .pressure = arg_number(L, 4),
                      .time = arg_number(L, 5)};
    Sim *sim = arg_sim(L, 1);
    Error err;
    bind_must(L,
              !barostat_is_on(&given) || !sim->world.fluid ||
                  conflict_refuse(USE_BAROSTAT, USE_FLUID, NULL, &err),
              &err);
    bind_level(L, sim);
    given.skew = sim->world.barostat.skew;
    sim->world.barostat = given;
    world_terms_changed(&sim->world);
    return 0;
}

static int l_held_pressure(lua_State *L) {
    Barostat b = arg_sim(L, 1)->world.barostat;
    lua_pushboolean(L, b.x);
    lua_pushboolean(L, b.y);
    return 2 + PUSH_NUMBERS(L, b.pressure, b.skew);
}

static int l_clear_skew(lua_State *L) {
    arg_sim(L, 1)->world.barostat.skew = 0;
    return 0;
}

// The lesser kind comes first. Without an adhesion, the pair is left to its materials.
static int l_set_affinity(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    World *w = &sim->world;
    Affinity given = {{(int)luaL_checkinteger(L, 2), (int)luaL_checkinteger(L, 3)},
                      luaL_optnumber(L, 4, -1)};
    bind_level(L, sim);
    if (!ARRAY_RESERVE(w->affinities, w->affinities.count + 1))
        bind_raise(L, "there is not enough memory");
    size_t kept = 0;
    for (size_t i = 0; i < w->affinities.count; i++) {
        Affinity old = w->affinities.at[i];
        if (old.kinds[0] != given.kinds[0] || old.kinds[1] != given.kinds[1])
            w->affinities.at[kept++] = old;
    }
    w->affinities.at[kept] = given;
    w->affinities.count = kept + (given.adhesion >= 0);
    world_restructured(w);
    return 0;
}

void bind_medium(lua_State *L) {
    static const luaL_Reg functions[] = {{"set_flow", l_set_flow},
                                         {"flow", l_flow},
                                         {"set_pressure", l_set_pressure},
                                         {"held_pressure", l_held_pressure},
                                         {"clear_skew", l_clear_skew},
                                         {"set_affinity", l_set_affinity},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
