// The second derivatives of edge_adhesion.c's energy. An edge gains its length times a function of
// the gaps at its two ends.
#include "force/spring_curvature.h"
#include "force/wall_laws.h"

// What one neighbour gives an edge. The variables are the distances of the edge's two ends from
// that outline, and then their places along it.
typedef struct {
    Coordinate q[JET_VARIABLES];
    Jet share, gain; // the second is the first times the adhesion
} Side;

typedef ARRAY(Side) Sides;

static void describe_end(const TileForces *f, const Cell *c, const Attachment *a, int end, Side *s,
                         Jet *cover, Jet *adhesion) {
    Gap gap = {a->link, c->first + a->vertex, a->start, a->end, .along = a->along};
    double t = a->along, skins = (f->world->rough ? 2 : 1) * a->link->range;
    s->q[end] = gap_distance(f, &gap);
    *cover = jet_apply(jet_variable(end, 0), a->cover.share, a->cover.slope,
                       sliding_cover_curvature(a->distance - skins, a->link->per_width));
    *adhesion = jet_constant(a->adhesion);
    if (a->adhesion_slope == 0) return;
    s->q[2 + end] = coordinate_place(gap_offset(f, &gap), gap_edge(f, &gap));
    *adhesion = jet_apply(jet_variable(2 + end, 0), a->adhesion, a->adhesion_slope,
                          a->adhesion_slope * (1 - 2 * t) / (t * (1 - t)));
}

static Side side_of(const TileForces *f, const Cell *c, const Attachment *a) {
    const Attachment *b = &f->attachments[a->next];
    Side s = {0};
    Jet covers[2], adhesions[2];
    describe_end(f, c, a, 0, &s, &covers[0], &adhesions[0]);
    describe_end(f, c, b, 1, &s, &covers[1], &adhesions[1]);
    Jet adhesion = jet_line(jet_step(adhesions[0], 1, adhesions[1]), 0.5, 0);
    adhesion.value = edge_adhesion(f->world, c, a, b);
    s.share = jet_mul(covers[0], covers[1]);
    s.gain = jet_mul(s.share, adhesion);
    return s;
}

// The part of their gains that the sides keep, against the shares of the sides j and k.
static Jet kept_part(const Sides *sides, size_t j, size_t k) {
    Jet shares = jet_constant(0), cover = jet_constant(0);
    for (size_t i = 0; i < sides->count; i++) {
        double value = sides->at[i].share.value;
        Jet share = i == j || i == k ? jet_variable(i != j, value) : jet_constant(value);
        shares = jet_step(shares, 1, share);
        cover = jet_step(cover, 1, jet_mul(share, jet_line(cover, -1, 1)));
    }
    return jet_mul(cover, jet_inverse(shares));
}

static void add_mixed(const TileForces *f, const Cell *c, Coordinate a, Coordinate b,
                      double curvature) {
    if (curvature != 0) add_jet(f, c, (Coordinate[]){a, b}, 2, (Jet){.curvature = {0, curvature}});
}

// The energy -length * gain, but for the slope against the length.
static void add_gain(const TileForces *f, const Cell *c, Coordinate length, const Coordinate *q,
                     int count, Jet gain) {
    add_jet(f, c, q, count, jet_line(gain, -length.jet.value, 0));
    for (int u = 0; u < count; u++) add_mixed(f, c, length, q[u], -gain.slope[u]);
}

static void add_edge(const TileForces *f, const Cell *c, int edge, const Sides *sides) {
    Coordinate length = coordinate_length(edge_arm(f, c, edge));
    double gains = 0;
    for (size_t j = 0; j < sides->count; j++) gains += sides->at[j].gain.value;
    for (size_t j = 0; j < sides->count; j++) {
        const Side *a = &sides->at[j];
        Jet part = kept_part(sides, j, j);
        add_gain(f, c, length, a->q, JET_VARIABLES,
                 jet_mul(jet_line(a->gain, 1, gains - a->gain.value),
                         jet_apply(a->share, part.value, part.slope[0], part.curvature[0])));
        for (size_t k = 0; k < j; k++) {
            const Side *b = &sides->at[k];
            part = kept_part(sides, j, k);
            for (int u = 0; u < JET_VARIABLES; u++) {
                for (int v = 0; v < JET_VARIABLES; v++) {
                    double of_a = a->share.slope[u], of_b = b->share.slope[v],
                           mixed = a->gain.slope[u] * part.slope[1] * of_b +
                                   b->gain.slope[v] * part.slope[0] * of_a +
                                   gains * part.curvature[jet_pair(1, 0)] * of_a * of_b;
                    add_mixed(f, c, a->q[u], b->q[v], -length.jet.value * mixed);
                }
            }
        }
    }
    add_curvature(f, c, &length, 1, &(double){-sliding_relief(f->sliding, c, edge)}, &(double){0});
}

