// libFuzzer's way into the readers. FUZZ_READER is `checkpoint`, `table`, `mask`, `tiff` or
// `drawing`, and FUZZ_FILE is a scratch file. Checksums are made right, so that the parsers behind
// them are reached.
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "bind/bind.h"
#include "bind/library.h"
#include "io/archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char SCRIPT[] =
    "local sq, reader, path = ...\n"
    "local function try(fn, ...)\n"
    "  local ok, result = pcall(fn, ...)\n"
    "  assert(ok or not result:find '^squishy:' and not result:find 'bad argument', result)\n"
    "  return ok and result\n"
    "end\n"
    "return function()\n"
    "  local world = reader == 'checkpoint' and try(sq.load, path)\n"
    "  if world then\n"
    "    try(world.contacts, world); try(world.clone, world); try(world.run, world, { steps = 2 "
    "})\n"
    "    for name in pairs(try(world.energy, world) or {}) do try(tostring, world:law(name)) end\n"
    "    for _, bond in ipairs(world:bonds()) do try(tostring, bond); try(bond.force, bond) end\n"
    "    try(world.minimize, world, { max_steps = 2, strict = false })\n"
    "  elseif reader == 'drawing' then\n"
    "    world = sq.world { box = { 200, 200 } }\n"
    "    for _, wall in ipairs(try(sq.read.drawing, path) or {}) do world:add_wall(wall) end\n"
    "  elseif reader ~= 'checkpoint' then\n"
    "    local outlines = try(sq.read.outlines, path)\n"
    "      or reader == 'tiff' and try(sq.read.outlines, path, { page = 2 })\n"
    "    if outlines then\n"
    "      world = sq.world { box = { 200, 200 } }\n"
    "      try(world.place, world, { outlines = { outlines[1], outlines[2] }, n = 8 })\n"
    "    end\n"
    "    if reader == 'table' then try(sq.read.table, path) end\n"
    "    local motion = reader == 'table' and try(sq.motion.from_file, path)\n"
    "    assert(not motion or motion(1) == motion(1))\n"
    "  end\n"
    "end";

// The input is the stream of fields, as it is before compression.
static Buffer as_checkpoint(const uint8_t *data, size_t size) {
    ArchiveWriter writer;
    Buffer file;
    Error err;
    archive_begin(&writer, false);
    if (!ARRAY_RESERVE(writer.file, 2 * size + 4096)) abort();
    writer.stream.next_in = (Bytef *)data;
    writer.stream.avail_in = (uInt)size;
    writer.stream.next_out = writer.file.at + writer.file.count;
    writer.stream.avail_out = (uInt)(writer.file.capacity - writer.file.count);
    deflate(&writer.stream, Z_NO_FLUSH);
    writer.file.count = (size_t)(writer.stream.next_out - writer.file.at);
    if (!archive_end(&writer, &file, &err)) abort();
    return file;
}

static void mend_png(Buffer file) {
    for (size_t at = 8; at + 12 <= file.count;) {
        uint8_t *chunk = file.at + at;
        size_t length = (size_t)chunk[1] << 16 | (size_t)chunk[2] << 8 | chunk[3];
        if (at + 12 + length > file.count) return;
        uLong sum = crc32_z(0, chunk + 4, length + 4);
        for (size_t k = 0; k < 4; k++) chunk[8 + length + k] = (uint8_t)(sum >> (24 - 8 * k));
        at += 12 + length;
    }
}

static lua_State *start(const char *reader, const char *path) {
    lua_State *L = luaL_newstate();
    Error err;
    if (!machine_init(NULL, &err)) abort();
    machine.threads = 1;
    luaL_openlibs(L);
    if (luaL_loadstring(L, SCRIPT) != LUA_OK) abort();
    library_open(L);
    lua_pushstring(L, reader);
    lua_pushstring(L, path);
    lua_call(L, 3, 1);
    return L;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    const char *reader = getenv("FUZZ_READER"), *path = getenv("FUZZ_FILE");
    if (!reader || !path) abort();
    if (!L) L = start(reader, path);
    Buffer file = {0};
    if (strcmp(reader, "checkpoint") == 0)
        file = as_checkpoint(data, size);
    else if (!buffer_put(&file, data, size))
        abort();
    if (strcmp(reader, "mask") == 0) mend_png(file);
    FILE *out = fopen(path, "wb");
    if (!out || (file.count > 0 && fwrite(file.at, file.count, 1, out) != 1) || fclose(out) != 0)
        abort();
    free(file.at);
    lua_pushvalue(L, -1);
    lua_call(L, 0, 0); // an error aborts
    return 0;
}
