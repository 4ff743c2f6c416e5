// Measurements of a world and of its cells. None of them changes its trajectory.
#pragma once

#include "model/cell.h"
#include "step/sim.h"

// measure_term_energy then has the others.
bool measure_energy(Sim *sim, Energy *energy, Error *err);

static inline double measure_term_energy(const Sim *sim, size_t part) { // of sim->terms.energies
    return sim_tallied(sim, FIRST_ENERGY + part);
}

// The virial: stress times area, with tension positive.
typedef struct {
    double xx, yy, xy;
} Virial;

// The world's is the sum of the cells'. `kinetic` adds the momentum that the vertices carry.
bool measure_virial(Sim *sim, bool kinetic, Virial *virial, Error *err);
bool measure_cell_virial(Sim *sim, int id, bool kinetic, Virial *virial, Error *err);

// The mean of r r over the area inside an outline, with r measured from its centroid.
typedef struct {
    double xx, yy, xy;
} ShapeTensor;

ShapeTensor measure_shape(const Ring *outline);

// The largest net force on a free vertex or a loaded body, gravity and outside forces included.
bool measure_max_force(Sim *sim, double *force, Error *err);

double measure_covered_area(const World *w, bool skin);

// The largest factor by which every cell can grow about its centre with nothing crossing.
bool measure_safe_growth(Sim *sim, double *factor, Error *err);
