// What every change of outlines works with: the world, a search for room in it, and a list of what
// happened, for the script.
#pragma once

#include "collide/overlaps.h"
#include "topology/bond_ends.h"

typedef enum { EVENT_DIVIDE, EVENT_MERGE, EVENT_SPLIT, EVENT_BREAK } EventKind;

typedef struct {
    EventKind kind;
    int cell, other; // the one that goes on, and the one that is new or gone
    Bond bond;       // that broke
    Vec bond_point;  // where its second end was
} Event;

typedef ARRAY(Event) Events;

typedef struct {
    World *world;
    OverlapSearch *search;
    BondEnds *bond_ends; // up to date after surgery_reserve
    Events *events;
    Error *err;
} Surgery;

// With REFUSED the world is as it was, and the message says why. FAILED is for want of memory.
typedef enum { DONE, REFUSED, FAILED } Outcome;

#define REFUSE(s, ...) (error_format((s)->err, __VA_ARGS__), REFUSED)

static inline Outcome surgery_lacks_memory(const Surgery *s) {
    (void)FAIL_MEMORY(s->err);
    return FAILED;
}

// Makes room for more cells of up to n vertices, and for their events. Cells may move in storage.
bool surgery_reserve(const Surgery *s, int cells, int n);

// How near an outline is to touching anything, from 1 where skins just meet to 0 where outlines
// cross or lie wrongly within each other. It stands for cell `a` and, unless that is NULL, `b`.
bool surgery_gap(const Surgery *s, const Ring *outline, const Cell *a, const Cell *b, double *gap);
// Whether an outline that stands for those cells is simple, and not much nearer to anything than
// they are. Their contents are not asked to be inside it.
Outcome surgery_has_room(const Surgery *s, const Ring *outline, const Cell *a, const Cell *b);
// Whether a cell's contents, moved by `shift`, are inside an outline that they do not cross.
bool outline_holds_contents(const World *w, const Ring *outline, const Cell *host, Vec shift);
