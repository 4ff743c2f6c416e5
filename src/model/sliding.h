// Outlines whose vertices slide along them, with no spring that could carry a load: those of tissue
// cells, and of drops that adhere or whose tension varies. They are resampled.
#pragma once

#include "model/features.h"

// Whether a drop has come to have a tension that can differ along its outline. The second marks
// all those as `uneven`, which they then stay.
bool cell_turns_uneven(const World *w, const Cell *c);
void world_note_uneven_tensions(World *w);

// A contact line would catch on each vertex of a drop whose edges are all kept equal. So a drop
// that adheres is marked as `sticky`: see stretches.h. There are two exceptions. A contact angle
// below the turn at each vertex catches on nothing. And a surface that rubs on others must be
// material, so it keeps its vertices; force/rounding.h helps those.
bool cell_may_turn_sticky(const World *w, const Cell *c);
bool cell_rubs(const World *w, const Cell *c);
bool adhesion_makes_corner(const Cell *c, double adhesion);
double cell_most_adhesion(const World *w, const Cell *c); // to other cells
bool cell_set_sticky(World *w, Cell *c, bool sticky, Error *err);

// The centre of mass is the mean of the vertices, or the centroid if those slide freely. A fluid
// moves its own cells, and a group holds its cells rigid.
static inline bool cell_centers_on_area(const World *w, const Cell *c) {
    return material_slides(&c->material) && !c->group && !world_is_immersed(w);
}
Vec cell_center(const World *w, const Cell *c);

// Unless it is pinned, all vertices of such a cell have a velocity besides their own, so that its
// centroid goes with the mean of theirs. The second gives its mean over a step of dt, and the third
// its present value, which is 0 for any other cell.
bool cell_drifts(const World *w, const Cell *c);
Vec outline_drift(Ring ring, const Ring *speeds, double dt);
Vec cell_drift(const World *w, const Cell *c);

// The first law that can pull along the cell's outline, or NULL.
const Law *cell_pulling_law(const World *w, const Cell *c);

// The part of the adhesion's width over which it is whole. Two curved outlines whose vertices are
// not face to face have gaps between them, which must cost nothing.
static const double PLATEAU = 0.15;

// How far a vertex is covered by another outline, at a gap beyond their skins.
typedef struct {
    double share, slope;
    double stiffness; // bounds the size of the second derivative
} Cover;

static inline double sliding_opening(double gap, double per_width) {
    return clamp((gap * per_width - PLATEAU) * (1 / (1 - PLATEAU)), 0, 1);
}

static inline Cover sliding_cover(double gap, double per_width) {
    double per_fade = per_width * (1 / (1 - PLATEAU)), open = sliding_opening(gap, per_width);
    return (Cover){1 - open * open * (3 - 2 * open), -6 * per_fade * open * (1 - open),
                   6 * per_fade * per_fade};
}

static inline double sliding_cover_curvature(double gap, double per_width) {
    double open = sliding_opening(gap, per_width);
    return open > 0 && open < 1 ? sliding_cover(gap, per_width).stiffness * (2 * open - 1) : 0;
}

// The scale of the shortest edges that such an outline needs, where its contacts end.
static inline double sliding_detail(const Cell *c) {
    return lesser(c->material.thickness, cell_mean_edge(c));
}

// What a tissue cell's perimeter gives, at a length. An outline cannot push along itself, as it
// would wrinkle, so the pull is never below that which leaves its junctions slack.
typedef struct {
    double energy, pull, stiffness;
} Cortex;

static inline Cortex cell_cortex(const Cell *c, double perimeter) {
    const Material *m = &c->material;
    if (m->k_perimeter == 0) return (Cortex){0};
    double excess = perimeter - m->shape_index * sqrt(c->rest_area),
           taut = greater(excess, -m->tension / (2 * m->k_perimeter)), pull = m->k_perimeter * taut;
    return (Cortex){pull * (excess - taut / 2), pull, excess == taut ? m->k_perimeter : 0};
}

// An edge's tension where it is free, apart from the perimeter's pull and from laws.
double cell_edge_tension(const World *w, const Cell *c, int tension_row, int edge);
