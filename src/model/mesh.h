// A grid of points over the box, which stretches with it, and the links between them that walls
// close. Each point is at the middle of its square, and they are numbered row by row from the
// bottom.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "model/box.h"

enum { MAX_MESH_POINTS = 1 << 22 };

typedef struct World World;

typedef enum { EDGE_LEFT, EDGE_RIGHT, EDGE_BOTTOM, EDGE_TOP, BOX_EDGES } BoxEdge;

// A point's flags. The first four close its link towards each BoxEdge: to the next point, or to the
// edge itself. A link between two points is closed at its left or lower end. Checkpoints hold
// these.
enum {
    CLOSED_LEFT = 1 << EDGE_LEFT,
    CLOSED_RIGHT = 1 << EDGE_RIGHT,
    CLOSED_BELOW = 1 << EDGE_BOTTOM,
    CLOSED_ABOVE = 1 << EDGE_TOP,
    CLOSED_ASLANT = 16, // the second link across a sheared seam
    BESIDE_WALL = 32,   // at either end of a closed link between two points
    IN_SOLID = 64       // or in a wall's skin
};

typedef struct {
    Box box; // as it was when the walls were last looked at
    int columns, rows;
    uint8_t *flags;
    int last_wall_id; // of the world, then

    // These follow from the rest.
    int *compartments; // by point: the same for those that open links join
    int compartment_count;
    bool walled;        // some flag is set
    uint64_t signature; // of the box and the walls that the flags are for, or 0
} Mesh;

// Takes the memory for its columns and rows, with every link open. Free it after a failure too.
bool mesh_open(Mesh *m);
void mesh_free(Mesh *m);
void mesh_copy(Mesh *to, const Mesh *from); // of the same size

static inline int mesh_count(const Mesh *m) { return m->columns * m->rows; }
static inline bool meshes_match(const Mesh *a, const Mesh *b) {
    return a->columns == b->columns && a->rows == b->rows;
}
static inline Vec mesh_spacing(const Mesh *m) {
    return (Vec){m->box.size.x / m->columns, m->box.size.y / m->rows};
}
static inline Vec mesh_point(const Mesh *m, int column, int row) {
    Vec h = mesh_spacing(m);
    return vec_add(m->box.origin, (Vec){(column + 0.5) * h.x, (row + 0.5) * h.y});
}

static inline Vec mesh_place(const Mesh *m, int point) {
    return mesh_point(m, point % m->columns, point / m->columns);
}

// The points along an edge of the box.
static inline int mesh_edge_length(const Mesh *m, BoxEdge edge) {
    return edge <= EDGE_RIGHT ? m->rows : m->columns;
}
static inline int mesh_edge_point(const Mesh *m, BoxEdge edge, int k) {
    return edge <= EDGE_RIGHT ? k * m->columns + (edge == EDGE_RIGHT ? m->columns - 1 : 0)
                              : k + (edge == EDGE_TOP ? mesh_count(m) - m->columns : 0);
}

// Walls are tested against points moved by this, so that one along a row leaves it on one side.
static inline Vec mesh_nudge(const Mesh *m) {
    Vec h = mesh_spacing(m);
    return (Vec){0.618e-6 * h.x, 1e-6 * h.y};
}

// A link from a point to the right or upward.
typedef struct {
    int to, flag;
    double share; // of the side of the point's square
    Vec arm;
} MeshLink;

enum { MOST_MESH_LINKS = 3 };

// Open or closed. A sheared seam faces a point with parts of two. Returns how many there are.
int mesh_links(const Mesh *m, int column, int row, MeshLink links[MOST_MESH_LINKS]);

// Works out what follows from the flags.
void mesh_find_compartments(Mesh *m);

// Whether the segment from p along `arm` crosses the middle line of a wall.
bool walls_block(const World *w, Vec p, Vec arm);

// The points about a place, with weights that sum to 1. Those behind a wall have none.
typedef struct {
    int points[4];
    double weights[4];
    bool beside_wall;
} Stencil;

Stencil mesh_stencil(const Mesh *m, const World *w, Vec p);
