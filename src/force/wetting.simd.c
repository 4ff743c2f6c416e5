// Adhesion's pull along an outline: each edge has its tension lowered by the wetting of its two
// ends.
#include "base/simd.h"
#include "force/forces.h"

static void tally_edges(Tally *tally, Ring ring, const double *wetting, bool virial) {
    for (int i = 0; i < ring.n; i++) {
        Vec edge = vec_sub(ring_end(&ring, i), ring_point(&ring, i));
        double gain = (wetting[i] + wetting[ring_after(i, ring.n)]) / 2, length = vec_length(edge);
        tally->adhesion -= gain * length;
        if (virial) tally_virial(tally, edge, vec_scale(edge, gain / length));
    }
}

// The values at the far ends of a block's edges.
INLINE Lanes at_ends(const double *values, int i, int n) {
    Lanes next = v_load(values + i + 1);
    return n - i > LANES ? next : v_select(v_first(n - i - 1), next, v_set(values[0]));
}

void SIMD_DEFINE(wetting_forces)(const TileForces *f) {
    for (int index = f->tile->first_cell; index < f->tile->end_cell; index++) {
        const Cell *c = &f->world->cells.at[index];
        Ring ring = world_ring(f->world, c);
        int at = c->first - f->tile->first_vertex, n = c->n, last = v_last_block(n);
        const double *wetting = f->space->wetting + at;
        double *fx = f->space->force.x + at, *fy = f->space->force.y + at;
        Lanes before_x = v_zero(), before_y = v_zero();
        // The last block goes first too, since the first vertex needs the edge that closes the
        // ring.
        for (int i = -LANES; i <= last; i += LANES) {
            int block = i < 0 ? last : i;
            Mask real = v_first(n - block < LANES ? n - block : LANES);
            Lanes dx = at_ends(ring.x, block, n) - v_load(ring.x + block),
                  dy = at_ends(ring.y, block, n) - v_load(ring.y + block);
            Lanes pull = (at_ends(wetting, block, n) + v_load(wetting + block)) * v_set(-0.5) *
                         v_rsqrt(v_dot(dx, dy, dx, dy));
            Lanes gx = pull * dx, gy = pull * dy;
            if (i >= 0) {
                v_store(fx + i,
                        v_load(fx + i) + v_select(real, gx - v_prev(before_x, gx), v_zero()));
                v_store(fy + i,
                        v_load(fy + i) + v_select(real, gy - v_prev(before_y, gy), v_zero()));
            }
            before_x = i < 0 ? v_set(gx[n - 1 - last]) : gx;
            before_y = i < 0 ? v_set(gy[n - 1 - last]) : gy;
        }
        if (f->tally) tally_edges(&f->tally[index], ring, wetting, f->virial);
    }
}
