// A rest shape. Cells share it, each with a scale of its own.
#pragma once

#include "base/error.h"
#include "base/geometry.h"

enum { MIN_VERTICES = 3, MAX_VERTICES = 4096 };

// Which parts of an outline self-contact can involve, as counts of edges along the ring.
typedef struct {
    double radius;   // a vertex leaves out what lies within this distance of it at rest
    int kept_from;   // no vertex nearer than this is kept
    int left_out_to; // no edge that is left out ends further away than this
} SelfWindow;

typedef struct {
    int references;
    int n;
    bool open;              // it is a fibre's
    double *x, *y;          // the rest outline, about its centre of mass
    double *length, *angle; // of edge i, and the turn at vertex i; plasticity changes these alone
    Vec center;             // where the centre of mass was in the given coordinates
    double area, perimeter, shortest_edge;
    double radius;     // of the furthest vertex
    double rest_area;  // `area`, unless an asphericity lowers it
    SelfWindow window; // the last one asked for
    int number;        // in the checkpoint that is being written
} Shape;

// Fails unless the outline is simple and, if it is closed, counter-clockwise.
bool outline_check(const Ring *outline, Error *err);

// A clockwise outline is reversed. Returns NULL on failure.
Shape *shape_new(const Ring *outline, Error *err);
// For a shape whose four arrays the caller fills, and then has measured.
Shape *shape_blank(int n, bool open);
void shape_measure(Shape *shape);

Shape *shape_copy(const Shape *shape); // NULL if out of memory
Shape *shape_retain(Shape *shape);
void shape_release(Shape *shape);

static inline Ring shape_ring(const Shape *s) {
    return (Ring){.x = s->x, .y = s->y, .n = s->n, .open = s->open};
}
static inline double shape_mean_edge(const Shape *s) { return s->perimeter / (s->n - s->open); }

SelfWindow shape_window(Shape *shape, double radius);
bool shape_keeps_vertex(const Shape *shape, double radius, int vertex, int other);
bool shape_keeps_edge(const Shape *shape, double radius, int vertex, int edge);
