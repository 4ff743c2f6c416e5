// Time: choosing a step, taking it, and refusing one that would let anything through.
#pragma once

#include "step/sim.h"

static const double ROOM_AIM = 0.4; // of its room that the fastest vertex is meant to use in a step
static const double ROOM_LIMIT = 0.8; // beyond which the step is taken again
static const double PER_RATE = 0.05;  // of the time in which a cell grows, yields or turns

// Stepping ends at the first of these, at an event or at a signal.
typedef struct {
    double until; // a time to land on exactly
    double pause; // a time to reach or pass
    int64_t steps;
    double seconds; // on the clock
    double idle_dt; // 1/1024 of the run, or 0 if that has no set end
    // Implicit steps land on `due` if two of them would pass it by more than `leeway`, unless that
    // is 0.
    double due, leeway;
} RunLimits;

// On failure the world is as it was after the last good step.
bool sim_advance(Sim *sim, RunLimits run, Error *err);

// One attempt at a step, in two parts, between which bodies and the box can be given their aims for
// the time sim->attempt.end. A refused attempt leaves the world as it was, and the next is shorter.
bool sim_plan(Sim *sim, const RunLimits *run, Error *err);
bool sim_try(Sim *sim, bool *taken, Error *err);

// The largest step that is sure to be stable now, and the one that the next step will try.
bool sim_stable_dt(Sim *sim, double *dt, Error *err);
bool sim_planned_dt(Sim *sim, double *dt, Error *err);

// How many of its Verlet steps would fit in the longest that an implicit one could be now; 0 if the
// world does not suit those.
bool sim_headroom(Sim *sim, double *steps, Error *err);

// The longest stable step for a stiffness over a mass.
double stability_limit(const World *w, double rate);
