// Errors, signals, the clock and other things that belong to no one object.
#include <string.h>
#include <unistd.h>

#include "base/refinement.h"
#include "bind/bind.h"

static int l_raise(lua_State *L) { bind_raise(L, luaL_checkstring(L, 1)); }

static int l_poll(lua_State *L) {
    bind_poll(L);
    return 0;
}

// The signal that has come, and the one that is being held; 0 for none.
static int l_signal(lua_State *L) {
    lua_pushinteger(L, machine.signal);
    lua_pushinteger(L, machine.held);
    return 2;
}

static int l_hold_signals(lua_State *L) {
    machine.holding = lua_toboolean(L, 1);
    int held = machine.held;
    if (machine.holding || !held) return 0;
    machine.held = 0;
    (void)raise(held);
    return 0;
}

static int l_forget_signal(lua_State *L) {
    lua_sethook(L, NULL, 0, 0);
    machine.signal = 0;
    return 0;
}

static int l_machine(lua_State *L) {
    lua_pushinteger(L, machine.threads);
    lua_pushstring(L, simd_names[machine.simd]);
    return 2;
}

// Takes the named vector path, if this processor has it.
static int l_set_path(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    for (int path = 0; path <= (int)simd_best(); path++)
        if (strcmp(name, simd_names[path]) == 0) machine.simd = (SimdPath)path;
    return 0;
}

static int l_clock(lua_State *L) { return push_number(L, machine_clock()); }

static int l_is_terminal(lua_State *L) {
    lua_pushboolean(L, isatty((int)luaL_optinteger(L, 1, STDERR_FILENO)));
    return 1;
}

static int l_set_threads(lua_State *L) {
    machine.threads = (int)luaL_checkinteger(L, 1);
    return 0;
}

static int l_set_step_share(lua_State *L) {
    step_share = arg_number(L, 1);
    return 0;
}

static int l_state(lua_State *L) {
    luaL_checktype(L, 1, LUA_TUSERDATA);
    bool only_look = lua_toboolean(L, 2);
    if (lua_getiuservalue(L, 1, 1) == LUA_TTABLE || only_look) return 1;
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, 1, 1);
    return 1;
}

static int l_owner(lua_State *L) {
    luaL_checktype(L, 1, LUA_TUSERDATA);
    lua_getiuservalue(L, 1, 2);
    return 1;
}

static int l_is(lua_State *L) {
    lua_pushboolean(L, luaL_testudata(L, 1, luaL_checkstring(L, 2)) != NULL);
    return 1;
}

void bind_process(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"raise", l_raise},
        {"poll", l_poll},
        {"signal", l_signal},
        {"hold_signals", l_hold_signals},
        {"forget_signal", l_forget_signal},
        {"machine", l_machine},
        {"clock", l_clock},
        {"is_terminal", l_is_terminal},
        {"set_threads", l_set_threads},
        {"set_step_share", l_set_step_share},
        {"set_path", l_set_path},
        {"state", l_state},
        {"owner", l_owner},
        {"is", l_is},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
