// What run/advice.lua looks at. Each returns a cell's id, or nil, and then its findings.
#include "measure/diagnose.h"

#include "bind/bind.h"

static int push_id(lua_State *L, const Cell *c) {
    if (c)
        lua_pushinteger(L, c->id);
    else
        lua_pushnil(L);
    return 1;
}

static int l_odd_skin(lua_State *L) {
    double ratio = 0;
    push_id(L, find_odd_skin(&arg_sim(L, 1)->world, arg_number(L, 2), arg_number(L, 3), &ratio));
    return 1 + push_number(L, ratio);
}

static int l_spreading_drop(lua_State *L) {
    double adhesion = 0;
    const Cell *c = find_spreading_drop(&arg_sim(L, 1)->world, &adhesion);
    push_id(L, c);
    return 1 + PUSH_NUMBERS(L, adhesion, c ? c->material.tension : 0);
}

static int l_stiffest_cell(lua_State *L) {
    double dt;
    const char *constant = NULL;
    push_id(L, find_stiffest_cell(&arg_sim(L, 1)->world, &dt, &constant));
    lua_pushstring(L, constant);
    return 2 + push_number(L, dt);
}

static int l_narrowest_gap(lua_State *L) {
    double gap;
    push_id(L, find_narrowest_gap(arg_sim(L, 1), &gap));
    return 1 + push_number(L, gap);
}

void bind_diagnose(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"odd_skin", l_odd_skin},
        {"spreading_drop", l_spreading_drop},
        {"stiffest_cell", l_stiffest_cell},
        {"narrowest_gap", l_narrowest_gap},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
