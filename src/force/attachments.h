// Where sliding outlines (model/sliding.h) adhere. It is found before the terms act, since a cell's
// forces depend on all that its neighbours touch.
//
// An edge is shared with another outline by the product q of the covers of its two ends. So a
// junction ends at a vertex, which is free to go where the tensions balance. An edge that is near
// several outlines is covered by 1 - (1 - q)(1 - q')..., and they share that in proportion.
#pragma once

#include "collide/neighbours.h"
#include "model/sliding.h"
#include "topology/evening.h"

// A vertex, and the nearest point of one other outline.
typedef struct {
    const Link *link;
    int vertex;     // within its ring
    int start, end; // stored; the same at a corner of the other outline
    double along, distance;
    Vec normal; // toward the vertex
    Cover cover;
    double adhesion, adhesion_slope; // that its side gains; the second is against `along`
    int prior, next;                 // those of the vertices beside it, in its list; or -1
    bool held;                       // the junction's tension is set
    // The slopes of what the cell gains, against the cover and against the adhesion.
    double by_cover, by_adhesion;
} Attachment;

typedef ARRAY(Attachment) Attachments;

// The candidates of one link, and the next such run of its cell, or -1.
typedef struct {
    int first, end, next;
} CandidateRun;

typedef struct {
    Attachments list; // cell by cell, and then neighbour by neighbour
    ARRAY(CandidateRun) runs;
    bool out_of_memory;
} TileAttachments;

typedef struct {
    Vec force;
    double stiffness;
    // Of the edge that starts here: its tension is lowered by the first, and its energy by the
    // second, for each length.
    double relief, gain;
    double wall_cover, wall_wetting; // summed over the walls, which find them
} SlidingVertex;

typedef struct {
    int first, end;   // its attachments, in its tile's list
    double perimeter; // as its cortex feels it: see Hold.length
    Strain virial;    // its half of all attachments', with xy made symmetric
} SlidingCell;

typedef struct {
    ARRAY(TileAttachments) tiles;
    ARRAY(SlidingCell) cells;
    ARRAY(SlidingVertex) vertices; // by stored vertex
    ARRAY(uint8_t) marks;          // likewise: see topology/evening.h
    ARRAY(double) spacing;         // likewise, while a minimiser works: see spacing.h
    bool relaxing, loaded;         // a minimiser works; it counts gravity and outside forces
    bool marked;                   // in this step
} Sliding;

// The lists must be up to date. False if out of memory.
bool attachments_find(Sliding *s, const World *w, Neighbours *nb);
// Sets the marks, once the terms have acted.
void attachments_mark(Sliding *s, const World *w, const Neighbours *nb);
void sliding_free(Sliding *s);

// The edge that starts at an attachment's vertex: how far it is shared with that neighbour, and
// what it would gain for each length. `b` is the next attachment.
static inline double edge_share(const Attachment *list, const Attachment *a) {
    return a->next < 0 ? 0 : a->cover.share * list[a->next].cover.share;
}
double edge_adhesion(const World *w, const Cell *c, const Attachment *a, const Attachment *b);

// The force on the vertex of an attachment.
Vec attachment_force(const World *w, const Attachment *a);
static inline double attachment_stiffness(const Attachment *a) {
    return fabs(a->by_cover) * a->cover.stiffness + fabs(a->adhesion * a->cover.slope);
}

// How much further its gap can open before it pulls.
static inline double attachment_slack(const World *w, const Attachment *a) {
    return (w->rough ? 2 : 1) * a->link->range + PLATEAU / a->link->per_width - a->distance;
}

// What adhesion takes off the tension of the edge from one vertex to the next.
static inline double sliding_wall_gain(const SlidingVertex *a, const SlidingVertex *b) {
    return (a->wall_wetting * b->wall_cover + a->wall_cover * b->wall_wetting) / 2;
}
static inline double sliding_relief(const Sliding *s, const Cell *c, int edge) {
    const SlidingVertex *v = s->vertices.at + c->first;
    return v[edge].relief + sliding_wall_gain(&v[edge], &v[ring_after(edge, c->n)]);
}

// The length with which a vertex adheres to a wall: the slope of what its cell gains against that
// wall's cover, over the wall's adhesion.
double sliding_wall_length(const Sliding *s, const World *w, const Cell *c, int vertex,
                           double adhesion);
