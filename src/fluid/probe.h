// The fluid's velocity and pressure, in the world's units. Each needs lattice_measure first.
#pragma once

#include "fluid/lattice.h"

// In a wall's skin or inside a solid one, it is the wall's.
Vec fluid_velocity_at(const Lattice *l, const World *w, Vec p);
Vec fluid_velocity_roughly(const Lattice *l, const World *w, Vec p); // along straight lines
Vec fluid_node_velocity(const Lattice *l, const World *w, int column, int row);
// Over the whole box, with what cells have given it since its last step.
Vec fluid_mean_velocity(const Lattice *l, const World *w);
// The area that crosses a line in unit time, from its left to its right.
double fluid_flux(const Lattice *l, const World *w, Vec from, Vec to);

// The next two need this as well. Within a cell, the pressure is higher by the cell's own.
bool lattice_measure_pressures(Lattice *l, const World *w, Error *err);
double fluid_pressure_at(const Lattice *l, const World *w, Vec p);
double fluid_node_pressure(const Lattice *l, const World *w, int column, int row);
