// Where the pieces of one body meet or lie on each other, so that a cell can feel them as one
// surface. The pieces are put in order, with the thickest first. By inclusion and exclusion, the
// energy against them all is then that against each, less that against its parts which an earlier
// one covers. The smooth law of a polyline is the case in which only joints are covered.
#pragma once

#include "base/memory.h"
#include "model/path.h"

typedef struct {
    bool hidden; // it is no corner of the body, or another piece presses for it
    bool buried; // in the middle of another piece
    Vec onward;  // the direction of a piece that ends here too, or zero
} PieceEnd;

typedef struct {
    int first, count; // its covered parts
    PieceEnd ends[2];
} PieceSeams;

// Those of one wall. It has none if its pieces meet nothing but their neighbours, at their joints.
typedef struct {
    PieceSeams *pieces;
    ARRAY(Portion) covered;
    bool lost; // memory ran out, so the wall's forces cannot be found
} Seams;

enum { MOST_COMMON_PARTS = 6 }; // at four ends and two crossings

// The parts of p that q comes within `touch` of. Each is a path of one piece.
int seams_between(const Path *p, const Path *q, double touch, Portion parts[MOST_COMMON_PARTS]);

typedef struct World World;

// For a wall, by its index, and for the others in its group.
void seams_find(World *w, int wall);
void seams_free(Seams *seams);
