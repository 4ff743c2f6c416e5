// What the walls and the box's sides make of the fluid's lattice, and its velocities. All of it is
// a cache.
//
// Populations always stream as if the box were periodic and empty. Each that should not have come
// is then replaced, by the rule of the link that it came along.
#pragma once

#include "base/team.h"
#include "fluid/coarse.h"

enum { LINKS = DIRECTIONS - 1, NO_WALL = -1, DUCT_WIDTHS = 32 };

// A point of a wall's middle line.
typedef struct {
    int piece;
    float place; // as path_place gives it
} Spot;

// Where a link meets a wall's skin.
typedef struct {
    double part;  // of the link; above 1 if it meets none
    double lever; // the cross product of the arm from the wall's pivot with the link's step
    int wall;     // its index, or NO_WALL for a still side
    Spot spot;
    float belt; // the link's step, along the direction in which the surface runs
} Hit;

// A node that is near a wall or a side.
typedef struct {
    int column, row;
    int wall;         // the nearest, as in Hit
    double clearance; // from its skin; below 0 within it, and infinite by an open side alone
    Vec to_wall;      // to the nearest point of its middle line
    Vec arm;          // from its pivot to that point
    Spot spot;        // the same point
    Hit hits[LINKS];  // by direction, less 1
} Boundary;

typedef ARRAY(Boundary) Boundaries;

typedef enum { LINK_TO_WALL, LINK_TO_INLET, LINK_TO_OUTLET } LinkKind;

// A link that leaves the fluid. Outlets are the sides that hold a pressure.
typedef struct {
    int column, row, direction;
    LinkKind kind;
    int owner;       // a wall as in Hit, or else a BoxEdge
    int compartment; // among those that have links
    double slope;    // of the interpolation to where the wall is
    double gain;     // what comes back for each unit of a wall's or an inlet's velocity
    double lever;
    // Interpolation misses the curvature of the flow along a wall, by more the further that is.
    // This times the second difference of the velocity along the link, taken in the direction
    // `inward`, makes the error that of a wall which is halfway, wherever the wall is.
    double bend, bent; // the second is that product, in this step
    int inward;
    // Beside an open side, a link has no node behind it. It then bounces halfway, where the
    // velocity is that of the wall and `bend` of the way to that of the next nodes: one `inward`,
    // and one `inboard` from there. Otherwise this is REST.
    int inboard;
    Vec arm; // as in its node's Boundary
    Spot spot;
    float belt;
    double own;    // the link's step along the wall's velocity in this step, less the rigid motion
    double sliver; // its share of the fluid between the nodes' squares and the wall, in squares
    // Where a wall runs out through an open side, the direction of that; else REST. No other link
    // there cancels the pressure that this one bears along the wall.
    int unpaired;
    double density;        // of its node, or an outlet's twin, where that is needed
    double sent, returned; // in the last step
} Cut;

// A part of the fluid that walls close off from the rest.
typedef struct {
    int solid_wall; // that it is inside, or NO_WALL
    int area;       // in nodes
    bool has_outlet, has_loaded_wall;
    bool has_two_owners; // its links are not all to one wall, so that its area can change
    int last_owner;
    double weight;           // of its links to walls
    double fed[BOX_EDGES];   // the width of its inlets, in spacings
    double leak;             // in this step
    double displaced, swept; // what walls bring in by moving, and the sum of the sizes of its parts
} Compartment;

// What else the fluid does to a cell in a step.
typedef struct {
    double pressure; // that keeps its area
    double hardest;  // the largest force on a vertex
    double friction; // the sum of its vertices' coefficients of drag
} Grip;

enum { IN_BULK = -1 }; // Lattice.boundary_of, which is -2 less a wall's index deep inside it

struct Lattice {
    int fluid_id;
    uint64_t bodies; // the world's revision that the lists are for
    ARRAY(Boundaries) by_wall;
    Boundaries boundaries; // of all the walls and sides together
    ARRAY(Cut) cuts;
    ARRAY(Compartment) compartments;
    ARRAY(Pose) wall_velocities;   // in lattice units, with the spin for each step
    double wet_area, wall_length;  // in spacings
    double ducts[DUCT_WIDTHS + 1]; // with a gap: thickenings, by the width of a channel
    Coarse coarse;
    Team team;
    bool settling;
    bool surfaces_move; // some cut's `own` is not 0
    bool stale;         // `by_wall` has changed

    // By node.
    int *boundary_of, *compartment_of;
    uint8_t *closed;    // a bit for each link that is cut; all of them in a solid
    uint8_t *plain;     // 1 if it has all eight neighbours, beside it in memory and in plain view
    uint8_t *wet;       // one bit each
    Vec *velocities;    // before the next collision
    double *thickening; // of the viscosity, as in fluid/gap.h; NULL without a gap
    double *inner_pressures; // of the cells that it is in; NULL until they are asked for

