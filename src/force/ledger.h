// Tells apart the forces of a booked step, by the budget's accounts.
//
// Kernels add friction and dashpots together with the springs. So a tile is worked out first
// without its losses, and then with one more each time: the differences are their forces.
#pragma once

#include "force/forces.h"

void ledger_begin(const TileForces *f);

// What is added to the forces from now on, or changed in them, belongs to this account.
void ledger_open(const TileForces *f, Account account);

// After the terms that have a stress have acted: the work that bodies and the box do against all of
// their forces. It is taken from the open account, and given to the next, which is then opened.
// With NO_ACCOUNT there is no next, and it is given to the walls and the box.
void ledger_pass(const TileForces *f, Account next);

// The forces before the account at `index` was opened; or the present ones, for one past the last.
VecArray ledger_forces(const TileForces *f, size_t index);

// The work of carrying a cell against the present forces and a `further` one on each vertex, for
// each unit of the box's strain.
SIMD_DECLARE(Strain, carrying_work, (const TileForces *f, const Cell *c, Vec further));
