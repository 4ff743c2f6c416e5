// The embedded Lua library.
#pragma once

#include <lua.h>

typedef struct {
    const char *name; // as for `require`; NULL ends the list
    const unsigned char *text;
    size_t size;
} LuaFile;

extern const LuaFile lua_files[]; // generated from the `lua` folder

// Pushes one of the library's modules, public or not.
void library_require(lua_State *L, const char *name);

// The public module.
int luaopen_squishy(lua_State *L);
