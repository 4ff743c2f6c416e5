// Ctrl-C and its like ask the scenario to stop at the next safe point.
#pragma once

#include <lua.h>

// NULL forgets the state, before it is closed.
void signals_watch(lua_State *L);
