// The parts of an outline that self-contact leaves out: each vertex against the edges that are near
// it at rest. A barrier of short range keeps those apart (force/fold.c).
#pragma once

#include "model/trial.h"

// A vertex and an edge of its own outline.
typedef struct {
    int vertex, edge;
    double along;    // where the edge is nearest to it
    double distance; // between them
    double range;    // of the barrier; 0 without self-contact
    // A sliding outline's range grows with the length of the edges between the two, by this slope,
    // which itself falls.
    int first_between, between;
    double widening, widening_slope;
} Fold;

typedef void FoldVisitor(const Fold *fold, void *context);

// Visits at least the folds that are within `extra` of their barriers. Returns a lower bound on how
// far all of them are from their barriers, which is negative if one is within.
double folds_visit(const World *w, const Cell *c, double extra, FoldVisitor *visit, void *context);

// What a move does to the folds. One that plunges comes so much closer at once that its barrier has
// no time to act.
typedef enum { FOLDS_CLEAR, FOLD_PLUNGES, FOLD_CROSSES } FoldVerdict;

// No vertex moves further than `travel`. *clearance gets a bound as above, which holds both before
// and after the move.
FoldVerdict folds_judge(const World *w, const Trial *trial, const Cell *c, double travel,
                        double *clearance);
