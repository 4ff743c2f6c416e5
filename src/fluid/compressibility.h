// Keeps the fluid incompressible.
//
// In the lattice Boltzmann method a pressure spreads only as fast as sound, so a long channel
// stores fluid whenever its pressure changes. A pressure correction, as in Chorin's projection,
// takes that away: Poisson's equation gives the pressure that would carry off what a step has
// stored, and a part of that is added. A coarse grid will do, since sound crosses an element in a
// few steps. A steady flow stores nothing, and so is not altered.
#pragma once

#include "fluid/lattice.h"

// Whether the next step is to be measured. The correction acts only while it is needed.
bool compressibility_is_watched(const Lattice *l, const World *w);
// Before such a step and after it. The first is false if out of memory.
bool compressibility_prepare(Lattice *l, World *w);
void compressibility_correct(Lattice *l, World *w, bool for_cells);

// Whether the flow changes too fast for the correction, so that the step must be shorter; and
// whether it may be longer.
static inline bool compressibility_is_high(const Fluid *f) {
    return f->compressibility + fabs(f->yielding) > 0.008;
}
static inline bool compressibility_is_low(const Fluid *f) {
    return f->compressibility + fabs(f->yielding) < 0.0015;
}