    uint8_t *stirred; // by row: it has impulses. There is room for as many flags again
    bool whole;       // all of `velocities` is up to date
    uint64_t layout;  // else only near the cells, and for this revision of them
    bool weighed;     // the coarse grid's strips have the present densities
    uint64_t pressures_state;

    VecArray drag; // by stored vertex: the fluid's force in the step that is being tried
    int drag_capacity;
    ARRAY(Grip) grips; // by cell
};

void lattice_free(Lattice *l);
// Brings the lists up to date with the walls' wetted poses. The world must have a fluid.
bool lattice_fit(Lattice *l, const World *w, Error *err);
// The same, and then all of the velocities.
bool lattice_measure(Lattice *l, const World *w, Error *err);

// The nearest to any point, which is `apart` from it.
int lattice_node_near(const World *w, Vec p, Vec *apart);

// Call after a change to the populations, or to what they mean.
static inline void lattice_forget(Lattice *l) { l->whole = l->weighed = false, l->layout = 0; }
static inline int lattice_threads(const Lattice *l) { return l->team.size > 1 ? l->team.size : 1; }

// Disjoint sets, in which a member's parent comes before it.
static inline int sets_root(int *parents, int member) {
    while (parents[member] != member) member = parents[member] = parents[parents[member]];
    return member;
}
static inline void sets_unite(int *parents, int a, int b) {
    a = sets_root(parents, a), b = sets_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

static inline bool wall_is_loaded(const World *w, const Wall *wall) {
    return body_is_loaded(world_wall_body(w, wall));
}

static inline bool lattice_is_wet(const Lattice *l, int node) {
    return l->wet[node / 8] >> node % 8 & 1;
}
static inline bool lattice_is_closed(const Lattice *l, int node, int direction) {
    return l->closed[node] >> (direction - 1) & 1;
}
static inline const Boundary *lattice_boundary(const Lattice *l, int node) {
    return l->boundary_of[node] >= 0 ? &l->boundaries.at[l->boundary_of[node]] : NULL;
}

static inline double lattice_thickening(const Lattice *l, int node) {
    return l->thickening ? l->thickening[node] : 1;
}

// The link's step along its wall's velocity.
static inline double wall_along(const Lattice *l, const Cut *cut) {
    if (cut->owner == NO_WALL) return 0;
    const Pose *v = &l->wall_velocities.at[cut->owner];
    return (STEP_X[cut->direction] * v->shift.x + STEP_Y[cut->direction] * v->shift.y +
            v->angle * cut->lever + cut->own);
}

// The spot may be of an earlier outline, which had more pieces.
static inline Vec spot_velocity(const Wall *wall, Spot spot, Vec (*of)(const Wall *, int, Vec)) {
    int piece = spot.piece < wall->path.pieces ? spot.piece : wall->path.pieces - 1;
    return of(wall, piece, path_point(&wall->path, piece, spot.place));
}

static inline Vec boundary_velocity(const World *w, const Boundary *s) {
    if (s->wall == NO_WALL) return (Vec){0, 0};
    const Wall *wall = &w->walls.at[s->wall];
    Vec rigid = velocity_at(wall->body.velocity, s->arm);
    return wall_is_rigid(wall) ? rigid
                               : vec_add(rigid, spot_velocity(wall, s->spot, wall_own_velocity));
}

// Whether a wall lies between a wet node and the point that is `apart` from it.
static inline bool boundary_hides(const Boundary *s, Vec apart) {
    return s && isfinite(s->clearance) && vec_dot(vec_sub(s->to_wall, apart), s->to_wall) < 0;
}

static inline double fluid_density_at(const Fluid *f, int column, int row) {
    double sum = 0;
    for (int i = 0; i < DIRECTIONS; i++) sum += fluid_row(f, i, row)[column];
    return sum;
}

static inline Vec fluid_momentum_at(const Fluid *f, int column, int row) {
    double d[WEST];
    for (int i = EAST; i < WEST; i++)
        d[i] = fluid_row(f, i, row)[column] - fluid_row(f, opposite_of(i), row)[column];
    return (Vec){d[EAST] + (d[NORTH_EAST] - d[NORTH_WEST]),
                 d[NORTH] + (d[NORTH_EAST] + d[NORTH_WEST])};
}

// A node's velocity is its momentum and half of the force on it, which includes the gap's drag.
// This is the part of the rest that that leaves.
static inline double fluid_kept_at(const Fluid *f, int node, double drag) {
    double fluidity = f->fluidity ? f->fluidity[node] : 1;
    return fluidity / (fluidity + drag / 2);
}

// As the kernel finds it, to the last bit.
static inline Vec fluid_lattice_velocity(const Fluid *f, int column, int row, Vec body,
                                         double drag) {
    Vec u = vec_step(fluid_momentum_at(f, column, row), 0.5, body);
    return drag > 0 ? vec_scale(u, fluid_kept_at(f, fluid_node(f, column, row), drag)) : u;
}
