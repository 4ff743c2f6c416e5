// What outlines do of themselves between steps: they coalesce, pinch off and are remeshed.
#pragma once

#include "step/sim.h"

static inline Surgery sim_surgery(Sim *sim, Error *err) {
    return (Surgery){&sim->world, &sim->overlap_search, &sim->events, err};
}

// After each step. It fails only for want of memory, or past a limit of the world's size.
bool habits_follow(Sim *sim, Error *err);

// Before a step is accepted: lists the bonds that it breaks among the events.
bool note_broken_bonds(Sim *sim, Error *err);
