// The cell userdata: a world and an id.
#include "bind/bind.h"
#include "fluid/launch.h"
#include "model/drives.h"

static const char TYPE[] = "squishy.cell";

// A removed cell keeps its id negated, since a failed `fill` gives ids back for reuse.
static Cell *find_cell(lua_State *L, int index, Sim **sim, int *id) {
    *sim = member_sim(L, index, TYPE);
    *id = ((Member *)lua_touserdata(L, index))->id;
    return world_cell(&(*sim)->world, *id);
}

Cell *arg_cell(lua_State *L, int index, Sim **sim) {
    int id;
    Cell *cell = find_cell(L, index, sim, &id);
    if (!cell) bind_raise(L, lua_pushfstring(L, "cell %d has been removed", id > 0 ? id : -id));
    return cell;
}

// Evaluating forces may move the cell in storage, so these look it up again afterwards.
Cell *cell_to_change(lua_State *L, World **w) {
    Sim *sim;
    arg_cell(L, 1, &sim);
    bind_level(L, sim);
    *w = &sim->world;
    return arg_cell(L, 1, &sim);
}

Cell *cell_to_set(lua_State *L, World **w, Setting *setting) {
    Cell *cell = cell_to_change(L, w);
    *setting = setting_begin(member_sim(L, 1, TYPE), cell->id);
    return cell;
}

Cell *free_cell_to_change(lua_State *L, World **w) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    if (cell->group)
        bind_raise(L,
                   lua_pushfstring(L, "cell %d is held rigid by a group or a move; let it go first",
                                   cell->id));
    return cell_to_change(L, w);
}

static Cell *cell_with_velocities(lua_State *L, Sim **sim, VecArray *velocity) {
    Error err;
    arg_cell(L, 1, sim);
    bind_must(L, sim_velocities(*sim, velocity, &err), &err);
    return arg_cell(L, 1, sim);
}

static void launch(lua_State *L, Sim *sim, const Cell *cell) {
    Error err;
    bind_must(L, fluid_launch(&sim->lattice, &sim->world, cell, &err), &err);
}

static int l_add_cell(lua_State *L) {
    lua_settop(L, 10);
    Member *member = member_new(L, 1, TYPE);
    Sim *sim = arg_sim(L, 1);
    CellDef def = {arg_shape(L, 2),
                   arg_material(L, 3),
                   arg_vec(L, 4),
                   arg_number(L, 6),
                   arg_vec(L, 7),
                   arg_number(L, 9),
                   0};
    Error err;
    if (lua_toboolean(L, 10)) {
        Sim *own;
        def.host = arg_cell(L, 10, &own)->id;
        luaL_argcheck(L, own == sim, 10, "no such host");
    }
    bind_level(L, sim);
    const Cell *cell = cell_add(&sim->world, &def, &err);
    bind_must(L, cell != NULL, &err);
    if (!cell_drive(&sim->world, cell, &err)) {
        world_remove_cell(&sim->world, world_cell(&sim->world, cell->id));
        bind_raise(L, err.text);
    }
    if (def.spin != 0 || def.velocity.x != 0 || def.velocity.y != 0) launch(L, sim, cell);
    member->id = cell->id;
    world_account(L, 1);
    return 1;
}

static int l_remove(lua_State *L) {
    World *w;
    Cell *cell = cell_to_change(L, &w);
    world_remove_cell(w, cell);
    return 0;
}

// Call for the userdata of each cell that has left its world.
static int l_forget(lua_State *L) {
    Sim *sim;
    int id;
    if (!find_cell(L, 1, &sim, &id) && id > 0) ((Member *)lua_touserdata(L, 1))->id = -id;
    return 0;
}

static int l_id(lua_State *L) {
    Sim *sim;
    int id;
    bool alive = find_cell(L, 1, &sim, &id) != NULL;
    lua_pushinteger(L, id > 0 ? id : -id);
    lua_pushboolean(L, alive);
    return 2;
}

static int l_n(lua_State *L) {
    Sim *sim;
    lua_pushinteger(L, arg_cell(L, 1, &sim)->n);
    return 1;
}

static int l_group(lua_State *L) {
    Sim *sim;
    lua_pushinteger(L, arg_cell(L, 1, &sim)->group);
    return 1;
}

static Ring arg_ring(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    return world_ring(&sim->world, cell);
}

static int l_size(lua_State *L) {
    Ring ring = arg_ring(L);
    return PUSH_NUMBERS(L, ring_area(&ring), ring_perimeter(&ring));
}

static int l_center(lua_State *L) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    return push_vec(L, cell_center(&sim->world, cell));
}

static int l_vertices(lua_State *L) { return push_points(L, arg_ring(L)); }

static int push_measured(lua_State *L, double (*measure)(const World *, const Cell *)) {
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    return push_number(L, measure(&sim->world, cell));
}

static int l_pressure(lua_State *L) {
    Sim *sim;
    Error err;
    int id = arg_cell(L, 1, &sim)->id;
    const World *w = &sim->world;
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        if (law->site == ON_CELL && law->kind == LAW_ENERGY)
            bind_must(L, sim_measure_cell(sim, id, &err), &err);
    }
    return push_measured(L, cell_pressure);
}

static int l_angle(lua_State *L) { return push_measured(L, cell_angle); }

