#include "topology/anchors.h"

#include "base/geometry.h"

// A point beside the old outline, as it lies beside the new one.
static void tie_to_new_edge(Anchor *a, const Ring *old, const Draft *now, Vec moved) {
    if (anchor_vertex(a->edge) >= old->n) return;
    Ring ring = draft_ring(now);
    Vec point = vec_add(vec_add(ring_point(old, anchor_vertex(a->edge)), moved),
                        anchor_offset(a->at, anchor_edge(old, a->edge)));
    if (a->disk != NO_DISK) {
        a->edge = a->disk = ring_nearest_vertex(&ring, ring_point(old, anchor_vertex(a->edge)));
    } else {
        a->edge = ring_nearest_vertex(&ring, point);
    }
    Vec offset = vec_sub(point, ring_point(&ring, a->edge));
    a->edge += CHORD_AT;
    a->at = anchor_at(offset, anchor_edge(&ring, a->edge));
}

// Moves an anchor along with its vertex. False if what it is tied to has gone.
static bool slide(Anchor *a, const World *w, Vec moved) {
    Vec start, edge;
    if (a->other < 0) {
        const Wall *wall = world_wall(w, -a->other);
        if (!wall || a->edge >= wall->path.pieces) return false;
        anchor_wall_edge(&wall->path, a->edge, &start, &edge);
        edge = vec_turn(edge, wall->frame.turn);
    } else {
        const Cell *other = world_cell(w, a->other);
        if (!other || anchor_vertex(a->edge) >= other->n) return false;
        Ring ring = world_ring(w, other);
        edge = anchor_edge(&ring, a->edge);
    }
    a->at = vec_add(a->at, anchor_at(moved, edge));
    return true;
}

static bool follow_own(const World *w, const Cell *c, const Draft *now, AnchorList *list) {
    Ring old = world_ring(w, c), ring = draft_ring(now);
    for (int i = 0; i < now->n; i++) {
        int from = ring_ahead(0, (int)(now->origins[i].place + 0.5), c->n);
        Vec moved = vec_sub(ring_point(&ring, i), ring_point(&old, from));
        for (const Anchor *a = &c->history->first[from]; a && a->other;
             a = anchor_after(c->history, a)) {
            Anchor copy = *a;
            if (a->other == c->id) tie_to_new_edge(&copy, &old, now, moved);
            if ((a->other == c->id || slide(&copy, w, moved)) && !anchors_put(list, i, copy))
                return false;
        }
    }
    return true;
}

static void follow_neighbour(const World *w, const Cell *c, const Draft *now, const Cell *other) {
    Ring old = world_ring(w, c);
    for (int i = 0; other->history && i < other->n; i++) {
        for (Anchor *a = &other->history->first[i]; a && a->other;
             a = anchor_after(other->history, a)) {
            if (a->other == c->id) tie_to_new_edge(a, &old, now, (Vec){0, 0});
        }
    }
}

// Anchors were set one step ago, so the search reaches a little further than contact does.
bool anchors_follow(const Surgery *s, const Cell *c, const Draft *now, AnchorList **history) {
    const World *w = s->world;
    if (!c->history) return true;
    OverlapQuery query = {world_ring(w, c), 2 * c->material.thickness, c, .least = TOUCHING};
    if (!overlaps_find(s->search, w, &query, s->err)) return false;
    if (!(*history = anchors_new(now->n)) || !follow_own(w, c, now, *history)) {
        anchors_free(*history);
        return FAIL_MEMORY(s->err);
    }
    const Overlap *found = s->search->overlaps.at;
    for (size_t i = 0; i < s->search->overlaps.count; i++) {
        const Cell *other = found[i].cell; // its images are listed together
        if (other && other != c && (i == 0 || other != found[i - 1].cell))
            follow_neighbour(w, c, now, other);
    }
    return true;
}
