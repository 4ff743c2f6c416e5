// The outline of a wall: a polyline, a circular arc, or the samples of a curve.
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
    double fillet; // the radius with which corners are rounded
    bool jointed;  // straight joints are kept, since they may move
    const Vec
        *earlier; // where the points were; the path's rates are then how far its own have gone
} PathDef;

// A part of a piece, which runs from 0 to 1.
typedef struct {
    double from, to;
} Portion;

static const Frame NO_FRAME = {{1, 0}, {0, 0}};

// A wall's outline in its own frame. Piece i of a polyline joins points i and i + 1; an arc is one
// piece, and `points` holds its ends.
typedef struct {
    bool is_arc, closed;
    bool smooth; // the points are samples of a curve
    Circle arc;
    Vec *points;
    int pieces;
    Vec *given; // the points as they were given
    int given_count;
    double fillet;
    bool jointed;
    bool moving;        // its shape is changing
    Vec *rates;         // the velocity of each point of a polyline that is moving
    Circle arc_rate;    // the same for an arc
    Vec last;           // the last point, before a period shortened the wall
    bool endless;       // its end is the start of its own next image
    bool straight_seam; // and they meet without a corner
    Bounds *tree;       // a binary heap of bounds over the pieces, from 1; a cut has none
    int leaves;
    double drift; // how far the pieces may be outside those
    Bounds bounds;
} Path;

// Collinear joints are dropped, unless the path is jointed.
bool path_init(Path *path, const PathDef *def, const char *label, Error *err);
bool path_copy(Path *to, const Path *from); // false if out of memory
void path_free(Path *path);

// These give a path a tree: a new one, or that of a path with as many pieces, of which none has
// gone further than `moved`. The first is false if out of memory.
bool path_plant_tree(Path *path);
void path_take_tree(Path *path, Path *from, double moved);

// A part of a piece, moved by a frame, as a path that has no tree. `ends` holds its points.
Path path_part(const Path *path, int piece, Portion span, Frame frame, Vec ends[2]);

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
int path_nearest_piece(const Path *path, Vec p);

// How far along a piece its nearest point to p is, from 0 to 1; and the point that is so far along.
double path_place(const Path *path, int piece, Vec p);
Vec path_point(const Path *path, int piece, double place);

// By the point p: the unit vector along the path, and its velocity as it changes its shape.
Vec path_direction(const Path *path, int piece, Vec p);
Vec path_velocity(const Path *path, int piece, Vec p);
double path_spin(const Path *path, int piece, Vec p); // the rate at which that turns it there

// Whether the wall bends at a point, or ends there.
bool path_has_corner(const Path *path, int point);

bool path_encloses(const Path *path, Vec p); // false for a path that is not closed

// From the segment ab; 0 if they cross.
double path_distance(const Path *path, int piece, Vec a, Vec b);

static inline Bounds frame_bounds_out(Frame f, Bounds b) {
    return bounds_turned(b, f.turn, frame_out(f, bounds_center(b)));
}
static inline Bounds frame_bounds_in(Frame f, Bounds b) {
    return bounds_turned(b, f.turn, frame_in(f, bounds_center(b)));
}
