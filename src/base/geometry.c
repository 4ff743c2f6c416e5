#include "base/geometry.h"

#include <stdlib.h>

static bool straddles(Vec a, Vec b, Vec c, Vec d) {
    Vec e = vec_sub(b, a);
    return (vec_cross(e, vec_sub(c, a)) < 0) != (vec_cross(e, vec_sub(d, a)) < 0);
}

// Whether the shadow of cd on the line of ab reaches ab. Segments that cross pass this test, and
// collinear ones that are apart fail it, whatever sides round-off puts their ends on.
static bool shadows(Vec a, Vec b, Vec c, Vec d) {
    Vec e = vec_sub(b, a);
    double from = vec_dot(e, vec_sub(c, a)), to = vec_dot(e, vec_sub(d, a));
    return greater(from, to) >= 0 && lesser(from, to) <= vec_dot(e, e);
}

double segments_distance(Vec a, Vec b, Vec c, Vec d) {
    if (straddles(a, b, c, d) && straddles(c, d, a, b) && shadows(a, b, c, d)) return 0;
    return lesser(lesser(segment_distance(a, c, d), segment_distance(b, c, d)),
                  lesser(segment_distance(c, a, b), segment_distance(d, a, b)));
}

double ring_area(const Ring *r) {
    Vec origin = ring_point(r, 0);
    double twice = 0;
    for (int i = 1; !r->open && i + 1 < r->n; i++)
        twice +=
            vec_cross(vec_sub(ring_point(r, i), origin), vec_sub(ring_point(r, i + 1), origin));
    return twice / 2;
}

double ring_perimeter(const Ring *r) {
    double sum = 0;
    for (int i = 0; i < r->n; i++) sum += vec_distance(ring_point(r, i), ring_end(r, i));
    return sum;
}

static int compare_points(const void *a, const void *b) {
    const Vec *p = a, *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->y > q->y) - (p->y < q->y);
}

// Andrew's monotone chain: the lower hull from left to right, then the upper one back.
double ring_hull_perimeter(const Ring *r, Vec *scratch) {
    Vec *sorted = scratch, *chain = scratch + r->n;
    for (int i = 0; i < r->n; i++) sorted[i] = ring_point(r, i);
    qsort(sorted, (size_t)r->n, sizeof(Vec), compare_points);
    double length = 0;
    for (int upper = 0; upper < 2; upper++) {
        int count = 0;
        for (int i = 0; i < r->n; i++) {
            Vec p = sorted[upper ? r->n - 1 - i : i];
            while (count >= 2 && vec_cross(vec_sub(chain[count - 1], chain[count - 2]),
                                           vec_sub(p, chain[count - 1])) <= 0)
                count--;
            chain[count++] = p;
        }
        for (int i = 1; i < count; i++) length += vec_distance(chain[i - 1], chain[i]);
    }
    return length;
}

double ring_turn(const Ring *r, int vertex) {
    if (ring_is_tip(r, vertex)) return 0;
    Vec here = ring_point(r, vertex);
    Vec in = vec_sub(here, ring_previous(r, vertex)), out = vec_sub(ring_end(r, vertex), here);
    return atan2(vec_cross(in, out), vec_dot(in, out));
}

Vec ring_mean(const Ring *r) {
    Vec origin = ring_point(r, 0), sum = {0, 0};
    for (int i = 1; i < r->n; i++) sum = vec_add(sum, vec_sub(ring_point(r, i), origin));
    return vec_step(origin, 1.0 / r->n, sum);
}

Vec ring_centroid(const Ring *r, double *area) {
    Vec origin = ring_point(r, 0), a = {0, 0}, moment = {0, 0};
    double twice = 0;
    for (int i = 1; i < r->n; i++) {
        Vec b = vec_sub(ring_point(r, i), origin);
        twice += vec_cross(a, b), moment = vec_step(moment, vec_cross(a, b), vec_add(a, b));
        a = b;
    }
    *area = twice / 2;
    return vec_step(origin, 1 / (3 * twice), moment);
}

