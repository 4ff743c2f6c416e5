// Implicit steps, by the backward differentiation formula of second order (BDF2) with a varying
// step. It is L-stable, so it damps the vibrations that it does not resolve. The first step after a
// change to the world is backward Euler.
//
// A step's error is estimated from how far its move is from the predicted one. That difference is
// passed through the step's own matrix, as Shampine proposed, so that stiff modes, which only
// follow the slow ones, do not count.
#pragma once

#include "step/iterate.h"

// The first step after a change.
bool bdf_first_dt(Sim *sim, double *dt, Error *err);

// What the last evaluation allows: an explicit step, and by its rates an implicit one.
double bdf_explicit_dt(const Sim *sim);
double bdf_longest_dt(const Sim *sim);

// An attempt has three parts. Each of the first two sets *shorter to a step to try in its place, or
// to 0 if all is well so far.
//
// The first judges what is prescribed, and leaves that in the trial. `run` is the length of the
// run, or infinite.
bool bdf_open(Sim *sim, double run, double *shorter, Error *err);

// The second takes the world to the end of the step, if that is good. With `jump`, a body may go
// further than its room.
bool bdf_solve(Sim *sim, bool jump, double *shorter, Error *err);

// The third keeps that, and chooses the next step; or else it puts the world back.
bool bdf_keep(Sim *sim, Error *err);
bool bdf_drop(Sim *sim, Error *err);

// Of the last attempt, in evaluations of the forces.
double bdf_work(const Sim *sim);

// For the budget: books all of a good step but the forces at its end, and evaluates those.
bool bdf_book(Iterate *it, Error *err);
void bdf_book_tile(const TileForces *f);
