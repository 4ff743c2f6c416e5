#include "bind/library.h"

#include <string.h>

#include "bind/bind.h"

static const char MODULES[] = "squishy.modules", GLOBALS[] = "squishy.globals";

static const LuaFile *find_file(const char *path) {
    const LuaFile *file = lua_files;
    while (file->name && strcmp(file->name, path) != 0) file++;
    return file;
}

static int l_bundled(lua_State *L) {
    const LuaFile *file = find_file(luaL_checkstring(L, 1));
    if (file->name) lua_pushlstring(L, (const char *)file->text, file->size);
    return file->name != NULL;
}

static int l_bundled_paths(lua_State *L) {
    lua_newtable(L);
    for (int i = 0; lua_files[i].name; i++) {
        lua_pushstring(L, lua_files[i].name);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static void open_core(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"bundled", l_bundled}, {"bundled_paths", l_bundled_paths}, {NULL, NULL}};
    luaL_newlib(L, functions);
    bind_process(L);
    bind_world(L);
    bind_measure(L);
    bind_diagnose(L);
    bind_integrator(L);
    bind_shape(L);
    bind_material(L);
    bind_cell(L);
    bind_wall(L);
    bind_body(L);
    bind_step(L);
    bind_canvas(L);
    bind_output(L);
    bind_checkpoint(L);
    bind_values(L);
    bind_analysis(L);
    bind_modes(L);
    bind_system(L);
    bind_export(L);
    bind_zip(L);
    bind_local(L);
    bind_input(L);
    bind_medium(L);
    bind_law(L);
    bind_field(L);
    bind_fluid(L);
    bind_topology(L);
    bind_trace(L);
    bind_property(L);
    bind_bond(L);
    bind_states(L);
    bind_junction(L);
    bind_budget(L);
}

static int private_require(lua_State *L) {
    library_require(L, luaL_checkstring(L, 1));
    return 1;
}

// The library has its own copy of the standard globals, so a scenario may reuse their names, and
// its own `require`, so that its inner modules are not part of the public interface.
static void push_globals(lua_State *L) {
    if (luaL_getsubtable(L, LUA_REGISTRYINDEX, GLOBALS)) return;
    lua_pushglobaltable(L);
    for (lua_pushnil(L); lua_next(L, -2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -5);
    }
    lua_pop(L, 1);
    lua_pushcfunction(L, private_require);
    lua_setfield(L, -2, "require");
}

static void run_file(lua_State *L, const char *name) {
    const char *format = strchr(name, '.') ? "lua/%s.lua" : "lua/%s/init.lua";
    const LuaFile *file = find_file(lua_pushfstring(L, format, luaL_gsub(L, name, ".", "/")));
    lua_pop(L, 2);
    if (!file->name) luaL_error(L, "the library has no module '%s'", name);
    if (luaL_loadbufferx(L, (const char *)file->text, file->size, name, "b") != LUA_OK)
        lua_error(L);
    push_globals(L);
    lua_setupvalue(L, -2, 1);
    lua_call(L, 0, 1);
}

void library_require(lua_State *L, const char *name) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, MODULES);
    if (lua_getfield(L, -1, name) == LUA_TNIL) {
        lua_pop(L, 1);
        if (strcmp(name, "squishy.core") == 0)
            open_core(L);
        else
            run_file(L, name);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, name);
    }
    lua_remove(L, -2);
}

int library_open(lua_State *L) {
    library_require(L, "squishy");
    return 1;
}
