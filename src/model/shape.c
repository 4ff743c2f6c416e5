#include "model/shape.h"

#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "base/memory.h"

static bool check_simple(const Ring *r, Error *err) {
    double tiny = 1e-12 * bounds_span(ring_bounds(r));
    for (int i = 0; i < ring_edge_count(r); i++) {
        if (!(vec_distance(ring_point(r, i), ring_end(r, i)) > tiny))
            return FAIL(err, "points %d and %d of the outline coincide", i + 1,
                        ring_after(i, r->n) + 1);
    }
    int edges[2];
    if (ring_crosses_itself(r, edges))
        return FAIL(err, "the outline crosses itself, at edges %d and %d", edges[0] + 1,
                    edges[1] + 1);
    if (!r->open && !(fabs(ring_area(r)) > tiny * ring_perimeter(r)))
        return FAIL(err, "the outline encloses no area");
    return true;
}

bool outline_check(const Ring *outline, Error *err) {
    if (!check_simple(outline, err)) return false;
    return outline->open || ring_area(outline) > 0 ||
           FAIL(err, "the outline runs clockwise, which turns the cell inside out");
}

void shape_measure(Shape *s) {
    Ring r = shape_ring(s);
    s->shortest_edge = INFINITY;
    for (int i = 0; i < s->n; i++) {
        if (i < ring_edge_count(&r))
            s->shortest_edge = lesser(s->shortest_edge, vec_length(ring_edge(&r, i)));
        s->radius = greater(s->radius, vec_length(ring_point(&r, i)));
    }
    s->perimeter = ring_perimeter(&r);
    s->rest_area = s->area = ring_area(&r);
}

Shape *shape_blank(int n, bool open) {
    size_t stride = (size_t)padded(n);
    Shape *s = malloc(sizeof *s);
    double *block = s ? doubles_new(4 * stride) : NULL;
    if (!block) {
        free(s);
        return NULL;
    }
    *s = (Shape){.references = 1,
                 .n = n,
                 .open = open,
                 .x = block,
                 .y = block + stride,
                 .length = block + 2 * stride,
                 .angle = block + 3 * stride};
    return s;
}

Shape *shape_new(const Ring *outline, Error *err) {
    if (!check_simple(outline, err)) return NULL;
    int n = outline->n;
    Shape *s = shape_blank(n, outline->open);
    if (!s && !FAIL_MEMORY(err)) return NULL;
    s->center = ring_mean(outline);
    bool reverse = ring_area(outline) < 0;
    for (int i = 0; i < n; i++) {
        Vec p = vec_sub(ring_point(outline, reverse ? n - 1 - i : i), s->center);
        s->x[i] = p.x;
        s->y[i] = p.y;
    }
    Ring r = shape_ring(s);
    for (int i = 0; i < n; i++) {
        s->length[i] = vec_distance(ring_end(&r, i), ring_point(&r, i));
        s->angle[i] = ring_turn(&r, i);
    }
    shape_measure(s);
    return s;
}

Shape *shape_copy(const Shape *shape) {
    Shape *copy = shape_blank(shape->n, shape->open);
    if (!copy) return NULL;
    memcpy(copy->x, shape->x, 4 * (size_t)padded(shape->n) * sizeof(double));
    shape_measure(copy);
    copy->center = shape->center;
    copy->rest_area = shape->rest_area;
    return copy;
}

Shape *shape_retain(Shape *shape) {
    shape->references++;
    return shape;
}

void shape_release(Shape *shape) {
    if (!shape || --shape->references > 0) return;
    free(shape->x);
    free(shape);
}

// A part that lies exactly on the radius is left out, wherever round-off puts it.
static bool beyond(double distance, double radius) { return distance > radius * (1 + 1e-9); }

bool shape_keeps_vertex(const Shape *shape, double radius, int vertex, int other) {
    Ring r = shape_ring(shape);
    return beyond(vec_distance(ring_point(&r, vertex), ring_point(&r, other)), radius);
}

bool shape_keeps_edge(const Shape *shape, double radius, int vertex, int edge) {
    Ring r = shape_ring(shape);
    if (edge == vertex || ring_next(&r, edge) == vertex) return false;
    return beyond(
        segment_distance(ring_point(&r, vertex), ring_point(&r, edge), ring_end(&r, edge)), radius);
}

static int first_kept(const Shape *s, double radius) {
    for (int apart = 1; apart <= ring_furthest(s->n, s->open); apart++) {
        for (int i = 0; i < s->n - s->open * apart; i++)
            if (shape_keeps_vertex(s, radius, i, ring_ahead(i, apart, s->n))) return apart;
    }
    return s->n;
}

typedef struct {
    const Shape *shape;
    SelfWindow *window;
} WindowSearch;

static void widen_for(const WindowSearch *search, int vertex, int edge) {
    int n = search->shape->n, ahead = ring_places(vertex, edge, n);
    bool forward = search->shape->open ? edge >= vertex : ahead + 1 < n - ahead;
    int far_end = forward ? ahead + 1 : n - ahead;
    SelfWindow *window = search->window;
    if (far_end > window->left_out_to &&
        !shape_keeps_edge(search->shape, window->radius, vertex, edge))
        window->left_out_to = far_end;
}

static bool widen(const Ring *a, int i, const Ring *b, int j, void *context) {
    (void)a, (void)b;
    widen_for(context, i, j);
    widen_for(context, j, i);
    return false;
}

SelfWindow shape_window(Shape *shape, double radius) {
    if (shape->window.radius != radius) {
        Ring r = shape_ring(shape);
        shape->window = (SelfWindow){radius, first_kept(shape, radius), 1};
        ring_search_self(&r, 1.01 * radius, widen, &(WindowSearch){shape, &shape->window});
    }
    return shape->window;
}
