// The fluid. Its userdata is a world and an id.
#include "bind/bind.h"
#include "fluid/advance.h"
#include "fluid/launch.h"
#include "fluid/pace.h"
#include "fluid/probe.h"
#include "fluid/settle.h"
#include "fluid/streamlines.h"
#include "render/shades.h"

static const char TYPE[] = "squishy.fluid";
static const char *const SIDE_KINDS[] = {"still", "velocity", "pressure", NULL};

static Sim *arg_fluid(lua_State *L) {
    Sim *sim = member_sim(L, 1, TYPE);
    if (!sim->world.fluid || sim->world.fluid->id != ((Member *)lua_touserdata(L, 1))->id)
        bind_raise(L, "the fluid has been removed or replaced");
    return sim;
}

static Sim *measured(lua_State *L, bool pressures) {
    Sim *sim = arg_fluid(L);
    Error err;
    bind_must(L,
              lattice_measure(&sim->lattice, &sim->world, &err) &&
                  (!pressures || lattice_measure_pressures(&sim->lattice, &sim->world, &err)),
              &err);
    return sim;
}

static bool is_moving(const World *w, const Cell *c) {
    for (int i = c->first; i < c->first + c->n; i++) {
        if (w->velocity.x[i] != 0 || w->velocity.y[i] != 0) return true;
    }
    return false;
}

// Takes the viscosity, the density, the spacing, the force, whether it is coupled, each side's
// kind and value, the gap or 0, and whether it has inertia. Returns the id, or nil and the reason.
static int l_set_fluid(lua_State *L) {
    Fluid like = {.viscosity = arg_number(L, 2),
                  .density = arg_number(L, 3),
                  .force = arg_vec(L, 5),
                  .coupled = lua_toboolean(L, 7),
                  .gap = arg_number(L, 16),
                  .settled_walls = -1};
    like.true_density = lua_toboolean(L, 17) ? 0 : like.density;
    for (int edge = 0; edge < BOX_EDGES; edge++)
        like.sides[edge] =
            (FluidSide){(SideKind)luaL_checkoption(L, 8 + 2 * edge, NULL, SIDE_KINDS),
                        arg_number(L, 9 + 2 * edge), 0, 0};
    Sim *sim = arg_sim(L, 1);
    World *w = &sim->world;
    Error err;
    bind_level(L, sim);
    like.id = w->last_law_id + 1;
    if (!fluid_choose_grid(&like, &w->box, arg_number(L, 4), &err) ||
        !fluid_begin(&like, &w->box, &err) || !world_set_fluid(w, &like, &err))
        return push_failure(L, &err);
    world_dry(w);
    fluid_shift_force(&sim->lattice, w->fluid, (Vec){0, 0});
    lua_pushinteger(L, ++w->last_law_id);
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        if (c->shape && is_moving(w, c))
            bind_must(L, fluid_launch(&sim->lattice, w, c, &err), &err);
    }
    world_account(L, 1);
    return 1;
}

static int l_remove_fluid(lua_State *L) {
    Sim *sim = arg_sim(L, 1);
    if (!sim->world.fluid) return 0;
    bind_level(L, sim);
    world_remove_fluid(&sim->world);
    lattice_free(&sim->lattice);
    return 0;
}

// Of a world's fluid: the id, whether it is coupled, and whether it needs settling.
static int l_fluid(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    const Fluid *f = w->fluid;
    if (!f) return 0;
    lua_pushinteger(L, f->id);
    lua_pushboolean(L, f->coupled);
    lua_pushboolean(L, fluid_needs_settling(w));
    return 3;
}

static int l_constants(lua_State *L) {
    const Fluid *f = arg_fluid(L)->world.fluid;
    return PUSH_NUMBERS(L, f->viscosity, fluid_true_density(f), f->spacing, f->dt, f->gap,
                        f->force.x, f->force.y);
}

// Whether it has inertia, and how many times longer its step could be without: as it has been
// settled, and as it has run.
static int l_inertia(lua_State *L) {
    const Fluid *f = arg_fluid(L)->world.fluid;
    lua_pushboolean(L, !fluid_creeps(f));
    return 1 + PUSH_NUMBERS(L, fluid_gain(f, f->steps == 0 ? f->creep.allowed : 0),
                            fluid_gain(f, lesser(f->creep.allowed, f->creep.allowed_before)));
}

// Its columns and rows, and the bounds of their squares.
static int l_mesh(lua_State *L) {
    const Fluid *f = arg_fluid(L)->world.fluid;
    lua_pushinteger(L, f->columns);
    lua_pushinteger(L, f->rows);
    return 2 + push_bounds(L, (Bounds){f->corner, vec_add(f->corner, (Vec){f->columns * f->h.x,
                                                                           f->rows * f->h.y})});
}

static int l_side(lua_State *L) {
    FluidSide side = arg_fluid(L)->world.fluid->sides[luaL_checkoption(L, 2, NULL, edge_names)];
    lua_pushstring(L, SIDE_KINDS[side.kind]);
    return 1 + push_number(L, side.value);
}

