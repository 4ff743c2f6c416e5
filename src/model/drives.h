// Constants that follow properties. A property names the one that it drives in Quantity.drives.
#pragma once

#include "model/storage.h"

// Whether a property of that scope can drive the constant.
bool drive_is_possible(Scope scope, const char *constant);

int world_driver(const World *w, const char *constant); // the property's row, or -1

// What a constant is while its property has this value: one that may be 0 goes no lower.
double driven_value(const char *constant, double value);

// Gives the cells from `first` up to `end` the constants that their properties ask for. It leaves
// the integrator's step alone. `before`, if there is one, is called ahead of the first change.
typedef struct {
    void (*before)(void *context);
    void *context;
    double elapsed; // since they were last given; growth makes up for that by the trapezoidal rule
    bool changed;
} DriveWatch;

bool drives_apply(World *w, size_t first, size_t end, DriveWatch *watch, Error *err);

// The same for one cell, after a script has made it or set a property.
bool cell_drive(World *w, const Cell *c, Error *err);
