#include "topology/merge.h"

#include "base/geometry.h"
#include "model/cell.h"
#include "model/nesting.h"
#include "topology/resample.h"
#include "topology/rest.h"
#include "topology/succession.h"

// In distances at which the two touch: how far apart they may be, and how wide the opening must be.
static const double NEAR = 1.25, LEAST_OPENING = 2.5;
enum { MOST_WIDENINGS = 4 }; // that are tried, of an opening whose rims have no room

typedef struct {
    double distance;
    int vertices[2];
    Vec shift; // of the second cell
    Image image;
} Meeting;

static bool note_nearest(const Ring *a, int i, const Ring *b, int j, void *context) {
    Meeting *m = context;
    double distance =
        segments_distance(ring_point(a, i), ring_end(a, i), ring_point(b, j), ring_end(b, j));
    if (distance < m->distance) *m = (Meeting){distance, {i, j}, b->shift, m->image};
    return false;
}

static Meeting find_meeting(const World *w, const Cell *a, const Cell *b, double reach) {
    Ring first = world_ring(w, a), second = world_ring(w, b);
    Meeting best = {.distance = reach};
    EACH_IMAGE (walk, &w->box, ring_bounds(&second), bounds_grow(ring_bounds(&first), reach)) {
        double before = best.distance;
        second.shift = walk.shift;
        rings_search(&first, &second, reach, note_nearest, &best);
        if (best.distance < before) best.image = walk.image;
    }
    return best;
}

// The rims of the opening in one outline. What lies between them is taken away.
typedef struct {
    const Draft *draft;
    int before, after;
} Opening;

// Moves one rim outward, unless too little of the outline would be left.
static bool widen(Opening *o, bool forward) {
    int n = o->draft->n;
    if (ring_places(o->after, o->before, n) < 3) return false;
    if (forward)
        o->after = ring_after(o->after, n);
    else
        o->before = ring_before(o->before, n);
    return true;
}

static double distance_to(const Ring *ring, Vec p) {
    double least = INFINITY;
    for (int i = 0; i < ring->n; i++)
        least = lesser(least, segment_distance(p, ring_point(ring, i), ring_end(ring, i)));
    return least;
}

// The whole film goes, and as much more as keeps the neck open.
// It starts at the edge that is `nearest` to the other, or round an end of that which is as near.
static Opening open_up(const Draft *d, int edge, double nearest, const Draft *other,
                       double touching) {
    Ring ring = draft_ring(d), facing = draft_ring(other);
    Opening o = {d, edge, ring_after(edge, d->n)};
    bool at_start = distance_to(&facing, ring_point(&ring, o.before)) < (1 + 1e-9) * nearest,
         at_end = distance_to(&facing, ring_point(&ring, o.after)) < (1 + 1e-9) * nearest;
    if (at_start != at_end) widen(&o, at_end);
    while (distance_to(&facing, ring_point(&ring, ring_after(o.after, d->n))) < NEAR * touching &&
           widen(&o, true))
        continue;
    while (distance_to(&facing, ring_point(&ring, ring_before(o.before, d->n))) < NEAR * touching &&
           widen(&o, false))
        continue;
    while (vec_distance(ring_point(&ring, o.before), ring_point(&ring, o.after)) <
           LEAST_OPENING * touching) {
        bool ahead = widen(&o, true);
        if (!widen(&o, false) || !ahead) break;
    }
    return o;
}

