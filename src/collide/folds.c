#include "collide/folds.h"

#include "collide/sections.h"
#include "collide/swept.h"
#include "model/sliding.h"

// Of the distance at rest, or of the mean edge if that is less. A hinge meets its barrier at 19°.
static const double BARRIER = 1.0 / 3;

// A sliding outline is resampled before an edge is as short as this, in units of its detail. From
// there the range rises as a part of the way along the outline, and levels off at the thickness.
static const double LEAST_SLIDING = 0.04, OPENING = 0.25;

static double longest_range(const Cell *c) {
    return material_slides(&c->material) ? (1 + LEAST_SLIDING) * c->material.thickness
                                         : BARRIER * cell_mean_edge(c);
}

static void set_sliding_range(const World *w, const Cell *c, Fold *fold) {
    Ring ring = world_ring(w, c);
    int end = ring_after(fold->edge, c->n), ahead = ring_places(fold->vertex, fold->edge, c->n),
        behind = ring_places(end, fold->vertex, c->n);
    double way = 0, most = c->material.thickness;
    fold->first_between = ahead <= behind ? fold->vertex : end;
    fold->between = ahead <= behind ? ahead : behind;
    for (int k = 0; k < fold->between; k++)
        way += vec_length(ring_edge(&ring, ring_ahead(fold->first_between, k, c->n)));
    double left = most / (most + OPENING * way);
    fold->range = LEAST_SLIDING * sliding_detail(c) + OPENING * way * left;
    fold->widening = OPENING * left * left;
    fold->widening_slope = -2 * OPENING * fold->widening * left / most;
}

// False if self-contact keeps the two.
static bool set_range(const World *w, const Cell *c, Fold *fold) {
    Ring rest = shape_ring(c->shape);
    if (!w->self_contact) return true;
    if (shape_keeps_edge(c->shape, c->window.radius, fold->vertex, fold->edge)) return false;
    if (material_slides(&c->material)) return set_sliding_range(w, c, fold), true;
    double apart = segment_distance(ring_point(&rest, fold->vertex), ring_point(&rest, fold->edge),
                                    ring_end(&rest, fold->edge));
    fold->range = BARRIER * lesser(c->scale * apart, cell_mean_edge(c));
    return true;
}

double folds_visit(const World *w, const Cell *c, double extra, FoldVisitor *visit, void *context) {
    int n = c->n, reach = c->window.left_out_to;
    if (reach < 2) return INFINITY;
    double edge = cell_mean_edge(c), longest = w->self_contact ? longest_range(c) : 0;
    double least = SIMD_CALL(sections_clearance)(w, c, 1, reach, edge) - longest;
    if (least > extra + edge / 16) return least;

    Ring ring = world_ring(w, c);
    least = extra + edge / 4;
    double near = longest + least;
    for (int ahead = 1; ahead <= n - 2; ahead++) {
        if (ahead + 1 > reach && n - ahead > reach) continue;
        for (int i = 0, j = ahead; i < n; i++, j = ring_after(j, n)) {
            if (j == ring_edge_count(&ring)) continue;
            Vec p = ring_point(&ring, i), a = ring_point(&ring, j), b = ring_end(&ring, j);
            Fold fold = {i, j, segment_nearest(p, a, b), .distance = 0};
            Vec gap = vec_step(vec_sub(p, a), -fold.along, vec_sub(b, a));
            if (vec_dot(gap, gap) > near * near || !set_range(w, c, &fold)) continue;
            fold.distance = vec_length(gap);
            // A range that widens does so no faster than the two can close.
            double clear = (fold.distance - fold.range) / (fold.widening > 0 ? 2 : 1);
            least = lesser(least, clear);
            if (clear <= extra) visit(&fold, context);
        }
    }
    return least;
}

typedef struct {
    Ring ring;
    FoldVerdict verdict;
} Judgement;

static void judge(const Fold *fold, void *context) {
    Judgement *j = context;
    const Ring *r = &j->ring;
    double after = segment_distance(ring_target(r, fold->vertex), ring_target(r, fold->edge),
                                    ring_target(r, ring_after(fold->edge, r->n)));
    if (swept_vertex_meets_edge(r, fold->vertex, fold->edge))
        j->verdict = FOLD_CROSSES;
    else if (j->verdict == FOLDS_CLEAR && after < lesser(fold->distance, fold->range) / 2)
        j->verdict = FOLD_PLUNGES;
}

FoldVerdict folds_judge(const World *w, const Trial *trial, const Cell *c, double travel,
                        double *clearance) {
    Judgement j = {trial_ring(trial, w, c), FOLDS_CLEAR};
    *clearance = folds_visit(w, c, 2 * travel, judge, &j) - 2 * travel;
    return j.verdict;
}
