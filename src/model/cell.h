// Making, measuring and changing one cell. A change that fails leaves the cell as it was.
// Changes assume that velocities do not trail positions (see Integrator.lag).
#pragma once

#include "model/storage.h"

typedef struct {
    Shape *shape;
    const MaterialDef *material;
    Vec at; // the centre of mass
    double angle;
    Vec velocity;
    double spin;
    int host; // an id, or 0
} CellDef;

Cell *cell_add(World *w, const CellDef *def, Error *err);

void cell_draw_heading(const World *w, Cell *c); // at random, by its id
// Rest shapes are shared until one is to change. False if out of memory.
bool cell_own_shape(Cell *c);

void cell_update_window(const World *w, Cell *c); // after a change of thickness against scale
double cell_window_radius(const Cell *c);         // that it would then have

// Coordinates within `bounds` must resolve the cell's edges and skin, and its images must be few.
bool cell_check_fits(const Box *box, const Cell *c, Bounds bounds, Error *err);

// The rigid motion with the same momentum and angular momentum as `velocity` gives the cell.
typedef struct {
    Vec center, velocity;
    double spin;
} RigidMotion;

RigidMotion cell_rigid_motion(const World *w, const Cell *c, VecArray velocity);

// The energies that no force term has.
typedef struct {
    double gravity, kinetic;
} Energy;

Energy cell_energy(const World *w, const Cell *c, VecArray velocity);

// The turn that best fits the rest shape to the outline, in (-pi, pi].
double cell_angle(const World *w, const Cell *c);

// Minus the slope of the cell's energy against its area, plus the pressure with which a fluid keeps
// that area. In a world with laws on cells, an evaluation of the present state must come first.
// law/variables.c writes the same sum as an expression.
double cell_pressure(const World *w, const Cell *c);
double cell_held_pressure(const World *w, const Cell *c); // the second part

// The mean of a cell's values. Edges count by their lengths, or by their rest lengths.
double cell_mean(const World *w, const Cell *c, const double *values, Scope scope, bool at_rest);

double cell_covered_area(const World *w, const Cell *c); // with its skin

bool cell_set_vertices(World *w, Cell *c, const Ring *outline, Error *err);

// Bounds the stiffness of a cell that is at rest and lightly touched, and names its largest part.
double cell_resting_stiffness(const Cell *c, const char **largest);

// Multiplies its rest area and its mass, and changes its rest shape and its constants to suit.
void cell_resize(Cell *c, double factor);

// These four take the cell's contents along. The first turns the cell about its centre, velocities
// too, and then shifts it. The second moves it by whole periods, with the ends of its bonds, as
// the first does too if that is all it is asked.
bool cell_displace(World *w, Cell *c, Vec shift, double angle, Error *err);
void cell_take_image(World *w, Cell *c, Image image);
bool cell_can_scale(const World *w, const Cell *c, double factor, Error *err);
void cell_scale(World *w, Cell *c, double factor);

// Sets a quantity of the cell, or of one of its vertices; `vertex` is 0 for the former.
bool cell_set(World *w, Cell *c, int row, int vertex, double value, Error *err);

// Sets the outside force on one vertex; for vertex -1, shares `force` equally among them all.
bool cell_set_push(World *w, Cell *c, Vec force, int vertex, Error *err);

// Gravity and the outside force on a vertex.
static inline Vec cell_load(const World *w, const Cell *c, int vertex) {
    Vec weight = vec_scale(w->gravity, c->material.mass);
    return c->pushed ? vec_add(weight, vecs_get(w->push, c->first + vertex)) : weight;
}
