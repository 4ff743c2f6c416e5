// The shape userdata: one reference to a rest shape.
#include "bind/bind.h"

static const char TYPE[] = "squishy.shape";

Shape *arg_shape(lua_State *L, int index) {
    Shape *shape = *(Shape **)bind_check(L, index, TYPE);
    if (!shape) bind_raise(L, "the shape has been collected");
    return shape;
}

static int l_collect(lua_State *L) {
    Shape **slot = lua_touserdata(L, 1);
    shape_release(*slot);
    *slot = NULL;
    return 0;
}

static int l_shape(lua_State *L) {
    Points room;
    Ring outline = arg_points(L, 1, &room);
    double rest_area = luaL_optnumber(L, 2, INFINITY);
    bool any_area = lua_toboolean(L, 4);
    outline.open = lua_toboolean(L, 3);
    Shape **slot = bind_new(L, TYPE, sizeof(Shape *));
    Error err;
    Shape *shape = *slot = shape_new(&outline, &err);
    bind_must(L, shape != NULL, &err);
    shape->rest_area = any_area ? rest_area : lesser(shape->area, rest_area);
    bind_account(L, 1024 + 4 * sizeof(double) * (size_t)outline.n);
    return 1;
}

static int l_shape_size(lua_State *L) {
    const Shape *s = arg_shape(L, 1);
    lua_pushinteger(L, s->n);
    return 1 + PUSH_NUMBERS(L, s->rest_area, s->perimeter);
}

static int l_shape_center(lua_State *L) { return push_vec(L, arg_shape(L, 1)->center); }

static int l_shape_points(lua_State *L) {
    const Shape *s = arg_shape(L, 1);
    Ring ring = shape_ring(s);
    if (!lua_toboolean(L, 2)) ring.shift = s->center;
    return push_points(L, ring);
}

void bind_shape(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"shape", l_shape},
        {"shape_size", l_shape_size},
        {"shape_center", l_shape_center},
        {"shape_points", l_shape_points},
        {NULL, NULL},
    };
    bind_type(L, TYPE, l_collect, functions);
}
