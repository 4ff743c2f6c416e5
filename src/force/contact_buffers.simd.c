// Springs join scattered vertices, so contact sums its forces where a vertex's numbers lie side by
// side: one addition gives it all that a spring does to it.
#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "force/spring_batch.h"

INLINE Lanes edge_lengths(Ring ring, int block) {
    Pair edge = {ring_load_next(&ring, ring.x, block) - v_load(ring.x + block),
                 ring_load_next(&ring, ring.y, block) - v_load(ring.y + block)};
    Lanes length2 = pair_dot(edge, edge);
    return v_select(ring_edge_lanes(&ring, block), length2 * v_rsqrt(length2), v_zero());
}

// A vertex stands for half of each of its edges.
static void measure_lengths(const World *w, const Cell *c, double *lengths) {
    Ring ring = world_ring(w, c);
    int last = ring_last_block(c->n);
    Lanes closing = edge_lengths(ring, last), before = ring_before_first(closing, c->n);
    for (int i = 0; i <= last; i += LANES) {
        Lanes after = i < last ? edge_lengths(ring, i) : closing;
        v_store(lengths + i, (v_prev(before, after) + after) * v_set(0.5));
        before = after;
    }
}

INLINE void copy_points(const World *w, int first, int count, Vec *out) {
    const double *x = w->position.x + first, *y = w->position.y + first;
    for (int i = 0; i < count; i += LANES)
        v_store_pair(&out[i].x, v_zip(v_load(x + i), v_load(y + i)));
}

void SIMD_DEFINE(contact_open)(const TileForces *f) {
    const World *w = f->world;
    const Tile *t = f->tile;
    const Workspace *space = f->space;
    if (t->short_list.in_use || f->friction || f->dashpots || (f->laws && f->laws->on_contacts)) {
        copy_points(w, t->first_vertex, t->end_vertex - t->first_vertex, space->points);
        for (size_t k = 0; k < t->guests.count; k++) {
            const Cell *c = &w->cells.at[t->guests.at[k].cell];
            copy_points(w, c->first, c->n, space->points + t->guests.at[k].first);
        }
    }
    if (!f->adhesion && !f->dashpots && !(f->laws && f->laws->reads[V_CONTACT_SHARE])) return;
    EACH_CELL (c, f) measure_lengths(w, c, space->lengths + (c->first - t->first_vertex));
    for (size_t k = 0; k < t->guests.count; k++)
        measure_lengths(w, &w->cells.at[t->guests.at[k].cell],
                        space->lengths + t->guests.at[k].first);
}

INLINE void add_to(double *out, Lanes more) { v_store(out, v_load(out) + more); }

void SIMD_DEFINE(contact_close)(const TileForces *f) {
    const Tile *t = f->tile;
    Workspace space = *f->space;
    int own = t->end_vertex - t->first_vertex;
    for (size_t k = 0; k < t->blocks.count; k++) {
        for (int i = t->blocks.at[k], end = i + MAX_LANES; i < end; i += LANES) {
            double *sums = space.sums + (size_t)4 * (size_t)i;
            Pair force, more;
            v_load_quads(sums, &force, &more);
            for (size_t part = 0; part < 4; part++) v_store(sums + part * LANES, v_zero());
            if (i >= own) continue;
            add_to(space.force.x + i, force.x);
            add_to(space.force.y + i, force.y);
            add_to(space.stiffness + i, more.x);
            if (f->adhesion) add_to(space.wetting + i, more.y);
        }
    }
}
