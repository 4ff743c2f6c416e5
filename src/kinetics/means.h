// While the fields trail, the world keeps the mean over time of whatever their equations read of
// the cells. Each is a quantity of its own, so it is sorted, handed down and saved as they are.
#pragma once

#include "kinetics/gauge.h"

// All of it is a cache.
typedef struct {
    ARRAY(int) rows; // by input: the quantity that holds its mean, or -1
    bool complete;   // none is missing
    Scratch now;     // by input that has one, and then by element: its value in this step
    Scratch scratch;
    uint64_t found; // the revision of the laws
} Means;

void means_free(Means *m);

bool means_find(Means *m, const Plan *plan, const World *w);            // false if out of memory
bool means_add(const Means *m, const Plan *plan, World *w, Error *err); // those that are missing

// Measures the cells, and finds how far what the equations make of them is from what they make of
// the means, as a part of its size. Returns NAN if out of memory.
double means_measure(Means *m, const Plan *plan, Gauge *gauge);

// Gives that measurement a `weight` in the means, from 0 to 1.
void means_update(const Means *m, const Plan *plan, World *w, double weight);
