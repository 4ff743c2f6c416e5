#include "topology/rest.h"

#include "base/geometry.h"
#include "model/cell.h"
#include "topology/succession.h"

// A symmetric rest shape fits equally well in several ways. The start that is nearest to the first
// vertex is then taken, so that round-off has no say.
int rest_best_start(const Ring *outline, const Ring *rest) {
    Vec center = ring_mean(outline);
    double most = -1;
    int best = 0;
    for (int k = 0; k < rest->n; k++) {
        int start = k % 2 ? (k + 1) / 2 : ring_places(k / 2, 0, rest->n);
        Vec fit = {0, 0};
        for (int i = 0; i < rest->n; i++)
            fit = vec_add(
                fit, vec_unturn(vec_sub(ring_point(outline, ring_ahead(start, i, rest->n)), center),
                                ring_point(rest, i)));
        if (vec_length(fit) > (1 + 1e-9) * most) most = vec_length(fit), best = start;
    }
    return best;
}

static double rest_perimeter(const Shape *s) { return sum_along(s->length, s->n, 0, s->n); }

// A drop's rest outline only tells how long its edges are, and which of them are near each other.
static Shape *round_shape(const World *w, const Cell *old, const Draft *outline,
                          double rest_length) {
    Shape *s = shape_blank(outline->n, false);
    if (!s) return NULL;
    Ring ring = draft_ring(outline);
    Vec center = ring_mean(&ring), fit = {0, 0};
    double turn = 2 * PI / s->n, radius = ring_perimeter(&ring) / s->n / (2 * sin(turn / 2));
    for (int i = 0; i < s->n; i++)
        fit = vec_add(fit, vec_unturn(vec_sub(ring_point(&ring, i), center), vec_polar(i * turn)));
    double phase = atan2(fit.y, fit.x) - cell_angle(w, old);
    for (int i = 0; i < s->n; i++) {
        vecs_set((VecArray){s->x, s->y}, i, vec_scale(vec_polar(phase + i * turn), radius));
        s->length[i] = rest_length / s->n, s->angle[i] = turn;
    }
    shape_measure(s);
    return s;
}

// Plasticity and scripts change rest lengths and angles, but not the rest outline. What they have
// made of the old one is spread over the new.
static void follow_changes(Shape *s, const Shape *old, const Draft *rest, int start) {
    double stretch[MAX_VERTICES], bend[MAX_VERTICES];
    Ring was = shape_ring(old), now = shape_ring(s);
    for (int i = 0; i < old->n; i++) {
        double length = vec_length(ring_edge(&was, i));
        stretch[i] = length > 0 ? old->length[i] / length : 0;
        bend[i] = old->angle[i] - ring_turn(&was, i);
    }
    for (int i = 0; i < s->n; i++) {
        int k = ring_ahead(start, i, s->n);
        Origin o = rest->origins[k];
        double before = rest->origins[ring_before(k, s->n)].span;
        s->length[i] = o.span > 0 ? vec_length(ring_edge(&now, i)) *
                                        sum_along(stretch, old->n, o.place, o.span) / o.span
                                  : 0;
        s->angle[i] = ring_is_tip(&now, i)
                          ? 0
                          : ring_turn(&now, i) + sum_along(bend, old->n, o.place + 0.5 - before / 2,
                                                           (before + o.span) / 2);
    }
}

// Vertex `start` of the new rest outline becomes the first.
static Shape *solid_shape(const Shape *old, const Draft *rest, int start) {
    Shape *s = shape_blank(rest->n, rest->open);
    if (!s) return NULL;
    Ring ring = draft_ring(rest);
    ring.shift = vec_scale(ring_mean(&ring), -1);
    for (int i = 0; i < s->n; i++)
        vecs_set((VecArray){s->x, s->y}, i, ring_point(&ring, ring_ahead(start, i, s->n)));
    follow_changes(s, old, rest, start);
    shape_measure(s);
    return s;
}

// The rest outline is made as long as the rest lengths are, so that it tells the length of an edge.
static bool adopt(Cell *heir, const Cell *old, Shape *s, double scale) {
    if (!s) return false;
    double stretch = old->material.drop ? 1 : rest_perimeter(s) / s->perimeter;
    for (int i = 0; i < s->n; i++) s->length[i] /= stretch;
    heir->n = s->n, heir->shape = s, heir->scale = scale * stretch;
    heir->history = NULL;
    double old_edge = old->material.drop
                          ? cell_mean_edge(old)
                          : old->scale * rest_perimeter(old->shape) / cell_edge_count(old);
    material_respace(&heir->material, old_edge, cell_mean_edge(heir));
    return true;
}

bool rest_follow(Cell *heir, const World *w, const Cell *old, const Draft *marked,
                 const double *places, const Draft *outline) {
    if (old->material.drop)
        return adopt(heir, old,
                     round_shape(w, old, outline, old->scale * rest_perimeter(old->shape)), 1);
    Draft was = *marked, rest;
    Ring points = shape_ring(old->shape);
    draft_set_points(&was, &points);
    draft_follow(&rest, &was, places, outline->n);
    return adopt(heir, old, solid_shape(old->shape, &rest, 0), old->scale);
}

bool rest_refit(Cell *heir, const World *w, const Cell *old, const Draft *outline) {
    double scale = old->scale * sqrt(heir->rest_area / old->rest_area), places[MAX_VERTICES];
    if (old->material.drop)
        return adopt(heir, old, round_shape(w, old, outline, scale * rest_perimeter(old->shape)),
                     1);
    Draft was, rest;
    Ring points = shape_ring(old->shape), ring = draft_ring(outline);
    draft_of_outline(&was, w, old, 0, (Vec){0, 0});
    draft_set_points(&was, &points);
    for (int i = 0; i < was.n; i++) was.origins[i].marks &= MARK_CORNER;
    bool keeps_corners = draft_least_vertices(&was) <= outline->n;
    for (int i = 0; !keeps_corners && i < was.n; i++) was.origins[i].marks = 0;
    draft_choose_places(&was, old->shape->length, outline->n, places);
    draft_follow(&rest, &was, places, outline->n);
    points = draft_ring(&rest);
    int first = ring_places(rest_best_start(&ring, &points), 0, outline->n);
    return adopt(heir, old, solid_shape(old->shape, &rest, first), scale);
}
