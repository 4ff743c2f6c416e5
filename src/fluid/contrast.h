// An outline between two viscosities.
//
// A marker's weights reach into both fluids, and the thinner one would yield too much to its force.
// So the markers lie a part of a spacing into the more viscous one, and the outline's own turning
// and stretching carry their velocities back to the vertices.
#pragma once

#include "fluid/lattice.h"

// The viscosity within a cell, or around it for NULL.
double viscosity_within(const World *w, const Cell *c);

typedef struct {
    double offset; // of the markers, outward and in spacings
    double slip;   // for a unit of force along a unit of outline, times viscosity / spacing
} Contrast;

// The viscosity in `slip` is the fluid's own.
Contrast contrast_at(const World *w, const Cell *c);

// Room for an outline's markers.
typedef struct {
    double x[MAX_VERTICES + MAX_LANES], y[MAX_VERTICES + MAX_LANES];
    Vec levers[MAX_VERTICES];
    double spread[MAX_VERTICES]; // the markers' chord over the vertices', squared
    int reach; // a chord spans this many edges to each side: about a spacing, however fine they are
    bool used; // else they are the vertices
} Offsets;

// A marker for each vertex.
Ring offset_ring(const Lattice *l, const World *w, const Cell *c, Offsets *room);
// From the markers' velocities to the vertices', in place. That is exact for a rigid motion.
void offsets_carry_velocities(const Offsets *o, const Ring *ring, VecArray velocities);
// The transpose, which thus keeps the net force and the torque.
void offsets_carry_forces(const Offsets *o, const Ring *ring, VecArray forces, VecArray out);
