// friction_law.h on a batch of springs between cells.
#include "base/shuffle.h"
#include "force/friction_law.h"
#include "force/spring_batch.h"

typedef struct {
    _Alignas(64) Vec at[SPRING_ROOM];      // each spring's anchor: the last, and then the next
    _Alignas(64) double held[SPRING_ROOM]; // 1 if it had one, and else 0
    int pushing[SPRING_ROOM], count;       // the springs that get a next one
} Anchors;

INLINE Anchor name_of(const SpringBatch *s, int i) {
    int edge = s->candidate[i]->start - s->link[i]->outline_first;
    return (Anchor){.edge = edge + (spring_is_at_corner(s, i) ? CHORD_AT : 0),
                    .other = s->link[i]->outline_id,
                    .disk = s->kind == SPRINGS_OF_DISKS ? edge : NO_DISK};
}

// For an anchor that is not its vertex's first, or that is on another edge.
static void recall_slowly(const World *w, const SpringBatch *s, int i, Anchors *a) {
    const Link *link = s->link[i];
    Anchor now = name_of(s, i);
    const Anchor *last =
        anchors_find(w->cells.at[link->vertex_cell].history,
                     s->candidate[i]->vertex - link->vertex_first, now.other, now.disk);
    Ring ring = world_ring(w, &w->cells.at[link->outline_cell]);
    bool held = last && anchor_vertex(last->edge) < ring.n;
    a->held[i] = held;
    if (!held) return;
    Vec start = vec_sub(ring_point(&ring, anchor_vertex(last->edge)),
                        ring_point(&ring, anchor_vertex(now.edge)));
    a->at[i] =
        last->edge == now.edge
            ? last->at
            : anchor_at(vec_add(start, anchor_offset(last->at, anchor_edge(&ring, last->edge))),
                        (Vec){s->edge_x[i], s->edge_y[i]});
}

// Only a spring that pushes has friction. They are sorted out first, since which do is not
// predictable.
static void recall(const World *w, SpringBatch *s, Anchors *a) {
    int count = 0;
    for (int i = 0; i < s->count; i += LANES) {
        v_store(a->held + i, v_zero());
        v_store_pair(&a->at[i].x, (Pair){v_zero(), v_zero()});
    }
    for (int i = 0; i < s->count; i++) {
        a->pushing[count] = i;
        count += s->load[i] * s->link[i]->friction > 0;
    }
    a->count = count;
    const Anchor *firsts[SPRING_ROOM];
    for (int k = 0; k < count; k++) { // in a loop of its own, so that the fetches overlap
        int i = a->pushing[k];
        const Link *link = s->link[i];
        firsts[k] = &w->cells.at[link->vertex_cell]
                         .history->first[s->candidate[i]->vertex - link->vertex_first];
        __builtin_prefetch(firsts[k]), __builtin_prefetch(&firsts[k]->next);
    }
    for (int k = 0; k < count; k++) {
        int i = a->pushing[k];
        const Anchor *last = firsts[k];
        Anchor now = name_of(s, i);
        bool same = (last->other == now.other) & (last->disk == now.disk);
        a->at[i] = last->at, a->held[i] = same;
        if (same ? last->edge != now.edge : last->next) recall_slowly(w, s, i, a);
    }
}

static void rub(SpringBatch *s, Anchors *a) {
    for (int i = 0; i < s->count; i += LANES) {
        Pair edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)},
             offset = {v_load(s->offset_x + i), v_load(s->offset_y + i)},
             tangent = {-v_load(s->normal_y + i), v_load(s->normal_x + i)},
             at = v_unzip(v_load(&a->at[i].x), v_load(&a->at[i].x + LANES)), law;
        GATHER(law, &s->link[i + lane]->stiffness); // and the friction after it
        Pair tied = {v_fnma(at.y, edge.y, at.x * edge.x), v_fma(at.y, edge.x, at.x * edge.y)};
        Lanes k = law.x * v_set(TANGENTIAL_STIFFNESS), limit = law.y * v_load(s->load + i),
              most = limit / k, per_length2 = v_set(1) / pair_dot(edge, edge),
              distance = v_load(s->distance + i);
        Lanes slid = v_load(a->held + i) * pair_dot(tangent, pair_sub(offset, tied)),
              slip = v_min(v_max(slid, -most), most);
        Pair rest = {v_fnma(slip, tangent.x, offset.x), v_fnma(slip, tangent.y, offset.y)};
        v_store_pair(&a->at[i].x, v_zip(pair_dot(edge, rest) * per_length2,
                                        pair_cross(edge, rest) * per_length2));
        v_store(s->slide + i, -k * slip);
        Lanes lever = v_fma(v_set(4) * k, distance * distance * per_length2, -law.x);
        v_store(s->lever_stiffness + i,
                v_select(v_less(v_zero(), limit), v_max(lever, v_zero()), v_zero()));
    }
}

static void remember(const TileForces *f, const SpringBatch *s, const Anchors *a) {
    for (int k = 0; k < a->count; k++) {
        int i = a->pushing[k];
        const Link *link = s->link[i];
        if (!tile_owns(f->tile, link->vertex_cell)) continue;
        AnchorList *list = f->trial->history.at[link->vertex_cell];
        int vertex = s->candidate[i]->vertex - link->vertex_first;
        Anchor further, *anchor = anchors_claim(list, vertex), name = name_of(s, i);
        if (!anchor) anchor = &further;
        anchor->at = a->at[i], anchor->load = s->load[i], anchor->next = 0;
        anchor->edge = name.edge, anchor->other = name.other, anchor->disk = name.disk;
        if (anchor == &further && !anchors_put_further(list, vertex, further))
            f->log->out_of_memory = true;
    }
}

void SIMD_DEFINE(springs_rub)(const TileForces *f, SpringBatch *s) {
    Anchors anchors;
    if (s->count == 0) return;
    recall(f->world, s, &anchors);
    rub(s, &anchors);
    if (s->kind != SPRINGS_COUNTED_TWICE) remember(f, s, &anchors);
}
