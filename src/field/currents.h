// What crosses the sides of a mesh's squares in unit time, counted in squares.
#pragma once

#include "field/solver.h"
#include "fluid/lattice.h"

// An open link. Its flux goes to the right, or upward.
typedef struct {
    int from, to;
    double share; // as a MeshLink's
    double flux;
} Face;

// The side of a square that lies on an open side of the box. Its flux goes inward.
typedef struct {
    int point;
    BoxEdge edge;
    bool outlet; // it passes whatever the rest leaves over
    double flux;
} Opening;

typedef struct {
    ARRAY(Face) faces[2]; // along x, and along y
    ARRAY(Opening) openings;
    bool recycles;  // what comes in by a side that is not held is as it is there, and else clean
    double fastest; // the largest part of a square that leaves it in unit time
    double *volumes, *spare[3]; // scratch, by point
    Solver solver;
} Currents;

// Takes the memory for a mesh, if it has none yet. Free them after a failure too.
bool currents_open(Currents *c, const Mesh *m);
void currents_free(Currents *c);

static inline bool world_has_currents(const World *w) { return w->fluid || w->flow.on; }

// Each is false if out of memory. The first gives those of the world's fluid, whose lattice must
// have been measured, or of its flow. They go round the walls as those stand, and gather nowhere.
bool currents_measure(Currents *c, const Field *f, const Lattice *l, const World *w);
// The potential flow that evens c->volumes in unit time.
bool currents_to_even(Currents *c, const Field *f, const World *w);
