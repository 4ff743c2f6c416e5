// How one step turns forces into velocities and positions.
#pragma once

#include "model/box.h"

// v becomes keep * v + gain * acceleration, which is exact under drag and a constant force.
typedef struct {
    double keep, gain;
} Kick;

// Velocity Verlet, cut where one pass over memory can do it all: the half kick that closes the last
// step, damping for both halves, the half kick that opens this step, and the drift.
typedef struct {
    Kick close, open;
    double kick_time;       // for which the forces act, in both kicks
    double lag;             // by which the velocities trail the positions afterwards
    double overdamped_drag; // not 0 if damping shares the load with this drag instead
    double dt;
    Strain strain;       // of the box in this step, which carries the cells
    Strain shear_rate;   // the flow that it makes within a cell
    double dashpot_heat; // the variance of a dashpot's thermal force, over its coefficient
    // An implicit step wants only the forces, and has a dt of 0. Its velocities change by
    // `per_time` for each length that a vertex moves, and friction's anchors are `elapsed` old.
    double per_time, elapsed;
} Motion;

// The two kicks as one.
static inline Kick motion_kick(const Motion *m) {
    return (Kick){m->open.keep * m->close.keep, m->open.keep * m->close.gain + m->open.gain};
}
