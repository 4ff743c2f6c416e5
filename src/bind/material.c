// The material userdata, and a cell's constants by name.
#include "bind/bind.h"

static const char TYPE[] = "squishy.material";

static const char *const names[] = {"k_edge",     "k_bend",    "k_area",   "k_contact",
                                    "mass",       "thickness", "tension",  "damping",
                                    "friction",   "adhesion",  "motility", "persistence",
                                    "plasticity", "growth",    NULL};

static double *constant(Material *m, int index) {
    double *const fields[] = {&m->k_edge,     &m->k_bend,    &m->k_area,   &m->k_contact,
                              &m->mass,       &m->thickness, &m->tension,  &m->damping,
                              &m->friction,   &m->adhesion,  &m->motility, &m->persistence,
                              &m->plasticity, &m->growth};
    return fields[index];
}

const MaterialDef *arg_material(lua_State *L, int index) { return bind_check(L, index, TYPE); }

static int l_material(lua_State *L) {
    MaterialDef *def = bind_new(L, TYPE, sizeof *def);
    for (int i = 0; names[i]; i++) *constant(&def->given, i) = field_number(L, 1, names[i]);
    def->young = field_number(L, 1, "young");
    def->width = field_number(L, 1, "width");
    def->depth = field_number(L, 1, "depth");
    def->density = field_number(L, 1, "density");
    def->bulk = field_number(L, 1, "bulk");
    def->given.shell = def->young > 0;
    def->given.fluid = !def->given.shell && def->given.k_edge == 0;
    return 1;
}

static int l_cell_constant(lua_State *L) {
    Sim *sim;
    return push_number(
        L, *constant(&arg_cell(L, 1, &sim)->material, luaL_checkoption(L, 2, NULL, names)));
}

static int l_cell_set_constant(lua_State *L) {
    Sim *sim;
    Material m = arg_cell(L, 1, &sim)->material;
    *constant(&m, luaL_checkoption(L, 2, NULL, names)) = arg_number(L, 3);
    bind_level(L, sim);
    Cell *cell = arg_cell(L, 1, &sim);
    Error err;
    bind_must(L, cell_set_material(&sim->world, cell, m, &err), &err);
    return 0;
}

void bind_material(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"material", l_material},
        {"cell_constant", l_cell_constant},
        {"cell_set_constant", l_cell_set_constant},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