static int l_set_side(lua_State *L) {
    int edge = luaL_checkoption(L, 2, NULL, edge_names);
    double value = arg_number(L, 3);
    Fluid *f = arg_fluid(L)->world.fluid;
    if (value != f->sides[edge].value) f->sides[edge].value = value, f->settled_walls = -1;
    return 0;
}

static int l_set_force(lua_State *L) {
    Vec force = arg_vec(L, 2);
    Sim *sim = arg_fluid(L);
    Fluid *f = sim->world.fluid, wanted = *f;
    Error err;
    wanted.force = force;
    bind_must(L, fluid_begin(&wanted, &sim->world.box, &err), &err);
    Vec before = f->force;
    f->force = force, f->settled_walls = -1;
    fluid_shift_force(&sim->lattice, f, before);
    sim->world.revision.state++;
    return 0;
}

static int l_set_coupled(lua_State *L) {
    Sim *sim = arg_fluid(L);
    World *w = &sim->world;
    bind_level(L, sim);
    w->fluid->coupled = lua_toboolean(L, 2);
    for (size_t i = 0; i < w->cells.count; i++) w->cells.at[i].held_pressure = 0;
    for (size_t i = 0; i < w->groups.count; i++) w->groups.at[i].immersion = (Immersion){0};
    world_terms_changed(w);
    return 0;
}

// Takes each wall's vx, vy and spin, packed as doubles, and whether a rough answer will do. Returns
// the number of steps.
static int l_settle(lua_State *L) {
    Bytes packed = arg_bytes(L, 2);
    bool roughly = lua_toboolean(L, 3);
    Buffer *velocities = scratch_new(L);
    Sim *sim = arg_fluid(L);
    luaL_argcheck(L, packed.size == sim->world.walls.count * sizeof(Pose), 2,
                  "one velocity a wall");
    Error err;
    int64_t steps = 0;
    bind_level(L, sim);
    bind_must(L, buffer_put(velocities, packed.data, packed.size) || FAIL_MEMORY(&err), &err);
    if (!fluid_settle(&sim->lattice, &sim->world, (const Pose *)velocities->at, roughly, &steps,
                      &err)) {
        bind_poll(L);
        return push_failure(L, &err);
    }
    lua_pushinteger(L, steps);
    return 1;
}

// The bounds of the walls, if the fluid meets none or they dwarf the box; else the name of a side
// that has a pressure and that walls cover; else nothing.
static int l_oddity(lua_State *L) {
    Sim *sim = arg_fluid(L);
    const World *w = &sim->world;
    const Lattice *l = &sim->lattice;
    Error err;
    bind_must(L, lattice_fit(&sim->lattice, w, &err), &err);
    bool met = false, leads_out[BOX_EDGES] = {0};
    for (const Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        if (cut->kind == LINK_TO_OUTLET) leads_out[cut->owner] = true;
    }
    Bounds all = bounds_empty();
    for (size_t i = 0; i < w->walls.count; i++) {
        all = bounds_join(all, wall_bounds(&w->walls.at[i]));
        met |= l->by_wall.at[i].count > 0;
    }
    bool huge = vec_distance(all.lo, all.hi) > 500 * vec_length(w->box.size);
    if (w->walls.count > 0 && (!met || huge)) return push_bounds(L, all);
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (w->fluid->sides[edge].kind == SIDE_PRESSURE && !leads_out[edge])
            return lua_pushstring(L, edge_names[edge]), 1;
    }
    return 0;
}

static int l_velocity(lua_State *L) {
    Sim *sim = measured(L, false);
    return push_vec(L, fluid_velocity_at(&sim->lattice, &sim->world, arg_vec(L, 2)));
}

static int l_pressure(lua_State *L) {
    Sim *sim = measured(L, true);
    return push_number(L, fluid_pressure_at(&sim->lattice, &sim->world, arg_vec(L, 2)));
}

static int l_mean_velocity(lua_State *L) {
    Sim *sim = measured(L, false);
    return push_vec(L, fluid_mean_velocity(&sim->lattice, &sim->world));
}

// Whether a point is further beyond a side than the box is wide.
static bool is_far_out(const Box *box, Vec p) {
    Vec apart = vec_sub(p, box_center(box));
    return (!box->periodic_x && fabs(apart.x) > 1.5 * box->size.x) ||
           (!box->periodic_y && fabs(apart.y) > 1.5 * box->size.y);
}

static int l_flux(lua_State *L) {
    Sim *sim = measured(L, false);
    if (is_far_out(&sim->world.box, arg_vec(L, 2)) || is_far_out(&sim->world.box, arg_vec(L, 4)))
        bind_raise(L, "fluid:flux: the line ends far outside the box; check its units");
    Vec size = sim->world.box.size;
    if (!(vec_distance(arg_vec(L, 2), arg_vec(L, 4)) <= 100 * greater(size.x, size.y)))
        bind_raise(L, "fluid:flux: the line is over 100 times as long as the box; check its units");
    return push_number(L, fluid_flux(&sim->lattice, &sim->world, arg_vec(L, 2), arg_vec(L, 4)));
}

