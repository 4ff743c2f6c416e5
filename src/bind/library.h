// The embedded Lua library.
#pragma once

#include <lua.h>

// Embedded Lua files have chunk names that start with this.
#define LIBRARY_CHUNK "=squishy:"

typedef struct {
    const char *name;          // its path in the source tree; NULL ends the list
    const unsigned char *text; // for a module of the library, its bytecode
    size_t size;
} LuaFile;

extern const LuaFile lua_files[]; // the library, the scenarios and the reference

// Pushes one of the library's modules, public or not.
void library_require(lua_State *L, const char *name);

// The public module.
int library_open(lua_State *L);
