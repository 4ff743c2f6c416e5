// Where whole cells are, for questions about outlines that may lie anywhere: what a cell overlaps,
// whether a place is free, and whether cells placed by hand cross anything.
#pragma once

#include "collide/wall_index.h"

typedef enum { APART, TOUCHING, NESTED, CROSSING } Relation;

// Exactly one of `cell` and `wall` is set.
typedef struct {
    Relation relation;
    const Cell *cell;
    const Wall *wall;
    double gap; // between the outlines, over the distance at which they touch
} Overlap;

typedef struct {
    uint64_t places; // the world's revision that the grid holds; cells added since are appended
    size_t sized_for;
    Grid grid;
    WallIndex walls;
    WallList near;
    FoundList found;
    ARRAY(Overlap) overlaps; // of the last overlaps_find, one for each body and image
} OverlapSearch;

typedef struct {
    Ring outline;
    double thickness;
    const Cell *cell; // whose outline it is, if it is in the world
    bool rough;       // touching is judged by the rough law
    Relation least;   // what is milder than this is not reported
    bool first_only;
    const Cell *also; // a second cell that the outline stands for
} OverlapQuery;

// Fills search->overlaps. An outline can meet its own images. A cell is not nested with its hosts
// and its contents, since it belongs there.
bool overlaps_find(OverlapSearch *search, const World *w, const OverlapQuery *query, Error *err);

// Fills search->found with the cells, removed ones too, whose skins' bounds overlap these. False if
// out of memory.
bool overlaps_near(OverlapSearch *search, const World *w, Bounds bounds);

// Call after moving one cell without raising revision.places.
void overlaps_note_move(OverlapSearch *search, const World *w, const Cell *c);

// Fails, naming the bodies, if a cell or wall placed by hand crosses or nests with another, or
// if a cell has left its host.
bool overlaps_check(OverlapSearch *search, World *w, Error *err);
void overlaps_free(OverlapSearch *search);
