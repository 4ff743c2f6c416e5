// Which of the optional laws a world uses, so that the others cost nothing.
#pragma once

#include "model/world.h"

typedef struct {
    Material most;           // the largest of each constant, over the cells
    bool friction, adhesion; // of cells, tags or walls
    bool adhesive_walls;     // of the last of those
    bool dashpots;           // contact_damping or contact_drag
    double fastest_rate;     // of growing, yielding and turning
    double least_damping;    // of any cell
    double least_thickness;  // likewise; infinite without cells
    bool local_adhesion;     // single vertices have their own
    bool sliding;            // some outline is: see sliding.h
    bool sprung_drops;       // some drop is not
    bool growing;            // or shrinking
    bool fibers, nesting, deep_shells;
    bool remeshing, coalescing, pinching;
    bool contact_laws, inner_forces; // the second are on edges, contacts or bonds
    double contact_range;            // of those laws, beyond the skins
} Features;

// They change only with the world's layout.
Features world_features(const World *w);

// Adhesion fades to nothing over this distance beyond a cell's skin; between two cells, over the
// mean of theirs. A drop's reaches past its next vertices, or its line of contact would catch on
// each of them, but not past half of its radius. A sliding outline's stops short of a film's far
// side, unless it must span the gap that opens as touching drops shrink under their own pressure.
static inline double adhesion_width(const Cell *c) {
    const Material *m = &c->material;
    if (material_slides(m)) return greater(m->thickness, c->n * m->edge / 500);
    return m->drop ? greater(m->thickness, m->edge) * clamp(c->n / 16.0, 0.5, 2.5)
                   : m->thickness / 2;
}
static inline double adhesion_width_between(const Cell *a, const Cell *b) {
    return (adhesion_width(a) + adhesion_width(b)) / 2;
}

// At a wall, a sliding outline's must also stop short of the far side of a thin wedge, or that
// would be drawn out.
static inline double adhesion_width_at_walls(const Cell *c) {
    return lesser(adhesion_width(c),
                  material_slides(&c->material) ? cell_mean_edge(c) / 4 : INFINITY);
}

// The strongest adhesion that is set for a cell's tag.
double tag_adhesion(const World *w, const Cell *c);
