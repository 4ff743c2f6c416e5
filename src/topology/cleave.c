#include "topology/cleave.h"

#include "base/geometry.h"
#include "base/polygon.h"
#include "topology/rest.h"

static void append(Outline *o, Vec p) { vecs_set((VecArray){o->x, o->y}, o->n++, p); }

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
    return vec_perp(vec_polar(atan2(twice.y, twice.x) / 2));
}

static double height(const Ring *ring, int i, Vec on_line, Vec normal) {
    return vec_dot(vec_sub(ring_point(ring, i), on_line), normal);
}

// The part of the ring beyond a line. It starts where the ring enters it, so that parts that are
// alike get vertices that are alike. False unless it is one piece.
static bool cut(const Ring *ring, Vec on_line, Vec normal, Outline *part) {
    int crossings = 0, entry = 0;
    for (int i = 0; i < ring->n; i++) {
        if (height(ring, i, on_line, normal) <= 0 &&
            height(ring, ring_after(i, ring->n), on_line, normal) > 0)
            entry = i;
    }
    part->n = 0;
    for (int k = 0; k < ring->n && crossings <= 2; k++) {
        int i = ring_ahead(entry, k, ring->n);
        Vec a = ring_point(ring, i), b = ring_end(ring, i);
        double over_a = height(ring, i, on_line, normal),
               over_b = height(ring, ring_after(i, ring->n), on_line, normal);
        if (over_a > 0) append(part, a);
        if ((over_a > 0) != (over_b > 0) && ++crossings <= 2)
            append(part, vec_mix(a, b, over_a / (over_a - over_b)));
    }
    return crossings == 2;
}

static bool edges_cross(const Ring *a, int i, const Ring *b, int j, void *context) {
    (void)context;
    return !(segments_distance(ring_point(a, i), ring_end(a, i), ring_point(b, j), ring_end(b, j)) >
             0);
}

// Chords cut the corners of a concave outline, so the daughter is drawn in until it is clear.
bool cleave(const Ring *mother, double thickness, Vec normal, Outline *daughter) {
    Outline even;
    if (!cut(mother, vec_step(ring_mean(mother), 0.45 * thickness, normal), normal, daughter))
        return false;
    Ring ring = outline_ring(daughter);
    daughter->n = even.n = ring_spread(&ring, mother->n, even.x, even.y);
    for (int share = 32; share >= 1 && even.n == mother->n; share /= 2) {
        Error unseen;
        ring = outline_ring(&even);
        ring_inset(&ring, thickness / share, daughter->x, daughter->y);
        ring = outline_ring(daughter);
        if (outline_check(&ring, &unseen) && ring_contains(mother, ring_point(&ring, 0)) &&
            !rings_search(&ring, mother, 0, edges_cross, NULL))
            return true;
    }
    return false;
}

// Moves it along the normal, until its skin just reaches the cut.
static void set_against_cut(Outline *o, Vec on_cut, Vec normal, double thickness) {
    Ring ring = outline_ring(o);
    double lowest = INFINITY;
    for (int i = 0; i < o->n; i++) lowest = lesser(lowest, height(&ring, i, on_cut, normal));
    for (int i = 0; i < o->n; i++)
        vecs_set((VecArray){o->x, o->y}, i,
                 vec_step(ring_point(&ring, i), thickness / 2 - lowest, normal));
}

static void scale_to_area(Outline *o, double area) {
    Ring ring = outline_ring(o);
    Vec center = ring_mean(&ring);
    double factor = sqrt(area / fabs(ring_area(&ring)));
    for (int i = 0; i < o->n; i++)
        vecs_set((VecArray){o->x, o->y}, i, vec_mix(center, ring_point(&ring, i), factor));
}

void regrow(Outline *daughter, const World *w, const Cell *mother, Vec normal, double area,
            double roundness) {
    Ring ring = outline_ring(daughter), rest = shape_ring(mother->shape),
         whole = world_ring(w, mother);
    Vec center = ring_mean(&ring), fit = {0, 0};
    int start = rest_best_start(&ring, &rest);
    for (int i = 0; i < ring.n; i++)
        fit = vec_add(fit,
                      vec_unturn(vec_sub(ring_point(&ring, ring_ahead(start, i, ring.n)), center),
                                 ring_point(&rest, i)));
    fit = vec_scale(fit, sqrt(area / mother->shape->area) / vec_length(fit));
    for (int i = 0; roundness > 0 && i < ring.n; i++) {
        int k = ring_ahead(start, i, ring.n);
        vecs_set((VecArray){daughter->x, daughter->y}, k,
                 vec_mix(ring_point(&ring, k), vec_add(center, vec_turn(ring_point(&rest, i), fit)),
                         roundness));
    }
    scale_to_area(daughter, area);
    set_against_cut(daughter, ring_mean(&whole), normal, mother->material.thickness);
}
