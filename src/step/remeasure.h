// Measures one cell again, in a world that has changed only in its constants since it was last
// measured. A script that reads each cell's stress and sets a constant from it then takes a time in
// proportion to the cells. The cell is a tile of its own, so it gets the bits that it would get in
// any other.
#pragma once

#include "step/sim.h"

// As sim_measure, but only for the cell's tally, forces, pressure and states of contacts, and for
// the tensions and states of the bonds that start on it.
bool sim_measure_cell(Sim *sim, int id, Error *err);

// These two go around a change to one cell, or to a bond that starts on it. The change must not
// move, add or remove a vertex, nor add a bond.
typedef struct {
    Sim *sim;
    int id;
    bool follows; // nothing but constants had changed before it
    uint64_t laws;
    Material was;
} Setting;

Setting setting_begin(Sim *sim, int id);
void setting_end(const Setting *setting);
