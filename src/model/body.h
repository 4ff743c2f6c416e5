// What walls and groups of cells have in common: a rigid body that is held, driven or loaded.
#pragma once

#include "base/vec.h"

enum { BODY_LABEL_SIZE = 80 };

// How far the pivot has moved and the body has turned; also the rates of those.
typedef struct {
    Vec shift;
    double angle;
} Pose;

typedef struct {
    Vec force;
    double torque;
} Wrench;

typedef struct {
    bool slides, turns;
    Wrench wrench;
    Vec axis;    // a unit vector to slide along, or zero for any direction
    double mass; // 0 for that of one row of the world's cells
    double drag; // negative for the world's
} Load;

// How the value of a motion gives a pose.
typedef struct {
    Pose base, zero; // the body's pose, and the motion's value, at its start
    Vec arm;         // then, from the axis that it turns about to the body's pivot
    Pose value;      // at the end of the step that is being tried
} Steering;

typedef struct {
    int id;
    char label[BODY_LABEL_SIZE]; // how messages name it
    Vec pivot;                   // as built
    double gyration;             // the root mean square distance of the body from its pivot
    Pose pose;
    Vec offset;    // how far the box has carried it besides
    Pose velocity; // under a load it trails the pose, as the cells' velocities do
    Load load;
    bool steered; // a motion sets steering.value before each step, and the load waits
    Steering steering;
    Wrench impulse; // up to the time of the velocities

    // The move that is being tried.
    Pose next, next_velocity;
    Vec next_offset;
} Body;

static inline Pose pose_step(Pose a, double s, Pose b) {
    return (Pose){vec_step(a.shift, s, b.shift), a.angle + s * b.angle};
}
static inline Wrench wrench_step(Wrench a, double s, Wrench b) {
    return (Wrench){vec_step(a.force, s, b.force), a.torque + s * b.torque};
}

static inline Pose steering_pose(const Steering *s, Pose value) {
    Pose move = pose_step(value, -1, s->zero);
    if (s->arm.x != 0 || s->arm.y != 0)
        move.shift = vec_add(move.shift, vec_sub(vec_turn(s->arm, vec_polar(move.angle)), s->arm));
    return pose_step(s->base, 1, move);
}

static inline bool body_is_loaded(const Body *b) {
    return !b->steered && (b->load.slides || b->load.turns);
}
static inline Vec body_pivot(const Body *b) {
    return vec_add(b->pivot, vec_add(b->pose.shift, b->offset));
}

// From the present pose to the next.
static inline Pose body_move(const Body *b) {
    Pose move = pose_step(b->next, -1, b->pose);
    move.shift = vec_add(move.shift, vec_sub(b->next_offset, b->offset));
    return move;
}

// From the coordinates that the body was built in to the world's, at the part s of the move.
static inline Frame body_frame(const Body *b, double s) {
    Pose now = {vec_add(b->pose.shift, b->offset), b->pose.angle};
    if (s > 0) now = pose_step(now, s, body_move(b));
    Vec turn = vec_polar(now.angle);
    return (Frame){turn, vec_add(now.shift, vec_sub(b->pivot, vec_turn(b->pivot, turn)))};
}

static inline void body_stay(Body *b) {
    b->next = b->pose;
    b->next_offset = b->offset;
}

// The part of a force, or of a velocity, that the load leaves the body free to follow.
static inline Pose load_free_part(const Load *load, Vec along, double about) {
    if (load->axis.x != 0 || load->axis.y != 0)
        along = vec_scale(load->axis, vec_dot(load->axis, along));
    return (Pose){load->slides ? along : (Vec){0, 0}, load->turns ? about : 0};
}

// The load plus what the cells exert, where the body is free.
static inline Pose body_net_load(const Body *b, Wrench from_cells) {
    Wrench net = wrench_step(b->load.wrench, 1, from_cells);
    return load_free_part(&b->load, net.force, net.torque);
}
