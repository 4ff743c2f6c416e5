// The calls that move a world on.
#include "step/step.h"

#include "base/profile.h"
#include "bind/bind.h"
#include "step/minimize.h"

// The time, the steps, and whether there are events.
static int push_time(lua_State *L) {
    world_account(L, 1);
    const World *w = &arg_sim(L, 1)->world;
    lua_pushnumber(L, w->time);
    lua_pushinteger(L, w->steps);
    lua_pushboolean(L, arg_sim(L, 1)->events.count > 0);
    return 3;
}

static int l_plan(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    Error err;
    bind_poll(L);
    RunLimits run = {.until = arg_number(L, 2),
                     .idle_dt = arg_number(L, 3),
                     .due = arg_number(L, 4),
                     .leeway = arg_number(L, 5)};
    bool ok = sim_plan(sim, &run, &err);
    if (!ok) bind_poll(L);
    bind_must(L, ok, &err);
    lua_pushnumber(L, sim->attempt.end);
    lua_pushboolean(L, sim->attempt.solves);
    return 2;
}

static int l_aim_box(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    sim->trial.box = box_resized(&sim->world.box, arg_vec(L, 2), arg_number(L, 4));
    return 0;
}

static int l_try(lua_State *L) {
    bool taken;
    Error err;
    bind_must(L, sim_try(arg_sim(L, 1), &taken, &err), &err);
    return push_time(L);
}

static int l_advance(lua_State *L) {
    RunLimits run = {arg_number(L, 2), arg_number(L, 3), luaL_checkinteger(L, 4), arg_number(L, 5),
                     arg_number(L, 6), arg_number(L, 7), arg_number(L, 8)};
    Error err;
    bind_poll(L);
    bind_must(L, sim_advance(arg_sim(L, 1), run, &err), &err);
    return push_time(L);
}

static int l_minimize(lua_State *L) {
    static const char *const methods[] = {"lbfgs", "fire", "overdamped", NULL};
    MinimizeDef def = {(Minimizer)luaL_checkoption(L, 2, NULL, methods),
                       arg_number(L, 3),
                       luaL_checkinteger(L, 4),
                       lua_toboolean(L, 5),
                       luaL_optnumber(L, 6, 0),
                       luaL_optnumber(L, 7, 0),
                       NULL,
                       luaL_optnumber(L, 9, 0),
                       lua_toboolean(L, 10),
                       lua_toboolean(L, 11)};
    size_t size;
    const char *trail = luaL_optlstring(L, 8, NULL, &size);
    if (trail) def.trail = scratch_new(L);
    Minimum result;
    Error err;
    bind_must(L, !trail || buffer_put(def.trail, trail, size) || FAIL_MEMORY(&err), &err);
    bind_must(L, sim_minimize(arg_sim(L, 1), def, &result, &err), &err);
    bind_poll(L);
    world_account(L, 1);
    lua_pushboolean(L, result.converged);
    lua_pushinteger(L, result.evaluations);
    PUSH_NUMBERS(L, result.max_force, result.energy);
    lua_pushboolean(L, result.fell);
    if (trail) lua_pushlstring(L, (const char *)def.trail->at, def.trail->count);
    return 5 + (trail != NULL);
}

static int l_force_scale(lua_State *L) {
    return push_number(L, world_force_scale(&arg_sim(L, 1)->world));
}

// Turns the profile on, and returns the seconds of all stages so far. A table that is given gets
// those of each.
static int l_profile(lua_State *L) {
    double total = 0;
    profile.on = true;
    for (int i = 0; i < profile.count; i++) {
        total += profile.stages[i].seconds;
        if (!lua_istable(L, 1)) continue;
        lua_pushnumber(L, profile.stages[i].seconds);
        lua_setfield(L, 1, profile.stages[i].name);
    }
    return push_number(L, total);
}

void bind_step(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"plan", l_plan},
        {"profile", l_profile},
        {"aim_box", l_aim_box},
        {"try", l_try},
        {"advance", l_advance},
        {"minimize", l_minimize},
        {"force_scale", l_force_scale},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
