// Brings the fields up to the world's time.
//
// They trail the world, and catch up when enough has happened: so they cost little, and never
// shorten its step. A measurement sees copies that have caught up, and so changes nothing.
#pragma once

#include "fluid/lattice.h"

typedef struct FieldWork FieldWork; // a cache, which is made when a pointer to it is NULL

void field_work_free(FieldWork *work);

// After each step. `rate` is that of the fastest change in a cell, and `rooms` how far the fastest
// cell went, as a part of its room.
void fields_note_step(World *w, double dt, double rate, double rooms);

static inline bool fields_are_due(const World *w) { return w->fields.urgency >= 1; }

// After a failure, which a signal may cause, the world is as it was.
bool fields_catch_up(FieldWork **work, Lattice *l, World *w, Error *err);

// Only a signal makes it fail. Fields that cannot catch up stay behind, so that what stops them can
// be changed.
bool fields_before_change(FieldWork **work, Lattice *l, World *w, Error *err);

// The fields as they are at the world's time, until it changes. NULL after a failure.
const Field *fields_now(FieldWork **work, Lattice *l, World *w, Error *err);
