// An outline that a cell may be given, with where on the old outlines each part comes from.
#pragma once

#include "topology/surgery.h"

// Of a vertex. One that has either stays where it is when the outline gets other vertices.
enum { MARK_TIED = 1, MARK_CORNER = 2 };

enum { DRAFT_ROOM = 2 * MAX_VERTICES }; // two outlines may be joined before they are resampled

typedef struct {
    int donor; // 0, or 1 for the second cell of a merger
    int marks;
    double place; // along the donor, in its edges
    double span;  // of the edge that starts here, in the same measure; 0 for a new edge
    // A vertex within a new edge has its nearer end as its origin. This is the other end.
    int far_donor;
    double far_place, far_weight;
    bool touches; // it is known to lie against another body
} Origin;

typedef struct {
    int n;
    bool open;
    double lead; // if no vertex is marked, new ones start this far round it from its first
    double x[DRAFT_ROOM], y[DRAFT_ROOM];
    Origin origins[DRAFT_ROOM];
} Draft;

static inline Ring draft_ring(const Draft *d) {
    return (Ring){.x = d->x, .y = d->y, .n = d->n, .open = d->open};
}

// A cell's present outline, with its pins, its tips and the corners of its rest shape marked. The
// second marks the ends of its bonds too, and is false if memory runs out.
void draft_of_outline(Draft *d, const World *w, const Cell *c, int donor, Vec shift);
bool draft_of_cell(Draft *d, const Surgery *s, const Cell *c, int donor, Vec shift);
// Appends a closed draft's vertices from `first` on to `last`. The edge after them is a new one.
void draft_append(Draft *to, const Draft *from, int first, int last);
// Gives it other points, which keep the origins.
void draft_set_points(Draft *d, const Ring *points);

int draft_least_vertices(const Draft *d);
// Chooses n places along it, counted in its edges. Its marked vertices are among them, and between
// those they are even by the edges' `weights`, or by their lengths if that is NULL.
void draft_choose_places(const Draft *d, const double *weights, int n, double *places);
// The outline through those places. It bulges as the old one curves, and has the old one's area.
void draft_follow(Draft *to, const Draft *from, const double *places, int n);
// Moves the vertices that have no mark outward or inward, until it has this area. Those that touch
// are spared if there are enough others, since a skin would throw them back.
void draft_swell(Draft *d, double area);
