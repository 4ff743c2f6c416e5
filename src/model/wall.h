// A wall: a path with a skin, placed by a rigid body.
#pragma once

#include "model/body.h"
#include "model/path.h"

typedef enum { SIDE_NONE, SIDE_LEFT, SIDE_RIGHT, SIDE_BOTTOM, SIDE_TOP } BoxSide;

typedef struct {
    Body body;
    double thickness, friction, adhesion;
    BoxSide side; // of the box, if the wall follows one
    Path path;
    Path next_path; // has points only while a new shape is being tried
    Frame frame;    // of the body's pose
} Wall;

bool wall_init(Wall *wall, const PathDef *def, const Box *box, Error *err);
void wall_free(Wall *wall);

// Each sets the shape to be tried. A new shape must have the form and the point count of the old.
bool wall_aim_shape(Wall *wall, const PathDef *def, Error *err);
bool wall_aim_at_box(Wall *wall, const Box *box, Error *err);

// Bounds how far the wall's outline goes in the move that is being tried, and the part of that
// which is due to the change of shape. A circle that spins in place goes nowhere.
double wall_travel(const Wall *wall);
double wall_morph(const Wall *wall);
double wall_arm(const Wall *wall); // the travel for each radian

// Fails if the move would make the wall too long for the box.
bool wall_check_move(const Wall *wall, const Box *box, Error *err);

// Takes the move. True if the wall's pieces no longer match those that it had.
bool wall_accept(Wall *wall, const Box *box);

static inline Bounds wall_bounds(const Wall *w) {
    Bounds b = w->path.tree[1];
    return bounds_grow(bounds_turned(b, w->frame.turn, frame_out(w->frame, bounds_center(b))),
                       w->thickness / 2);
}

// The frame of one of the wall's periodic images.
static inline Frame wall_frame_at(const Wall *w, Vec shift) {
    return (Frame){w->frame.turn, vec_add(w->frame.shift, shift)};
}
