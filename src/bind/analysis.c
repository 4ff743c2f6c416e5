// The geometry behind sq.analysis, and the tessellation userdata.
#include <string.h>

#include "bind/bind.h"
#include "measure/voronoi.h"

static const char TYPE[] = "squishy.voronoi";

static int l_free(lua_State *L) {
    voronoi_free(bind_check(L, 1, TYPE));
    return 0;
}

// Returns the tessellation and the number of its regions.
static int l_voronoi(lua_State *L) {
    Voronoi *voronoi = bind_new(L, TYPE, sizeof *voronoi);
    Sim *sim = arg_sim(L, 1);
    Error err;
    world_compact(&sim->world);
    bind_must(L, sim_measure(sim, &err) && voronoi_begin(voronoi, &sim->world, &err), &err);
    lua_pushinteger(L, (lua_Integer)voronoi->samples.cells.count);
    return 2;
}

// The cell's id, the area, the perimeter, and the outline packed into a string.
static int l_region(lua_State *L) {
    Voronoi *voronoi = bind_check(L, 1, TYPE);
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < voronoi->samples.cells.count, 2, "no such region");
    Error err;
    bind_must(L, voronoi_find_region(voronoi, (int)index, &err), &err);
    bind_poll(L);
    const Region *region = &voronoi->region;
    lua_pushinteger(L, region->cell);
    PUSH_NUMBERS(L, region->area, region->perimeter);
    lua_pushlstring(L, (const char *)region->outline.at, region->outline.count * sizeof(Vec));
    return 4;
}

// Of the last region, as a flat list: each other cell's id, its image's shift, and the length.
static int l_borders(lua_State *L) {
    const Region *region = &((Voronoi *)bind_check(L, 1, TYPE))->region;
    lua_newtable(L);
    for (size_t i = 0; i < region->borders.count; i++) {
        Border border = region->borders.at[i];
        lua_pushinteger(L, border.cell);
        PUSH_NUMBERS(L, border.shift.x, border.shift.y, border.length);
        for (int k = 4; k > 0; k--) lua_rawseti(L, -1 - k, 4 * (lua_Integer)i + k);
    }
    return 1;
}

static int l_unpack_points(lua_State *L) {
    size_t size;
    const char *packed = luaL_checklstring(L, 1, &size);
    lua_createtable(L, (int)(size / sizeof(Vec)), 0);
    for (size_t i = 0; i < size / sizeof(Vec); i++) {
        Vec point;
        memcpy(&point, packed + i * sizeof point, sizeof point);
        push_point(L, point);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int l_excess_perimeter(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    Ring ring = world_ring(&sim->world, cell);
    Vec scratch[2 * MAX_VERTICES];
    double perimeter = ring_perimeter(&ring),
           excess = perimeter - ring_hull_perimeter(&ring, scratch);
    return push_number(L, excess > 1e-13 * perimeter ? excess : 0); // less is round-off
}

static int l_covered_area(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    return push_number(L, cell->host ? 0 : cell_covered_area(&sim->world, cell));
}

// The area and the perimeter of a cell's rest outline.
static int l_rest_size(lua_State *L) {
    Sim *sim;
    const Cell *c = arg_cell(L, 1, &sim);
    return PUSH_NUMBERS(L, c->shape->area * c->scale * c->scale, c->shape->perimeter * c->scale);
}

void bind_analysis(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"voronoi", l_voronoi},
        {"voronoi_free", l_free},
        {"voronoi_region", l_region},
        {"voronoi_borders", l_borders},
        {"unpack_points", l_unpack_points},
        {"cell_rest_size", l_rest_size},
        {"cell_excess_perimeter", l_excess_perimeter},
        {"cell_covered_area", l_covered_area},
        {NULL, NULL},
    };
    bind_type(L, TYPE, l_free, functions);
}
