#include "collide/short_list.h"

#include "collide/bundle.h"

static const double HAIR_STEPS = 20;
static const double LEAST_HAIR = 0.002, ROUND_OFF = 0.001; // in thicknesses

// A list pays for its making if the candidates that it has spared add up to so many full lists.
static const double COST = 2;
static const double DEARER = 1.3; // is one of its candidates than one in a bundle
enum { LONGEST_WAIT = 256 };

#ifdef SIMD_ONCE
void short_lists_note_travel(Neighbours *nb) {
    for (size_t i = 0; i < nb->listed.count; i++) {
        Slack *s = &nb->slack.at[i];
        s->travelled += s->travel;
        s->pace = greater(s->travel, 0.95 * s->pace);
        s->travel = 0;
    }
}
#endif

static Hair *hair_at(const Tile *t, int first_local) {
    return &t->short_list.hairs.at[(unsigned)first_local / MAX_LANES];
}

// A cell that would outrun its margin keeps all of its candidates, which last as the full list
// does.
static Hair hair_of(const Neighbours *nb, const World *w, int cell, double usual_pace) {
    const Cell *c = &w->cells.at[cell];
    const Slack *slack = &nb->slack.at[cell];
    double t = c->material.thickness,
           width = HAIR_STEPS * greater(slack->pace, usual_pace) + LEAST_HAIR * t,
           margin = list_margin(nb, c);
    return width < margin ? (Hair){width + ROUND_OFF * t, slack->travelled + width}
                          : (Hair){4 * margin, INFINITY};
}

static bool is_spent(const Neighbours *nb, const Tile *t) {
    bool spent = false;
    for (int i = t->first_cell; i < t->end_cell; i++)
        spent |= !(nb->slack.at[i].travelled <
                   hair_at(t, nb->listed.at[i].first - t->first_vertex)->due);
    for (const Guest *g = t->guests.at; g && g < t->guests.at + t->guests.count; g++)
        spent |= !(nb->slack.at[g->cell].travelled < hair_at(t, g->first)->due);
    return spent;
}

// At least the length of each, and at most 9% more.
INLINE Lanes length_bound(Pair p) {
    Lanes x = v_max(p.x, -p.x), y = v_max(p.y, -p.y);
    return v_fma(v_min(x, y), v_set(0.415), v_max(x, y));
}

// The tests of `collect` in force/contact.simd.c, each with the doubt that the hairs bring: a point
// may move by `apart` against the outline, and an edge may change by `bend`.
INLINE unsigned may_touch(const Bundle *bundle, VecArray position, const Link *link, double apart,
                          double bend) {
    Pair q = pair_sub(bundle_pick(bundle, position, PICK_VERTEX),
                      (Pair){v_set(link->shift.x), v_set(link->shift.y)}),
         a = bundle_pick(bundle, position, PICK_START), offset = pair_sub(q, a),
         edge = pair_sub(bundle_pick(bundle, position, PICK_END), a),
         before = pair_sub(a, bundle_pick(bundle, position, PICK_BEFORE)),
         beyond = pair_sub(offset, edge);
    double reach = sqrt(link->reach2) + apart;
    Lanes reach2 = v_set(reach * reach), both = v_set(apart * bend),
          turn = v_fma(length_bound(offset), v_set(bend), both),
          slide = length_bound(edge) * v_set(apart), doubt = turn + slide,
          doubt_before = v_fma(length_bound(before), v_set(apart), turn),
          doubt_beyond = v_fma(length_bound(beyond), v_set(bend), both) + slide;
    Lanes ahead = pair_dot(offset, edge), behind = pair_dot(offset, before),
          height = pair_cross(edge, offset);
    unsigned past_start = v_bits(v_less(-doubt, ahead)),
             faces = past_start & v_bits(v_less(pair_dot(beyond, edge), doubt_beyond)) &
                     v_bits(v_less(height * height, reach2 * pair_dot(edge, edge))),
             at_corner = v_bits(v_less(ahead, doubt)) & v_bits(v_less(-doubt_before, behind)),
             twice = past_start & v_bits(v_less(behind, doubt_before));
    return faces | ((at_corner | twice) & v_bits(v_less(pair_dot(offset, offset), reach2)));
}

static bool make(const Neighbours *nb, const World *w, Tile *t) {
    CandidateList *list = &t->short_list.edges;
    if (!ARRAY_RESERVE(t->short_list.hairs, t->local_vertices / MAX_LANES)) return false;
    double pace = 0;
    for (int i = t->first_cell; i < t->end_cell; i++) pace += nb->slack.at[i].pace;
    pace /= t->end_cell - t->first_cell;
    for (int i = t->first_cell; i < t->end_cell; i++)
        *hair_at(t, w->cells.at[i].first - t->first_vertex) = hair_of(nb, w, i, pace);
    for (const Guest *g = t->guests.at; g && g < t->guests.at + t->guests.count; g++)
        *hair_at(t, g->first) = hair_of(nb, w, g->cell, pace);
    const Candidate *c = t->edges.at;
    size_t count = 0;
    for (const Bundle *b = t->edge_bundles.at, *end = b + t->edge_bundles.count; b < end;
         c += b++->count) {
        if (!ARRAY_RESERVE(*list, count + (size_t)2 * LANES)) return false;
        const Link *link = &t->links.at[c->link];
        double own = hair_at(t, link->outline_first)->width;
        unsigned kept =
            may_touch(b, w->position, link, hair_at(t, link->vertex_first)->width + own, 2 * own) &
            ((1U << b->count) - 1);
        Candidate *out = list->at + count;
        count += v_count(kept);
#pragma GCC unroll 8
        for (int k = 0; k < LANES; k++, kept &= kept - 1) // how many are kept is not predictable
            out[k] = c[__builtin_ctz(kept | 1U << (b->count - 1))];
    }
    for (int k = 0; k < LANES; k++) list->at[count + (size_t)k] = t->edges.at[0];
    list->count = count;
    return true;
}

void SIMD_DEFINE(short_list_update)(const Neighbours *nb, const World *w, Tile *t) {
    ShortList *s = &t->short_list;
    if (s->in_use && (s->stale || is_spent(nb, t))) {
        s->in_use = false;
        s->wait = s->last_wait =
            s->spared > COST ? 0 : (int)lesser(2 * s->last_wait + 4, LONGEST_WAIT);
    }
    if (!s->in_use && s->wait-- <= 0) {
        s->in_use = t->edges.count > 0 && make(nb, w, t);
        s->stale = false, s->spared = 0, s->wait = 0;
    }
    if (s->in_use) s->spared += 1 - DEARER * (double)s->edges.count / (double)t->edges.count;
    s->stale |= s->spared < -COST;
}
