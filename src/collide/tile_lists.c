#include "collide/tile_lists.h"

#include <stdlib.h>
#include <string.h>

#include "collide/sections.h"

void tile_free(Tile *t) {
    void *lists[] = {t->pairs.at,
                     t->guests.at,
                     t->links.at,
                     t->disks.at,
                     t->edges.at,
                     t->blocks.at,
                     t->walls.at,
                     t->disk_bundles.at,
                     t->edge_bundles.at,
                     t->short_list.edges.at,
                     t->short_list.hairs.at,
                     t->wrapped.at};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]);
}

static void clear_lists(Tile *t) {
    t->links.count = t->disks.count = t->edges.count = 0;
    t->disk_bundles.count = t->edge_bundles.count = t->blocks.count = t->wrapped.count = 0;
}

static Listed start_of(const Neighbours *nb, int cell) {
    if ((size_t)cell < nb->listed.count) return nb->listed.at[cell];
    Listed last = cell > 0 ? nb->listed.at[cell - 1] : (Listed){0};
    return (Listed){.first = last.first + padded(last.n), .section = (int)nb->sections.count};
}

void tile_set_cells(Tile *t, const Neighbours *nb, int first, int end) {
    t->short_list.in_use = false, t->short_list.wait = 3; // until the pace is known
    Listed from = start_of(nb, first), to = start_of(nb, end);
    t->first_cell = first, t->first_vertex = from.first, t->first_section = from.section;
    t->end_cell = end, t->end_vertex = to.first, t->end_section = to.section;
}

void tile_shift_links(Tile *t, const Box *box) {
    if (box_equal(&t->box, box)) return;
    t->box = *box;
    for (size_t i = 0; i < t->wrapped.count; i++) {
        Link *link = &t->links.at[t->wrapped.at[i]];
        link->shift = box_shift(box, link->image);
    }
}

static bool list_wrapped(Tile *t) {
    t->wrapped.count = 0;
    int link = 0;
    for (size_t i = 0; i < t->pairs.count; link += t->pairs.at[i++].links) {
        for (int k = 0; !image_is_home(t->pairs.at[i].image) && k < t->pairs.at[i].links; k++)
            if (!ARRAY_PUSH(t->wrapped, link + k)) return false;
    }
    return true;
}

static int compare_guests(const void *a, const void *b) {
    return ((const Guest *)a)->cell - ((const Guest *)b)->cell;
}

int tile_first_local(const Tile *t, const World *w, int cell) {
    if (tile_owns(t, cell)) return w->cells.at[cell].first - t->first_vertex;
    const Guest *guest =
        bsearch(&(Guest){cell, 0}, t->guests.at, t->guests.count, sizeof *guest, compare_guests);
    return guest->first;
}

static bool find_guests(const Neighbours *nb, const World *w, Tile *t) {
    t->guests.count = 0;
    for (size_t i = 0; i < t->pairs.count; i++) {
        int later = nb->sections.at[t->pairs.at[i].later].cell,
            other = tile_owns(t, later) ? nb->sections.at[t->pairs.at[i].earlier].cell : later;
        if (!tile_owns(t, other) && !ARRAY_PUSH(t->guests, (Guest){other, 0})) return false;
    }
    size_t listed = t->guests.count;
    if (listed > 1) qsort(t->guests.at, listed, sizeof(Guest), compare_guests);
    t->guests.count = 0;
    t->local_vertices = t->end_vertex - t->first_vertex;
    for (size_t i = 0; i < listed; i++) {
        int cell = t->guests.at[i].cell;
        if (t->guests.count > 0 && t->guests.at[t->guests.count - 1].cell == cell) continue;
        t->guests.at[t->guests.count++] = (Guest){cell, t->local_vertices};
        t->local_vertices += padded(w->cells.at[cell].n);
    }
    return true;
}

static int compare_pairs(const void *a, const void *b) {
    const SectionPair *p = a, *q = b;
    if (p->later != q->later) return p->later - q->later;
    return p->earlier != q->earlier ? p->earlier - q->earlier : image_compare(p->image, q->image);
}

static bool is_mirror(int section, Found f) {
    return f.item == section && image_compare(f.image, (Image){0, 0}) < 0;
}

