// Resamples the sliding outlines that need it, by the contacts that the last evaluation found.
#pragma once

#include "step/sim.h"

// Whether it would change any. False too if memory runs out.
bool sim_wants_evening(Sim *sim);

// With `urgent`, only those with an edge that has collapsed.
bool sim_even_out(Sim *sim, bool urgent, Error *err);
