#include "fluid/lattice.h"

#include <stdlib.h>
#include <string.h>

#include "fluid/boundary.h"
#include "fluid/collide.h"
#include "fluid/gap.h"
#include "fluid/inlets.h"

static const double TIE = 1e-5; // of a link: a wall this far beyond a side still counts as on it

void lattice_free(Lattice *l) {
    for (size_t i = 0; i < l->by_wall.count; i++) free(l->by_wall.at[i].at);
    void *blocks[] = {
        l->by_wall.at,  l->boundaries.at,   l->cuts.at, l->compartments.at, l->wall_velocities.at,
        l->boundary_of, l->compartment_of,  l->closed,  l->plain,           l->wet,
        l->velocities,  l->inner_pressures, l->stirred, l->grips.at,        l->thickening};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    vecs_free(l->drag);
    coarse_free(&l->coarse);
    *l = (Lattice){0};
}

static bool open_arrays(Lattice *l, const Fluid *f) {
    size_t nodes = fluid_nodes(f);
    lattice_free(l);
    l->boundary_of = malloc(nodes * sizeof(int)), l->compartment_of = malloc(nodes * sizeof(int));
    l->closed = malloc(nodes), l->plain = malloc(nodes), l->wet = malloc(nodes / 8);
    l->velocities = (Vec *)doubles_new_grid(2 * nodes);
    l->stirred = malloc(2 * (size_t)f->rows);
    if (!l->boundary_of || !l->compartment_of || !l->closed || !l->plain || !l->wet ||
        !l->velocities || !l->stirred)
        return false;
    memset(l->stirred, 1, (size_t)f->rows);
    l->fluid_id = f->id;
    return true;
}

// A node that has no boundary yet gets one that is near nothing. NULL if out of memory.
static Boundary *claim_boundary(Lattice *l, const Fluid *f, int column, int row) {
    int *index = &l->boundary_of[fluid_node(f, column, row)];
    if (*index >= 0) return &l->boundaries.at[*index];
    Boundary blank = {column, row, NO_WALL, .clearance = INFINITY};
    for (int k = 0; k < LINKS; k++) blank.hits[k] = (Hit){2, .wall = NO_WALL};
    if (!ARRAY_PUSH(l->boundaries, blank)) return NULL;
    *index = (int)l->boundaries.count - 1;
    return &l->boundaries.at[*index];
}

static bool merge_boundaries(Lattice *l, const Fluid *f) {
    for (const Boundaries *list = l->by_wall.at; list && list < l->by_wall.at + l->by_wall.count;
         list++) {
        for (const Boundary *s = list->at; s && s < list->at + list->count; s++) {
            Boundary *own = claim_boundary(l, f, s->column, s->row);
            if (!own) return false;
            if (s->clearance < own->clearance)
                own->wall = s->wall, own->clearance = s->clearance, own->to_wall = s->to_wall,
                own->arm = s->arm, own->spot = s->spot;
            for (int k = 0; k < LINKS; k++) {
                if (s->hits[k].part < own->hits[k].part) own->hits[k] = s->hits[k];
            }
        }
    }
    return true;
}

static bool leaves_by(const World *w, const Boundary *s, int direction, int edge) {
    const Fluid *f = w->fluid;
    int column = s->column + STEP_X[direction], row = s->row + STEP_Y[direction];
    return edge <= EDGE_RIGHT
               ? !w->box.periodic_x && column == (edge == EDGE_LEFT ? -1 : f->columns)
               : !w->box.periodic_y && row == (edge == EDGE_BOTTOM ? -1 : f->rows);
}

// The part of a link at which it leaves the box.
static double part_to_side(const World *w, int edge) {
    Vec inset = vec_sub(w->fluid->corner, w->box.origin);
    return 0.5 + (edge <= EDGE_RIGHT ? inset.x : inset.y) / w->fluid->spacing;
}

// The part of a diagonal that runs along a side.
static int along_side(int i, int edge) {
    return edge <= EDGE_RIGHT ? (STEP_Y[i] > 0 ? NORTH : SOUTH) : (STEP_X[i] > 0 ? EAST : WEST);
}

