// A batch of springs between cells, on its way through the stages of contact.simd.c. Each stage is
// one loop over these arrays, which hold whole vectors: lanes past `count` repeat the first spring.
#pragma once

#include "force/forces.h"

// A batch is full at SPRING_BATCH, which its last bundle may overrun.
enum { SPRING_BATCH = 64, SPRING_ROOM = SPRING_BATCH + 2 * MAX_LANES };

// Between two disks; from a vertex to the edge that it faces or the corner that is nearest to it;
// and to a corner that two edges have both counted, which is taken away again.
typedef enum { SPRINGS_OF_DISKS, SPRINGS_OF_OUTLINES, SPRINGS_COUNTED_TWICE } SpringKind;

typedef struct {
    _Alignas(64) double offset_x[SPRING_ROOM], offset_y[SPRING_ROOM]; // from the start of the edge
    double edge_x[SPRING_ROOM], edge_y[SPRING_ROOM];
    double range[SPRING_ROOM], k[SPRING_ROOM]; // of the contact law
    double along[SPRING_ROOM], distance[SPRING_ROOM];
    double normal_x[SPRING_ROOM], normal_y[SPRING_ROOM]; // from the outline to the vertex

    // What the laws give, each as if the spring were not one to take away.
    double load[SPRING_ROOM]; // the push of the contact law alone
    double energy[SPRING_ROOM];
    double push[SPRING_ROOM],
        slide[SPRING_ROOM]; // on the vertex: along the normal, and to its left
    double stiffness[SPRING_ROOM], wetting[SPRING_ROOM];
    double lever_stiffness[SPRING_ROOM]; // what sliding adds to that of each end of the edge

    double tug[SPRING_ROOM], tug_stiffness[SPRING_ROOM]; // what users' laws add to those two

    const Candidate *candidate[SPRING_ROOM];
    const Link *link[SPRING_ROOM];
    const Anchor *anchor[SPRING_ROOM];         // the first of each one's vertex, for friction
    int back[SPRING_ROOM], forth[SPRING_ROOM]; // the ends of the edge: see give_chords
    int count;
    SpringKind kind;
} SpringBatch;

static inline Vec spring_vertex(const World *w, const SpringBatch *s, int i) {
    const Link *link = s->link[i];
    return vecs_get(w->position, w->cells.at[link->vertex_cell].first + s->candidate[i]->vertex -
                                     link->vertex_first);
}

// Anchors are far from the cache, so they are sent for well before friction reads them.
static inline void springs_find_anchors(const World *w, SpringBatch *s) {
    const Cell *cells = w->cells.at;
    for (int i = 0, count = s->count; i < count; i++) {
        const Link *link = s->link[i];
        const Anchor *first =
            &cells[link->vertex_cell].history->first[s->candidate[i]->vertex - link->vertex_first];
        __builtin_prefetch(s->anchor[i] = first), __builtin_prefetch(&first->next);
    }
}

// Each adds to what the contact law gave.
SIMD_DECLARE(void, springs_adhere, (const TileForces *f, SpringBatch *s));
SIMD_DECLARE(void, springs_obey, (const TileForces *f, SpringBatch *s)); // users' laws
SIMD_DECLARE(void, springs_rub,
             (const TileForces *f, SpringBatch *s)); // sets slide and lever_stiffness

// Adds to slide if an earlier law has set it, and else sets it and lever_stiffness.
SIMD_DECLARE(void, springs_damp, (const TileForces *f, SpringBatch *s, bool sliding));

static inline bool spring_is_at_corner(const SpringBatch *s, int i) { return !(s->along[i] > 0); }

// Adds a batch's energy and virial to the tally, and its touches to the log, as far as they are
// wanted.
void springs_tally(const TileForces *f, const SpringBatch *s, bool slides);
// For the budget: the forces that come from periodic images.
void springs_book_images(const TileForces *f, const SpringBatch *s, bool slides);

// Around the batches of a tile: the first fills the workspace's `points` and `lengths` if they are
// needed, and the second moves its `sums` to the forces.
SIMD_DECLARE(void, contact_open, (const TileForces *f));
SIMD_DECLARE(void, contact_close, (const TileForces *f));
