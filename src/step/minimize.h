// Descent to a state in which forces balance. Time does not pass, and cells end at rest.
#pragma once

#include "step/sim.h"

typedef enum { MINIMIZE_LBFGS, MINIMIZE_FIRE, MINIMIZE_OVERDAMPED } Minimizer;

typedef struct {
    Minimizer method;
    double force_tol;
    int64_t max_steps;   // force evaluations after the first
    bool loads;          // whether gravity and outside forces count, and loaded bodies move
    double energy_floor; // if above 0, a smaller energy ends the descent, as converged
    double contact_tol;  // forces also balance below this times the root of the contact energy
    // If set, the descent first tries `lead` times the move in `trail`, and leaves its own move
    // there.
    Buffer *trail;
    double lead;
    bool barostat;   // whether a box that holds a pressure moves
    bool to_minimum; // a balance of forces is tried for a saddle
} MinimizeDef;

typedef struct {
    bool converged;
    int64_t evaluations;
    double max_force, energy; // the second as Landscape has it
    bool fell;                // the energy did, by more than round-off
} Minimum;

// Running out of steps, stalling in round-off and a signal all end it unconverged, but not failed.
bool sim_minimize(Sim *sim, MinimizeDef def, Minimum *result, Error *err);

// The force that deforms the stiffest cell by about one edge.
double world_force_scale(const World *w);
