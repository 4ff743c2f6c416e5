// Fills the cells' insides on the lattice.
#pragma once

#include "model/world.h"

// A value within a cell, or around them all for NULL.
typedef double CellValue(const World *w, const Cell *c);

// Gives each node the mean of the value over its square.
void paint_cells(double *grid, const World *w, CellValue *value);
