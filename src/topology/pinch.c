#include "topology/pinch.h"

#include "base/geometry.h"
#include "model/cell.h"
#include "model/nesting.h"
#include "topology/resample.h"
#include "topology/rest.h"
#include "topology/succession.h"

// In thicknesses. A neck has closed once its sides are this near. What hangs on it is a drop of its
// own if twice its area over its perimeter, which is a disk's radius, is at least the second.
static const double CLOSED = 1.1, LEAST_LOBE = 1.25;
static const double LEAST_HOLLOW = 0.05;        // in radians, turned to the right
enum { LEAST_LOBE_VERTICES = 5, MOST_CUT = 6 }; // the second is of vertices on each side of a neck

bool cell_may_pinch(const World *w, const Cell *c) {
    if (!c->material.habits.pinches_off || c->group) return false;
    Ring ring = world_ring(w, c);
    Vec before = ring_edge(&ring, c->n - 1);
    double hollow = 0;
    for (int i = 0; i < c->n; i++) {
        Vec edge = ring_edge(&ring, i);
        hollow -= lesser(vec_cross(before, edge), 0) / vec_dot(edge, edge);
        before = edge;
    }
    return hollow > LEAST_HOLLOW;
}

typedef struct {
    double thickness;
    const double *swept, *length; // from the first vertex up to each, and then all the way round
    double width;                 // of the narrowest neck so far
    int sides[2];                 // its edges, in rising order
    double area;                  // of the lobe from the first to the second
} Neck;

// Seen from inside, each side has the other to its left.
static bool note_neck(const Ring *r, int i, const Ring *same, int j, void *context) {
    (void)same;
    Neck *neck = context;
    Vec a = ring_point(r, i), b = ring_point(r, j), origin = ring_point(r, 0);
    Vec c = ring_end(r, i), d = ring_end(r, j);
    // Two edges tie where their common vertex is the nearest, and their middles then decide.
    Vec across = vec_sub(vec_add(b, d), vec_add(a, c));
    double width = segments_distance(a, c, b, d) + 1e-6 * vec_length(across);
    if (width >= neck->width || j - i < LEAST_LOBE_VERTICES ||
        r->n - (j - i) < LEAST_LOBE_VERTICES || vec_cross(ring_edge(r, i), across) <= 0 ||
        vec_cross(ring_edge(r, j), across) >= 0)
        return false;
    double area = (neck->swept[j] - neck->swept[i] + neck->swept[j + 1] - neck->swept[i + 1]) / 2 +
                  (vec_cross(vec_sub(b, origin), vec_sub(a, origin)) +
                   vec_cross(vec_sub(d, origin), vec_sub(c, origin))) /
                      4,
           length =
               (neck->length[j] - neck->length[i] + neck->length[j + 1] - neck->length[i + 1]) / 2,
           least = LEAST_LOBE * neck->thickness / 2;
    if (area > least * length && neck->swept[r->n] - area > least * (neck->length[r->n] - length))
        neck->width = width, neck->sides[0] = i, neck->sides[1] = j, neck->area = area;
    return false;
}

static bool find_neck(const Ring *ring, double thickness, Neck *neck) {
    double swept[MAX_VERTICES + 1] = {0}, length[MAX_VERTICES + 1] = {0};
    for (int i = 0; i < ring->n; i++) {
        Vec edge = ring_edge(ring, i);
        swept[i + 1] =
            swept[i] + vec_cross(vec_sub(ring_point(ring, i), ring_point(ring, 0)), edge) / 2;
        length[i + 1] = length[i] + vec_length(edge);
    }
    *neck = (Neck){thickness, swept, length, .width = CLOSED * thickness};
    ring_search_self(ring, neck->width, note_neck, neck);
    neck->swept = neck->length = NULL;
    return neck->sides[1] > 0;
}

static double contents_within(const World *w, const Cell *host, const Ring *part, int *count) {
    double area = 0;
    EACH_CONTENT (c, w, host) {
        Ring ring = world_ring(w, c);
        if (ring_contains(part, ring_point(&ring, 0))) area += ring_area(&ring), ++*count;
    }
    return area;
}

