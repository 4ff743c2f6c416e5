// The caches of a world's rates and fields, and what measurements see of those that trail it.
#pragma once

#include "kinetics/prompt.h"
#include "kinetics/trailing.h"
#include "step/sim.h"

struct Kinetics {
    Plans plans;
    Prompt prompt;
    Trailing trailing;
};

// With plans for the present laws. This and the next two return NULL after a failure.
Kinetics *sim_kinetics(Sim *sim, Error *err);

// As they are at the world's time, until it changes. The second is the storage of a property, in
// which cells may have moved.
const Field *sim_fields_now(Sim *sim, Error *err);
const double *sim_property_now(Sim *sim, int row, Error *err);

// Constants then follow the properties that drive them. After a failure before that, which a signal
// may cause, the world is as it was.
bool sim_catch_up(Sim *sim, Error *err);
