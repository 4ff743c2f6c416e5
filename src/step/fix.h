// The fixes: whatever acts in a step besides the force terms. The word is that of LAMMPS.
#pragma once

#include "step/sim.h"

// Each is the Fix NAME_fix, in fix_NAME.c. Within a stage they act in this order.
#define FIXES(FIX)                                                                                 \
    FIX(sliding)                                                                                   \
    FIX(wetting)                                                                                   \
    FIX(curves)                                                                                    \
    FIX(fluid)                                                                                     \
    FIX(loads)                                                                                     \
    FIX(fields)                                                                                    \
    FIX(barostat)                                                                                  \
    FIX(budget)                                                                                    \
    FIX(deform)                                                                                    \
    FIX(pins)                                                                                      \
    FIX(rates)                                                                                     \
    FIX(states)                                                                                    \
    FIX(breaking)                                                                                  \
    FIX(headings)                                                                                  \
    FIX(plasticity)                                                                                \
    FIX(growth)                                                                                    \
    FIX(remeshing)                                                                                 \
    FIX(holds)

// The steps of a fix that takes its own, on whose ends the world's must land.
typedef struct {
    double dt, left;
} Cadence;

typedef bool Stage(Sim *sim, Error *err);
typedef void TileStage(const TileForces *f);

// The stages, in the order of a step. Any may be NULL.
typedef struct {
    // Asked when revision.terms has changed.
    bool (*is_on)(const World *w, const Features *features);
    Cadence (*cadence)(const World *w);
    // Caps the next step, if that is automatic. It does not enter the choice of later ones.
    double (*longest_dt)(const Sim *sim);

    // Before each attempt is planned. A failure, which a signal may cause, changes nothing.
    Stage *pre_step;
    // Changes the cells' constants over a time. That is done after an explicit step, and before the
    // forces of an implicit one, which may put the cells back.
    void (*ahead)(World *w, double dt);
    // Around each evaluation: those of sim->asked. The first may ask for more.
    Stage *pre_force, *post_force;
    // Around the integration of each tile. Tiles run in parallel.
    TileStage *pre_integrate, *post_integrate;
    // May move the trial further, and then updates sim->attempt.motion and the report.
    Stage *adjust;
    // The attempt has passed the guards. This is the last chance to stop the run before it.
    Stage *check;
    // The step is taken. The first still sees the old positions, and the second the new ones.
    void (*accept)(Sim *sim), (*post_move)(Sim *sim);
    // The world is whole again, and may be changed.
    Stage *end_of_step;

    // Before a script changes the world. Features take a pass over the cells, which no one change
    // should cost, so a fix that has this stage must answer is_on without them.
    Stage *pre_change;
} Fix;

#define DECLARE_FIX(name) extern const Fix name##_fix;
FIXES(DECLARE_FIX)

// Brings sim->fixes up to date, and returns it: a bit for each fix that is on.
unsigned fixes_on(Sim *sim);
const Fix *fixes_next(unsigned *left); // takes the first of them away

// Each runs one stage. The first stops at a failure.
#define FIXES_RUN(sim, stage, err) fixes_run(sim, offsetof(Fix, stage), err)
#define FIXES_CALL(on, stage, argument)                                                            \
    for (unsigned left = (on); left;) {                                                            \
        const Fix *fix = fixes_next(&left);                                                        \
        if (fix->stage) fix->stage(argument);                                                      \
    }
bool fixes_run(Sim *sim, size_t stage, Error *err);
bool fixes_before_change(Sim *sim, Error *err);

// Runs the stage `ahead`; with a dt of 0, only tells whether any fix has it.
bool fixes_ahead(Sim *sim, double dt);

// Both are infinite if no fix has steps of its own.
Cadence fixes_cadence(Sim *sim);
double fixes_longest_dt(Sim *sim);