// Each part is the outline on one side of the neck, less `cut` vertices at each end.
static Outcome make_parts(const Surgery *s, const Cell *c, const Draft *whole, const Neck *neck,
                          int cut, Draft parts[2]) {
    Ring old = draft_ring(whole), rings[2];
    int held = 0, all = 0;
    for (int k = 0; k < 2; k++) {
        int from = neck->sides[k], to = neck->sides[1 - k];
        if (ring_places(from, to, c->n) < 2 * cut + 3) return REFUSED;
        Draft rough;
        rough.n = 0, rough.open = false;
        draft_append(&rough, whole, ring_ahead(from, cut + 1, c->n),
                     ring_ahead(to, c->n - cut, c->n));
        if (!draft_even_out(&parts[k], &rough, s->world, c)) return REFUSED;
        draft_swell(&parts[k], k == 0 ? neck->area : ring_area(&old) - neck->area);
        rings[k] = draft_ring(&parts[k]);
        Outcome outcome = surgery_has_room(s, &rings[k], c, NULL);
        if (outcome != DONE) return outcome;
        contents_within(s->world, c, &rings[k], &held);
    }
    contents_within(s->world, c, &old, &all);
    double thickness = c->material.thickness;
    return held == all && rings_gap(&rings[0], &rings[1], 2 * thickness) > thickness ? DONE
                                                                                     : REFUSED;
}

// Both have the pressure that the whole had.
static bool make_heirs(const World *w, const Cell *c, const Draft *larger, const Draft *smaller,
                       Heir heirs[2]) {
    Ring old = world_ring(w, c);
    int count = 0;
    double taken = contents_within(w, c, &old, &count);
    for (int k = 0; k < 2; k++) {
        const Draft *d = k ? smaller : larger;
        Ring ring = draft_ring(d);
        double own = contents_within(w, c, &ring, &count),
               share = (ring_area(&ring) - own) / (ring_area(&old) - taken);
        heirs[k] = (Heir){*c, d, ring_area(&ring) / ring_area(&old), true};
        Cell *heir = &heirs[k].cell;
        heir->displaced = taken > 0 ? c->displaced * own / taken : 0;
        heir->rest_area = share * (c->rest_area - c->displaced) + heir->displaced;
        cell_keep_bulk(heir, c);
        heir->material.mass = c->material.mass * heirs[k].share * c->n / d->n;
        heir->uprooted = true, heir->shape = NULL;
    }
    return rest_refit(&heirs[0].cell, w, c, larger) && rest_refit(&heirs[1].cell, w, c, smaller);
}

static void give_birth(const Surgery *s, Cell *c, Heir heirs[2]) {
    World *w = s->world;
    Cell *made[2];
    succeed(s, &c, 1, heirs, 2, made);
    Ring smaller = world_ring(w, made[1]);
    for (int id = made[0]->first_content; id;) {
        Cell *inner = world_cell(w, id);
        id = inner->next_content;
        if (!ring_contains(&smaller, vecs_get(w->position, inner->first))) continue;
        nesting_unlink(w, inner);
        nesting_link(w, inner, made[1]);
    }
}

Outcome cell_pinch(const Surgery *s, int id) {
    World *w = s->world;
    Cell *c = world_cell(w, id);
    Ring ring = world_ring(w, c);
    Neck neck;
    if (!find_neck(&ring, c->material.thickness, &neck)) return REFUSED;
    bool second_is_larger = neck.area < ring_area(&ring) / 2;
    Draft whole, parts[2];
    if (!draft_of_cell(&whole, s, c, 0, (Vec){0, 0})) return FAILED;
    Outcome outcome = REFUSED;
    for (int cut = 0; outcome == REFUSED && cut <= MOST_CUT; cut++)
        outcome = make_parts(s, c, &whole, &neck, cut, parts);
    if (outcome != DONE) return outcome;
    if (!surgery_reserve(s, 2, parts[0].n > parts[1].n ? parts[0].n : parts[1].n)) return FAILED;

    c = world_cell(w, id);
    Heir heirs[2];
    if (!make_heirs(w, c, &parts[second_is_larger], &parts[!second_is_larger], heirs))
        outcome = surgery_lacks_memory(s);
    else if (!material_check(&heirs[0].cell.material, s->err) ||
             !material_check(&heirs[1].cell.material, s->err))
        outcome = REFUSED;
    if (outcome != DONE) {
        shape_release(heirs[0].cell.shape), shape_release(heirs[1].cell.shape);
        return outcome;
    }
    give_birth(s, c, heirs);
    s->events->at[s->events->count++] = (Event){EVENT_SPLIT, id, (int)w->slots.count, .bond = {0}};
    return DONE;
}
