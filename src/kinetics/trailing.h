// Brings the fields, and the properties that trail with them, up to the world's time.
//
// They trail the world, and catch up when enough has happened, so they cost little. A measurement
// sees copies that have caught up, and so changes nothing.
#pragma once

#include "field/currents.h"
#include "kinetics/means.h"
#include "kinetics/noise.h"

// All of it is a cache. Arrays are by field.
typedef struct {
    Field fields[MAX_FIELDS];
    Medium media[MAX_FIELDS];
    Currents currents[MAX_FIELDS];
    Gauge gauge;
    Means means;
    Noise noise;
    System system;
    Scratch properties;             // by species past the fields, and then as each is stored
    double pace, span, trailing_dt; // as in Fields, for those copies
    double departure;               // of the step that is being tried: see means_measure
    uint64_t state; // the revision for which those copies are level with the world, or 0
} Trailing;

void trailing_free(Trailing *t);

// Makes copies that have caught up, unless there are some. A signal may make it fail.
bool trailing_level(Trailing *t, const Plan *plan, Lattice *l, World *w, Error *err);

// Sets Fields.trailing_dt for the first step after a change, while nothing is behind.
bool trailing_foresee(Trailing *t, const Plan *plan, World *w, Error *err);

// Gives those to the world.
void trailing_accept(Trailing *t, const Plan *plan, World *w);

static inline double *trailing_property(const Trailing *t, const Plan *plan, const World *w,
                                        int species) {
    return t->properties.at + (size_t)(species - plan->fields) * (size_t)w->stored;
}