// Each section's pairs with earlier sections come in order. Those with sections of later tiles come
// last.
bool tile_find_pairs(const Neighbours *nb, const World *w, Tile *t) {
    FoundList found = {0};
    ARRAY(SectionPair) beyond = {0};
    bool ok = true;
    t->pairs.count = 0;
    for (int section = t->first_section; ok && section < t->end_section; section++) {
        ok = grid_query(&nb->grid, nb->sections.at[section].range, section + 1, t->end_section,
                        &found);
        for (size_t i = 0; ok && i < found.count; i++) {
            Found f = found.at[i];
            if (f.item > section)
                ok = ARRAY_PUSH(beyond,
                                (SectionPair){f.item, section, .image = image_opposite(f.image)});
            else if (!is_mirror(section, f))
                ok = ARRAY_PUSH(t->pairs, (SectionPair){section, f.item, .image = f.image});
        }
    }
    if (beyond.count > 1) qsort(beyond.at, beyond.count, sizeof(SectionPair), compare_pairs);
    for (size_t i = 0; ok && i < beyond.count; i++) ok = ARRAY_PUSH(t->pairs, beyond.at[i]);
    free(found.at);
    free(beyond.at);
    clear_lists(t);
    t->regrouped = false, t->short_list.stale = true;
    return ok && find_guests(nb, w, t);
}

static int compare_section(const void *section, const void *tile) {
    const Tile *t = tile;
    return (*(const int *)section >= t->end_section) - (*(const int *)section < t->first_section);
}

// New sections are the latest of all, so their pairs belong at the ends of the lists.
bool tiles_add_pairs(Neighbours *nb, size_t first) {
    FoundList found = {0};
    Tile *last = &nb->tiles.at[nb->tiles.count - 1];
    bool ok = true;
    for (int section = (int)first; ok && section < last->end_section; section++) {
        ok = grid_query(&nb->grid, nb->sections.at[section].range, section + 1, last->end_section,
                        &found);
        for (size_t i = 0; ok && i < found.count; i++) {
            if (is_mirror(section, found.at[i])) continue;
            SectionPair pair = {section, found.at[i].item, .image = found.at[i].image};
            Tile *other = bsearch(&pair.earlier, nb->tiles.at, nb->tiles.count, sizeof *other,
                                  compare_section);
            ok = ARRAY_PUSH(last->pairs, pair) && (other == last || ARRAY_PUSH(other->pairs, pair));
            last->regrouped = other->regrouped = true;
        }
    }
    free(found.at);
    return ok;
}

static bool is_renewed(const Neighbours *nb, const SectionPair *pair) {
    return nb->sections.at[pair->later].renewed | nb->sections.at[pair->earlier].renewed;
}

// Where a pair's entries start in each list.
typedef struct {
    size_t links, disks, edges, disk_bundles, edge_bundles;
} Place;

static Place end_of_lists(const Tile *t) {
    return (Place){t->links.count, t->disks.count, t->edges.count, t->disk_bundles.count,
                   t->edge_bundles.count};
}

static Place place_after(Place p, const SectionPair *pair) {
    return (Place){p.links + pair->links, p.disks + pair->disks, p.edges + pair->edges,
                   p.disk_bundles + pair->disk_bundles, p.edge_bundles + pair->edge_bundles};
}

static bool list_pair(const Neighbours *nb, const World *w, const Tile *t, SectionPair *pair,
                      Tile *out) {
    const Section *later = &nb->sections.at[pair->later],
                  *earlier = &nb->sections.at[pair->earlier];
    Place first = end_of_lists(out);
    bool apart = later->cell == earlier->cell && image_is_home(pair->image)
                     ? !later->may_fold
                     : !bounds_overlap(later->bounds,
                                       bounds_shift(earlier->bounds,
                                                    box_shift(&nb->reference_box, pair->image)));
    if (!apart && !SIMD_CALL(sections_list)(nb, w, t, pair, out)) return false;
    pair->links = (uint16_t)(out->links.count - first.links);
    pair->disks = (uint16_t)(out->disks.count - first.disks);
    pair->edges = (uint16_t)(out->edges.count - first.edges);
    pair->disk_bundles = (uint16_t)(out->disk_bundles.count - first.disk_bundles);
    pair->edge_bundles = (uint16_t)(out->edge_bundles.count - first.edge_bundles);
    return true;
}

static bool copy_candidates(CandidateList *to, const CandidateList *from, size_t first, size_t end,
                            int renumber) {
    if (!ARRAY_RESERVE(*to, to->count + end - first)) return false;
    for (size_t i = first; i < end; i++) {
        to->at[to->count] = from->at[i];
        to->at[to->count++].link += renumber;
    }
    return true;
}

static bool copy_bundles(BundleList *to, const BundleList *from, size_t first, size_t end) {
    if (end == first) return true;
    if (!ARRAY_RESERVE(*to, to->count + end - first)) return false;
    memcpy(to->at + to->count, from->at + first, (end - first) * sizeof(Bundle));
    to->count += end - first;
    return true;
}

