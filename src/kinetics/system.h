// A plan laid out over fields and a run of cells: y' = diffusion + R(y, t), with y one long vector.
//
// Each input of an equation is a linear map of y, and its value goes to y' by another. So the
// Jacobian of R is exact, and conserves whatever R does.
#pragma once

#include "field/diffuse.h"
#include "field/footprints.h"
#include "kinetics/arrays.h"
#include "kinetics/membrane.h"

// What goes with each field.
typedef struct {
    Diffuser diffuser;
    Footprints cells, squares; // the second are those of its host's points, if it has another
} Medium;

// The values of one species in a vector.
typedef struct {
    size_t at, length;
    double size;       // their largest magnitude, since the system was laid out
    Membrane membrane; // if it is a property that diffuses
    double ripples;    // the rate at which that evens out the finest, or 0
} Segment;

// One equation's arrays, by element.
typedef struct {
    size_t length;
    double *keep, *value;
    double *start, *mean; // its value, and its own field's, where the slopes were taken
    double *tangent;      // two arrays, if it is probed
} Elementwise;

// Those of a step, and then those of its linear equations.
enum { SYSTEM_VECTORS = 15, MAX_DIRECTIONS = 400 };

typedef struct {
    const Plan *plan;
    const Gauge *gauge;
    CellRun cells;
    const Field *fields; // only their meshes and constants count
    Medium *media;
    const int *means; // by input: the row that holds its mean over time, or -1; or else NULL

    const double *forcing; // a vector that adds to R, or NULL; laying out takes it away
    const Arrays *arrays;
    size_t length; // of a vector
    ARRAY(Segment) segments;
    ARRAY(Elementwise) equations;
    ARRAY(const double *) inputs;
    ARRAY(double *) rooms, slopes, paths; // by input
    ARRAY(double *) entries;              // of the local matrix
    double *vectors[SYSTEM_VECTORS], *sum, *by_cell, *registers, *space;
    const double *start; // the vector at which the slopes were taken
    Scratch memory, directions[MAX_DIRECTIONS];
} System;

void system_free(System *s);

// Call with the first six members set, and the cells measured. False if out of memory.
bool system_lay_out(System *s);

// Sets `out` to R. With `slopes`, this is where the
// Jacobian is taken, and `y` must then stay as it is. Fails if some equation is not finite.
bool system_rates(System *s, double time, const double *y, bool slopes, double *out, Error *err);

// Runs one of an equation's programs on the inputs that it last had. Returns an element that is not
// finite, or -1.
int system_run(const System *s, const Equation *e, const Program *program, double *value);

// The most in an equation's value, at the place and the time at which the slopes were taken.
double system_round_off(System *s, const Equation *e, double time);

// Adds `factor` times one equation's slopes along `v`, against the species from `first` up to
// `end`.
void system_apply(System *s, const Equation *e, const double *v, int first, int end, double factor,
                  double *out);
void system_time_slope(System *s, double *out); // sets `out` to the slope of R against time

double system_gain(const System *s, const Equation *e); // the most that a unit adds to its species

// The start of a message about a species.
Error system_blame(const System *s, int species, double time);

static inline const World *system_world(const System *s) { return s->gauge->world; }
static inline int system_species(const System *s) { return (int)s->plan->species.count; }
static inline Elementwise *system_elements(const System *s, const Equation *e) {
    return &s->equations.at[e - s->plan->equations.at];
}