// A wall that meets an open side is taken to go straight on beyond it.
static void meet_side(const World *w, Boundary *s, int edge) {
    bool still = w->fluid->sides[edge].kind == SIDE_STILL;
    double part = part_to_side(w, edge), distance = part * w->fluid->spacing;
    if (still && distance < s->clearance - TIE * w->fluid->spacing)
        s->wall = NO_WALL, s->clearance = distance,
        s->to_wall = vec_scale(step_of(OUTWARD[edge]), distance);
    for (int i = EAST; i < DIRECTIONS; i++) {
        Hit *hit = &s->hits[i - 1];
        if (!leaves_by(w, s, i, edge) || hit->part <= part + TIE) continue;
        *hit = still                ? (Hit){part, .wall = NO_WALL}
               : i == OUTWARD[edge] ? (Hit){2, .wall = NO_WALL}
                                    : s->hits[along_side(i, edge) - 1];
    }
}

// Still sides come first, so that they close the corners.
static bool meet_sides(Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    for (int turn = 0; turn < 2 * BOX_EDGES; turn++) {
        int edge = turn % BOX_EDGES;
        bool upright = edge <= EDGE_RIGHT;
        if ((upright ? w->box.periodic_x : w->box.periodic_y) ||
            (f->sides[edge].kind == SIDE_STILL) != (turn < BOX_EDGES))
            continue;
        int across = edge == EDGE_RIGHT ? f->columns - 1 : edge == EDGE_TOP ? f->rows - 1 : 0;
        for (int k = 0; k < (upright ? f->rows : f->columns); k++) {
            Boundary *s = claim_boundary(l, f, upright ? across : k, upright ? k : across);
            if (!s) return false;
            meet_side(w, s, edge);
        }
    }
    return true;
}

// The first open side that a link leaves by, an inlet before an outlet; or BOX_EDGES.
static int edge_crossed(const World *w, const Boundary *s, int direction) {
    int found = BOX_EDGES;
    for (int edge = BOX_EDGES - 1; edge >= 0; edge--) {
        if (leaves_by(w, s, direction, edge) &&
            (found == BOX_EDGES || w->fluid->sides[edge].kind <= w->fluid->sides[found].kind))
            found = edge;
    }
    return found;
}

// A link is cut from both of its ends or from neither, whatever round-off says. Each boundary that
// this adds is visited in its turn.
static bool close_links(Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    for (size_t k = 0; k < l->boundaries.count; k++) {
        for (int i = EAST; i < DIRECTIONS; i++) {
            Boundary *s = &l->boundaries.at[k];
            Hit hit = s->clearance < 0
                          ? (Hit){0, vec_cross(s->arm, step_of(i)), s->wall, s->spot, 0}
                          : s->hits[i - 1];
            bool leaves = edge_crossed(w, s, i) < BOX_EDGES;
            if (hit.part > 1 && !leaves) continue;
            int column = wrapped(s->column + STEP_X[i], f->columns),
                row = wrapped(s->row + STEP_Y[i], f->rows), back = opposite_of(i);
            l->closed[fluid_node(f, s->column, s->row)] |= (uint8_t)(1 << (i - 1));
            if (leaves) continue;
            Boundary *other = claim_boundary(l, f, column, row);
            if (!other) return false;
            l->closed[fluid_node(f, column, row)] |= (uint8_t)(1 << (back - 1));
            if (other->hits[back - 1].part > 1)
                other->hits[back - 1] =
                    (Hit){1 - hit.part, -hit.lever, hit.wall, hit.spot, -hit.belt};
        }
    }
    return true;
}

// Within the bulk, rows are joined only where one of them starts
// a new run.
static void join_nodes(Lattice *l, const Fluid *f) {
    int *parents = l->compartment_of;
    for (int row = 0; row < f->rows; row++) {
        for (int node = fluid_node(f, 0, row), first = node, start = node;
             node < first + f->columns; node++) {
            if (lattice_is_closed(l, node, WEST)) start = node;
            parents[node] = start;
            if (row > 0 && !lattice_is_closed(l, node, SOUTH) &&
                (node == first || l->closed[node] || l->closed[node - 1] ||
                 l->closed[node - f->stride]))
                sets_unite(parents, node, node - f->stride);
        }
        if (!lattice_is_closed(l, fluid_node(f, 0, row), WEST))
            sets_unite(parents, fluid_node(f, 0, row), fluid_node(f, f->columns - 1, row));
    }
    for (int column = 0; column < f->columns; column++) {
        if (!lattice_is_closed(l, column, SOUTH))
            sets_unite(parents, column, fluid_node(f, column, f->rows - 1));
    }
}

