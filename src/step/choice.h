// Whether a world takes explicit steps or implicit ones. The overdamped method takes whichever are
// cheaper, and tries the others now and then. It counts work and not seconds, so that the choice is
// the same in every run.
#pragma once

#include "step/sim.h"

bool sim_solves(const Sim *sim);
bool sim_may_solve(const Sim *sim); // now or later

// Goes back to the stages, if they are open to the world and a wall is about to change its shape.
bool choice_withdraw(Sim *sim);

// From now on overdamped steps are to be implicit, since laws damp too much for the stages.
bool choice_insist(Sim *sim, Error *err);

// After each attempt, with its work in evaluations of the forces. `longest` is the step that all
// but the stiffness would allow. False if memory runs out.
bool choice_note(Sim *sim, double work, bool taken, double longest);
