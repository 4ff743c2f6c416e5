// What single edges and vertices have of their own, where others follow their cell. Each is a
// quantity that the world gets when it is first set, so until then it costs nothing.
#pragma once

#include "model/storage.h"

typedef enum {
    LOCAL_K_EDGE,
    LOCAL_TENSION,
    LOCAL_K_BEND,
    LOCAL_ADHESION,
    LOCAL_PIN, // 1 or 0
    LOCALS,
    LOCAL_REST_LENGTH = LOCALS, // these two are kept in the cell's shape
    LOCAL_REST_ANGLE,
} Local;

extern const char *const local_names[]; // ends with NULL

// A constant below 0 follows the cell's.
static const double FOLLOWS_CELL = -1;

int local_row(const World *w, Local local); // -1 while no cell has one
int local_constant_row(Local local);        // of the cell's own constant

double local_get(const World *w, const Cell *c, Local local, int index);

// Sets `count` values from `first` on. A failure changes none.
bool local_set(World *w, Cell *c, Local local, int first, int count, const double *values,
               Error *err);

// After a cell's constant in `row` has been set: all of its edges or vertices follow it again.
void locals_follow(const World *w, const Cell *c, int row);

// After a cell has been scaled, or its edges have another length: own constants change as the
// cell's did.
void locals_scale(const World *w, const Cell *c, double size_factor, double edge_factor);

// A cell's flags, or NULL if no vertex of the world was ever pinned.
const double *cell_pins(const World *w, const Cell *c);

bool cell_is_pinned(const World *w, const Cell *c);

// Whether the forces move a place in a cell's run, given those flags.
static inline bool vertex_is_free(const Cell *c, const double *pins, int vertex) {
    return vertex < c->n && !c->group && !(pins && pins[vertex] > 0);
}

// Zeroes the entries of pinned vertices, in an array by stored vertex.
void pins_clear(const World *w, VecArray values);
