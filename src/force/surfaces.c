#include "force/surfaces.h"

#include "force/adhesion.h"
#include "force/friction.h"
#include "force/law.h"

// Each of the two outlines brings half of the energy.
static inline void adhere(const TileForces *f, const Gaps *g, int i, Surfaces s, Addition *add) {
    const Link *link = g->link[i];
    const Cell *c = &f->world->cells.at[link->vertex_cell];
    double touch = 2 * link->narrow, sign = gap_sign(g, i);
    Bond bond = adhesion_law(g->distance[i] - touch, s.width, s.adhesion / 2, f->world->position, c,
                             g->vertex[i] - c->first);
    f->space->wetting[g->vertex[i] + link->vertex_to_tile] += sign * bond.wetting;
    add->force = vec_scale(gap_normal(g, i), sign * bond.force);
    add->stiffness = 2 * bond.stiffness;
}

// A vertex on the outline of another cell.
typedef struct {
    int cell, vertex; // an index in the world, and a stored one
    int other, start; // likewise
    int other_to_tile;
    Vec shift, normal;
    double side; // -1 if the roles are the reverse of the link's
} Rub;

// Which of two disks has the link's vertex depends on the order of storage, but their grip must
// stay with one of them.
static inline Rub rub_of(const Cell *cells, const Gaps *g, int i) {
    const Link *link = g->link[i];
    int own = cells[link->vertex_cell].id, other = cells[link->outline_cell].id;
    if (g->kind != GAP_DISK || own < other || (own == other && g->vertex[i] < g->start[i]))
        return (Rub){link->vertex_cell,     g->vertex[i], link->outline_cell, g->start[i],
                     link->outline_to_tile, link->shift,  gap_normal(g, i),   1};
    return (Rub){link->outline_cell,
                 g->start[i],
                 link->vertex_cell,
                 g->vertex[i],
                 link->vertex_to_tile,
                 vec_scale(link->shift, -1),
                 vec_scale(gap_normal(g, i), -1),
                 -1};
}

static inline void rub(const TileForces *f, const Gaps *g, int i, double friction, Addition *add) {
    const World *w = f->world;
    const Link *link = g->link[i];
    Rub r = rub_of(w->cells.at, g, i);
    const Cell *c = &w->cells.at[r.cell], *other = &w->cells.at[r.other];
    Ring ring = world_ring(w, other);
    Grip grip = {.vertex = r.vertex - c->first, .other = other->id, .edge = r.start - other->first};
    grip.disk = g->kind == GAP_DISK ? grip.edge : NO_DISK;
    Vec p = vec_sub(field_get(w->position, r.vertex), r.shift), tangent = vec_perp(r.normal);
    const Grip *last = grip_list_find(last_grips(w, c), grip.vertex, grip.other, grip.disk);
    if (last && last->edge < ring.n)
        grip.slip =
            last->slip +
            vec_dot(tangent, vec_sub(p, anchor_place(last->anchor, ring_point(&ring, last->edge),
                                                     ring_end(&ring, last->edge))));
    Spring spring = contact_law(g->distance[i], link->range, link->stiffness);
    grip.slip = friction_slip(grip.slip, friction, spring.force, link->stiffness);

    Vec a = ring_point(&ring, grip.edge), b = ring_end(&ring, grip.edge), edge = vec_sub(b, a);
    double sign = gap_sign(g, i), per_length2 = 1 / vec_dot(edge, edge), distance = g->distance[i];
    double size = -sign * TANGENTIAL_STIFFNESS * link->stiffness * grip.slip;
    add->force = vec_step(add->force, r.side * size, tangent);
    add->twist = vec_scale(vec_perp(edge), -size * distance * per_length2);
    add->twist_from = r.start + r.other_to_tile;
    add->twist_to = other->first + ring_after(grip.edge, ring.n) + r.other_to_tile;
    add->twist_stiffness =
        link->stiffness *
        greater(4 * TANGENTIAL_STIFFNESS * distance * distance * per_length2 - 1, 0);
    if (f->virial && tile_owns(f->tile, link->vertex_cell))
        tally_virial(&f->tally[link->vertex_cell], edge, add->twist);

    grip.anchor = anchor_at(p, a, b);
    grip.load = spring.force;
    if (sign > 0 && tile_owns(f->tile, r.cell)) friction_remember(f, c, grip);
}

void surfaces_add(const TileForces *f, const Gaps *g, Addition *additions) {
    const Link *links = f->tile->links.at;
    int rubbing[GAP_BATCH],
        count = 0; // sorted out first, since which springs push is not predictable
    for (int i = 0; i < g->count; i++) {
        Surfaces surfaces = f->tile->surfaces.at[g->link[i] - links];
        additions[i] = (Addition){.twist_from = -1};
        if (surfaces.adhesion > 0) adhere(f, g, i, surfaces, &additions[i]);
        rubbing[count] = i;
        count += f->friction & (surfaces.friction > 0) & (g->distance[i] < g->link[i]->range);
    }
    for (int k = 0; k < count; k++) {
        int i = rubbing[k];
        rub(f, g, i, f->tile->surfaces.at[g->link[i] - links].friction, &additions[i]);
    }
}
