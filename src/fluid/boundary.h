// The nodes near one wall, and where their links meet it. Walls are named by their indices.
#pragma once

#include "fluid/lattice.h"

// Where the fluid has a wall.
static inline Frame wetted_frame(const Wall *wall) {
    return body_frame(&wall->body, pose_step(wall->body.immersion.pose, -1, wall->body.pose));
}

// Nodes are tested a little aside, so that a wall along a row leaves it on one side.
static inline Vec nudged_point(const Fluid *f, int column, int row) {
    return vec_add(fluid_point(f, column, row), (Vec){0.618e-7 * f->h.x, 1e-7 * f->h.y});
}

// Gives the fluid an outline for each wall and no other, and brings one level with its wall. The
// rest need the first. Both are false if out of memory.
bool outlines_fit(const World *w);
bool outline_follow(const World *w, int wall);

// Replaces `out`, where a node may appear once for each image of the wall. False if out of memory.
bool boundary_find(Boundaries *out, const World *w, int wall);
bool wetted_wall_holds(const World *w, int wall, Vec p); // it is solid, and p is within it

// How far a wall's outline is from where the fluid has it; infinite if it has other pieces.
double wall_wetted_travel(const World *w, int wall);
// How far a change of pose moves a wall's outline. A belt or a wheel goes nowhere.
double wall_outline_travel(const Wall *wall, Pose change);
// The most that its velocity has changed since the fluid's last step. With `note`, that is now.
double wall_velocity_change(const World *w, int wall, bool note);
