// The springs that only an implicit step's matrix has: those of friction, dashpots, adhesion, fold
// barriers and bonds' dampers. It also foresees walls. Each is false if memory runs out.
#pragma once

#include "force/gaps.h"
#include "step/springs.h"

// Adds to the stiffness of a gap's own spring, and files one across it.
bool step_springs_of_gap(Springs *s, const Sim *sim, const Gap *gap, bool disks, Likeness likeness,
                         LinearSpring *own);
bool step_springs_of_tile(Springs *s, Sim *sim, const Tile *tile, Likeness likeness);
bool step_springs_of_bonds(Springs *s, const World *w, Likeness likeness);
