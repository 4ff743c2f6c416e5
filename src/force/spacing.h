// The vertices of an outline with no spring can lower its energy a little by crowding into its
// corners, where a minimiser would drive them all. So while one works, springs keep the edges
// between two ends of contacts in the proportions that they had when it began. Those ends stay
// free.
#pragma once

#include "force/attachments.h"

// Takes the present proportions, by the present marks. Outlines whose tension varies must be free
// to flow, and are left out unless `all` is set. False if out of memory.
bool spacing_begin(Sliding *s, const World *w, bool all);
static inline void spacing_end(Sliding *s) { s->spacing.count = 0; }

// Whether the ends of contacts are now at other vertices.
bool spacing_is_outdated(const Sliding *s, const World *w);

// The spring at a vertex. The slopes are those of its stretch, against the vertex before, the
// vertex, and the one after. Its stiffness is 0 if there is none.
typedef struct {
    double stiffness, stretch;
    Vec slopes[3];
} SpacingSpring;

SpacingSpring spacing_spring(const Sliding *s, const World *w, const Cell *c, int vertex);
