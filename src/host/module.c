// The entry point of squishy.so, by which a stock Lua interpreter loads the engine.
#include <stdlib.h>

#include "bind/bind.h"
#include "bind/library.h"

__attribute__((visibility("default"))) int luaopen_squishy(lua_State *L);

int luaopen_squishy(lua_State *L) {
    Error err;
    luaL_checkversion(L);
    if (!machine_init(getenv("SQUISHY_SIMD"), &err))
        return luaL_error(L, "SQUISHY_SIMD: %s", err.text);
    return library_open(L);
}
