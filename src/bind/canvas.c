// The canvas userdata: a picture being drawn, and the part of the world that it shows.
#include "bind/bind.h"
#include "render/scene.h"
#include "render/shades.h"
#include "render/text.h"

static const char TYPE[] = "squishy.canvas";

typedef struct {
    Canvas canvas;
    View view;
} Picture;

Canvas *arg_canvas(lua_State *L, int index) {
    Picture *picture = bind_check(L, index, TYPE);
    if (!picture->canvas.pixels) bind_raise(L, "the picture has been closed");
    return &picture->canvas;
}

static View *arg_view(lua_State *L) { return &((Picture *)bind_check(L, 1, TYPE))->view; }

static Rgb arg_color(lua_State *L, int index) { return (Rgb)luaL_checkinteger(L, index); }

static int l_free(lua_State *L) {
    canvas_free(&((Picture *)bind_check(L, 1, TYPE))->canvas);
    return 0;
}

static int l_canvas(lua_State *L) {
    bind_new(L, TYPE, sizeof(Picture));
    return 1;
}

static int l_reset(lua_State *L) {
    Picture *picture = bind_check(L, 1, TYPE);
    lua_Integer width = luaL_checkinteger(L, 2), height = luaL_checkinteger(L, 3);
    luaL_argcheck(L,
                  width > 0 && width <= MAX_CANVAS_SIDE && height > 0 && height <= MAX_CANVAS_SIDE,
                  2, "bad size");
    if (!canvas_reset(&picture->canvas, (int)width, (int)height))
        bind_raise(L, "there is not enough memory for a picture of that size");
    return 0;
}

static int l_view(lua_State *L) {
    *arg_view(L) = (View){arg_bounds(L, 2), arg_vec(L, 6), arg_number(L, 8), arg_number(L, 9)};
    return 0;
}

static int l_clip(lua_State *L) {
    canvas_clip(arg_canvas(L, 1), arg_bounds(L, 2));
    return 0;
}

static int l_fill(lua_State *L) {
    canvas_fill(arg_canvas(L, 1), arg_bounds(L, 2), arg_color(L, 6));
    return 0;
}

static int l_line(lua_State *L) {
    canvas_line(arg_canvas(L, 1), arg_vec(L, 2), arg_vec(L, 4), arg_number(L, 6), arg_color(L, 7));
    return 0;
}

static int l_text(lua_State *L) {
    text_draw(arg_canvas(L, 1), luaL_checkstring(L, 2), arg_vec(L, 3), arg_number(L, 5),
              arg_color(L, 6));
    return 0;
}

static int l_text_width(lua_State *L) {
    return push_number(L, text_width(luaL_checkstring(L, 1), arg_number(L, 2)));
}

static int l_draw_cell(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 2, &sim);
    bind_poll(L);
    scene_draw_cell(arg_canvas(L, 1), arg_view(L), &sim->world, cell, arg_color(L, 3),
                    lua_toboolean(L, 4));
    return 0;
}

static int l_draw_wall(lua_State *L) {
    Sim *sim;
    const Wall *wall = arg_wall(L, 2, &sim);
    scene_draw_wall(arg_canvas(L, 1), arg_view(L), &sim->world, wall, arg_color(L, 3));
    return 0;
}

static int l_draw_segment(lua_State *L) {
    scene_draw_segment(arg_canvas(L, 1), arg_view(L), &arg_sim(L, 2)->world.box, arg_vec(L, 3),
                       arg_vec(L, 5), arg_number(L, 7), arg_color(L, 8));
    return 0;
}

// Takes the shades, their columns, and the list of their colours.
static int l_draw_shades(lua_State *L) {
    Bytes shades = arg_bytes(L, 2);
    size_t columns = (size_t)luaL_checkinteger(L, 3);
    luaL_argcheck(L,
                  columns > 0 && columns <= MAX_CANVAS_SIDE && shades.size >= columns &&
                      shades.size / columns <= MAX_CANVAS_SIDE,
                  3, "bad size");
    luaL_checktype(L, 4, LUA_TTABLE);
    Rgb colors[SHADE_COUNT];
    for (int i = 0; i < SHADE_COUNT; i++) {
        lua_rawgeti(L, 4, i + 1);
        colors[i] = arg_color(L, -1);
        lua_pop(L, 1);
    }
    shades_draw(arg_canvas(L, 1),
                (Shades){(uint8_t *)shades.data, (int)columns, (int)(shades.size / columns)},
                colors);
    return 0;
}

void bind_canvas(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"canvas", l_canvas},           {"canvas_reset", l_reset},
        {"canvas_free", l_free},        {"canvas_view", l_view},
        {"canvas_clip", l_clip},        {"canvas_fill", l_fill},
        {"canvas_line", l_line},        {"canvas_text", l_text},
        {"text_width", l_text_width},   {"draw_cell", l_draw_cell},
        {"draw_wall", l_draw_wall},     {"draw_segment", l_draw_segment},
        {"draw_shades", l_draw_shades}, {NULL, NULL},
    };
    bind_type(L, TYPE, l_free, functions);
}
