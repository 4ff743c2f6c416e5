// A wall's outline as a formula of s, from 0 to 1, and of the time. It is sampled at equal steps
// of s, and cells meet a spline through the samples.
#pragma once

#include "expr/program.h"
#include "model/law.h"
#include "model/path.h"

enum { MAX_CURVE_PIECES = 1 << 18 };

typedef struct {
    Law formula; // its symbols are "s", "t" and the parameters
    bool closes; // if its ends do not meet, a straight piece joins them
    int pieces;
    double tolerance; // that the world asked for when those were last counted
    double due;       // the wall's `morphed` at which they are counted again
    bool moves;       // this and the rest follow from the formula
    Program program;
    double *registers;
} Curve;

// Checks the formula, which may come from anywhere, and makes a curve with a copy of it.
Curve *curve_new(const Curve *given, const char *label, Error *err);
void curve_free(Curve *curve);

// Its outline at a time, with the velocity of each point, but with no tree.
bool curve_sample(const Curve *curve, double time, Path *path, const char *label, Error *err);

// Raises `pieces` until the chords follow the curve closely for its size, and within `tolerance`.
// `morphed` is the wall's.
bool curve_refine(Curve *curve, double time, double tolerance, double morphed, const char *label,
                  Error *err);
