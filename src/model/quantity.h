// What a cell has one of, or one of for each vertex. A row of this table is all that storage,
// sorting, division, copies, checkpoints, range checks and the Lua property need.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef enum { PER_CELL, PER_VERTEX, PER_EDGE } Scope;

// What a new outline gets, when a cell divides, splits, merges or is resampled.
typedef enum {
    DIVIDE_COPY,       // the value that was there
    DIVIDE_SHARE,      // its part of an amount
    DIVIDE_SPREAD,     // the same, but one that was even along the outline stays even
    DIVIDE_TO_NEAREST, // a value goes to one vertex, and the others get 0
    DIVIDE_BY_GEOMETRY,
} Division;

// The power of a factor by which a constant changes, in each kind of material.
typedef struct {
    int plain, shell, drop;
} Powers;

// What a cell's stiffness at rest depends on, besides one constant.
typedef struct {
    double shortest, mean; // edges
    double thickness, mass;
    int n;
} Build;

// The kinds of material that take a constant as an option. The others work it out, or leave it 0.
enum { IN_PLAIN = 1, IN_SHELL = 2, IN_DROP = 4, IN_TISSUE = 8, IN_ALL = 15 };

// Within these bounds the engine's products stay finite.
#define ABOVE_ZERO .least = 1e-60, .most = 1e60
#define ZERO_OR_MORE .least = 0, .most = 1e60
#define ANY_NUMBER .least = -1e60, .most = 1e60

// The constants of a material: each is a member of Material, and the rest sets its Quantity. A
// checkpoint that lacks one reads it as 0, so in a new one 0 must mean that it is off.
#define MATERIAL_CONSTANTS(ROW)                                                                    \
    ROW(k_edge, ABOVE_ZERO, .options = IN_PLAIN, .by_size = {0, 0, -1}, .by_edge = {-1, -1, -1},   \
        .stiffness = of_spring)                                                                    \
    ROW(k_bend, ZERO_OR_MORE, .options = IN_PLAIN, .by_size = {0, 2, 2}, .by_edge = {-1, -1, -1},  \
        .stiffness = of_hinge)                                                                     \
    ROW(k_area, ZERO_OR_MORE, .options = IN_PLAIN, .by_size = {0, -2, -2}, .by_area = {0, -1, -1}, \
        .stiffness = of_area)                                                                      \
    ROW(k_contact, ABOVE_ZERO, .options = IN_ALL, .by_size = {0, 0, -1}, .stiffness = of_spring)   \
    ROW(mass, ABOVE_ZERO, .options = IN_PLAIN, .initial = 1, .by_size = {0, 2, 2},                 \
        .by_area = {1, 1, 1})                                                                      \
    ROW(thickness, ABOVE_ZERO, .options = IN_ALL, .by_size = {1, 1, 1})                            \
    ROW(tension, ZERO_OR_MORE, .options = IN_ALL, .stiffness = of_tension)                         \
    ROW(damping, ZERO_OR_MORE, .options = IN_ALL)                                                  \
    ROW(contact_damping, ZERO_OR_MORE, .options = IN_ALL, .stiffness = of_dashpot)                 \
    ROW(contact_drag, ZERO_OR_MORE, .options = IN_ALL, .stiffness = of_sliding_dashpot)            \
    ROW(friction, ZERO_OR_MORE, .options = IN_ALL)                                                 \
    ROW(adhesion, ZERO_OR_MORE, .options = IN_ALL)                                                 \
    ROW(motility, ZERO_OR_MORE, .options = IN_ALL)                                                 \
    ROW(persistence, ZERO_OR_MORE, .options = IN_ALL)                                              \
    ROW(plasticity, ZERO_OR_MORE, .options = IN_PLAIN | IN_SHELL)                                  \
    ROW(growth, ANY_NUMBER, .options = IN_ALL)                                                     \
    ROW(k_perimeter, ZERO_OR_MORE, .options = IN_TISSUE)                                           \
    ROW(shape_index, ZERO_OR_MORE, .options = IN_TISSUE)                                           \
    ROW(inner_viscosity, ZERO_OR_MORE, .options = IN_ALL)

// The other numbers of a cell, which are members of Cell.
#define CELL_NUMBERS(ROW)                                                                          \
    ROW(rest_area, ABOVE_ZERO)                                                                     \
    ROW(heading, ANY_NUMBER, .is_angle = true)

// The numbers of a vertex: their names in a checkpoint, and their arrays in World.
#define VERTEX_NUMBERS(ROW)                                                                        \
    ROW("vertex.x", position.x, .division = DIVIDE_BY_GEOMETRY)                                    \
    ROW("vertex.y", position.y, .division = DIVIDE_BY_GEOMETRY)                                    \
    ROW("vertex.vx", velocity.x, .division = DIVIDE_BY_GEOMETRY)                                   \
    ROW("vertex.vy", velocity.y, .division = DIVIDE_BY_GEOMETRY)                                   \
    ROW("push.x", push.x, .division = DIVIDE_SPREAD, .only_if_pushed = true)                       \
    ROW("push.y", push.y, .division = DIVIDE_SPREAD, .only_if_pushed = true)

enum { QUANTITY_NAME_SIZE = 40, MAX_ADDED_QUANTITIES = 256 };

typedef struct {
    char name[QUANTITY_NAME_SIZE];
    Scope scope;
    Division division;
    double least, most;
    double initial; // in a new cell
    int options;    // 0 unless it is a constant of the material
    // How such a constant follows when a cell is scaled; when it grows, divides or merges, by the
    // factor of its area; and when its edges get another length.
    Powers by_size, by_area, by_edge;
    double (*stiffness)(double value,
                        const Build *build); // that it gives a vertex at rest, or NULL
    bool is_angle;                           // it reads back within pi of 0
    bool only_if_pushed; // its array is made for the first cell with an outside force
    size_t offset;       // of a built-in one: in Cell, or of its array in World
    // Of a property: see kinetics/membrane.h, kinetics/noise.h and drives.h.
    double diffusion, noise;
    char drives[QUANTITY_NAME_SIZE];
} Quantity;

// The built-in rows, with the constants of the material first.
extern const Quantity built_in_quantities[];
extern const int BUILT_IN_QUANTITIES, CONSTANTS;

int built_in_row(const char *name); // -1 if there is none

// Fails, naming the quantity, if the value is out of its range.
bool quantity_check(const Quantity *q, double value, Error *err);
