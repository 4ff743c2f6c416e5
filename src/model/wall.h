// A wall: a path with a skin, placed by a rigid body.
#pragma once

#include "model/body.h"
#include "model/curve.h"
#include "model/seams.h"

typedef enum { SIDE_NONE, SIDE_LEFT, SIDE_RIGHT, SIDE_BOTTOM, SIDE_TOP } BoxSide;

typedef struct {
    Body body;
    double thickness, friction, adhesion;
    bool solid;           // it is closed, and no cell may be inside it
    BoxSide side;         // of the box, if the wall follows one
    double surface_speed; // at which its surface runs along the path
    int group;            // the id of the group that carries it, or 0
    Pose seat;            // its pose when it joined that
    Curve *curve;         // NULL unless a formula gives its path
    Path path;
    // The sum of how far its outline went at most in each change of shape. While this stays the
    // same, so do its outline and its pieces.
    double morphed;
    Seams seams;
    Frame frame; // of the body's pose
} Wall;

// A wall with a curve is sampled at `time`, and has no use for `def`.
bool wall_init(Wall *wall, const PathDef *def, double time, const Box *box, Error *err);
void wall_free(Wall *wall);

// Each sets the shape of a move. A new shape must have the form and the point count of the old,
// and is reached in the time dt.
bool wall_aim_shape(const Wall *wall, Move *move, const PathDef *def, double dt, Error *err);
bool wall_aim_curve(const Wall *wall, Move *move, const Curve *curve, double time, Error *err);
bool wall_aim_at_box(const Wall *wall, Move *move, const Box *box, Error *err);

// Bounds how far the wall's outline goes in a move. A circle that spins in place goes nowhere.
double wall_travel(const Wall *wall, const Move *move);
double wall_arm(const Wall *wall); // the travel for each radian

// Fails if the move would make the wall too long for the box.
bool wall_check_move(const Wall *wall, const Move *move, const Box *box, Error *err);

// Takes the move. True if the wall's pieces no longer match those that it had.
bool wall_accept(Wall *wall, Move *move, const Box *box);

// The velocity of the surface by the point `at` of the wall's frame, in the world's directions: of
// its change of shape; of that and its surface speed; and of those and its rigid motion.
Vec wall_morph_velocity(const Wall *wall, int piece, Vec at);
Vec wall_own_velocity(const Wall *wall, int piece, Vec at);
Vec wall_velocity(const Wall *wall, int piece, Vec at);

static inline bool wall_is_rigid(const Wall *w) { return !w->path.moving && w->surface_speed == 0; }

// The length of its outline, and the mean of the squares of its distances from a point of its
// frame.
double wall_length(const Wall *wall);
double wall_spread2(const Wall *wall, Vec about);

static inline Bounds wall_bounds(const Wall *w) {
    return bounds_grow(frame_bounds_out(w->frame, w->path.bounds), w->thickness / 2);
}

// Its frame when it joined its group.
static inline Frame wall_seat_frame(const Wall *w) {
    return body_frame(&(Body){.pivot = w->body.pivot}, w->seat);
}

// The frame of one of the wall's periodic images.
static inline Frame wall_frame_at(const Wall *w, Vec shift) {
    return (Frame){w->frame.turn, vec_add(w->frame.shift, shift)};
}
