// The loads on bodies that depend on where things are: springs, and pressures on walls.
#pragma once

#include "model/world.h"

// What they add to a body's constant load.
Wrench load_varying(const World *w, int index);
