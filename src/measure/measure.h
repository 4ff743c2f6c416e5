// Sums over a whole world. None of them changes its trajectory.
#pragma once

#include "step/sim.h"

typedef struct {
    double edge, bend, area, tension, contact, wall, adhesion, gravity, kinetic;
} Energy;

bool measure_energy(Sim *sim, Energy *energy, Error *err);

// The virial: stress times area, with tension positive.
typedef struct {
    double xx, yy, xy;
} Virial;

bool measure_virial(Sim *sim, Virial *virial, Error *err);

// The largest net force on a free vertex or a loaded body, gravity and outside forces included.
bool measure_max_force(Sim *sim, double *force, Error *err);

double measure_covered_area(const World *w, bool skin);

// The largest factor by which every cell can grow about its centre with nothing crossing.
bool measure_safe_growth(Sim *sim, double *factor, Error *err);
