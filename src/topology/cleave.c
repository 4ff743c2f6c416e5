#include "topology/cleave.h"

#include "base/geometry.h"
#include "base/polygon.h"
#include "topology/rest.h"

static void append(Draft *d, Vec p, double place, double span) {
    d->origins[d->n] = (Origin){.place = place, .span = span};
    vecs_set((VecArray){d->x, d->y}, d->n++, p);
}

// A round cell has no long axis, and round-off would choose one of the box's. Its first vertex
// turns with it, and so favours no direction.
Vec ring_short_axis(const Ring *ring) {
    Vec center = ring_mean(ring), first = vec_sub(ring_point(ring, 0), center);
    Vec twice = {0, 0}; // the sum of the arms' squares, as complex numbers
    double size = 0;
    for (int i = 0; i < ring->n; i++) {
        Vec arm = vec_sub(ring_point(ring, i), center);
        twice = vec_add(twice, vec_turn(arm, arm));
        size += vec_dot(arm, arm);
    }
    if (vec_length(twice) < 1e-9 * size) twice = vec_turn(first, first);
    // It points to the first vertex that is clearly on one side, so round-off does not choose.
    Vec along = vec_polar(atan2(twice.y, twice.x) / 2);
    double side = 0;
    for (int i = 0; i < ring->n && side * side * ring->n < 1e-12 * size; i++)
        side = vec_dot(along, vec_sub(ring_point(ring, i), center));
    return vec_perp(vec_scale(along, copysign(1, side)));
}

static double height(const Ring *ring, int i, Vec on_line, Vec normal) {
    return vec_dot(vec_sub(ring_point(ring, i), on_line), normal);
}

// The part of the ring beyond a line. Its last edge is the cut. False unless it is one piece.
static bool cut(const Ring *ring, Vec on_line, Vec normal, Draft *part) {
    int crossings = 0, entry = 0;
    for (int i = 0; i < ring->n; i++) {
        if (height(ring, i, on_line, normal) <= 0 &&
            height(ring, ring_after(i, ring->n), on_line, normal) > 0)
            entry = i;
    }
    part->n = 0, part->open = false;
    for (int k = 0; k < ring->n && crossings <= 2; k++) {
        int i = ring_ahead(entry, k, ring->n);
        Vec a = ring_point(ring, i), b = ring_end(ring, i);
        double over_a = height(ring, i, on_line, normal),
               over_b = height(ring, ring_after(i, ring->n), on_line, normal);
        bool crosses = (over_a > 0) != (over_b > 0);
        double t = crosses ? over_a / (over_a - over_b) : 1;
        if (over_a > 0) append(part, a, i, t);
        if (crosses && ++crossings <= 2)
            append(part, vec_mix(a, b, t), i + t, over_a > 0 ? 0 : 1 - t);
    }
    return crossings == 2;
}

static bool edges_cross(const Ring *a, int i, const Ring *b, int j, void *context) {
    (void)context;
    return !(segments_distance(ring_point(a, i), ring_end(a, i), ring_point(b, j), ring_end(b, j)) >
             0);
}

// Places at equal distances round a part, from the middle of the cut, so that a mirror image gets
// the same. The vertex at `start` comes first.
static void spread(const Draft *part, int n, int start, double *places, VecArray points) {
    Ring ring = draft_ring(part);
    double spacing = ring_perimeter(&ring) / n,
           passed = -vec_length(ring_edge(&ring, ring.n - 1)) / 2;
    for (int k = 0, edge = ring.n - 1; k < n; k++) {
        while (passed + vec_length(ring_edge(&ring, edge)) <= k * spacing)
            passed += vec_length(ring_edge(&ring, edge)), edge = ring_next(&ring, edge);
        double t = lesser((k * spacing - passed) / vec_length(ring_edge(&ring, edge)), 1 - 1e-12);
        places[ring_places(start, k, n)] = edge + t;
        vecs_set(points, ring_places(start, k, n),
                 vec_mix(ring_point(&ring, edge), ring_end(&ring, edge), t));
    }
}

// Chords cut the corners of a concave outline, so the daughter is drawn in until it is clear.
bool cleave(const World *w, const Cell *mother, Vec normal, Draft *daughter) {
    double places[MAX_VERTICES], x[MAX_VERTICES], y[MAX_VERTICES],
        thickness = mother->material.thickness;
    Ring whole = world_ring(w, mother), rest = shape_ring(mother->shape),
         even = {.x = x, .y = y, .n = mother->n};
    Draft part;
    if (!cut(&whole, vec_step(ring_mean(&whole), 0.45 * thickness, normal), normal, &part))
        return false;
    Ring ring = draft_ring(&part);
    if (!(ring_area(&ring) > 0)) return false;
    spread(&part, even.n, 0, places, (VecArray){x, y});
    spread(&part, even.n, rest_best_start(&even, &rest), places, (VecArray){x, y});
    draft_follow(daughter, &part, places, even.n);
    ring = draft_ring(daughter);
    for (int share = 32; share >= 1; share /= 2) {
        Error unseen;
        ring_inset(&even, thickness / share, daughter->x, daughter->y);
        if (outline_check(&ring, &unseen) && ring_contains(&whole, ring_point(&ring, 0)) &&
            !rings_search(&ring, &whole, 0, edges_cross, NULL))
            return true;
    }
    return false;
}

// Moves it along the normal, until its skin just reaches the cut.
static void set_against_cut(Draft *o, Vec on_cut, Vec normal, double thickness) {
    Ring ring = draft_ring(o);
    double lowest = INFINITY;
    for (int i = 0; i < o->n; i++) lowest = lesser(lowest, height(&ring, i, on_cut, normal));
    for (int i = 0; i < o->n; i++)
        vecs_set((VecArray){o->x, o->y}, i,
                 vec_step(ring_point(&ring, i), thickness / 2 - lowest, normal));
}

static void scale_to_area(Draft *o, double area) {
    Ring ring = draft_ring(o);
    Vec center = ring_mean(&ring);
    double factor = sqrt(area / fabs(ring_area(&ring)));
    for (int i = 0; i < o->n; i++)
        vecs_set((VecArray){o->x, o->y}, i, vec_mix(center, ring_point(&ring, i), factor));
}

void regrow(Draft *daughter, const World *w, const Cell *mother, Vec normal, double area,
            double roundness) {
    Ring ring = draft_ring(daughter), rest = shape_ring(mother->shape),
         whole = world_ring(w, mother);
    Vec center = ring_mean(&ring), fit = {0, 0};
    for (int i = 0; i < ring.n; i++)
        fit = vec_add(fit, vec_unturn(vec_sub(ring_point(&ring, i), center), ring_point(&rest, i)));
    fit = vec_scale(fit, sqrt(area / mother->shape->area) / vec_length(fit));
    for (int i = 0; roundness > 0 && i < ring.n; i++)
        vecs_set((VecArray){daughter->x, daughter->y}, i,
                 vec_mix(ring_point(&ring, i), vec_add(center, vec_turn(ring_point(&rest, i), fit)),
                         roundness));
    scale_to_area(daughter, area);
    set_against_cut(daughter, ring_mean(&whole), normal, mother->material.thickness);
}