Bounds ring_edge_bounds(const Ring *r, int first, int end) {
    Bounds b = bounds_empty();
    for (int k = first; k <= end; k++) {
        int i = k < end ? k : ring_next(r, end - 1);
        b = bounds_with(b, (Vec){r->x[i], r->y[i]});
        if (r->to_x) b = bounds_with(b, (Vec){r->to_x[i], r->to_y[i]});
    }
    return bounds_shift(b, r->shift);
}

Bounds ring_bounds(const Ring *r) { return ring_edge_bounds(r, 0, r->n); }

bool ring_contains(const Ring *r, Vec p) {
    bool inside = false;
    for (int i = 0; !r->open && i < r->n; i++)
        inside ^= segment_passes_right_of(p, ring_point(r, i), ring_end(r, i));
    return inside;
}

typedef struct {
    const Ring *ring;
    int first, end;
    Bounds bounds;
} Stretch;

typedef struct {
    double margin;
    EdgeVisitor *visit;
    void *context;
} Search;

static Stretch stretch(const Ring *r, int first, int end) {
    return (Stretch){r, first, end, ring_edge_bounds(r, first, end)};
}

// Halves the longer stretch until the two are apart or are single edges.
static bool search_between(const Search *s, const Stretch *a, const Stretch *b) {
    if (!bounds_overlap(bounds_grow(a->bounds, s->margin), b->bounds)) return false;
    int in_a = a->end - a->first, in_b = b->end - b->first;
    if (in_a == 1 && in_b == 1) return s->visit(a->ring, a->first, b->ring, b->first, s->context);
    const Stretch *longer = in_a >= in_b ? a : b;
    int cuts[3] = {longer->first, (longer->first + longer->end) / 2, longer->end};
    for (int k = 0; k < 2; k++) {
        Stretch half = stretch(longer->ring, cuts[k], cuts[k + 1]);
        if (longer == a ? search_between(s, &half, b) : search_between(s, a, &half)) return true;
    }
    return false;
}

static bool search_within(const Search *s, const Ring *r, int first, int end) {
    if (end - first < 2) return false;
    int middle = (first + end) / 2;
    Stretch a = stretch(r, first, middle), b = stretch(r, middle, end);
    return search_within(s, r, first, middle) || search_within(s, r, middle, end) ||
           search_between(s, &a, &b);
}

bool rings_search(const Ring *a, const Ring *b, double margin, EdgeVisitor *visit, void *context) {
    Stretch all_a = stretch(a, 0, a->n), all_b = stretch(b, 0, b->n);
    return search_between(&(Search){margin, visit, context}, &all_a, &all_b);
}

bool ring_search_self(const Ring *r, double margin, EdgeVisitor *visit, void *context) {
    return search_within(&(Search){margin, visit, context}, r, 0, r->n);
}

static bool note_crossing(const Ring *a, int i, const Ring *b, int j, void *context) {
    if (j == i + 1 || ring_next(a, j) == i) return false;
    if (segments_distance(ring_point(a, i), ring_end(a, i), ring_point(b, j), ring_end(b, j)) > 0)
        return false;
    int *edges = context;
    edges[0] = i;
    edges[1] = j;
    return true;
}

bool ring_crosses_itself(const Ring *r, int edges[2]) {
    return ring_search_self(r, 0, note_crossing, edges);
}

static bool narrow_gap(const Ring *a, int i, const Ring *b, int j, void *context) {
    double *gap = context;
    if (a == b && (j == i + 1 || ring_next(a, j) == i)) return false;
    *gap = lesser(*gap, segments_distance(ring_point(a, i), ring_end(a, i), ring_point(b, j),
                                          ring_end(b, j)));
    return *gap == 0;
}

double rings_gap(const Ring *a, const Ring *b, double enough) {
    double gap = enough;
    rings_search(a, b, enough, narrow_gap, &gap);
    return gap;
}

double ring_self_gap(const Ring *r, double enough) {
    double gap = enough;
    ring_search_self(r, enough, narrow_gap, &gap);
    return gap;
}

int ring_nearest_vertex(const Ring *r, Vec p) {
    int best = 0;
    for (int i = 1; i < r->n; i++) {
        if (vec_distance(ring_point(r, i), p) < (1 - 1e-9) * vec_distance(ring_point(r, best), p))
            best = i;
    }
    return best;
}
