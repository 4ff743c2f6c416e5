#include "topology/surgery.h"

#include "base/geometry.h"
#include "model/nesting.h"
#include "model/storage.h"

static const double LEAST_KEPT = 0.4; // of a gap

bool surgery_reserve(const Surgery *s, int cells, int n) {
    return world_reserve(s->world, cells, n, s->err) &&
           ((ARRAY_RESERVE(*s->events, s->events->count + (size_t)cells) &&
             bond_ends_update(s->bond_ends, s->world, cells)) ||
            FAIL_MEMORY(s->err));
}

bool surgery_gap(const Surgery *s, const Ring *outline, const Cell *a, const Cell *b, double *gap) {
    OverlapQuery query = {*outline, a->material.thickness, a, .least = TOUCHING, .also = b};
    if (!overlaps_find(s->search, s->world, &query, s->err)) return false;
    *gap = 1;
    for (size_t i = 0; i < s->search->overlaps.count; i++) {
        Overlap o = s->search->overlaps.at[i];
        *gap = lesser(*gap, o.relation == TOUCHING ? o.gap : 0);
    }
    if (!a->host) return true;
    Ring host = world_ring(s->world, world_cell(s->world, a->host));
    if (!ring_contains(&host, ring_point(outline, 0))) *gap = 0;
    return true;
}

Outcome surgery_has_room(const Surgery *s, const Ring *outline, const Cell *a, const Cell *b) {
    Error unseen;
    if (!outline_check(outline, &unseen)) return REFUSED;
    double own = lesser(a->material.thickness, ring_perimeter(outline) / outline->n), others = 1;
    for (int k = 0; k < (b ? 2 : 1); k++) {
        Ring old = world_ring(s->world, k ? b : a);
        double gap;
        if (!surgery_gap(s, &old, k ? b : a, k ? a : b, &gap)) return FAILED;
        others = lesser(others, gap), own = ring_self_gap(&old, own);
    }
    double gap;
    if (!surgery_gap(s, outline, a, b, &gap)) return FAILED;
    return gap > LEAST_KEPT * others && own > 0 && ring_self_gap(outline, own) > LEAST_KEPT * own
               ? DONE
               : REFUSED;
}

bool outline_holds_contents(const World *w, const Ring *outline, const Cell *host, Vec shift) {
    EACH_CONTENT (c, w, host) {
        if (!ring_contains(outline, vec_add(vecs_get(w->position, c->first), shift))) return false;
    }
    return true;
}
