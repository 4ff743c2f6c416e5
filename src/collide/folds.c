#include "collide/folds.h"

#include "collide/sections.h"
#include "collide/swept.h"
#include "model/sliding.h"

// Of the distance at rest, or of the mean edge if that is less. A hinge meets its barrier at 19°.
static const double BARRIER = 1.0 / 3;

// A sliding outline is resampled before an edge is this short, in units of its detail.
static const double SLIDING_BARRIER = 0.04;

static double longest_range(const Cell *c) {
    return material_slides(&c->material) ? SLIDING_BARRIER * sliding_detail(c)
                                         : BARRIER * cell_mean_edge(c);
}

// False if self-contact keeps the two.
static bool set_range(const World *w, const Cell *c, Fold *fold) {
    Ring rest = shape_ring(c->shape);
    if (!w->self_contact) return true;
    if (shape_keeps_edge(c->shape, c->window.radius, fold->vertex, fold->edge)) return false;
    double apart = segment_distance(ring_point(&rest, fold->vertex), ring_point(&rest, fold->edge),
                                    ring_end(&rest, fold->edge));
    fold->range = lesser(BARRIER * (c->scale * apart), longest_range(c));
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
            Fold fold = {i, j, segment_nearest(p, a, b), 0, 0};
            Vec gap = vec_step(vec_sub(p, a), -fold.along, vec_sub(b, a));
            if (vec_dot(gap, gap) > near * near || !set_range(w, c, &fold)) continue;
            fold.distance = vec_length(gap);
            least = lesser(least, fold.distance - fold.range);
            if (fold.distance - fold.range <= extra) visit(&fold, context);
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
