#include "collide/renumber.h"

#include "collide/bundle.h"

// A list of candidates and its bundles, which are packed in place.
typedef struct {
    const Candidate *from;
    Candidate *to;
    const Bundle *bundle_from;
    Bundle *bundle_to;
} Packing;

// Takes the next bundles, whose links are about to move down by `dropped` places.
static void pack(Packing *p, int bundles, const Link *links, const Renumbering *to, int dropped) {
    for (int k = 0; k < bundles; k++) {
        Bundle b = *p->bundle_from++;
        const Link *link = &links[p->from->link];
        bundle_move(&b, to[link->vertex_cell].vertices, to[link->outline_cell].vertices);
        *p->bundle_to++ = b;
        for (int i = 0; dropped > 0 && i < b.count; i++)
            p->to[i] = p->from[i], p->to[i].link -= dropped;
        p->from += b.count, p->to += b.count;
    }
}

static void renumber_walls(const Renumbering *to, Tile *t) {
    size_t kept = 0;
    for (size_t i = 0; i < t->walls.count; i++) {
        WallCandidate c = t->walls.at[i];
        if ((c.cell = to[c.cell].cell) >= 0) t->walls.at[kept++] = c;
    }
    t->walls.count = kept;
}

void SIMD_DEFINE(tile_renumber)(const Neighbours *nb, const Renumbering *to, Tile *t) {
    Packing disks = {t->disks.at, t->disks.at, t->disk_bundles.at, t->disk_bundles.at},
            edges = {t->edges.at, t->edges.at, t->edge_bundles.at, t->edge_bundles.at};
    size_t pairs = 0, links = 0;
    int dropped = 0;
    for (size_t i = 0; i < t->pairs.count; i++) {
        SectionPair pair = t->pairs.at[i];
        Renumbering later = to[nb->sections.at[pair.later].cell],
                    earlier = to[nb->sections.at[pair.earlier].cell];
        if (later.cell < 0 || earlier.cell < 0) {
            if (pair.disks > 0) disks.from += pair.disks, disks.bundle_from += pair.disk_bundles;
            if (pair.edges > 0) edges.from += pair.edges, edges.bundle_from += pair.edge_bundles;
            dropped += pair.links;
            t->disks.count -= pair.disks, t->disk_bundles.count -= pair.disk_bundles;
            t->edges.count -= pair.edges, t->edge_bundles.count -= pair.edge_bundles;
            t->regrouped = true;
            continue;
        }
        pack(&disks, pair.disk_bundles, t->links.at, to, dropped);
        pack(&edges, pair.edge_bundles, t->links.at, to, dropped);
        for (int k = 0; k < pair.links; k++, links++) {
            Link *link = &t->links.at[links];
            if (dropped > 0) *link = link[dropped];
            link->vertex_cell = to[link->vertex_cell].cell;
            link->outline_cell = to[link->outline_cell].cell;
        }
        pair.later += later.sections, pair.earlier += earlier.sections;
        t->pairs.at[pairs++] = pair;
    }
    t->pairs.count = pairs, t->links.count = links;
    for (size_t i = 0; i < t->guests.count; i++)
        t->guests.at[i].cell = to[t->guests.at[i].cell].cell;
    renumber_walls(to, t);
}
