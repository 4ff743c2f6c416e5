// The nodes near one wall, and where their links meet it.
#pragma once

#include "fluid/lattice.h"

// Where the fluid has a wall.
static inline Frame wetted_frame(const Wall *wall) {
    return body_frame(&wall->body, pose_step(wall->body.wetting.pose, -1, wall->body.pose));
}

// Nodes are tested a little aside, so that a wall along a row leaves it on one side.
static inline Vec nudged_point(const Fluid *f, int column, int row) {
    return vec_add(fluid_point(f, column, row), (Vec){0.618e-7 * f->h.x, 1e-7 * f->h.y});
}

// Replaces `out`, where a node may appear once for each image of the wall. False if out of memory.
bool boundary_find(Boundaries *out, const World *w, int wall);

// How far a wall's outline is from where the fluid has it.
double wall_wetted_travel(const Wall *wall);
// How far a change of pose moves a wall's outline. A belt or a wheel goes nowhere.
double wall_outline_travel(const Wall *wall, Pose change);
