// A tool of the build: prints C source that holds the given files, each under its path. The
// library's modules are compiled first, since parsing them would be most of a short run's time.
#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

#include "bind/library.h"

static int print_bytes(lua_State *L, const void *data, size_t size, void *total) {
    (void)L;
    for (size_t i = 0; i < size; i++)
        printf("%d,%s", ((const unsigned char *)data)[i], ++*(size_t *)total % 32 ? "" : "\n");
    return 0;
}

static void push_contents(lua_State *L, const char *path) {
    luaL_Buffer text;
    FILE *file = fopen(path, "rb");
    if (!file) {
        luaL_error(L, "cannot open %s", path);
        return;
    }
    luaL_buffinit(L, &text);
    for (int c; (c = getc(file)) != EOF;) luaL_addchar(&text, (char)c);
    luaL_pushresult(&text);
    if (ferror(file) | fclose(file)) luaL_error(L, "cannot read %s", path);
}

static int print_file(lua_State *L) {
    const char *path = lua_tostring(L, 1);
    size_t size, total = 0;
    push_contents(L, path);
    const char *text = lua_tolstring(L, -1, &size);
    printf("{\"%s\", (const unsigned char[]){\n", path);
    if (strstr(path, "lua/squishy/") == path) {
        const char *name = lua_pushfstring(L, LIBRARY_CHUNK "%s", path);
        if (luaL_loadbuffer(L, text, size, name) != LUA_OK) lua_error(L);
        lua_dump(L, print_bytes, &total, 0);
    } else {
        print_bytes(L, text, size, &total);
    }
    printf("}, %zu},\n", total);
    return 0;
}

int main(int count, char **paths) {
    lua_State *L = luaL_newstate();
    int status = LUA_OK;
    if (!L) return 1;
    puts("#include \"bind/library.h\"\nconst LuaFile lua_files[] = {");
    for (int i = 1; status == LUA_OK && i < count; i++) {
        lua_pushcfunction(L, print_file);
        lua_pushstring(L, paths[i]);
        status = lua_pcall(L, 1, 0, 0);
    }
    puts("{0}};");
    if (status != LUA_OK) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return status != LUA_OK || fflush(stdout) != 0 || ferror(stdout);
}
