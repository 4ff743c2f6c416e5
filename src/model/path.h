// The outline of a wall: a polyline or a circular arc.
#pragma once

#include "base/geometry.h"
#include "model/box.h"

enum { MAX_WALL_POINTS = 1000000 };

typedef struct {
    Vec center;
    double radius, start, sweep; // counter-clockwise from the angle `start`; 2 pi is a full circle
} Circle;

typedef struct {
    const Vec *points; // NULL for an arc
    int point_count;
    bool closed;
    Circle arc;
} PathDef;

// A wall's outline in its own frame. Piece i of a polyline joins points i and i + 1; an arc is one
// piece, and `points` holds its ends.
typedef struct {
    bool is_arc, closed;
    Circle arc;
    Vec *points;
    int pieces;
    Vec *given; // the points as they were given
    int given_count;
    Vec last;           // the last point, before a period shortened the wall
    bool endless;       // its end is the start of its own next image
    bool straight_seam; // and they meet without a corner
    Bounds *tree;       // a binary heap of bounds over the pieces, from 1; a cut has none
    int leaves;
} Path;

// Collinear joints are dropped, so every joint of a Path is a corner.
bool path_init(Path *path, const PathDef *def, const char *label, Error *err);
void path_free(Path *path);

// Finds out whether the path, turned by `turn`, spans a period of the box.
void path_fit_box(Path *path, Vec turn, const Box *box);

// The first piece from `from` on whose bounds overlap `local`, or -1.
int path_next_piece(const Path *path, Bounds local, int from);

// NOLINTBEGIN(bugprone-macro-parentheses): `piece` is a name being declared
#define EACH_PIECE(piece, path, local)                                                             \
    for (int piece = path_next_piece(path, local, 0); (piece) >= 0;                                \
         (piece) = path_next_piece(path, local, (piece) + 1))
// NOLINTEND(bugprone-macro-parentheses)

// Whether the direction `outward` from an arc's centre meets the arc.
bool path_arc_covers(const Path *path, Vec outward);
Vec path_nearest(const Path *path, int piece, Vec p);

bool path_encloses(const Path *path, Vec p); // false for a path that is not closed

// From the segment ab; 0 if they cross.
double path_distance(const Path *path, int piece, Vec a, Vec b);

static inline Bounds frame_bounds_in(Frame f, Bounds b) {
    return bounds_turned(b, f.turn, frame_in(f, bounds_center(b)));
}