static int l_motion(lua_State *L) {
    Sim *sim;
    VecArray velocity;
    const Cell *cell = cell_with_velocities(L, &sim, &velocity);
    RigidMotion motion = cell_rigid_motion(&sim->world, cell, velocity);
    return PUSH_NUMBERS(L, motion.velocity.x, motion.velocity.y, motion.spin);
}

static int l_velocities(lua_State *L) {
    Sim *sim;
    VecArray velocity;
    const Cell *cell = cell_with_velocities(L, &sim, &velocity);
    return push_points(L, vecs_ring(velocity, cell));
}

static int l_forces(lua_State *L) {
    Sim *sim;
    Error err;
    int id = arg_cell(L, 1, &sim)->id;
    bind_must(L, sim_measure_cell(sim, id, &err), &err);
    const Cell *cell = arg_cell(L, 1, &sim);
    return push_points(L, vecs_ring(sim->force, cell));
}

static int l_set_vertices(lua_State *L) {
    Points room;
    Ring outline = arg_points(L, 2, &room);
    World *w;
    Cell *cell = cell_to_change(L, &w);
    Error err;
    luaL_argcheck(L, outline.n == cell->n, 2, "one point a vertex");
    outline.open = cell->open;
    bind_must(L, cell_set_vertices(w, cell, &outline, &err), &err);
    return 0;
}

static int l_set_velocities(lua_State *L) {
    Points room;
    Ring given = arg_points(L, 2, &room);
    World *w;
    const Cell *cell = free_cell_to_change(L, &w);
    luaL_argcheck(L, given.n == cell->n, 2, "one velocity a vertex");
    for (int i = 0; i < cell->n; i++) vecs_set(w->velocity, cell->first + i, ring_point(&given, i));
    w->revision.state++;
    launch(L, member_sim(L, 1, TYPE), cell);
    return 0;
}

static int l_set_velocity(lua_State *L) {
    World *w;
    const Cell *cell = free_cell_to_change(L, &w);
    for (int i = 0; i < cell->n; i++) vecs_set(w->velocity, cell->first + i, arg_vec(L, 2));
    w->revision.state++;
    launch(L, member_sim(L, 1, TYPE), cell);
    return 0;
}

static int l_set_force(lua_State *L) {
    World *w;
    Setting setting;
    Cell *cell = cell_to_set(L, &w, &setting);
    lua_Integer vertex = luaL_optinteger(L, 4, 0);
    Error err;
    luaL_argcheck(L, vertex >= 0 && vertex <= cell->n, 4, "no such vertex");
    bind_must(L, cell_set_push(w, cell, arg_vec(L, 2), (int)vertex - 1, &err), &err);
    setting_end(&setting);
    return 0;
}

static int l_displace(lua_State *L) {
    World *w;
    Cell *cell = cell_to_change(L, &w);
    Error err;
    bind_must(L, cell_displace(w, cell, arg_vec(L, 2), arg_number(L, 4), &err), &err);
    return 0;
}

static int l_scale(lua_State *L) {
    World *w;
    Cell *cell = cell_to_change(L, &w);
    Error err;
    bind_must(L, cell_can_scale(w, cell, arg_number(L, 2), &err), &err);
    cell_scale(w, cell, arg_number(L, 2));
    cell->uprooted |= arg_number(L, 2) != 1;
    return 0;
}

static int l_set_kind(lua_State *L) {
    Sim *sim;
    int kind = (int)luaL_checkinteger(L, 2);
    if (arg_cell(L, 1, &sim)->kind == kind) return 0;
    World *w;
    Setting setting;
    Cell *cell = cell_to_set(L, &w, &setting);
    cell->kind = kind;
    world_cell_changed(w, cell);
    setting_end(&setting);
    return 0;
}

// Returns ids, those of walls negated, with a repeat for each further image.
static int l_overlaps(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    Sim *sim;
    const Cell *cell = arg_cell(L, 1, &sim);
    OverlapQuery query = {world_ring(&sim->world, cell), cell->material.thickness, cell,
                          sim->world.rough, .least = TOUCHING};
    Error err;
    bind_must(L, overlaps_find(&sim->overlap_search, &sim->world, &query, &err), &err);
    for (size_t i = 0; i < sim->overlap_search.overlaps.count; i++) {
        Overlap m = sim->overlap_search.overlaps.at[i];
        lua_pushinteger(L, m.wall ? -m.wall->body.id : m.cell->id);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void bind_cell(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_cell", l_add_cell},
        {"cell_remove", l_remove},
        {"cell_forget", l_forget},
        {"cell_id", l_id},
        {"cell_n", l_n},
        {"cell_group", l_group},
        {"cell_size", l_size},
        {"cell_center", l_center},
        {"cell_vertices", l_vertices},
        {"cell_pressure", l_pressure},
        {"cell_angle", l_angle},
        {"cell_motion", l_motion},
        {"cell_velocities", l_velocities},
        {"cell_forces", l_forces},
        {"cell_set_vertices", l_set_vertices},
        {"cell_set_velocities", l_set_velocities},
        {"cell_set_velocity", l_set_velocity},
        {"cell_set_force", l_set_force},
        {"cell_displace", l_displace},
        {"cell_scale", l_scale},
        {"cell_overlaps", l_overlaps},
        {"cell_set_kind", l_set_kind},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