// A compartment's first node is beside what bounds it. So the nearest wall is tried first, and
// spares a search of them all for each solid.
static int solid_around(const World *w, const Boundary *s, Vec p) {
    int nearest = s ? s->wall : NO_WALL;
    if (nearest != NO_WALL && wetted_wall_holds(w, nearest, p)) return nearest;
    for (int i = 0; i < (int)w->walls.count; i++) {
        if (wetted_wall_holds(w, i, p)) return i;
    }
    return NO_WALL;
}

// A compartment is wholly within a solid wall or not at all, so its first node tells. Nodes within
// a skin have none.
static bool find_compartments(Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    int *of = l->compartment_of;
    join_nodes(l, f);
    l->compartments.count = 0, l->wet_area = 0;
    for (int row = 0; row < f->rows; row++) {
        for (int column = 0, node = fluid_node(f, 0, row); column < f->columns; column++, node++) {
            const Boundary *s = lattice_boundary(l, node);
            if (s && s->clearance < 0) continue;
            if (of[node] == node) {
                Compartment first = {.solid_wall =
                                         solid_around(w, s, nudged_point(f, column, row))};
                if (!ARRAY_PUSH(l->compartments, first)) return false;
            }
            of[node] = of[node] == node ? (int)l->compartments.count - 1 : of[of[node]];
            int solid = l->compartments.at[of[node]].solid_wall;
            l->compartments.at[of[node]].area++;
            bool inner = column > 0 && column + 1 < f->columns && row > 0 && row + 1 < f->rows;
            l->plain[node] = solid == NO_WALL && inner && !l->closed[node];
            if (solid == NO_WALL)
                l->wet[node / 8] |= (uint8_t)(1 << node % 8), l->wet_area++;
            else if (!s || s->wall != solid)
                l->boundary_of[node] = -2 - solid;
        }
    }
    return true;
}

// For a diagonal link to a wall that nearly follows the grid, so that its errors add up. A
// difference across the wall does not see the momentum that alternates along it.
static void find_bend(const Lattice *l, const Fluid *f, const Boundary *s, double part, Cut *cut) {
    bool level = fabs(s->to_wall.y) > fabs(s->to_wall.x);
    double tilt = level ? s->to_wall.x / s->to_wall.y : s->to_wall.y / s->to_wall.x;
    if (STEP_X[cut->direction] * STEP_Y[cut->direction] == 0 || !(fabs(tilt) < 0.5)) return;
    int in = cut->inward = opposite_of(along_side(cut->direction, level ? EDGE_LEFT : EDGE_TOP)),
        next = fluid_node(f, wrapped(s->column + STEP_X[in], f->columns),
                          wrapped(s->row + STEP_Y[in], f->rows));
    if (lattice_is_closed(l, fluid_node(f, s->column, s->row), in) ||
        lattice_is_closed(l, next, cut->inboard == REST ? in : cut->inboard))
        return;
    cut->bend = (1 - 4 * tilt * tilt) *
                (cut->inboard == REST ? (0.25 - part * part) / 2 : (part - 0.5) / (part + 1));
}

// Ginzburg's central linear rule, which needs the node behind. Without that, the wall is taken to
// be halfway.
static Cut cut_of(const Lattice *l, const World *w, const Boundary *s, int direction) {
    int node = fluid_node(w->fluid, s->column, s->row), edge = edge_crossed(w, s, direction);
    Hit hit = s->hits[direction - 1];
    Cut cut = {s->column,          s->row,        direction,
               LINK_TO_WALL,       hit.wall,      l->compartment_of[node],
               .lever = hit.lever, .arm = s->arm, .spot = hit.spot,
               .belt = hit.belt};
    if (hit.part > 1) {
        cut.kind = w->fluid->sides[edge].kind == SIDE_PRESSURE ? LINK_TO_OUTLET : LINK_TO_INLET;
        cut.owner = edge;
        return cut;
    }
    double part = lattice_is_closed(l, node, opposite_of(direction)) ? 0.5 : hit.part;
    for (edge = 0; edge < BOX_EDGES; edge++) {
        if (leaves_by(w, s, direction, edge) && s->hits[OUTWARD[edge] - 1].part > 1 &&
            lattice_is_closed(l, node, along_side(direction, edge)))
            cut.unpaired = OUTWARD[edge];
        if (cut.unpaired == OUTWARD[edge] || (leaves_by(w, s, opposite_of(direction), edge) &&
                                              w->fluid->sides[edge].kind != SIDE_STILL))
            cut.inboard = opposite_of(OUTWARD[edge]);
    }
    if (cut.inboard != REST) part = 0.5;
    if (fabs(part - 0.5) > TIE) cut.slope = (1 - 2 * part) / (1 + 2 * part);
    if (cut.inboard != REST ? fabs(hit.part - 0.5) > TIE : cut.slope != 0)
        find_bend(l, w->fluid, s, hit.part, &cut);
    cut.gain = 6 * WEIGHT[direction] * (1 + cut.slope);
    double facing = vec_dot(step_of(direction), s->to_wall);
    if (STEP_X[direction] * STEP_Y[direction] == 0 && facing != 0)
        cut.sliver = (hit.part - 0.5) * facing * facing / vec_dot(s->to_wall, s->to_wall);
    return cut;
}

