// What walls and groups of cells have in common: a rigid body that is held, driven or loaded.
#pragma once

#include "model/path.h"

enum { BODY_LABEL_SIZE = 80 };

// How far the pivot has moved and the body has turned; also the rates of those.
typedef struct {
    Vec shift;
    double angle;
} Pose;

static const Pose NO_POSE = {{0, 0}, 0};

typedef struct {
    Vec force;
    double torque;
} Wrench;

typedef struct {
    bool slides, turns;
    Wrench wrench;
    Vec axis;               // a unit vector to slide along, or zero for any direction
    double mass;            // 0 for that of one row of the world's cells
    double drag;            // negative for the world's
    double pressure;        // along the axis
    double spring, torsion; // tie the body to its tether
} Load;

// How the value of a motion gives a pose.
typedef struct {
    Pose base, zero; // the body's pose, and the motion's value, at its start
    Vec arm;         // then, from the axis that it turns about to the body's pivot
    Pose value;      // at the end of the step that is being tried
} Steering;

// A body in a fluid.
typedef struct {
    Pose pose;       // at which the fluid has it, which trails its own by a small part of a spacing
    Wrench wrench;   // that the fluid exerts, until its next step
    Wrench raw[2];   // the same at its last two steps, before smoothing
    Pose velocity;   // of the body, at the last of those
    Wrench gathered; // the impulse toward the next one
    double mass;     // the least with which a loaded body follows that force stably
    double power;    // of the fluid on the surface of a wall, apart from its rigid motion
} Immersion;

// Where a body that hangs on springs would be without them. Motions move this in its place.
typedef struct {
    Pose pose, velocity;
} Tether;

typedef struct {
    int id;
    char label[BODY_LABEL_SIZE]; // how messages name it
    Vec pivot;                   // as built
    double gyration;             // the root mean square distance of the body from its pivot
    Pose pose;
    Vec offset;    // how far the box has carried it besides
    Pose velocity; // under a load it trails the pose, as the cells' velocities do
    Load load;
    Tether tether;
    Wrench varying; // what pressure and springs add to the load; each evaluation finds it afresh
    bool steered; // a motion sets steering.value before each step, and a load without springs waits
    Steering steering;
    Wrench impulse; // up to the time of the velocities
    double work;    // that it has done, but for that of `lagging`
    Pose lagging;   // half of its last step, whose work needs the next forces
    Immersion immersion;
} Body;

// Where the step that is being tried takes a body.
typedef struct {
    Pose pose, velocity;
    Vec offset;
    Tether tether;
    Path path;       // has points only if a wall is to change its shape
    double morph;    // bounds how far that takes its outline
    bool renumbered; // its pieces are not those that it has now
    bool listed;     // among the movers of its trial
} Move;

static inline Pose pose_step(Pose a, double s, Pose b) {
    return (Pose){vec_step(a.shift, s, b.shift), a.angle + s * b.angle};
}
static inline bool pose_is_zero(Pose p) { return p.shift.x == 0 && p.shift.y == 0 && p.angle == 0; }
static inline Wrench wrench_step(Wrench a, double s, Wrench b) {
    return (Wrench){vec_step(a.force, s, b.force), a.torque + s * b.torque};
}

static inline Pose steering_pose(const Steering *s, Pose value) {
    Pose move = pose_step(value, -1, s->zero);
    if (s->arm.x != 0 || s->arm.y != 0)
        move.shift = vec_add(move.shift, vec_sub(vec_turn(s->arm, vec_polar(move.angle)), s->arm));
    return pose_step(s->base, 1, move);
}

static inline bool body_is_sprung(const Body *b) {
    return b->load.spring > 0 || b->load.torsion > 0;
}
static inline bool body_is_loaded(const Body *b) {
    return (!b->steered || body_is_sprung(b)) && (b->load.slides || b->load.turns);
}
static inline Vec body_pivot(const Body *b) {
    return vec_add(b->pivot, vec_add(b->pose.shift, b->offset));
}

static inline Move move_nowhere(const Body *b) {
    return (Move){
        .pose = b->pose, .velocity = b->velocity, .offset = b->offset, .tether = b->tether};
}

static inline void move_drop_shape(Move *move) {
    if (move->path.points) path_free(&move->path);
    move->morph = 0, move->renumbered = false;
}

// From the body's present pose to the end of its move.
static inline Pose move_change(const Body *b, const Move *move) {
    Pose change = pose_step(move->pose, -1, b->pose);
    change.shift = vec_add(change.shift, vec_sub(move->offset, b->offset));
    return change;
}

// From the coordinates that the body was built in to the world's, after a further change of pose.
static inline Frame body_frame(const Body *b, Pose change) {
    Pose now = pose_step((Pose){vec_add(b->pose.shift, b->offset), b->pose.angle}, 1, change);
    Vec turn = vec_polar(now.angle);
    return (Frame){turn, vec_add(now.shift, vec_sub(b->pivot, vec_turn(b->pivot, turn)))};
}

// The part of a force, or of a velocity, that the load leaves the body free to follow.
static inline Pose load_free_part(const Load *load, Vec along, double about) {
    if (load->axis.x != 0 || load->axis.y != 0)
        along = vec_scale(load->axis, vec_dot(load->axis, along));
    return (Pose){load->slides ? along : (Vec){0, 0}, load->turns ? about : 0};
}

static inline Vec velocity_at(Pose velocity, Vec arm) {
    return vec_step(velocity.shift, velocity.angle, vec_perp(arm));
}

// The free parts of `loose` with the rest of `held`.
static inline Pose load_blend(const Load *load, Pose loose, Pose held) {
    Pose apart = pose_step(loose, -1, held);
    return pose_step(held, 1, load_free_part(load, apart.shift, apart.angle));
}

static inline Wrench body_load(const Body *b) { return wrench_step(b->load.wrench, 1, b->varying); }

// The load plus what the cells exert, where the body is free.
static inline Pose body_net_load(const Body *b, Wrench from_cells) {
    Wrench net = wrench_step(body_load(b), 1, from_cells);
    return load_free_part(&b->load, net.force, net.torque);
}
