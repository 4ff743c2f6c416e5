// What the files of the private module `squishy.core` share. The Lua library checks every value
// that a user gives before it calls the core, which checks only types and liveness.
//
// A Lua error is a longjmp, and any Lua allocation may run a user's finaliser. So no function here
// holds memory of its own, or a pointer into a world, across a call that can raise or allocate.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "collide/junctions.h"
#include "io/output.h"
#include "measure/contacts.h"
#include "model/cell.h"
#include "render/shades.h"
#include "step/remeasure.h"

// Raises the message at the line of the innermost function that is not part of the library.
_Noreturn void bind_raise(lua_State *L, const char *message);
static inline void bind_must(lua_State *L, bool ok, const Error *err) {
    if (!ok) bind_raise(L, err->text);
}

// Raises once a signal has asked the program to stop.
void bind_poll(lua_State *L);
bool bind_is_library(const lua_Debug *frame);

// Makes the metatable `type`, adds it to the core's `metatables`, and adds `functions` to the core,
// which is on top of the stack. Lua fills in the metatable's properties and methods.
void bind_type(lua_State *L, const char *type, lua_CFunction finaliser, const luaL_Reg *functions);

// A zeroed userdata. User value 1 is the library's table about it; 2 is the world that it is in.
void *bind_new(lua_State *L, const char *type, size_t size);
void *bind_check(lua_State *L, int index, const char *type);

// Tells the collector of memory that a userdata has taken outside Lua.
void bind_account(lua_State *L, size_t bytes);

static inline double arg_number(lua_State *L, int index) { return luaL_checknumber(L, index); }
static inline Vec arg_vec(lua_State *L, int index) {
    return (Vec){arg_number(L, index), arg_number(L, index + 1)};
}
static inline Bounds arg_bounds(lua_State *L, int index) {
    return (Bounds){arg_vec(L, index), arg_vec(L, index + 2)};
}
static inline Bytes arg_bytes(lua_State *L, int index) {
    Bytes bytes;
    bytes.data = luaL_checklstring(L, index, &bytes.size);
    return bytes;
}
double field_number(lua_State *L, int table, const char *name); // 0 if it is absent
int push_numbers(lua_State *L, int count, const double *values);
#define PUSH_NUMBERS(L, ...)                                                                       \
    push_numbers(L, sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]){__VA_ARGS__})
static inline int push_number(lua_State *L, double value) { return push_numbers(L, 1, &value); }
static inline int push_vec(lua_State *L, Vec v) { return PUSH_NUMBERS(L, v.x, v.y); }
static inline int push_bounds(lua_State *L, Bounds b) {
    return PUSH_NUMBERS(L, b.lo.x, b.lo.y, b.hi.x, b.hi.y);
}

int push_failure(lua_State *L, const Error *err); // nil and the message

#define SCRATCH_TYPE "squishy.scratch"
// Pushes a buffer that is freed even if an error comes. push_scratch replaces the one on top of the
// stack by its bytes, as a string.
Buffer *scratch_new(lua_State *L);
int push_scratch(lua_State *L);

// Room for an outline. Lists of points come in flat, as {x1, y1, x2, ...}, and go out as {{x, y},
// ...}.
typedef struct {
    double x[MAX_VERTICES], y[MAX_VERTICES];
} Points;

Vec flat_point(lua_State *L, int list, size_t index); // counted from 0
Ring arg_points(lua_State *L, int index, Points *room);
void push_point(lua_State *L, Vec point);
int push_points(lua_State *L, Ring ring);

typedef struct {
    Sim sim;
    Contacts contacts;
    Junctions junctions;
    size_t accounted; // bytes
    bool alive;
} WorldHandle;

// A cell, a wall, a group, a law, a property, a bond, a junction or an integrator.
typedef struct {
    WorldHandle *owner;
    int id;
    int first_id; // of a junction's first cell, while `id` is that of its second; else 0
} Member;

// The one number by which Lua knows a member.
enum { MEMBER_ID_BITS = 31 };
static inline lua_Integer member_number(const Member *m) {
    return ((lua_Integer)m->first_id << MEMBER_ID_BITS) + m->id;
}

WorldHandle *world_new(lua_State *L); // with a zeroed world
Sim *handle_sim(lua_State *L, WorldHandle *handle);
Sim *arg_sim(lua_State *L, int index);
Sim *member_sim(lua_State *L, int index, const char *type);
Member *member_new(lua_State *L, int world_index, const char *type);
void world_account(lua_State *L, int world_index);

// Readies a world for a change that affects its forces or its motion.
void bind_level(lua_State *L, Sim *sim);

Habits arg_habits(lua_State *L, int first); // from four arguments
Shape *arg_shape(lua_State *L, int index);
const MaterialDef *arg_material(lua_State *L, int index);
Cell *arg_cell(lua_State *L, int index, Sim **sim);
// For a change of constants, after which the caller calls setting_end.
Cell *cell_to_set(lua_State *L, World **w, Setting *setting);
Cell *cell_to_change(lua_State *L, World **w);      // the first argument, after bind_level
Cell *free_cell_to_change(lua_State *L, World **w); // the same, unless it is held rigid
// The expression of the table that is the second argument. Its arrays are left on the stack.
State arg_state(lua_State *L, int index, const World *w, Site site); // by its name
Law arg_formula(lua_State *L);
Wall *arg_wall(lua_State *L, int index, Sim **sim);
// From the second argument on: a view, its columns and rows, and the two ends of the scale. It
// pushes a scratch buffer for the shades.
Shading arg_shading(lua_State *L, Shades *shades);
struct Canvas *arg_canvas(lua_State *L, int index);

// Each adds its functions to the core.
void bind_process(lua_State *L);
void bind_world(lua_State *L);
void bind_measure(lua_State *L);
void bind_diagnose(lua_State *L);
void bind_integrator(lua_State *L);
void bind_shape(lua_State *L);
void bind_material(lua_State *L);
void bind_cell(lua_State *L);
void bind_wall(lua_State *L);
void bind_body(lua_State *L);
void bind_step(lua_State *L);
void bind_canvas(lua_State *L);
void bind_output(lua_State *L);
void bind_checkpoint(lua_State *L);
void bind_values(lua_State *L);
void bind_analysis(lua_State *L);
void bind_system(lua_State *L);
void bind_export(lua_State *L);
void bind_zip(lua_State *L);
void bind_local(lua_State *L);
void bind_input(lua_State *L);
void bind_medium(lua_State *L);
void bind_law(lua_State *L);
void bind_trace(lua_State *L);
void bind_property(lua_State *L);
void bind_bond(lua_State *L);
void bind_states(lua_State *L);
void bind_junction(lua_State *L);
void bind_budget(lua_State *L);
void bind_field(lua_State *L);
void bind_fluid(lua_State *L);
void bind_topology(lua_State *L);
void bind_modes(lua_State *L);
