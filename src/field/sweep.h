// Walls that pass over a field's points push its medium aside, as they would an ideal fluid.
#pragma once

#include "field/currents.h"

// The field has its new mesh, and the values that it had on the `old` one. False if out of memory.
bool field_sweep(Field *f, const Mesh *old, Currents *c, const World *w);