static bool copy_lists(Tile *to, const Tile *from, const Place *first, const Place *end) {
    int renumber = (int)to->links.count - (int)first->links;
    size_t links = end->links - first->links;
    if (links == 0) return true;
    if (!ARRAY_RESERVE(to->links, to->links.count + links)) return false;
    memcpy(to->links.at + to->links.count, from->links.at + first->links, links * sizeof(Link));
    to->links.count += links;
    return copy_candidates(&to->disks, &from->disks, first->disks, end->disks, renumber) &&
           copy_candidates(&to->edges, &from->edges, first->edges, end->edges, renumber) &&
           copy_bundles(&to->disk_bundles, &from->disk_bundles, first->disk_bundles,
                        end->disk_bundles) &&
           copy_bundles(&to->edge_bundles, &from->edge_bundles, first->edge_bundles,
                        end->edge_bundles);
}

// A contact that `slides` at a corner also pushes the vertices on both sides of it.
static bool list_blocks(const Neighbours *nb, const World *w, Tile *t) {
    bool slides = nb->features.friction || nb->features.dashpots || nb->features.contact_laws;
    t->blocks.count = 0;
    if (t->edges.count == 0) return true;
    size_t most = (size_t)t->local_vertices / MAX_LANES + 1;
    uint8_t *pushed = ARRAY_RESERVE(t->blocks, most) ? calloc(most, 1) : NULL;
    if (!pushed) return false;
    for (const Candidate *c = t->edges.at, *end = c + t->edges.count; c < end; c++) {
        pushed[(unsigned)c->vertex / MAX_LANES] = pushed[(unsigned)c->start / MAX_LANES] = 1;
        pushed[(unsigned)c->end / MAX_LANES] = 1;
    }
    for (const Candidate *c = t->edges.at, *end = c + t->edges.count; slides && c < end; c++) {
        const Link *link = &t->links.at[c->link];
        const Cell *cell = &w->cells.at[link->outline_cell];
        int first = link->outline_first;
        pushed[(first + cell_prior(cell, c->start - first)) / MAX_LANES] = 1;
        pushed[(first + cell_next(cell, c->start - first)) / MAX_LANES] = 1;
    }
    for (int i = 0; i < t->local_vertices; i += MAX_LANES) {
        t->blocks.at[t->blocks.count] = i;
        t->blocks.count += pushed[i / MAX_LANES];
    }
    free(pushed);
    return true;
}

static void relocate_candidates(const World *w, const Tile *t, CandidateList *list) {
    for (size_t i = 0; i < list->count;) {
        int index = list->at[i].link;
        const Link *link = &t->links.at[index];
        int points = tile_first_local(t, w, link->vertex_cell) - link->vertex_first,
            outline = tile_first_local(t, w, link->outline_cell) - link->outline_first;
        for (; i < list->count && list->at[i].link == index; i++) {
            Candidate *c = &list->at[i];
            c->vertex += points, c->start += outline, c->before += outline, c->end += outline;
        }
        t->links.at[index].vertex_first += points, t->links.at[index].outline_first += outline;
    }
}

// Each link has candidates in one list alone.
bool tile_relocate(const Neighbours *nb, const World *w, Tile *t) {
    if (!t->regrouped) return true;
    t->regrouped = false;
    if (!find_guests(nb, w, t)) return false;
    relocate_candidates(w, t, &t->disks);
    relocate_candidates(w, t, &t->edges);
    return list_wrapped(t) && list_blocks(nb, w, t);
}

static void swap_lists(Tile *a, Tile *b) {
    Tile was = *a;
    a->links = b->links, a->disks = b->disks, a->edges = b->edges;
    b->links = was.links, b->disks = was.disks, b->edges = was.edges;
    a->disk_bundles = b->disk_bundles, a->edge_bundles = b->edge_bundles;
    b->disk_bundles = was.disk_bundles, b->edge_bundles = was.edge_bundles;
}

bool tile_list_pairs(const Neighbours *nb, const World *w, Tile *t, Tile *spare) {
    Place copied = {0}, next = copied;
    bool any = false;
    t->relisted = 0;
    clear_lists(spare);
    tile_shift_links(t, &w->box);
    for (size_t i = 0; i < t->pairs.count; i++) {
        SectionPair *pair = &t->pairs.at[i];
        Place first = next;
        next = place_after(first, pair);
        if (nb->paired && !is_renewed(nb, pair)) continue;
        if (copied.links < first.links && !copy_lists(spare, t, &copied, &first)) return false;
        if (!list_pair(nb, w, t, pair, spare)) return false;
        any |= pair->links > 0 || next.links > first.links;
        t->relisted += pair->links;
        copied = next;
    }
    if (!any) return true;
    if (!copy_lists(spare, t, &copied, &next)) return false;
    swap_lists(t, spare);
    t->short_list.stale = true;
    return list_wrapped(t) && list_blocks(nb, w, t);
}
