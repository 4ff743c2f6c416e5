// Moving walls, groups and the box. A move is first set up in the trial, then judged, and
// only then accepted.
#pragma once

#include "step/sim.h"

// Before the evaluation of a step: what is prescribed. Sets the motion's strain and shear_rate.
bool bodies_prescribe(Sim *sim, Motion *motion, Error *err);

// The last part of that, for when the trial's box has changed again.
bool bodies_follow_box(Sim *sim, Motion *motion, Error *err);

// After the evaluation: what loads do, and what all of it means for the report.
void bodies_respond(Sim *sim, const Motion *motion);

// Moves groups' cells into the trial and spends the lists' slack. Returns the body that uses
// the largest part of the room that it has.
Extreme bodies_carry(Sim *sim, Strain strain, Report *report);

// After the positions have been swapped. The bodies' impulses gain `impulse_time` of their forces.
void bodies_accept(Sim *sim, double impulse_time);

// At the present time, from the forces of the last asked. bodies_level stores them in each body.
Pose body_velocity(Sim *sim, int index);
Wrench body_impulse(const Sim *sim, int index);
double body_work_done(const Sim *sim, int index);
void bodies_level(Sim *sim);

// Those with which a load moves it.
double body_mass(Sim *sim, int index);
double body_drag(const World *w, const Body *b);

// The largest net force on a loaded body, with a torque taken at its radius of gyration.
double bodies_max_force(const Sim *sim);

// Bounds how far any part of a body goes for each radian that it turns.
double body_arm(const World *w, int index);

// Between these two, set moves in the trial. They are made at once, unless something would pass
// through a cell or a wall; the message then names `body` and ends with `remedy`.
bool bodies_begin_jump(Sim *sim, Error *err);
bool bodies_jump(Sim *sim, const Body *body, const char *remedy, Error *err);

// Such a jump to a pose; or as far toward it as can cross nothing, in the directions that a load
// does not leave free.
bool body_set_pose(Sim *sim, int index, Pose pose, Error *err);
bool body_approach(Sim *sim, int index, Pose goal, bool *arrived, Error *err);

// Changes the box at once, with the centres of free cells and the walls on its sides.
bool sim_set_box(Sim *sim, Vec size, double shear, Error *err);

// The moving or loaded body that the cells push hardest, or NULL.
const Body *bodies_pressing(const Sim *sim);
