// Compressed bytes, and the zip userdata: an archive that is being written.
#include "io/zip.h"

#include <zlib.h>

#include "bind/bind.h"

static const char TYPE[] = "squishy.zip";

static Zip *arg_zip(lua_State *L) {
    Zip *zip = bind_check(L, 1, TYPE);
    if (!zip->file.path) bind_raise(L, "the file has been closed");
    return zip;
}

static int l_collect(lua_State *L) {
    Error unseen; // every batch was checked as it was written
    zip_close(bind_check(L, 1, TYPE), &unseen);
    return 0;
}

static int l_zip(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    Error err;
    bind_must(L, zip_open(bind_new(L, TYPE, sizeof(Zip)), path, &err), &err);
    return 1;
}

// Writes a batch, given as a list of strings: a name, its content, the next name, and so on.
static int l_append(lua_State *L) {
    Zip *zip = arg_zip(L);
    Error err;
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    zip->files.count = 0;
    for (lua_Integer i = 1; lua_rawgeti(L, 2, i) == LUA_TSTRING; i += 2) {
        lua_rawgeti(L, 2, i + 1);
        luaL_argcheck(L, arg_bytes(L, 3).size <= ZIP_MAX_NAME, 2, "a name is too long");
        bind_must(L, zip_add(zip, arg_bytes(L, 3), arg_bytes(L, 4), &err), &err);
        lua_settop(L, 2);
    }
    bind_must(L, zip_commit(zip, &err), &err);
    lua_pushinteger(L, zip->at.files_end);
    lua_pushinteger(L, zip->at.directory);
    return 2;
}

// Takes what an append returned.
static int l_rewind(lua_State *L) {
    ZipMark mark = {luaL_checkinteger(L, 2), luaL_checkinteger(L, 3)};
    luaL_argcheck(L, mark.files_end > 0 && mark.files_end <= mark.directory, 2, "not a mark");
    Error err;
    bind_must(L, zip_rewind(arg_zip(L), mark, &err), &err);
    return 0;
}

static int l_sync(lua_State *L) {
    Error err;
    bind_must(L, output_sync(&arg_zip(L)->file, &err), &err);
    return 0;
}

static int l_close(lua_State *L) {
    Error err;
    bind_must(L, zip_close(bind_check(L, 1, TYPE), &err), &err);
    return 0;
}

// As a zlib stream.
static int l_compress(lua_State *L) {
    Bytes in = arg_bytes(L, 1);
    uLongf size = compressBound(in.size);
    luaL_Buffer out;
    Error err;
    Bytef *room = (Bytef *)luaL_buffinitsize(L, &out, size);
    bind_must(L, compress(room, &size, in.data, in.size) == Z_OK || FAIL_MEMORY(&err), &err);
    luaL_pushresultsize(&out, size);
    return 1;
}

void bind_zip(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"zip", l_zip},       {"zip_append", l_append}, {"zip_rewind", l_rewind},
        {"zip_sync", l_sync}, {"zip_close", l_close},   {"compress", l_compress},
        {NULL, NULL},
    };
    bind_type(L, TYPE, l_collect, functions);
}
