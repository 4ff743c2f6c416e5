// The material userdata, and a cell's quantities by their rows.
#include "bind/property.h"
#include "model/drives.h"

static const char TYPE[] = "squishy.material";

const MaterialDef *arg_material(lua_State *L, int index) { return bind_check(L, index, TYPE); }

static int l_material(lua_State *L) {
    Habits habits = arg_habits(L, 2);
    MaterialDef *def = bind_new(L, TYPE, sizeof *def);
    def->given.habits = habits;
    for (int row = 0; row < CONSTANTS; row++)
        *material_constant(&def->given, row) = field_number(L, 1, built_in_quantities[row].name);
    def->young = field_number(L, 1, "young");
    def->width = field_number(L, 1, "width");
    def->depth = field_number(L, 1, "depth");
    def->density = field_number(L, 1, "density");
    def->bulk = field_number(L, 1, "bulk");
    def->given.shell = def->young > 0;
    def->given.drop = !def->given.shell && def->given.k_edge == 0;
    def->given.tissue = def->given.drop && def->given.k_area > 0;
    if (def->given.tissue && lua_getfield(L, 1, "adhesion") == LUA_TNIL) def->given.adhesion = -1;
    if (def->given.tissue) lua_pop(L, 1);
    return 1;
}

// The name, range and first value of a built-in quantity of the cell, and then whether a plain
// material, a shell, a drop and a tissue take it as an option. Nothing past the last.
static int l_quantity(lua_State *L) {
    lua_Integer row = luaL_checkinteger(L, 1);
    if (row < 0 || row >= BUILT_IN_QUANTITIES || built_in_quantities[row].scope != PER_CELL)
        return 0;
    const Quantity *q = &built_in_quantities[row];
    lua_pushstring(L, q->name);
    PUSH_NUMBERS(L, q->least, q->most, q->initial);
    lua_pushboolean(L, q->options & IN_PLAIN);
    lua_pushboolean(L, q->options & IN_SHELL);
    lua_pushboolean(L, q->options & IN_DROP);
    lua_pushboolean(L, q->options & IN_TISSUE);
    return 8;
}

// How far apart two outlines of a material and a shape lie in a sheet that is under tension.
static int l_spacing(lua_State *L) {
    Cell c = {.material = material_resolve(arg_material(L, 1), arg_shape(L, 2))};
    return push_number(L, c.material.thickness +
                              (c.material.tissue ? PLATEAU * adhesion_width(&c) : 0));
}

static int arg_row(lua_State *L, const World *w) {
    lua_Integer row = luaL_checkinteger(L, 2);
    luaL_argcheck(L,
                  row >= 0 && row < world_quantity_count(w) &&
                      world_quantity(w, (int)row)->scope == PER_CELL,
                  2, "no such quantity");
    return (int)row;
}

// A constant that is driven shows the present, as its property does.
static int l_cell_get(lua_State *L) {
    Sim *sim;
    arg_cell(L, 1, &sim);
    int row = arg_row(L, &sim->world);
    const char *name = world_quantity(&sim->world, row)->name;
    int driver = row < BUILT_IN_QUANTITIES && sim->world.fields.behind > 0
                     ? world_driver(&sim->world, name)
                     : -1;
    bool follows = driver >= 0 && world_quantity(&sim->world, driver)->scope == PER_CELL &&
                   !arg_cell(L, 1, &sim)->open;
    double value =
        follows ? driven_value(name, *cell_values_now(L, driver)) : *cell_values_now(L, row);
    return push_number(L, world_quantity(&sim->world, row)->is_angle ? remainder(value, 2 * PI)
                                                                     : value);
}

static int l_cell_set(lua_State *L) {
    World *w;
    Setting setting;
    Cell *cell = cell_to_set(L, &w, &setting);
    Error err;
    int row = arg_row(L, w);
    if (row < BUILT_IN_QUANTITIES) refuse_if_driven(L, w, world_quantity(w, row)->name);
    bind_must(L, cell_set(w, cell, row, 0, arg_number(L, 3), &err) && cell_drive(w, cell, &err),
              &err);
    setting_end(&setting);
    return 0;
}

void bind_material(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"material", l_material}, {"spacing", l_spacing},   {"quantity", l_quantity},
        {"cell_get", l_cell_get}, {"cell_set", l_cell_set}, {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
