// Whether a world takes explicit steps or implicit ones. The overdamped method takes whichever are
// cheaper, and tries the others now and then. It counts work and not seconds, so that the choice is
// the same in every run.
#pragma once

#include "step/sim.h"

bool sim_solves(const Sim *sim);

// After each attempt, with its work in evaluations of the forces. `longest` is the step that all
// but the stiffness would allow. False if memory runs out.
bool choice_note(Sim *sim, double work, bool taken, double longest);
