// The tension of a junction: what a laser that cut it would release.
#pragma once

#include "collide/junctions.h"

// Both need two drops or tissue cells that touch, and no law that pulls along them. They use
// `scratch` for their searches.
bool junction_tension(Junctions *scratch, const World *w, const Cell *a, const Cell *b,
                      double *tension, Error *err);
bool junction_hold(Junctions *scratch, World *w, Cell *a, Cell *b, double tension, Error *err);
