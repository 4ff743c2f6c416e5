// friction_law.h on a batch of springs between cells.
#include "base/shuffle.h"
#include "force/friction_law.h"
#include "force/spring_batch.h"

// Only a spring that pushes has friction. They are sorted out first, since which do is not
// predictable.
typedef struct {
    _Alignas(64) Vec at[SPRING_ROOM];      // each spring's anchor: the last, and then the next
    _Alignas(64) double held[SPRING_ROOM]; // 0 if it pushes and had none, and else 1
    double stiffness[SPRING_ROOM], limit[SPRING_ROOM]; // the second is Coulomb's
    int pushing[SPRING_ROOM], count;
    Vec *next[SPRING_ROOM];                  // for each of those, where its next anchor goes
    int further[SPRING_ROOM], further_count; // springs that are not the first of their vertex
} Anchors;

INLINE Anchor name_of(const SpringBatch *s, int i, bool disks) {
    int edge = s->candidate[i]->start - s->link[i]->outline_first;
    return (Anchor){.edge = edge + (spring_is_at_corner(s, i) ? CHORD_AT : 0),
                    .other = s->link[i]->outline_id,
                    .disk = disks ? edge : NO_DISK};
}

// For an anchor that is not its vertex's first, or that is on another edge.
static void recall_slowly(const World *w, const SpringBatch *s, int i, Anchors *a) {
    const Link *link = s->link[i];
    Anchor now = name_of(s, i, s->kind == SPRINGS_OF_DISKS);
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

static void sort_out(const SpringBatch *s, Anchors *a) {
    int count = 0;
    for (int i = 0; i < s->count; i += LANES) {
        Pair law;
        GATHER(law, &s->link[i + lane]->stiffness); // and the friction after it
        Lanes limit = law.y * v_load(s->load + i);
        v_store(a->stiffness + i, law.x), v_store(a->limit + i, limit);
        v_store(a->held + i, v_set(1));
        v_store_pair(&a->at[i].x, (Pair){v_zero(), v_zero()});
        unsigned pushes = v_bits(v_less(v_zero(), limit));
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            a->pushing[count] = i + lane, count += (int)(pushes >> lane & 1);
    }
    while (count > 0 && a->pushing[count - 1] >= s->count) count--;
    a->count = count;
}

// Fetches each spring's last anchor, and writes all of its next but the point.
INLINE void recall(const TileForces *f, const SpringBatch *s, Anchors *a, bool disks) {
    AnchorList *const *next_lists = f->trial->history.at;
    unsigned first = (unsigned)f->tile->first_cell,
             owned = s->kind == SPRINGS_COUNTED_TWICE ? 0 : (unsigned)f->tile->end_cell - first;
    a->further_count = 0;
    for (int k = 0, count = a->count; k < count; k++) {
        int i = a->pushing[k], cell = s->link[i]->vertex_cell,
            vertex = s->candidate[i]->vertex - s->link[i]->vertex_first;
        const Anchor *last = s->anchor[i];
        Anchor now = name_of(s, i, disks);
        a->at[i] = last->at;
        if (__builtin_expect(
                last->edge != now.edge || last->other != now.other || last->disk != now.disk, 0))
            recall_slowly(f->world, s, i, a);
        a->next[k] = &a->at[i];
        if ((unsigned)cell - first >= owned) continue;
        Anchor *next = anchors_claim(next_lists[cell], vertex);
        if (!next) {
            a->further[a->further_count++] = i;
            continue;
        }
        next->edge = now.edge, next->disk = now.disk, next->other = now.other, next->next = 0;
        next->load = s->load[i];
        a->next[k] = &next->at;
    }
}

static void rub(SpringBatch *s, Anchors *a) {
    for (int i = 0; i < s->count; i += LANES) {
        Pair edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)},
             offset = {v_load(s->offset_x + i), v_load(s->offset_y + i)},
             tangent = {-v_load(s->normal_y + i), v_load(s->normal_x + i)},
             at = v_unzip(v_load(&a->at[i].x), v_load(&a->at[i].x + LANES));
        Pair tied = {v_fnma(at.y, edge.y, at.x * edge.x), v_fma(at.y, edge.x, at.x * edge.y)};
        Lanes normal_k = v_load(a->stiffness + i), k = normal_k * v_set(TANGENTIAL_STIFFNESS),
              limit = v_load(a->limit + i), most = limit / k,
              per_length2 = v_set(1) / pair_dot(edge, edge), distance = v_load(s->distance + i);
        Lanes slid = v_load(a->held + i) * pair_dot(tangent, pair_sub(offset, tied)),
              slip = v_min(v_max(slid, -most), most);
        Pair rest = {v_fnma(slip, tangent.x, offset.x), v_fnma(slip, tangent.y, offset.y)};
        v_store_pair(&a->at[i].x, v_zip(pair_dot(edge, rest) * per_length2,
                                        pair_cross(edge, rest) * per_length2));
        v_store(s->slide + i, -k * slip);
        Lanes lever = v_fma(v_set(4) * k, distance * distance * per_length2, -normal_k);
        v_store(s->lever_stiffness + i,
                v_select(v_less(v_zero(), limit), v_max(lever, v_zero()), v_zero()));
    }
}

static void remember(const TileForces *f, const SpringBatch *s, const Anchors *a) {
    for (int k = 0, count = a->count; k < count; k++) *a->next[k] = a->at[a->pushing[k]];
    for (int k = 0; k < a->further_count; k++) {
        int i = a->further[k];
        const Link *link = s->link[i];
        Anchor anchor = name_of(s, i, s->kind == SPRINGS_OF_DISKS);
        anchor.at = a->at[i], anchor.load = s->load[i];
        if (!anchors_put_further(f->trial->history.at[link->vertex_cell],
                                 s->candidate[i]->vertex - link->vertex_first, anchor))
            f->log->out_of_memory = true;
    }
}

void SIMD_DEFINE(springs_rub)(const TileForces *f, SpringBatch *s) {
    Anchors anchors;
    if (s->count == 0) return;
    sort_out(s, &anchors);
    if (s->kind == SPRINGS_OF_DISKS)
        recall(f, s, &anchors, true);
    else
        recall(f, s, &anchors, false);
    rub(s, &anchors);
    remember(f, s, &anchors);
}
