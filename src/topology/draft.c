#include "topology/draft.h"

#include "base/geometry.h"
#include "model/local.h"

// A rest shape has a corner where it turns this much, or less but far more than just beside.
static const double SHARP = 50 * PI / 180, BLUNT = 15 * PI / 180, STANDS_OUT = 4;

static bool is_corner(const Cell *c, int i) {
    const double *angle = c->shape->angle;
    double beside = greater(fabs(angle[cell_prior(c, i)]), fabs(angle[cell_next(c, i)]));
    return fabs(angle[i]) > lesser(SHARP, greater(BLUNT, STANDS_OUT * beside));
}

void draft_of_outline(Draft *d, const World *w, const Cell *c, int donor, Vec shift) {
    Ring ring = world_ring(w, c);
    const double *pins = cell_pins(w, c);
    ring.shift = shift;
    d->n = c->n, d->open = c->open, d->lead = 0;
    draft_set_points(d, &ring);
    for (int i = 0; i < c->n; i++) {
        bool corner = ring_is_tip(&ring, i) || (!c->material.drop && is_corner(c, i));
        d->origins[i] = (Origin){donor, corner * MARK_CORNER | (pins && pins[i] > 0) * MARK_TIED, i,
                                 .span = i < cell_edge_count(c)};
    }
}

bool draft_of_cell(Draft *d, const Surgery *s, const Cell *c, int donor, Vec shift) {
    const World *w = s->world;
    if (!bond_ends_update(s->bond_ends, w, 0)) return FAIL_MEMORY(s->err);
    draft_of_outline(d, w, c, donor, shift);
    for (int end = bond_ends_first(s->bond_ends, c->id); end != NO_END;
         end = s->bond_ends->next.at[end]) {
        const Bond *bond = &w->bonds.at[end / 2];
        if (bond->ends[end % 2].cell == c->id && bond_is_alive(w, bond))
            d->origins[bond->ends[end % 2].vertex].marks |= MARK_TIED;
    }
    return true;
}

// The lead is to the middle of the first part, which a mirror image has too.
void draft_append(Draft *to, const Draft *from, int first, int last) {
    Ring ring = draft_ring(from);
    if (to->n == 0) to->lead = 0;
    for (int k = 0; to->n == 0 && k < ring_places(first, last, from->n); k++)
        to->lead += vec_length(ring_edge(&ring, ring_ahead(first, k, from->n))) / 2;
    for (int k = 0; k <= ring_places(first, last, from->n); k++, to->n++) {
        int i = ring_ahead(first, k, from->n);
        to->x[to->n] = from->x[i], to->y[to->n] = from->y[i];
        to->origins[to->n] = from->origins[i];
        if (i == last) to->origins[to->n].span = 0;
    }
}

void draft_set_points(Draft *d, const Ring *points) {
    for (int i = 0; i < d->n; i++) vecs_set((VecArray){d->x, d->y}, i, ring_point(points, i));
}

int draft_least_vertices(const Draft *d) {
    int count = 0;
    for (int i = 0; i < d->n; i++) count += d->origins[i].marks != 0;
    return count > MIN_VERTICES ? count : MIN_VERTICES;
}

// The edges from one marked vertex to the next.
typedef struct {
    int first, count;
    double weight;
    int parts; // that it is to have
} Reach;

static double weight_of(const Ring *ring, const double *weights, int edge) {
    return weights ? weights[edge] : vec_length(ring_edge(ring, edge));
}

static int find_reaches(const Draft *d, const double *weights, Reach *reaches) {
    Ring ring = draft_ring(d);
    int start = 0, count = 0;
    while (start < d->n && !d->origins[start].marks) start++;
    for (int k = 0; k < ring_edge_count(&ring); k++) {
        int i = ring_ahead(start, k, d->n);
        if (k == 0 || d->origins[i].marks) reaches[count++] = (Reach){i, .parts = 1};
        reaches[count - 1].count++, reaches[count - 1].weight += weight_of(&ring, weights, i);
    }
    return count;
}

// Each further edge goes to the reach whose edges are the longest, and ties to the first.
static void deal_parts(Reach *reaches, int count, int parts) {
    for (int left = parts - count; count > 0 && left > 0; left--) {
        Reach *best = reaches;
        for (Reach *r = reaches + 1; r < reaches + count; r++) {
            if (r->weight / (r->parts + 0.5) > (1 + 1e-9) * best->weight / (best->parts + 0.5))
                best = r;
        }
        best->parts++;
    }
}