static bool list_cuts(Lattice *l, const World *w) {
    l->cuts.count = 0, l->wall_length = 0;
    for (const Boundary *s = l->boundaries.at; s && s < l->boundaries.at + l->boundaries.count;
         s++) {
        int node = fluid_node(w->fluid, s->column, s->row);
        for (int i = EAST; lattice_is_wet(l, node) && i < DIRECTIONS; i++) {
            if (!lattice_is_closed(l, node, i)) continue;
            Cut cut = cut_of(l, w, s, i);
            Compartment *own = &l->compartments.at[cut.compartment];
            own->has_outlet |= cut.kind == LINK_TO_OUTLET;
            own->has_two_owners |=
                cut.kind != LINK_TO_WALL || (own->weight > 0 && own->last_owner != cut.owner);
            own->last_owner = cut.owner;
            own->weight += cut.kind == LINK_TO_WALL ? WEIGHT[i] : 0;
            l->wall_length += cut.kind == LINK_TO_WALL ? 6 * WEIGHT[i] : 0;
            if (!ARRAY_PUSH(l->cuts, cut)) return false;
        }
    }
    return true;
}

static bool rebuild(Lattice *l, const World *w) {
    size_t nodes = fluid_nodes(w->fluid);
    l->boundaries.count = 0, l->coarse.key = 0;
    memset(l->boundary_of, IN_BULK, nodes * sizeof(int));
    memset(l->closed, 0, nodes);
    memset(l->plain, 0, nodes);
    memset(l->wet, 0, nodes / 8);
    return merge_boundaries(l, w->fluid) && meet_sides(l, w) && close_links(l, w) &&
           find_compartments(l, w) && list_cuts(l, w) && gap_fit(l, w->fluid) && inlets_shape(l, w);
}

static bool find_all_boundaries(Lattice *l, const World *w) {
    if (!outlines_fit(w)) return false;
    while (l->by_wall.count > w->walls.count) free(l->by_wall.at[--l->by_wall.count].at);
    while (l->by_wall.count < w->walls.count) {
        if (!ARRAY_PUSH(l->by_wall, (Boundaries){0})) return false;
    }
    for (size_t i = 0; i < w->walls.count; i++) {
        if (!boundary_find(&l->by_wall.at[i], w, (int)i)) return false;
    }
    l->bodies = w->revision.bodies, l->stale = true;
    return ARRAY_RESERVE(l->wall_velocities, w->walls.count);
}

bool lattice_fit(Lattice *l, const World *w, Error *err) {
    if ((l->fluid_id != w->fluid->id && !open_arrays(l, w->fluid)) ||
        (l->bodies != w->revision.bodies && !find_all_boundaries(l, w)) ||
        (l->stale && !rebuild(l, w)))
        return FAIL_MEMORY(err);
    l->stale = false;
    return true;
}

static int index_near(double *place, double corner, double h, int count, bool periodic) {
    double at = (*place - corner) / h;
    if (periodic) at -= floor(at / count) * count;
    int index = at > 0 ? (int)lesser(at, count - 1) : 0;
    *place = (at - index - 0.5) * h;
    return index;
}

int lattice_node_near(const World *w, Vec p, Vec *apart) {
    const Fluid *f = w->fluid;
    *apart = p;
    return fluid_node(f, index_near(&apart->x, f->corner.x, f->h.x, f->columns, w->box.periodic_x),
                      index_near(&apart->y, f->corner.y, f->h.y, f->rows, w->box.periodic_y));
}

bool lattice_measure(Lattice *l, const World *w, Error *err) {
    if (!lattice_fit(l, w, err)) return false;
    for (int row = 0; !l->whole && row < w->fluid->rows; row++)
        SIMD_CALL(measure_velocities)(l, w->fluid, row);
    l->whole = true;
    return true;
}
