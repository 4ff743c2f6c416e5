// The fluid that fills the box: a lattice Boltzmann model, D2Q9. src/fluid moves it.
//
// Its populations are in lattice units, in which the spacing, the step and the density are 1. They
// are counted from those of a fluid at rest at the base pressure.
#pragma once

#include "base/memory.h"
#include "model/mesh.h"
#include "model/path.h"

enum { MAX_FLUID_NODES = 1 << 26, LEAST_FLUID_SIDE = 4 };
enum { FLUID_DOUBLES = 32 }; // of memory for each node, with its caches and a copy to settle

// Directions 1 to 4 have their opposites 4 further on.
enum { REST, EAST, NORTH, NORTH_EAST, NORTH_WEST, WEST, SOUTH, SOUTH_WEST, SOUTH_EAST, DIRECTIONS };
static const int STEP_X[DIRECTIONS] = {0, 1, 0, 1, -1, -1, 0, -1, 1},
                 STEP_Y[DIRECTIONS] = {0, 0, 1, 1, 1, 0, -1, -1, -1};
static const double WEIGHT[DIRECTIONS] = {4.0 / 9, 1.0 / 9, 1.0 / 9,  1.0 / 36, 1.0 / 36,
                                          1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36};

static inline int opposite_of(int direction) {
    return direction > 4 ? direction - 4 : direction + 4;
}
static inline Vec step_of(int direction) { return (Vec){STEP_X[direction], STEP_Y[direction]}; }

// Checkpoints hold these numbers. A periodic side counts as still.
typedef enum { SIDE_STILL, SIDE_VELOCITY, SIDE_PRESSURE } SideKind;

typedef struct {
    SideKind kind;
    double value; // a mean inward velocity, or a pressure
    double last;  // the same at the fluid's last step
    double most;  // the furthest that it has been from rest
} FluidSide;

extern const char *const edge_names[BOX_EDGES + 1];

enum { WALL_PROBES = 8 };

// A wall's outline as the fluid has it, which trails its own by a small part of a spacing.
typedef struct {
    int wall;                // its id
    double morphed;          // as the wall's was
    Path path;               // may have no points, while that is still so
    Vec probes[WALL_PROBES]; // its velocity here and there at the last step, less the rigid motion
} WettedOutline;

// What fluid/creeping.h knows of the flow, in the world's units.
typedef struct {
    double elapsed, rate;           // in this window, and the fastest change of the drive in it
    double speed;                   // the highest, at its start
    double mean, highest_mean;      // the same of the mean speed, and the highest of late
    double allowed, allowed_before; // the highest density that creeps, by the last two windows
} Creep;

typedef struct {
    int id; // from the same count as the laws'
    double viscosity, density;
    double true_density; // with inertia = false, where the engine chooses the other; else 0
    double gap;          // between the floor and the ceiling, or 0 if there are none
    Vec force;           // on each unit of area
    FluidSide sides[BOX_EDGES];
    bool coupled;
    int settled_walls, settled_last_wall; // their number and last id, when it was settled; or -1
    int columns, rows;
    double base_pressure;

    double dt;
    double behind; // the time since its last step
    int64_t steps;
    // In lattice units: the highest speed and density of the last step, and the largest impulse
    // that a vertex has given since.
    double fastest, squeezed, kicked;
    double recent_speed, fastest_wall; // in the world's units: the highest of late, and ever
    double trapped; // the part of its area by which fluid with no way out has been squeezed
    Creep creep;
    // See fluid/compressibility.h: whether that acts, and the part of the flow that it leaves.
    bool correcting;
    double compressibility;
    double face_pressure, yielding; // the same beside loaded walls, and what that is found from

    // A population that moves up or down does so by where its rows start, which `turn` shifts.
    int turn;
    double *populations;
    Vec *impulses;    // by node: what cells have given since the last step
    double *fluidity; // by node: its own viscosity over the local one; NULL if that is 1 everywhere
    double *corrections; // by node: the last solution for the pressure; NULL if that is 0

    ARRAY(WettedOutline) outlines; // in order of id; the lattice gives each wall one

    // These follow from the rest.
    int stride;    // between rows
    size_t plane;  // between populations
    Vec corner, h; // the lattice's lower left corner, and its spacings, which are equal to 0.5%
    double spacing;
} Fluid;

// Chooses the columns and rows for a spacing, which must nearly fit both periods.
bool fluid_choose_grid(Fluid *f, const Box *box, double spacing, Error *err);
void fluid_lay_out(Fluid *f, const Box *box); // sets what follows from those
// Checks a fluid, which may come from anywhere, and gives the world one like it that is at rest.
bool world_set_fluid(World *w, const Fluid *like, Error *err);
void world_remove_fluid(World *w);
void fluid_free(Fluid *f);
// Each is false if out of memory.
bool fluid_reserve_fluidity(Fluid *f);
bool fluid_reserve_corrections(Fluid *f);
void fluid_drop_corrections(Fluid *f);

static inline bool outline_was_moving(const WettedOutline *o) {
    for (int k = 0; k < WALL_PROBES; k++) {
        if (o->probes[k].x != 0 || o->probes[k].y != 0) return true;
    }
    return false;
}

static inline bool fluid_creeps(const Fluid *f) { return f->true_density > 0; }
static inline double fluid_true_density(const Fluid *f) {
    return fluid_creeps(f) ? f->true_density : f->density;
}

// The name of a quantity of vertices: how much outline is near each. See fluid/immersion.h.
extern const char CROWDING[];

static inline size_t fluid_nodes(const Fluid *f) { return (size_t)f->stride * (size_t)f->rows; }
static inline int fluid_node(const Fluid *f, int column, int row) {
    return row * f->stride + column;
}
static inline Vec fluid_point(const Fluid *f, int column, int row) {
    return (Vec){f->corner.x + (column + 0.5) * f->h.x, f->corner.y + (row + 0.5) * f->h.y};
}

static inline bool fluid_has_side(const Fluid *f, SideKind kind) {
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (f->sides[edge].kind == kind) return true;
    }
    return false;
}

static inline int wrapped(int i, int count) {
    return i < 0 ? i + count : i >= count ? i - count : i;
}

static inline double *fluid_row(const Fluid *f, int direction, int row) {
    return f->populations + (size_t)direction * f->plane +
           (size_t)wrapped(row - STEP_Y[direction] * f->turn, f->rows) * (size_t)f->stride;
}

// What one lattice unit of each is.
static inline double fluid_speed_unit(const Fluid *f) { return f->spacing / f->dt; }
static inline double fluid_mass_unit(const Fluid *f) {
    return f->density * f->spacing * f->spacing;
}
static inline double fluid_pressure_unit(const Fluid *f) { // for a unit of density
    return f->density * fluid_speed_unit(f) * fluid_speed_unit(f) / 3;
}

// In lattice units.
static inline double fluid_nu(const Fluid *f) { return f->viscosity * f->dt / fluid_mass_unit(f); }
static inline double fluid_gap_drag(const Fluid *f) { // Brinkman's, for a unit of velocity
    return f->gap > 0 ? 12 * fluid_nu(f) * (f->spacing / f->gap) * (f->spacing / f->gap) : 0;
}
static inline Vec fluid_body_force(const Fluid *f) {
    return vec_scale(f->force, f->dt / (f->density * fluid_speed_unit(f)));
}
