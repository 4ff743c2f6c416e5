// The integrator userdata: a view of a world's time-stepping settings.
#include "bind/bind.h"
#include "step/choice.h"
#include "step/step.h"

static const char TYPE[] = "squishy.integrator";
static const char *const methods[] = {"verlet", "overdamped", "langevin", "implicit", NULL};

static int l_integrator(lua_State *L) {
    member_new(L, 1, TYPE);
    return 1;
}

static int l_settings(lua_State *L) {
    Integrator in = member_sim(L, 1, TYPE)->world.integrator;
    lua_pushstring(L, methods[in.method]);
    return 1 + PUSH_NUMBERS(L, in.fixed_dt, in.max_dt, in.safety, in.temperature, in.last_dt,
                            integrator_tolerance(&in));
}

static int l_set_settings(lua_State *L) {
    Sim *sim = member_sim(L, 1, TYPE);
    Integrator *in = &sim->world.integrator;
    Method method = (Method)luaL_checkoption(L, 2, NULL, methods);
    double temperature = arg_number(L, 6);
    double fixed_dt = arg_number(L, 3), tolerance = arg_number(L, 8);
    if ((fixed_dt > 0) != (in->fixed_dt > 0)) sim->compatible = 0;
    if (method != in->method || temperature != in->temperature) {
        bind_level(L, sim);
        sim->world.revision.terms++;
    }
    in->temperature = temperature;
    in->method = method;
    in->fixed_dt = fixed_dt;
    in->tolerance = tolerance == DEFAULT_TOLERANCE ? 0 : tolerance;
    in->max_dt = arg_number(L, 4);
    in->safety = arg_number(L, 5);
    in->next_dt = 0;
    return 0;
}

static int push_dt(lua_State *L, bool (*find)(Sim *, double *, Error *)) {
    double dt;
    Error err;
    bind_must(L, find(member_sim(L, 1, TYPE), &dt, &err), &err);
    return push_number(L, dt);
}

static int l_stable_dt(lua_State *L) { return push_dt(L, sim_stable_dt); }
// Whether steps may be implicit, and whether the world has no loss of its own.
static int l_may_solve(lua_State *L) {
    const Sim *sim = member_sim(L, 1, TYPE);
    Features f = sim_features(sim);
    lua_pushboolean(L, sim_may_solve(sim));
    lua_pushboolean(L, sim->world.drag == 0 && f.most.damping == 0 && !f.dashpots && !f.sliding);
    return 2;
}

static int l_headroom(lua_State *L) { return push_dt(L, sim_headroom); }
static int l_planned_dt(lua_State *L) { return push_dt(L, sim_planned_dt); }

void bind_integrator(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"integrator", l_integrator},     {"settings", l_settings},
        {"set_settings", l_set_settings}, {"stable_dt", l_stable_dt},
        {"planned_dt", l_planned_dt},     {"headroom", l_headroom},
        {"may_solve", l_may_solve},       {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
