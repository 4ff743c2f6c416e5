// Contact between cells, and within one.
#include "force/forces.h"
#include "force/law.h"

// A spring is counted by the tile that owns its vertex, so once in the world.
static void record(const TileForces *f, const Link *link, Vec vertex, Vec gap, double sign,
                   Spring spring, Vec force) {
    if (!tile_owns(f->tile, link->vertex_cell)) return;
    Tally *tally = &f->tally[link->vertex_cell];
    tally->contact += sign * spring.energy;
    if (f->virial) tally_virial(tally, gap, force);
    if (!f->touches) return;
    Touch touch = {link->vertex_cell,  link->outline_cell,          false,
                   link->image,        vec_step(vertex, -0.5, gap), force,
                   sign * spring.force};
    if (!ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

static void narrow_room(const TileForces *f, int cell, double distance) {
    if (tile_owns(f->tile, cell)) f->watch[cell].room = lesser(f->watch[cell].room, distance / 2);
}

// The spring between vertex q and the probe's vertex or, for a face, the nearest point of its edge.
static inline __attribute__((always_inline)) void
press(const TileForces *f, const Link *link, Probe probe, int q, bool face, double sign) {
    Field position = f->world->position;
    int a = probe.vertex, b = a + probe.after;
    Vec vertex = field_get(position, q), start = field_get(position, a);
    Vec gap = vec_sub(vec_sub(vertex, link->shift), start);
    double along = 0;
    if (face) {
        Vec edge = vec_sub(field_get(position, b), start);
        along = vec_dot(gap, edge) / vec_dot(edge, edge);
        gap = vec_step(gap, -along, edge);
    }
    double distance = vec_length(gap);
    if (distance >= link->range) return;
    Spring spring = contact_law(distance, link->range, link->stiffness);
    Vec force = vec_scale(gap, sign * spring.force / distance), reaction = vec_scale(force, -1);
    double row_sum = 2 * sign * spring.stiffness;
    workspace_add(f->space, q + link->vertex_to_tile, 1, force, row_sum);
    workspace_add(f->space, a + link->outline_to_tile, 1 - along, reaction, row_sum);
    if (face) workspace_add(f->space, b + link->outline_to_tile, along, reaction, row_sum);
    // Beyond half of the full range, the gap is more than the two cells' usual rooms together.
    if (2 * distance < link->range || f->world->rough) {
        narrow_room(f, link->vertex_cell, distance);
        narrow_room(f, link->outline_cell, distance);
    }
    if (f->tally) record(f, link, vertex, gap, sign, spring, force);
}

typedef int HitFinder(Field position, const Link *links, const Probe *probes, int count, Hit *hits);

static void press_all(const TileForces *f, const ProbeList *list, HitFinder *find_hits) {
    const Link *links = f->tile->links.at;
    Hit hits[HIT_BATCH];
    for (size_t first = 0; first < list->count; first += HIT_BATCH) {
        const Probe *probes = list->at + first;
        size_t left = list->count - first;
        int count = find_hits(f->world->position, links, probes,
                              left < HIT_BATCH ? (int)left : HIT_BATCH, hits);
        for (int i = 0; i < count; i++) {
            Probe probe = probes[hits[i].probe];
            for (uint32_t lanes = hits[i].lanes; lanes; lanes &= lanes - 1) {
                int bit = __builtin_ctz(lanes), q = probe.block + bit % MAX_LANES;
                if (bit >= HIT_FACE)
                    press(f, &links[probe.link], probe, q, true, 1);
                else
                    press(f, &links[probe.link], probe, q, false, bit >= HIT_DOUBLE_COUNT ? -1 : 1);
            }
        }
    }
}

void contact_forces(const TileForces *f) {
    press_all(f, &f->tile->disks, SIMD_CALL(find_disk_hits));
    press_all(f, &f->tile->edges, SIMD_CALL(find_edge_hits));
}
