// A world with the caches that advance and measure it. No cache affects a result.
#pragma once

#include "collide/census.h"
#include "step/integrate.h"

// The cell with the largest value of something.
typedef struct {
    double value;
    int cell;
} Extreme;

// What a sweep found out about the whole world.
typedef struct {
    Extreme rate;      // stiffness over mass: bounds the square of the highest frequency
    Extreme wary_rate; // the same, as if every cell were in contact already
    Extreme haste;     // speed over room
    double damping;    // the largest
    int folded;        // a cell whose left-out parts would cross, or -1
    bool overflowed, lists_spent;
} Report;

typedef struct {
    Vec force;
    double torque;
} Wrench;

typedef struct {
    World world;
    Neighbours neighbours;
    Census census;
    ARRAY(Workspace) spaces; // by thread
    ARRAY(TileLog) logs;     // by tile
    ARRAY(Report) reports;   // by tile
    ARRAY(Watch) watch;      // by cell
    ARRAY(Tally) tally;      // by cell, after a sweep with energies
    ARRAY(Wrench) on_walls;  // by wall: what the cells exert
    Report report;
    Field force; // -grad U, after a sweep with energies
    int force_capacity;
    uint64_t measured, levelled; // the state revisions that `force` and next_velocity hold
} Sim;

void sim_free(Sim *sim);
size_t sim_bytes(const Sim *sim); // roughly

// Exactly one of `motion` and `energies` is set.
typedef struct {
    const Motion *motion; // integrate into next_velocity and next_position
    bool energies;        // keep forces and tallies
    bool virial, touches; // with energies
} Sweep;

// Evaluates all forces at the present positions, tile by tile.
bool sim_sweep(Sim *sim, Sweep sweep, Error *err);

// Spends a cell's slack on a move to next_position in which no vertex goes further than `travel`.
void sim_spend_slack(Sim *sim, int cell, double travel, Report *report);
bool sim_refuse_fold(const Sim *sim, int cell, Error *err); // always fails

// Brings forces, tallies, the virial, on_walls and the report up to date.
bool sim_measure(Sim *sim, Error *err);

// The velocities at the present time. The trajectory is not affected.
bool sim_velocities(Sim *sim, Field *velocity, Error *err);

// Makes world.velocity the velocities at the present time; call it before changing the world.
bool sim_level(Sim *sim, Error *err);

// Readies the world to move: checks what was placed by hand, and keeps storage in spatial order.
bool sim_prepare(Sim *sim, Error *err);
