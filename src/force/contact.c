// Contact between cells, and within one.
#include "force/law.h"
#include "force/surfaces.h"

// A spring is counted by the tile that owns its vertex, so once in the world.
static void record(const TileForces *f, const Gaps *g, int i, Vec force, double weight) {
    const Link *link = g->link[i];
    if (!tile_owns(f->tile, link->vertex_cell) || (force.x == 0 && force.y == 0)) return;
    Vec across = vec_scale(gap_normal(g, i), g->distance[i]);
    if (f->virial) tally_virial(&f->tally[link->vertex_cell], across, force);
    Touch touch = {link->vertex_cell,
                   link->outline_cell,
                   false,
                   link->image,
                   vec_step(field_get(f->world->position, g->vertex[i]), -0.5, across),
                   force,
                   weight};
    if (f->touches && !ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

static void narrow_room(const TileForces *f, int cell, double distance) {
    if (tile_owns(f->tile, cell)) f->watch[cell].room = lesser(f->watch[cell].room, distance / 2);
}

// What the loop over springs has to do. Each case is compiled on its own.
typedef enum { FORCES_ONLY, WITH_ENERGY, WITH_EVERYTHING } Detail;

static inline __attribute__((always_inline)) void press(const TileForces *f, const Gaps *g,
                                                        bool face, Detail detail) {
    Workspace space = *f->space;
    Addition additions[GAP_BATCH];
    bool surfaces = detail == WITH_EVERYTHING && (f->friction || f->adhesion);
    if (surfaces) surfaces_add(f, g, additions);
    for (int i = 0, count = g->count; i < count; i++) {
        const Link *link = g->link[i];
        double distance = g->distance[i], sign = face ? 1 : gap_sign(g, i);
        Spring spring = contact_law(distance, link->range, link->stiffness);
        Vec force = vec_scale(gap_normal(g, i), sign * spring.force);
        double row_sum = 2 * sign * spring.stiffness;
        if (surfaces) {
            const Addition *add = &additions[i];
            force = vec_add(force, add->force);
            row_sum += add->stiffness;
            if (add->twist_from >= 0) {
                workspace_add(&space, add->twist_from, 1, vec_scale(add->twist, -1),
                              add->twist_stiffness);
                workspace_add(&space, add->twist_to, 1, add->twist, add->twist_stiffness);
            }
        }
        Vec reaction = vec_scale(force, -1);
        workspace_add(&space, g->vertex[i] + link->vertex_to_tile, 1, force, row_sum);
        workspace_add(&space, g->start[i] + link->outline_to_tile, face ? 1 - g->along[i] : 1,
                      reaction, row_sum);
        if (face)
            workspace_add(&space, g->end[i] + link->outline_to_tile, g->along[i], reaction,
                          row_sum);
        if (distance < link->narrow) {
            narrow_room(f, link->vertex_cell, distance);
            narrow_room(f, link->outline_cell, distance);
        }
        if (detail != FORCES_ONLY && f->tally && tile_owns(f->tile, link->vertex_cell))
            f->tally[link->vertex_cell].contact += sign * spring.energy;
        if (detail == WITH_EVERYTHING && f->tally) record(f, g, i, force, sign * vec_length(force));
    }
}

static inline __attribute__((always_inline)) void press_all(const TileForces *f,
                                                            const HitList *hits, GapKind kind) {
    Gaps g;
    g.kind = kind;
    for (size_t first = 0; first < hits->count; first += GAP_BATCH) {
        g.hits = hits->at + first;
        g.count = hits->count - first < GAP_BATCH ? (int)(hits->count - first) : GAP_BATCH;
        SIMD_CALL(gaps_measure)(f->world->position, f->tile, &g);
        if (f->virial || f->touches || f->friction || f->adhesion)
            press(f, &g, kind == GAP_FACE, WITH_EVERYTHING);
        else if (f->tally)
            press(f, &g, kind == GAP_FACE, WITH_ENERGY);
        else
            press(f, &g, kind == GAP_FACE, FORCES_ONLY);
    }
}

void contact_forces(const TileForces *f) {
    Hits *hits = &f->space->hits;
    f->log->out_of_memory |= !SIMD_CALL(find_hits)(f->world->position, f->tile, hits);
    press_all(f, &hits->disks, GAP_DISK);
    press_all(f, &hits->faces, GAP_FACE);
    press_all(f, &hits->corners, GAP_CORNER);
}