static Outcome join(const Surgery *s, const Cell *a, const Cell *b, const Meeting *m, Draft *out) {
    const World *w = s->world;
    Draft drafts[2], rough;
    if (!draft_of_cell(&drafts[0], s, a, 0, (Vec){0, 0}) ||
        !draft_of_cell(&drafts[1], s, b, 1, m->shift))
        return FAILED;
    Ring rings[2] = {draft_ring(&drafts[0]), draft_ring(&drafts[1])};
    double touching = (a->material.thickness + b->material.thickness) / 2;
    Opening openings[2] = {open_up(&drafts[0], m->vertices[0], m->distance, &drafts[1], touching),
                           open_up(&drafts[1], m->vertices[1], m->distance, &drafts[0], touching)};
    for (int tries = 0; tries <= MOST_WIDENINGS; tries++) {
        rough.n = 0, rough.open = false;
        for (Opening *o = openings; o < openings + 2; o++) {
            draft_append(&rough, o->draft, o->after, o->before);
            widen(o, true), widen(o, false);
        }
        for (int i = 0; i < rough.n; i++) rough.origins[i].marks &= MARK_TIED;
        if (!draft_even_out(out, &rough, w, a)) break;
        draft_swell(out, ring_area(&rings[0]) + ring_area(&rings[1]));
        Ring ring = draft_ring(out);
        Outcome outcome = surgery_has_room(s, &ring, a, b);
        if (outcome == FAILED ||
            (outcome == DONE && outline_holds_contents(w, &ring, a, (Vec){0, 0}) &&
             outline_holds_contents(w, &ring, b, m->shift)))
            return outcome;
    }
    return REFUSE(s, "cell %d and cell %d cannot merge, as something else is in the way", a->id,
                  b->id);
}

static Outcome check_pair(const Surgery *s, const Cell *a, const Cell *b) {
    if (a == b) return REFUSE(s, "cell %d cannot merge with itself", a->id);
    for (int k = 0; k < 2; k++) {
        const Cell *c = k ? b : a;
        if (c->open) return REFUSE(s, "cell %d is a fibre, which cannot merge", c->id);
        if (c->group)
            return REFUSE(s, "cell %d is held rigid by a group or a move; let it go first", c->id);
    }
    return a->host == b->host
               ? DONE
               : REFUSE(s, "cell %d and cell %d cannot merge, as they are not in the same host",
                        a->id, b->id);
}

// The host's fluid has made way for both already.
static void absorb(const Surgery *s, Cell *a, Cell *b, const Heir *heir, Image image) {
    World *w = s->world;
    Cell *made;
    cell_take_image(w, b, image);
    succeed(s, (Cell *[]){a, b}, 2, heir, 1, &made);
    while (b->first_content) {
        Cell *inner = world_cell(w, b->first_content);
        nesting_unlink(w, inner);
        nesting_link(w, inner, made);
    }
    if (b->host) nesting_unlink(w, b);
    world_remove_cell(w, b);
}

Outcome cell_merge(const Surgery *s, int id, int other) {
    World *w = s->world;
    Cell *a = world_cell(w, id), *b = world_cell(w, other);
    if (check_pair(s, a, b) != DONE) return REFUSED;
    double reach = NEAR * (a->material.thickness + b->material.thickness) / 2;
    Meeting meeting = find_meeting(w, a, b, reach);
    if (meeting.distance >= reach)
        return REFUSE(s, "cell %d and cell %d cannot merge, as they do not touch", id, other);
    Draft draft;
    Outcome outcome = join(s, a, b, &meeting, &draft);
    if (outcome != DONE) return outcome;
    if (!surgery_reserve(s, 1, draft.n)) return FAILED;

    a = world_cell(w, id), b = world_cell(w, other);
    Heir heir = {*a, &draft, 1, true};
    Cell *c = &heir.cell;
    c->rest_area += b->rest_area, c->displaced += b->displaced, c->uprooted = true;
    cell_keep_bulk(c, a);
    c->material.mass = (a->material.mass * a->n + b->material.mass * b->n) / draft.n;
    if (!rest_refit(c, w, a, &draft)) return surgery_lacks_memory(s);
    Ring ring = draft_ring(&draft);
    if (!material_check(&c->material, s->err) ||
        !cell_check_fits(&w->box, c, ring_bounds(&ring), s->err)) {
        shape_release(c->shape);
        return REFUSED;
    }
    absorb(s, a, b, &heir, meeting.image);
    s->events->at[s->events->count++] = (Event){EVENT_MERGE, id, other, .bond = {0}};
    return DONE;
}
