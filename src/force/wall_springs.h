// The springs between walls and the cells of a tile. wall.c finds them, in the wall's own frame,
// and wall_springs.c makes them act.
#pragma once

#include "force/forces.h"
#include "model/spline.h"

typedef struct {
    const WallCandidate *candidate;
    Frame frame;        // of the wall, which the points below are in
    double along;       // the cell's edge
    Vec at, gap;        // the point of the wall, and the way from there to the cell
    const Vec *focus;   // the point about which the normal turns; NULL on a flat side
    double range, sign; // on a curve, the second is also a weight
    bool of_vertex; // the first of the edge, which may adhere; else the wall presses on the edge
    const Chord *chord; // not NULL if it presses on this, of a drop's spline, in place of the edge
} WallSpring;

// Where it acts along the cell's edge.
static inline double wall_spring_place(const WallSpring *s) {
    return s->chord ? (s->chord->index + s->along) / SPLINE_CHORDS : s->along;
}

typedef void WallVisitor(const TileForces *f, const WallSpring *spring);

void wall_springs_visit(const TileForces *f, WallVisitor *visit);
// With those that are further off by up to this part of their cell's margin.
void wall_springs_foresee(const TileForces *f, WallVisitor *visit, double ahead);

// One edge of a cell, from a to b, at one image of a wall.
typedef struct {
    const TileForces *forces;
    const WallCandidate *candidate;
    const Cell *cell;
    const Wall *wall;
    Frame frame;
    Vec a, b;
    int index_a, index_b; // in the workspace
    double range, stiffness;
    double sticky;      // how much further adhesion reaches
    double reach;       // of a vertex, with that and with laws
    double ahead;       // as in wall_springs_foresee
    double stray;       // how far a drop's spline may be from the edge
    double growth;      // the relative rate at which the weight of its springs changes
    bool loaded;        // the wall yields to the cells
    bool survey;        // only the wetting is wanted
    WallVisitor *visit; // is shown the springs, in place of their acting
} Encounter;

// The spring must be within reach.
void wall_spring_act(const Encounter *e, const WallSpring *spring);

// The dashpots of the edge's first vertex, which is nearest to the wall at `at`. A vertex that the
// smooth law counts twice, and takes away once, must have only one.
void wall_dashpot_act(const Encounter *e, Vec at);
