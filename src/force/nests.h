// What the fluid of a host does to the host and to its contents. They may be in different tiles, so
// this is measured before any tile runs.
#pragma once

#include "model/world.h"

typedef struct {
    double area;
    double overfill;                   // as cell_overfill gives it
    double pressure;                   // of the fluid around the cell
    double k_area;                     // adds to the cell's own, in the bound on its stiffness
    double displaced_mass, borne_mass; // of fluid: by the cell, and by its contents
} Nest;

typedef ARRAY(Nest) Nests; // by cell

// The world must be compact. False if out of memory.
bool nests_measure(Nests *nests, const World *w, int threads);

// The same for the cells that share their outermost host with this one.
void nests_remeasure(Nests *nests, const World *w, const Cell *c);
