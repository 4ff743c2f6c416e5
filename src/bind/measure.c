// Measurements of a world and of its cells.
#include "measure/measure.h"

#include "bind/bind.h"

// The names of the terms' energies, in their order.
static int l_energy_names(lua_State *L) {
    lua_newtable(L);
    for (size_t k = 0;; k++) {
        Sim *sim = arg_sim(L, 1);
        Error err;
        bind_must(L, terms_update(&sim->terms, &sim->world, &err), &err);
        if (k >= sim->terms.energies.count) return 1;
        lua_pushstring(L, sim->terms.energies.at[k].name);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
}

// Those energies as a list, and then the gravitational and the kinetic one.
static int l_energy(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    Sim *sim = arg_sim(L, 1);
    Energy e;
    Error err;
    bind_must(L, measure_energy(sim, &e, &err), &err);
    for (size_t k = 0; k < sim->terms.energies.count; k++) {
        push_number(L, measure_term_energy(sim, k));
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    world_account(L, 1);
    return 1 + PUSH_NUMBERS(L, e.gravity, e.kinetic);
}

// With that of any law which replaces the contact's own.
static int l_contact_energy(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    Energy e;
    Error err;
    bind_must(L, measure_energy(sim, &e, &err), &err);
    double sum = 0;
    for (size_t k = 0; k < sim->terms.energies.count; k++) {
        if (sim->terms.energies.at[k].kind == ENERGY_OF_CONTACTS)
            sum += measure_term_energy(sim, k);
    }
    return PUSH_NUMBERS(L, sum);
}

static int l_virial(lua_State *L) {
    Virial v;
    Error err;
    bind_must(L, measure_virial(arg_sim(L, 1), lua_toboolean(L, 2), &v, &err), &err);
    world_account(L, 1);
    return PUSH_NUMBERS(L, v.xx, v.yy, v.xy);
}

static int l_cell_stress(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    Ring ring = world_ring(&sim->world, cell);
    double area = cell->open ? ring_perimeter(&ring) * cell->material.thickness : ring_area(&ring);
    Virial v;
    Error err;
    bind_must(L, measure_cell_virial(sim, cell->id, lua_toboolean(L, 2), &v, &err), &err);
    return PUSH_NUMBERS(L, v.xx / area, v.yy / area, v.xy / area);
}

static int l_cell_shape_tensor(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    Ring ring = world_ring(&sim->world, cell);
    ShapeTensor shape = measure_shape(&ring);
    return PUSH_NUMBERS(L, shape.xx, shape.yy, shape.xy);
}

static int push_measured(lua_State *L, bool (*measure)(Sim *, double *, Error *)) {
    double value;
    Error err;
    bind_must(L, measure(arg_sim(L, 1), &value, &err), &err);
    world_account(L, 1);
    return push_number(L, value);
}

static int l_max_force(lua_State *L) { return push_measured(L, measure_max_force); }
static int l_safe_growth(lua_State *L) { return push_measured(L, measure_safe_growth); }

static int l_covered_area(lua_State *L) {
    return push_number(L, measure_covered_area(&arg_sim(L, 1)->world, lua_toboolean(L, 2)));
}

static int l_find_contacts(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    Contacts *contacts = &((WorldHandle *)lua_touserdata(L, 1))->contacts;
    Error err;
    bind_must(L, measure_contacts(sim, contacts, &err), &err);
    lua_pushinteger(L, (lua_Integer)contacts->count);
    return 1;
}

// One of those that find_contacts last found.
static int l_contact(lua_State *L) {
    arg_sim(L, 1);
    const Contacts *contacts = &((WorldHandle *)lua_touserdata(L, 1))->contacts;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < contacts->count, 2, "no such contact");
    Contact c = contacts->at[index];
    lua_pushinteger(L, c.a);
    lua_pushinteger(L, c.b);
    lua_pushboolean(L, c.wall);
    return 3 + PUSH_NUMBERS(L, c.point.x, c.point.y, c.force.x, c.force.y, c.normal, c.tangential,
                            c.from.x, c.from.y, c.to.x, c.to.y, c.steepest);
}

void bind_measure(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"energy", l_energy},
        {"energy_names", l_energy_names},
        {"contact_energy", l_contact_energy},
        {"virial", l_virial},
        {"cell_stress", l_cell_stress},
        {"cell_shape_tensor", l_cell_shape_tensor},
        {"max_force", l_max_force},
        {"safe_growth", l_safe_growth},
        {"covered_area", l_covered_area},
        {"find_contacts", l_find_contacts},
        {"contact", l_contact},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
