#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "collide/sections.h"

static Bounds section_bounds(VecArray position, const Cell *c, const Section *section) {
    const double *x = position.x + c->first, *y = position.y + c->first;
    int end = section->first + section->count, last = ring_last_block(end),
        closing = cell_next(c, end - 1);
    Mask real = v_first(end - last);
    Lanes lo_x = v_select(real, v_load(x + last), v_set(x[closing])), hi_x = lo_x;
    Lanes lo_y = v_select(real, v_load(y + last), v_set(y[closing])), hi_y = lo_y;
    for (int i = section->first; i < last; i += LANES) {
        lo_x = v_min(lo_x, v_load(x + i));
        hi_x = v_max(hi_x, v_load(x + i));
        lo_y = v_min(lo_y, v_load(y + i));
        hi_y = v_max(hi_y, v_load(y + i));
    }
    Bounds b = {{v_least(lo_x), v_least(lo_y)}, {v_most(hi_x), v_most(hi_y)}};
    return bounds_with(b, (Vec){x[closing], y[closing]});
}

typedef struct {
    double x[2 * MAX_VERTICES + MAX_LANES], y[2 * MAX_VERTICES + MAX_LANES];
} Unrolled;

INLINE Lanes squared_gap(const Unrolled *r, int i, int apart) {
    Lanes dx = v_load(r->x + i + apart) - v_load(r->x + i),
          dy = v_load(r->y + i + apart) - v_load(r->y + i);
    return v_dot(dx, dy, dx, dy);
}

static double clearance(VecArray position, const Cell *cell, int from, int to, double enough,
                        double *longest_edge2) {
    int n = cell->n;
    to = (int)lesser(to, ring_furthest(n, cell->open));
    Unrolled ring;
    ring_unroll(ring.x, position.x + cell->first, n, padded(n) + to);
    ring_unroll(ring.y, position.y + cell->first, n, padded(n) + to);
    // Past a fibre's end, each place is far from every other.
    for (int i = n; cell->open && i < padded(n) + to; i++) ring.x[i] = 1e100 * i;
    Lanes most = v_zero();
    for (int i = 0, edges = cell_edge_count(cell); i < edges; i += LANES)
        most = v_max(most, v_select(ring_lanes(i, edges), squared_gap(&ring, i, 1), v_zero()));
    // An edge of length l whose ends are both at least D away is at least sqrt(D^2 - l^2/4) away.
    double edge2 = v_most(most), edges_per_length = 1 / sqrt(edge2),
           cap2 = enough * enough + edge2 / 4;
    *longest_edge2 = edge2;
    double nearest2 = cap2, nearest = sqrt(cap2);
    for (int apart = from; apart <= to; apart++) {
        Lanes least = v_set(INFINITY);
        for (int i = 0; i < n; i += LANES) least = v_min(least, squared_gap(&ring, i, apart));
        double gap2 = v_least(least), gap = sqrt(gap2);
        nearest2 = lesser(nearest2, gap2);
        nearest = lesser(nearest, gap);
        // Each further place along the ring comes at most one edge closer.
        apart += (int)lesser((gap - nearest) * edges_per_length, n);
    }
    return nearest2 == cap2 ? enough : sqrt(greater(nearest2 - edge2 / 4, 0));
}

// A quick bound on the same for a round cell, for all places from `from` on; 0 for any other. Seen
// from a point inside, every edge turns through some least angle, and every vertex is at some least
// radius.
static double round_clearance(VecArray position, const Cell *c, int from, double *longest_edge2) {
    const double *x = position.x + c->first, *y = position.y + c->first;
    int n = c->n;
    Pair center = {v_set((x[0] + x[n / 2]) / 2), v_set((y[0] + y[n / 2]) / 2)};
    Lanes none = v_set(INFINITY), inner2 = none, swept = none, outer2 = v_zero(), longest2 = outer2;
    for (int i = 0; i < n; i += LANES) {
        Mask real = ring_lanes(i, n);
        Pair a = pair_sub((Pair){v_load(x + i), v_load(y + i)}, center),
             b = pair_sub((Pair){ring_load_after(x, i, n), ring_load_after(y, i, n)}, center),
             edge = pair_sub(b, a);
        inner2 = v_min(inner2, v_select(real, pair_dot(a, a), none));
        outer2 = v_max(outer2, v_select(real, pair_dot(a, a), v_zero()));
        swept = v_min(swept, v_select(real, pair_cross(a, b), none));
        longest2 = v_max(longest2, v_select(real, pair_dot(edge, edge), v_zero()));
    }
    *longest_edge2 = v_most(longest2);
    double half = clamp(from * v_least(swept) / (2 * v_most(outer2)), 0, 1),
           sine = half - half * half * half * (1.0 / 6);
    return sqrt(greater(4 * v_least(inner2) * sine * sine - *longest_edge2 / 4, 0));
}

double SIMD_DEFINE(sections_clearance)(const World *w, const Cell *cell, int from, int to,
                                       double enough) {
    double longest_edge2;
    return clearance(w->position, cell, from, to, enough, &longest_edge2);
}

INLINE Pair strained_back(VecArray position, int i, Strain back, Vec center) {
    Pair p = {v_load(position.x + i), v_load(position.y + i)},
         arm = {p.x - v_set(center.x), p.y - v_set(center.y)};
    return (Pair){p.x + v_fma(v_set(back.xx), arm.x, v_set(back.xy) * arm.y),
                  v_fma(v_set(back.yy), arm.y, p.y)};
}

double SIMD_DEFINE(sections_strayed)(const Cell *c, VecArray position, VecArray reference,
                                     Strain back, Vec center) {
    Lanes most = v_zero();
    for (int k = 0, i = c->first; k < c->n; k += LANES, i += LANES) {
        Pair move = pair_sub(strained_back(position, i, back, center),
                             (Pair){v_load(reference.x + i), v_load(reference.y + i)});
        most = v_max(most, v_select(ring_lanes(k, c->n), pair_dot(move, move), v_zero()));
    }
    return sqrt(v_most(most));
}

void SIMD_DEFINE(sections_renew)(Neighbours *nb, const World *w, Section *first) {
    const Cell *c = &w->cells.at[first->cell];
    Strain back = box_strain(&w->box, &nb->reference_box, false);
    for (int i = c->first; i < c->first + c->n; i += LANES) {
        Pair p = strained_back(w->position, i, back, box_center(&w->box));
        v_store(nb->reference.x + i, p.x);
        v_store(nb->reference.y + i, p.y);
    }
    double extent = c->material.thickness / 2 + list_margin(nb, c), longest_edge2,
           sticky = greater(nb->features.adhesion ? adhesion_width(c) : 0,
                            nb->features.contact_range / 2);
    int from = c->window.kept_from;
    bool may_fold =
        (c->open || round_clearance(nb->reference, c, from, &longest_edge2) < 2 * extent) &&
        clearance(nb->reference, c, from, c->n, 2 * extent, &longest_edge2) < 2 * extent;
    for (Section *s = first; s < nb->sections.at + nb->sections.count && s->cell == first->cell;
         s++) {
        s->bounds = bounds_grow(section_bounds(nb->reference, c, s), extent + sticky);
        s->may_fold = may_fold;
        s->longest_edge2 = longest_edge2;
    }
}
