// Where the terms add their second derivatives.
//
// These form a matrix of 2 x 2 blocks, with a row for each node. The first nodes are the vertices.
// What depends on a whole outline, such as its area, would join every vertex to every other, so it
// has a node of its own, a hub. The last node is a strain of the box, which moves the images.
// measure/hessian.h puts the hubs back in terms of the vertices.
#pragma once

#include "base/block.h"
#include "force/coordinates.h"
#include "force/forces.h"

// Each is two numbers: the area and the perimeter; the centre; Rounding.wetted and nothing.
typedef enum { HUB_SIZE, HUB_CENTER, HUB_WETTED, HUBS } Hub;

enum { BAND = 3, HUB_SLOPE = -1 };

typedef struct {
    int row, column;
    Block value;
} Coupling;

// What was added in one cell's name. Only the tile that owns the cell adds to it, and in an order
// that the cell alone fixes, so the sums do not depend on the threads.
typedef struct {
    int first;        // its first vertex's node
    Vec slopes[HUBS]; // of the energy, against its hubs
    // With HUB_SLOPE for a column, value.x is such a slope for another cell, whose hub is the row.
    ARRAY(Coupling) entries;
    bool out_of_memory;
} CellCurvature;

// Takes an energy's derivatives against one of its coordinates, in place of the matrix.
typedef void CurvatureSink(void *context, const Cell *owner, const Coordinate *q, double slope,
                           double curvature);

// The matrix is all that is here plus its transpose.
typedef struct Curvatures {
    int vertices, cell_count;
    CellCurvature *cells;
    Block (*band)[BAND];      // by vertex: against itself and the next two of its ring
    Block (*gradients)[HUBS]; // by vertex: each column is that of one of the hub's two numbers
    ARRAY(Program) laws;      // by law of the LawSet: its second derivatives
    CurvatureSink *sink;      // if there is one, only users' laws and bonds may add
    void *context;
} Curvatures;

static inline int hub_node(const Curvatures *all, int cell, Hub hub) {
    return all->vertices + HUBS * cell + (int)hub;
}

// Its x is a swelling, by which lengths grow by x/2, and its y is a shear.
static inline int strain_node(const Curvatures *all) { return hub_node(all, all->cell_count, 0); }
static inline Block strain_moves(Vec point) { return (Block){vec_scale(point, 0.5), {point.y, 0}}; }

static inline int vertex_node(const TileForces *f, const Cell *c, int vertex) {
    return f->curvatures->cells[cell_index(f, c)].first + vertex;
}

// Between two vertices of one cell; and to a vertex from a fixed point.
static inline Arm arm_between(const TileForces *f, const Cell *c, int from, int to) {
    VecArray points = vecs_from(f->world->position, c->first);
    return (Arm){vec_sub(vecs_get(points, to), vecs_get(points, from)),
                 vertex_node(f, c, to),
                 vertex_node(f, c, from),
                 {0, 0}};
}
static inline Arm arm_from_point(const TileForces *f, const Cell *c, int vertex, Vec point) {
    return (Arm){vec_sub(vecs_get(f->world->position, c->first + vertex), point),
                 vertex_node(f, c, vertex),
                 FIXED,
                 {0, 0}};
}

static inline Arm edge_arm(const TileForces *f, const Cell *c, int edge) {
    return arm_between(f, c, edge, cell_next(c, edge));
}
static inline Arm chord_arm(const TileForces *f, const Cell *c, int vertex) {
    return arm_between(f, c, cell_prior(c, vertex), cell_next(c, vertex));
}
static inline Coordinate vertex_angle(const TileForces *f, const Cell *c, int vertex) {
    if (cell_prior(c, vertex) == vertex || cell_next(c, vertex) == vertex) return (Coordinate){0};
    return coordinate_turn(edge_arm(f, c, ring_before(vertex, c->n)), edge_arm(f, c, vertex));
}
static inline Coordinate vertex_length(const TileForces *f, const Cell *c, int vertex) {
    if (cell_prior(c, vertex) == vertex || cell_next(c, vertex) == vertex) {
        Coordinate half = coordinate_length(chord_arm(f, c, vertex));
        half.jet = jet_line(half.jet, 0.5, 0);
        return half;
    }
    return coordinate_mean_length(edge_arm(f, c, ring_before(vertex, c->n)),
                                  edge_arm(f, c, vertex));
}

// How much the first or the second number of a hub has changed.
static inline Coordinate hub_coordinate(const TileForces *f, const Cell *c, Hub hub, bool second) {
    Arm arm = {.to = hub_node(f->curvatures, cell_index(f, c), hub), .from = FIXED};
    return coordinate_along(arm, (Vec){!second, second});
}

// Adds an energy of some coordinates, given its derivatives against them in the order of a jet's.
// The owner is a cell of the tile.
void add_curvature(const TileForces *f, const Cell *owner, const Coordinate *coordinates, int count,
                   const double *slopes, const double *curvatures);

// The coordinates are the jet's variables.
static inline void add_jet(const TileForces *f, const Cell *owner, const Coordinate *coordinates,
                           int count, Jet energy) {
    add_curvature(f, owner, coordinates, count, energy.slope, energy.curvature);
}

// Numbers the vertices, with cells in order of creation. False if memory runs out.
bool curvatures_open(Curvatures *all, const World *w, LawSet *laws);

// The same for a sink. The nodes of vertices are then their stored indices.
bool curvatures_open_sink(Curvatures *all, const World *w, LawSet *laws, CurvatureSink *sink);

// Once all terms have added theirs: finds the hubs' gradients, and adds their own curvatures.
bool curvatures_close(Curvatures *all, const World *w);
void curvatures_free(Curvatures *all);

// The terms' own.
void shape_curvature(const TileForces *f);
void contact_curvature(const TileForces *f);
void fold_curvature(const TileForces *f);
void wall_curvature(const TileForces *f);
void adhesion_curvature(const TileForces *f);
void edge_adhesion_curvature(const TileForces *f);
void bond_curvature(const TileForces *f);
void laws_curvature(const TileForces *f);
void no_curvature(const TileForces *f); // for a term that has no energy
