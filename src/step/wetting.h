// Drops that have come to adhere, by a setting or by nearing an adhesive wall.
#pragma once

#include "step/sim.h"

// Whether there is one that does not slide yet. False too if memory runs out.
bool sim_has_wetting_drop(Sim *sim);

// Makes them all slide, and stops those that have come to rub from doing so.
bool sim_note_wetting(Sim *sim, Error *err);
