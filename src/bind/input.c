// What the readers of files need from C.
#include <iconv.h>
#include <stdlib.h>

#include "bind/bind.h"
#include "bind/polygon.h"
#include "io/mask.h"
#include "io/regions.h"

static int l_trace_mask(lua_State *L) {
    Bytes file = arg_bytes(L, 1);
    bool tiff = lua_toboolean(L, 2);
    int page = (int)luaL_checkinteger(L, 3), least = (int)luaL_checkinteger(L, 4);
    Buffer *borders = scratch_new(L);
    Mask mask = {0};
    Error err;
    bool ok = (tiff ? mask_read_tiff(file, page, &mask, &err) : mask_read_png(file, &mask, &err)) &&
              mask_trace(&mask, least, borders, &err);
    free(mask.labels);
    if (!ok) return push_failure(L, &err);
    push_scratch(L);
    lua_pushinteger(L, mask.width);
    lua_pushinteger(L, mask.height);
    lua_pushinteger(L, mask.blank);
    lua_pushboolean(L, mask.colored);
    return 5;
}

static int l_regions(lua_State *L) {
    static const char *const operations[] = {"union", "difference",  "intersection", "buffer",
                                             "faces", "inner_point", "valid",        "covered",
                                             "met",   "neighbours",  "clearance",    NULL};
    RegionTask task = {(RegionOperation)luaL_checkoption(L, 1, NULL, operations),
                       arg_bytes(L, 2),
                       arg_bytes(L, 3),
                       luaL_optnumber(L, 4, 0),
                       luaL_optnumber(L, 5, 0),
                       (int)luaL_optinteger(L, 6, 0),
                       (int)luaL_optinteger(L, 7, 0)};
    Error err;
    bool ok = regions_compute(&task, scratch_new(L), &err);
    bind_poll(L);
    return ok ? push_scratch(L) : push_failure(L, &err);
}

// Nothing, if the text is not in that encoding.
static int l_to_utf8(lua_State *L) {
    Bytes text = arg_bytes(L, 1);
    const char *encoding = luaL_checkstring(L, 2);
    size_t room = 4 * text.size;
    char *start = lua_newuserdatauv(L, room, 0), *to = start, *from = (char *)text.data;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return 0;
    // The second call brings out a last letter that waits for an accent.
    bool ok = iconv(converter, &from, &text.size, &to, &room) != (size_t)-1 &&
              iconv(converter, NULL, NULL, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (ok) lua_pushlstring(L, start, (size_t)(to - start));
    return ok;
}

void bind_input(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"trace_mask", l_trace_mask}, {"regions", l_regions}, {"to_utf8", l_to_utf8}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    bind_polygon(L);
}
