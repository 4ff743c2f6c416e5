// A world with the caches that advance and measure it. No cache affects a result.
#pragma once

#include "collide/overlaps.h"
#include "fluid/lattice.h"
#include "force/ledger.h"
#include "force/terms.h"
#include "model/storage.h"
#include "step/integrate.h"
#include "topology/surgery.h"

typedef struct Kinetics Kinetics; // see kinetics.h

typedef struct Implicit Implicit; // see bdf.c

void kinetics_free(Kinetics *k);
void implicit_free(Implicit *s);

// The cell or body with the largest value of something.
typedef struct {
    double value;
    int index;
} Extreme;

static inline void extreme_raise(Extreme *e, Extreme candidate) {
    if (candidate.value > e->value) *e = candidate;
}

// What an evaluation found out about the whole world.
typedef struct {
    Extreme rate;           // stiffness over mass: bounds the square of the highest frequency
    Extreme touching_rate;  // the same, as if every cell were in contact already
    Extreme speed_per_room; // speed over room
    Extreme body;           // a body's travel over its room
    double body_rate;       // the part of touching_rate that is due to loaded bodies
    double least_room;      // of any cell
    double first_touch;     // the stiffness that a body may meet at any moment
    double damping;         // the largest
    int folded;             // a cell whose left-out parts would cross, or -1
    bool plunged;           // such parts would come too close at once
    bool body_drag;         // a loaded body has a drag
    bool overflowed, lists_spent;
} Report;

// The step that is being tried.
typedef struct {
    double dt, end;
    Motion motion;
    double wanted;      // its length before it was stretched, or cut to land on a time
    double stretch;     // its length in Euler steps, if it is stretched, and else 1
    double longest;     // that the run allows an implicit one
    bool lands, solves; // the second if it is implicit
    int refused;        // attempts before it
    double box_jitter;  // the thermal part of the rate at which the barostat moves the box
    Barostat barostat;  // after it
    double box_speeds2; // what the barostat adds to the sum of StepLimits.speeds2
} Attempt;

// At least one of `motion` and `energies` is set.
typedef struct {
    Motion *motion;         // integrate into the trial, or for an implicit step keep the forces
    bool energies;          // keep tallies, and without a motion the forces too
    bool virial, touches;   // with energies
    bool frictionless;      // and without any other loss
    bool booked;            // with a motion: keep each cell's gains
    bool strained;          // and those by the box's strain too
    Curvatures *curvatures; // gets the second derivatives
} Evaluation;

typedef struct {
    World world;
    Trial trial;
    TermList terms;
    unsigned fixes; // a bit for each that is on: see fix.h
    uint64_t fixes_revision;
    uint64_t compatible; // the revision of the terms that was found to have no conflict
    Evaluation asked;    // while one is being made
    Neighbours neighbours;
    Nests nests;
    Sliding sliding;
    Revision wetting_noted;  // at which drops were last looked at for adhesion
    uint64_t tensions_noted; // the revision of the terms at which their tensions were
    OverlapSearch overlap_search;
    BondEnds bond_ends;
    Events events;      // that the script has yet to hear of
    Kinetics *kinetics; // made when first needed
    Implicit *implicit; // likewise
    Lattice lattice;
    ARRAY(Workspace) spaces;   // by thread
    ARRAY(TileLog) logs;       // by tile
    ARRAY(Report) reports;     // by tile
    ARRAY(StepLimits) limits;  // by cell
    ARRAY(CellGains) gains;    // by cell, after a booked evaluation
    Tally tally;               // after an evaluation with energies
    ARRAY(Response) on_bodies; // by body: what the cells exert
    ARRAY(int) pressed;        // the bodies for which that may not be zero
    uint64_t pressed_bodies;   // the revision of the bodies that those two are for
    Report report;
    Attempt attempt;
    double row_mass; // the default mass of a loaded body
    uint64_t row_mass_layout;
    VecArray force; // -grad U, after an evaluation with energies
    int force_capacity;
    uint64_t measured, levelled; // the state revisions that `force` and the trial's velocities hold
    uint64_t retuned;  // the one up to which only constants have changed since: see remeasure.h
    size_t remeasured; // cells, since the last such change
} Sim;

void sim_free(Sim *sim);
size_t sim_bytes(const Sim *sim); // roughly

static inline Features sim_features(const Sim *sim) {
    return sim->neighbours.layout == sim->world.revision.layout ? sim->neighbours.features
                                                                : world_features(&sim->world);
}

static inline Surgery sim_surgery(Sim *sim, Error *err) {
    return (Surgery){&sim->world, &sim->overlap_search, &sim->bond_ends, &sim->events, err};
}

// Forgets the last trial, and makes room for the next.
bool sim_clear_trial(Sim *sim, Error *err);

// Evaluates all forces at the present positions, tile by tile.
bool sim_evaluate(Sim *sim, Evaluation asked, Error *err);

// Its work on one tile; and whether a cell's energies, once they are tallied, are finite.
void sim_evaluate_tile(Sim *sim, Evaluation asked, Tile *tile, int thread);
bool sim_is_finite(const Sim *sim, int cell);

// Adds to what acts on a body, at the end of an evaluation.
void sim_react(Sim *sim, Reaction reaction);

// Spends a cell's slack on a move to the trial's positions in which no vertex goes further than
// `travel`.
void sim_spend_slack(Sim *sim, int cell, double travel, Report *report);
void sim_spend_margin(Sim *sim, int cell, double travel, Report *report); // for a rigid cell

// Each always fails, with a message that also names the body that is pressing on the cells.
bool sim_refuse(const Sim *sim, int cell, const char *trouble, const char *remedy, Error *err);
bool sim_refuse_fold(const Sim *sim, int cell, Error *err);

// An evaluation in which no time passes: it brings the trial's velocities level with the positions.
bool sim_dry_step(Sim *sim, bool booked, Error *err);

// Brings forces, tallies, the virial, on_bodies and the report up to date.
bool sim_measure(Sim *sim, Error *err);

// The sum over the cells of one of the numbers in their tallies.
double sim_tallied(const Sim *sim, size_t which);

// The velocities at the present time. The trajectory is not affected.
bool sim_velocities(Sim *sim, VecArray *velocity, Error *err);

// Brings world.velocity and the fields to the present time; call it before changing the world.
bool sim_level(Sim *sim, Error *err);

// Readies the world to move: checks what was placed by hand, and keeps storage in spatial order.
bool sim_prepare(Sim *sim, Error *err);
