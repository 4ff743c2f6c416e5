// Users' contact laws on the springs between cells and walls. A wall is no cell, so `b` reads as
// `a` does.
#pragma once

#include "force/contact_law.h"
#include "force/curvature.h"
#include "force/laws.h"
#include "force/wall_springs.h"

// A corner or an arc that presses on an edge has neither a vertex's properties nor a way to
// attract, and the barrier that guards a drop's edge is no contact.
bool law_suits_wall(const World *w, const CompiledLaw *law, const WallSpring *s);

// Makes the spring the first element of a batch, and gives it the variables that are its own, but
// for velocities and states. Returns its vertex: of an edge, the nearer end.
int wall_contact_describe(Batch *b, Elements *elements, const WallSpring *s);

// The contact that a spring has among these, or NULL.
const ContactState *wall_contact_find(const World *w, const ContactLists *lists,
                                      const WallSpring *s);

typedef struct {
    double slide;   // the force on the cell, to the left of the normal
    double damping; // bounds the slope of the force against the velocities
    double energy;  // of the laws, where the weight of the spring changes
} WallTug;

// Adds the laws to a spring. `velocity` is the cell's against the wall: along the normal, and to
// its left.
WallTug wall_laws_act(const Encounter *e, const WallSpring *s, Vec velocity, Spring *spring);

// For the Hessian. The first is but for its value, and does not suit a drop's chord. The second
// adds an energy that depends on the distance alone.
Coordinate wall_spring_distance(const TileForces *f, const WallSpring *s);
void wall_spring_curvature(const TileForces *f, const WallSpring *s, Spring spring);
