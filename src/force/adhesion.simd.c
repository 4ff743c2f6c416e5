// adhesion_law.h between cells, and then its pull along each outline: an edge has its tension
// lowered by the wetting of its two ends, which the contact and wall terms have found.
#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "force/spring_batch.h"
#include "force/terms.h"

SIMD_DECLARE(void, adhesion_forces, (const TileForces *f));

void SIMD_DEFINE(springs_adhere)(const TileForces *f, SpringBatch *s) {
    // Between rough cells the smooth law has half the range, and adhesion starts where disks touch.
    Lanes skins = v_set(f->world->rough ? 2 : 1);
    for (int i = 0; i < s->count; i += LANES) {
        Pair law, length;
        GATHER(law, &s->link[i + lane]->adhesion);
        GATHER(length, &f->space->lengths[s->candidate[i + lane]->vertex]);
        Lanes gap = v_fnma(skins, v_load(s->range + i), v_load(s->distance + i)),
              open = v_min(v_max(gap * law.y, v_zero()), v_set(1)),
              scale = v_set(6) * law.x * length.x * law.y;
        v_store(s->wetting + i,
                law.x * v_fnma(open * open, v_fnma(v_set(2), open, v_set(3)), v_set(1)));
        v_store(s->push + i, v_fnma(scale * open, v_set(1) - open, v_load(s->push + i)));
        // The pull adds stiffness even where it is taken away.
        Lanes more = scale * law.y * v_set(s->kind == SPRINGS_COUNTED_TWICE ? -1 : 1);
        v_store(s->stiffness + i,
                v_load(s->stiffness + i) + v_select(v_less(v_zero(), gap), more, v_zero()));
    }
}

static void tally_edges(const TileForces *f, const Cell *c, const double *wetting) {
    Ring ring = world_ring(f->world, c);
    for (int i = 0; i < ring_edge_count(&ring); i++) {
        Vec edge = ring_edge(&ring, i);
        double gain = (wetting[i] + wetting[ring_after(i, ring.n)]) / 2, length = vec_length(edge);
        add_energy(f, c, 0, -gain * length);
        add_virial(f, c, edge, vec_scale(edge, gain / length));
    }
}

void SIMD_DEFINE(adhesion_forces)(const TileForces *f) {
    EACH_CELL (c, f) {
        Ring ring = world_ring(f->world, c);
        int at = c->first - f->tile->first_vertex, n = c->n, last = ring_last_block(n);
        const double *wetting = f->space->wetting + at;
        double *fx = f->space->force.x + at, *fy = f->space->force.y + at;
        Lanes before_x = v_zero(), before_y = v_zero();
        // The last block goes first too, since the first vertex needs the edge that closes the
        // ring.
        for (int i = -LANES; i <= last; i += LANES) {
            int block = i < 0 ? last : i;
            Mask real = ring_lanes(block, n);
            Lanes dx = ring_load_after(ring.x, block, n) - v_load(ring.x + block),
                  dy = ring_load_after(ring.y, block, n) - v_load(ring.y + block);
            Lanes pull = (ring_load_after(wetting, block, n) + v_load(wetting + block)) *
                         v_set(-0.5) * v_rsqrt(v_dot(dx, dy, dx, dy));
            pull = v_select(ring_edge_lanes(&ring, block), pull, v_zero());
            Lanes gx = pull * dx, gy = pull * dy;
            if (i >= 0) {
                v_store(fx + i,
                        v_load(fx + i) + v_select(real, gx - v_prev(before_x, gx), v_zero()));
                v_store(fy + i,
                        v_load(fy + i) + v_select(real, gy - v_prev(before_y, gy), v_zero()));
            }
            before_x = i < 0 ? ring_before_first(gx, n) : gx;
            before_y = i < 0 ? ring_before_first(gy, n) : gy;
        }
        if (f->tally) tally_edges(f, c, wetting);
    }
}

#ifdef SIMD_ONCE
static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->adhesion;
}

static void add(const TileForces *f) { SIMD_CALL(adhesion_forces)(f); }

const Term adhesion_term = {"adhesion along outlines",
                            {{"adhesion", ENERGY_OTHER}},
                            .is_on = is_on,
                            .add = add,
                            .curvature = adhesion_curvature};
#endif
