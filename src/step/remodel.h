// What cells do to themselves as time passes: they turn, yield and grow.
#pragma once

#include "step/sim.h"

// Before a step is accepted: fails if a cell cannot go on growing.
bool remodel_check(Sim *sim, Error *err);
void remodel(Sim *sim, double dt);