void draft_choose_places(const Draft *d, const double *weights, int n, double *places) {
    Reach reaches[DRAFT_ROOM];
    Ring ring = draft_ring(d);
    int count = find_reaches(d, weights, reaches);
    deal_parts(reaches, count, n - d->open);
    for (const Reach *r = reaches; r < reaches + count; r++) {
        double passed = 0;
        for (int part = 0, k = 0, edge = r->first; part < r->parts; part++) {
            double wanted =
                r->weight * part / r->parts + (d->origins[r->first].marks ? 0 : d->lead);
            if (wanted >= r->weight) wanted -= r->weight;
            if (wanted < passed) passed = 0, k = 0, edge = r->first;
            while (k + 1 < r->count && passed + weight_of(&ring, weights, edge) <= wanted) {
                passed += weight_of(&ring, weights, edge);
                edge = ring_ahead(r->first, ++k, d->n);
            }
            *places++ =
                edge + lesser((wanted - passed) / weight_of(&ring, weights, edge), 1 - 1e-12);
        }
    }
    if (d->open) *places = d->n - 1;
}

static double curvature_at(const Ring *ring, int i) {
    return 2 * ring_turn(ring, i) /
           (vec_length(ring_edge(ring, ring_prior(ring, i))) + vec_length(ring_edge(ring, i)));
}

// How far a smooth outline would be outside an edge, at a part `t` of it, over its length. Neither
// end's curvature counts for more than twice the other's, so nothing overshoots beside a sharp
// bend.
static double bulge_at(const Draft *d, int edge, double t) {
    Ring ring = draft_ring(d);
    int end = ring_next(&ring, edge);
    bool first_counts = !(d->origins[edge].marks & MARK_CORNER),
         second_counts = !(d->origins[end].marks & MARK_CORNER);
    if (!first_counts && !second_counts) return 0;
    double a = curvature_at(&ring, first_counts ? edge : end),
           b = curvature_at(&ring, second_counts ? end : edge), most = 2 * lesser(fabs(a), fabs(b));
    double mean = (clamp(a, -most, most) * (2 - t) + clamp(b, -most, most) * (1 + t)) / 3;
    return mean * vec_length(ring_edge(&ring, edge)) * t * (1 - t) / 2;
}

// How far it is along the donor from one place to the next; 0 if a new edge is on the way.
static double span_between(const Draft *d, double from, double to) {
    double span = 0;
    if (to <= from) to += d->n;
    for (int k = (int)from; k < to; k++) {
        double own = d->origins[ring_ahead(0, k, d->n)].span;
        if (own == 0) return 0;
        span += own * (lesser(to, k + 1) - greater(from, k));
    }
    return span;
}

void draft_follow(Draft *to, const Draft *from, const double *places, int n) {
    Ring ring = draft_ring(from);
    to->n = n, to->open = from->open, to->lead = 0;
    for (int i = 0; i < n; i++) {
        int edge = (int)places[i];
        double t = places[i] - edge;
        Vec p = ring_point(&ring, edge), along = ring_edge(&ring, edge);
        Origin origin = from->origins[edge];
        if (t > 0) {
            p = vec_step(vec_step(p, t, along), -bulge_at(from, edge, t), vec_perp(along));
            Origin far = from->origins[ring_next(&ring, edge)];
            bool is_new = origin.span == 0;
            if (is_new && t > 0.5) origin = far, far = from->origins[edge];
            origin.far_donor = far.donor, origin.far_place = far.place;
            origin.far_weight = is_new ? lesser(t, 1 - t) : 0;
            origin.place += t * from->origins[edge].span, origin.marks = 0;
            origin.touches &= far.touches;
        }
        bool is_end = to->open && i + 1 == n;
        origin.span = is_end ? 0 : span_between(from, places[i], places[ring_after(i, n)]);
        vecs_set((VecArray){to->x, to->y}, i, p);
        to->origins[i] = origin;
    }
    if (!to->open) draft_swell(to, ring_area(&ring));
}

// Newton's method, along the normals that it starts with.
void draft_swell(Draft *d, double area) {
    Vec normals[DRAFT_ROOM];
    const Ring ring = draft_ring(d);
    const int n = d->n;
    int clear = 0;
    for (int i = 0; i < n; i++) clear += !d->origins[i].marks && !d->origins[i].touches;
    for (int i = 0; i < n; i++) {
        bool stays = d->origins[i].marks || (d->origins[i].touches && 4 * clear >= n);
        Vec chord = vec_sub(ring_end(&ring, i), ring_previous(&ring, i));
        normals[i] =
            vec_scale(vec_perp(chord), stays ? 0 : -1 / greater(vec_length(chord), 1e-300));
    }
    for (int round = 0; round < 8; round++) {
        double lack = area - ring_area(&ring), slope = 0;
        for (int i = 0; i < n; i++)
            slope +=
                vec_cross(normals[i], vec_sub(ring_end(&ring, i), ring_previous(&ring, i))) / 2;
        if (!(slope > 0) || fabs(lack) <= 4e-16 * area) return;
        for (int i = 0; i < n; i++)
            vecs_set((VecArray){d->x, d->y}, i,
                     vec_step(ring_point(&ring, i), lack / slope, normals[i]));
    }
}
