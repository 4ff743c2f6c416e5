#pragma once

#include "bind/bind.h"

// The values of a row in the first argument, a cell, at the world's time. The cell may move.
const double *cell_values_now(lua_State *L, int row);

// Raises if some property drives the constant, which a script then cannot set.
void refuse_if_driven(lua_State *L, const World *w, const char *constant);