static void add_neighbours(const TileForces *f, const Cell *c, Sides *sides) {
    const SlidingCell *own = &f->sliding->cells.at[cell_index(f, c)];
    for (int edge = 0; edge < c->n; edge++) {
        sides->count = 0;
        for (int k = own->first; k < own->end; k++) {
            const Attachment *a = &f->attachments[k];
            if (a->vertex == edge && edge_share(f->attachments, a) > 0)
                f->log->out_of_memory |= !ARRAY_PUSH(*sides, side_of(f, c, a));
        }
        add_edge(f, c, edge, sides);
    }
}

// A vertex within the range of an adhesive wall.
typedef struct {
    int cell, vertex;
    size_t order;
    Coordinate distance;
    Jet cover;
    double adhesion;
} Wetted;

// A visitor of walls is given only the forces, so they come first.
typedef struct {
    TileForces forces;
    ARRAY(Wetted) list;
} Wetting;

static void list_wetted(const TileForces *f, const WallSpring *s) {
    Wetting *all = (Wetting *)f;
    const Cell *c = &f->world->cells.at[s->candidate->cell];
    double adhesion = f->world->walls.at[s->candidate->wall].adhesion;
    if (!s->of_vertex || adhesion == 0 || !material_slides(&c->material)) return;
    Wetted w = {s->candidate->cell,
                s->candidate->edge,
                all->list.count,
                wall_spring_distance(f, s),
                wetting_jet(vec_length(s->gap) - s->range, 1 / adhesion_width_at_walls(c), s->sign),
                adhesion};
    f->log->out_of_memory |= !ARRAY_PUSH(all->list, w);
}

static int compare_wetted(const void *first, const void *second) {
    const Wetted *a = first, *b = second;
    return a->cell != b->cell ? a->cell - b->cell : (a->order > b->order) - (a->order < b->order);
}

// sliding_wall_gain is a sum over the pairs of springs at an edge's two ends.
static void add_walls(const TileForces *f, const Wetted *first, const Wetted *end) {
    const Cell *c = &f->world->cells.at[first->cell];
    for (const Wetted *a = first; a < end; a++) {
        for (const Wetted *b = first; b < end; b++) {
            if (b->vertex != ring_after(a->vertex, c->n)) continue;
            Jet second = jet_apply(jet_variable(1, 0), b->cover.value, b->cover.slope[0],
                                   b->cover.curvature[0]);
            add_gain(f, c, coordinate_length(edge_arm(f, c, a->vertex)),
                     (Coordinate[]){a->distance, b->distance}, 2,
                     jet_line(jet_mul(a->cover, second), (a->adhesion + b->adhesion) / 2, 0));
        }
    }
}

void edge_adhesion_curvature(const TileForces *f) {
    Sides sides = {0};
    EACH_CELL (c, f) {
        if (material_slides(&c->material)) add_neighbours(f, c, &sides);
    }
    free(sides.at);
    Wetting all = {.forces = *f};
    wall_springs_visit(&all.forces, list_wetted);
    if (all.list.count > 0) qsort(all.list.at, all.list.count, sizeof(Wetted), compare_wetted);
    for (size_t first = 0, end = 0; first < all.list.count; first = end) {
        while (end < all.list.count && all.list.at[end].cell == all.list.at[first].cell) end++;
        add_walls(f, all.list.at + first, all.list.at + end);
    }
    free(all.list.at);
}