typedef enum { LAYER_UX, LAYER_UY, LAYER_PRESSURE, LAYER_SPEED, LAYER_SOLID, LAYER_ZERO } Layer;
static const char *const LAYERS[] = {"ux", "uy", "pressure", "speed", "solid", "zero", NULL};

static double part_of(Vec u, Layer layer) {
    return layer == LAYER_UX ? u.x : layer == LAYER_UY ? u.y : vec_length(u);
}

static double at_node(const Sim *sim, Layer layer, int column, int row) {
    const Lattice *l = &sim->lattice;
    if (layer == LAYER_ZERO) return 0;
    if (layer == LAYER_SOLID) return !lattice_is_wet(l, fluid_node(sim->world.fluid, column, row));
    return layer == LAYER_PRESSURE
               ? fluid_node_pressure(l, &sim->world, column, row)
               : part_of(fluid_node_velocity(l, &sim->world, column, row), layer);
}

// As doubles, row by row. Each node has those of the layers that are named, in turn.
static int l_values(lua_State *L) {
    Layer layers[3];
    int count = (int)lesser(lua_gettop(L) - 1, 3);
    for (int k = 0; k < count; k++) layers[k] = (Layer)luaL_checkoption(L, 2 + k, NULL, LAYERS);
    Buffer *out = scratch_new(L);
    const Sim *sim = measured(L, true);
    const Fluid *f = sim->world.fluid;
    if (!ARRAY_RESERVE(*out, (size_t)count * fluid_nodes(f) * sizeof(double)))
        bind_raise(L, "there is not enough memory");
    for (int node = 0; node < f->columns * f->rows; node++) {
        for (int k = 0; k < count; k++)
            buffer_put(
                out, &(double){at_node(sim, layers[k], node % f->columns, node / f->columns) + 0.0},
                sizeof(double));
    }
    return push_scratch(L);
}

static int l_range(lua_State *L) {
    Layer layer = (Layer)luaL_checkoption(L, 2, NULL, LAYERS);
    const Sim *sim = measured(L, layer == LAYER_PRESSURE);
    const Fluid *f = sim->world.fluid;
    double least = INFINITY, most = -INFINITY;
    for (int node = 0; node < f->columns * f->rows; node++) {
        if (at_node(sim, LAYER_SOLID, node % f->columns, node / f->columns) > 0) continue;
        double value = at_node(sim, layer, node % f->columns, node / f->columns);
        least = lesser(least, value), most = greater(most, value);
    }
    return least <= most ? PUSH_NUMBERS(L, least, most) : PUSH_NUMBERS(L, 0, 0);
}

typedef struct {
    const Lattice *lattice;
    Layer layer;
} Shown;

static double value_of(const void *context, const World *w, Vec p) {
    const Shown *s = context;
    return s->layer == LAYER_PRESSURE ? fluid_pressure_at(s->lattice, w, p)
                                      : part_of(fluid_velocity_roughly(s->lattice, w, p), s->layer);
}

// As for a field, and then the layer.
static int l_shades(lua_State *L) {
    Shown shown = {NULL, (Layer)luaL_checkoption(L, 10, NULL, LAYERS)};
    Shades shades;
    Shading shading = arg_shading(L, &shades);
    const Sim *sim = measured(L, shown.layer == LAYER_PRESSURE);
    shown.lattice = &sim->lattice, shading.value = value_of, shading.context = &shown;
    shades_measure(shades, &sim->world, &shading);
    bind_poll(L);
    return push_scratch(L);
}

// Takes how many, and the most pieces along the box. Returns those, packed.
static int l_streamlines(lua_State *L) {
    int count = (int)clamp(arg_number(L, 2), 1, 1000),
        across = (int)clamp(arg_number(L, 3), 1, 1e6);
    Buffer *out = scratch_new(L);
    const Sim *sim = measured(L, false);
    if (!streamlines_find(&sim->lattice, &sim->world, count, across, out))
        bind_raise(L, "there is not enough memory");
    return push_scratch(L);
}

void bind_fluid(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"set_fluid", l_set_fluid},
        {"remove_fluid", l_remove_fluid},
        {"fluid", l_fluid},
        {"fluid_constants", l_constants},
        {"fluid_inertia", l_inertia},
        {"fluid_mesh", l_mesh},
        {"fluid_side", l_side},
        {"fluid_set_side", l_set_side},
        {"fluid_set_force", l_set_force},
        {"fluid_set_coupled", l_set_coupled},
        {"fluid_settle", l_settle},
        {"fluid_oddity", l_oddity},
        {"fluid_velocity", l_velocity},
        {"fluid_pressure", l_pressure},
        {"fluid_mean_velocity", l_mean_velocity},
        {"fluid_flux", l_flux},
        {"fluid_values", l_values},
        {"fluid_range", l_range},
        {"fluid_shades", l_shades},
        {"fluid_streamlines", l_streamlines},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
