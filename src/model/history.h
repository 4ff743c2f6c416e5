// Friction history: for each contact of a cell's vertices, where its tangential spring is tied.
#pragma once

#include "base/memory.h"
#include "base/ring.h"
#include "model/path.h"

enum { NO_DISK = -1 };

// Added to the number of a cell's vertex, in place of an edge: the chord between its neighbours.
// That serves a contact at a corner, for which either edge would favour one hand.
enum { CHORD_AT = 1 << 16 };

typedef struct {
    // A complex multiple of an edge of the other body, from its start. That point moves with the
    // body, whichever edge the contact goes on to.
    Vec at;
    double load; // the normal force of the spring that set it
    int edge;
    int disk;  // between rough cells, the other's vertex
    int other; // the id of a cell, or minus that of a wall; 0 in an empty place
    int next;  // the vertex's next anchor, counted from 1 in `more`, or 0
} Anchor;

// An offset from the start of an edge as an anchor, and back.
static inline Vec anchor_at(Vec offset, Vec edge) {
    return vec_scale(vec_unturn(offset, edge), 1 / vec_dot(edge, edge));
}
static inline Vec anchor_offset(Vec anchor, Vec edge) { return vec_turn(anchor, edge); }

// The vertex that an anchor on a cell is measured from, and its edge. A fibre's last vertex lends
// the edge before it, reversed.
static inline int anchor_vertex(int edge) { return edge & (CHORD_AT - 1); }
static inline Vec anchor_edge(const Ring *r, int edge) {
    if (edge >= CHORD_AT)
        return vec_sub(ring_end(r, anchor_vertex(edge)), ring_previous(r, anchor_vertex(edge)));
    return edge < ring_edge_count(r) ? ring_edge(r, edge) : vec_scale(ring_edge(r, edge - 1), -1);
}

// The same for a piece of a wall; for an arc, it is the radius to its start.
static inline void anchor_wall_edge(const Path *path, int piece, Vec *start, Vec *edge) {
    *start = path->is_arc ? path->arc.center : path->points[piece];
    *edge = vec_sub(path->points[path->is_arc ? 0 : piece + 1], *start);
}

// Those of one cell.
typedef struct {
    ARRAY(Anchor) more;
    uint64_t used; // bit i is set if a vertex whose number is i modulo 64 has an anchor
    int vertices;
    Anchor first[]; // by vertex; few have a second
} AnchorList;

AnchorList *anchors_new(int vertices); // NULL if out of memory
void anchors_free(AnchorList *list);

static inline void anchors_clear(AnchorList *list) {
    for (int base = 0, vertices = list->vertices; base < vertices; base += 64) {
        uint64_t used =
            list->used & ~(uint64_t)0 >> (base + 64 > vertices ? base + 64 - vertices : 0);
        for (; used; used &= used - 1) {
            Anchor *anchor = &list->first[base + __builtin_ctzll(used)];
            anchor->other = anchor->next = 0;
        }
    }
    list->used = list->more.count = 0;
}

bool anchors_put_further(AnchorList *list, int vertex, Anchor anchor);

// The place of a vertex's first anchor, for the caller to fill; NULL if it has one already.
static inline Anchor *anchors_claim(AnchorList *list, int vertex) {
    uint64_t bit = 1ULL << vertex % 64;
    if (list->used & bit && list->first[vertex].other) return NULL;
    list->used |= bit;
    return &list->first[vertex];
}

// Several springs may join one vertex to one body, and the strongest speaks for them. False if out
// of memory.
static inline bool anchors_put(AnchorList *list, int vertex, Anchor anchor) {
    Anchor *first = anchors_claim(list, vertex);
    if (!first) return anchors_put_further(list, vertex, anchor);
    *first = anchor;
    first->next = 0;
    return true;
}

static inline Anchor *anchor_after(const AnchorList *list, const Anchor *anchor) {
    return anchor->next ? &list->more.at[anchor->next - 1] : NULL;
}

static inline Anchor *anchors_find(AnchorList *list, int vertex, int other, int disk) {
    Anchor *anchor = &list->first[vertex];
    while (anchor && (anchor->other != other || anchor->disk != disk))
        anchor = anchor_after(list, anchor);
    return anchor;
}
