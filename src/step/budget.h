// Keeps the energy budget. Each account is the work of its own forces, so nothing is a remainder.
//
// In a step, a force works over the mean of the velocities before and after the kick. What changes
// at one instant, such as a rest shape, is booked as the difference in energy that it makes.
#pragma once

#include "step/sim.h"

static inline bool budget_is_on(const World *w) { return w->books.budgets.count > 0; }

// Returns the id of a new budget, or 0 after a failure.
int budget_add(Sim *sim, Error *err);
void budget_remove(World *w, Budget *budget);
Budget *world_budget(const World *w, int id); // NULL if there is none

// At the present time. The trajectory is not affected.
bool budget_balance(Sim *sim, BudgetState *balance, Error *err);

// Call before a fix changes the world's energy. From now until the next call, or the next step, all
// such changes go to the account. It does nothing without a budget.
void budget_before(Sim *sim, Account account);

// The energy that is stored where the world is, whose velocities must be level.
bool budget_energy(Sim *sim, double *energy, Error *err);

// The rest is for fix_budget.c. The first books the last evaluation, which must have been booked.
void budget_accept(Sim *sim, const Motion *motion);
// Books the half step that brings the velocities level, and begins a script's changes.
void budget_level(Sim *sim);
// Finds each cell's gains by its motion, once the tile has been integrated.
SIMD_DECLARE(void, budget_tile, (const TileForces *f));
