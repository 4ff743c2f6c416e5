#include "force/attachments.h"

#include <string.h>

#include "force/gaps.h"
#include "model/local.h"

static const double FIRM = 0.5; // a vertex with more cover than this is in the contact

void sliding_free(Sliding *s) {
    for (size_t i = 0; i < s->tiles.count; i++) {
        free(s->tiles.at[i].list.at);
        free(s->tiles.at[i].found.at);
        free(s->tiles.at[i].next_found.at);
    }
    free(s->tiles.at);
    free(s->cells.at);
    free(s->vertices.at);
    free(s->marks.at);
}

// One cell, and the rows of the constants that its edges and vertices may have of their own.
typedef struct {
    const World *world;
    const Cell *cell;
    SlidingCell *own;
    TileAttachments *tile;
    int tension_row, adhesion_row;
} Job;

static bool may_adhere(const Link *link) {
    return link->vertex_cell != link->outline_cell || !image_is_home(link->image);
}

// Each cell's are chained backward from its `first`.
static bool collect(Sliding *s, const World *w, const Tile *tile, TileAttachments *out) {
    out->found.count = out->next_found.count = out->list.count = 0;
    for (int i = tile->first_cell; i < tile->end_cell; i++) s->cells.at[i].first = -1;
    for (size_t i = 0; i < tile->edges.count; i++) {
        const Link *link = &tile->links.at[tile->edges.at[i].link];
        const Cell *c = &w->cells.at[link->vertex_cell];
        if (!tile_owns(tile, link->vertex_cell) || !material_slides(&c->material) ||
            !may_adhere(link))
            continue;
        double skins = (w->rough ? 2 : 1) * link->range,
               reach = lesser(sqrt(link->reach2), skins + 1 / link->per_width);
        Gap gaps[2];
        int count = candidate_gaps(w, tile, tile->edges.at[i], false, reach, gaps);
        for (const Gap *g = gaps; g < gaps + count; g++) {
            Attachment a = {link,        g->vertex - c->first,
                            g->start,    g->end,
                            g->along,    g->distance,
                            g->normal,   sliding_cover(g->distance - skins, link->per_width),
                            .prior = -1, .next = -1};
            if (g->sign < 0 || !(a.cover.share > 0)) continue;
            if (!ARRAY_PUSH(out->found, a) ||
                !ARRAY_PUSH(out->next_found, s->cells.at[link->vertex_cell].first))
                return false;
            s->cells.at[link->vertex_cell].first = (int)out->found.count - 1;
        }
    }
    return true;
}

static bool same_neighbour(const Link *a, const Link *b) {
    return a->outline_cell == b->outline_cell && image_compare(a->image, b->image) == 0;
}

// A vertex's own adhesion, as far as the two ends of the edge that it meets allow.
static void add_own_adhesion(const Job *j, Attachment *a) {
    const World *w = j->world;
    const Cell *other = &w->cells.at[a->link->outline_cell];
    double own = local_get(w, j->cell, LOCAL_ADHESION, a->vertex),
           start = lesser(own, local_get(w, other, LOCAL_ADHESION, a->start - other->first)),
           end = lesser(own, local_get(w, other, LOCAL_ADHESION, a->end - other->first)),
           t = a->along;
    a->adhesion += (start + (end - start) * t * t * (3 - 2 * t) -
                    lesser(j->cell->material.adhesion, other->material.adhesion)) /
                   2;
    a->adhesion_slope = (end - start) * 3 * t * (1 - t);
}

// Lists the nearest of each vertex against the neighbour of the found one `first`, and takes all
// against that neighbour out of the chain. `nearest` is -1 for each vertex, before and after.
static bool list_neighbour(const Job *j, int *first, int *nearest) {
    TileAttachments *t = j->tile;
    const Link *link = t->found.at[*first].link;
    const Cell *other = &j->world->cells.at[link->outline_cell];
    double adhesion = adhesion_of_side(j->world, j->cell, other);
    bool held = hold_find(j->world, j->cell->id, other->id), ok = true,
         counts = held || adhesion != 0 || j->adhesion_row >= 0;
    size_t from = t->list.count;
    for (int *k = first; *k >= 0;) {
        const Attachment *a = &t->found.at[*k];
        if (!same_neighbour(a->link, link)) {
            k = &t->next_found.at[*k];
            continue;
        }
        int *place = &nearest[a->vertex];
        if (*place >= 0 && a->distance < t->list.at[*place].distance) t->list.at[*place] = *a;
        if (*place < 0 && counts && (ok &= ARRAY_PUSH(t->list, *a)))
            *place = (int)t->list.count - 1;
        *k = t->next_found.at[*k];
    }
    for (Attachment *a = t->list.at + from; a && a < t->list.at + t->list.count; a++) {
        a->prior = nearest[ring_before(a->vertex, j->cell->n)];
        a->next = nearest[ring_after(a->vertex, j->cell->n)];
        a->adhesion = adhesion, a->held = held;
        if (j->adhesion_row >= 0 && !held) add_own_adhesion(j, a);
    }
    for (size_t i = from; i < t->list.count; i++) nearest[t->list.at[i].vertex] = -1;
    return ok;
}

// What all neighbours give one edge.
typedef struct {
    double length, shares, bare, cover, gain;
} EdgeSums;

static double edge_share(const Attachment *list, const Attachment *a) {
    return a->next < 0 ? 0 : a->cover.share * list[a->next].cover.share;
}

// A junction whose tension is set also takes away what the edge has of its own.
static double edge_adhesion(const Job *j, const Attachment *a, const Attachment *b) {
    return (a->adhesion + b->adhesion) / 2 +
           (a->held ? cell_edge_tension(j->world, j->cell, j->tension_row, a->vertex) -
                          material_tension(&j->cell->material)
                    : 0);
}

static bool is_left_out(const Job *j, const Attachment *a) {
    return a->held && hold_find(j->world, j->cell->id, a->link->outline_id)->length >= 0;
}

static void sum_edges(const Job *j, EdgeSums *edges) {
    Ring ring = world_ring(j->world, j->cell);
    const Attachment *list = j->tile->list.at;
    double perimeter = 0;
    for (int i = 0; i < ring.n; i++) {
        edges[i] = (EdgeSums){vec_length(ring_edge(&ring, i)), .bare = 1};
        perimeter += edges[i].length;
    }
    for (int k = j->own->first; k < j->own->end; k++) {
        const Attachment *a = &list[k];
        double q = edge_share(list, a);
        if (q == 0) continue;
        EdgeSums *e = &edges[a->vertex];
        e->shares += q, e->cover += q * e->bare, e->bare *= 1 - q;
        e->gain += q * edge_adhesion(j, a, &list[a->next]);
        if (is_left_out(j, a)) perimeter -= q * e->length;
    }
    Holds holds = holds_of(j->world, j->cell->id);
    for (const Hold *h = holds.first; h != holds.end; h++) perimeter += greater(h->length, 0);
    j->own->perimeter = perimeter;
}

static void find_slopes(const Job *j, const EdgeSums *edges, SlidingVertex *vertices) {
    Attachment *list = j->tile->list.at;
    double pull = cell_cortex(j->cell, j->own->perimeter).pull;
    for (int i = 0; i < j->cell->n; i++) {
        const EdgeSums *e = &edges[i];
        vertices[i].relief = vertices[i].gain = e->shares > 0 ? e->gain * e->cover / e->shares : 0;
    }
    for (int k = j->own->first; k < j->own->end; k++) {
        Attachment *a = &list[k];
        double q = edge_share(list, a);
        if (q == 0) continue;
        Attachment *b = &list[a->next];
        const EdgeSums *e = &edges[a->vertex];
        // Where q is 1 the covers have no slopes, so the second is then of no account.
        double part = e->cover / e->shares, others_bare = q < 1 ? e->bare / (1 - q) : 1,
               spared = a->held ? pull : 0,
               by_share = e->length * (edge_adhesion(j, a, b) * part + spared +
                                       e->gain / e->shares * (others_bare - part));
        vertices[a->vertex].relief += q * spared;
        a->by_cover += by_share * b->cover.share, b->by_cover += by_share * a->cover.share;
        a->by_adhesion += e->length * q * part / 2, b->by_adhesion += e->length * q * part / 2;
    }
}

static bool find_in_tile(Sliding *s, const World *w, Tile *tile, TileAttachments *out) {
    int nearest[MAX_VERTICES], cleared = 0;
    EdgeSums edges[MAX_VERTICES];
    Job j = {w, .tile = out, .tension_row = local_row(w, LOCAL_TENSION),
             .adhesion_row = local_row(w, LOCAL_ADHESION)};
    tile_shift_links(tile, &w->box);
    memset(s->vertices.at + tile->first_vertex, 0,
           (size_t)(tile->end_vertex - tile->first_vertex) * sizeof(SlidingVertex));
    if (!collect(s, w, tile, out)) return false;
    for (int i = tile->first_cell; i < tile->end_cell; i++) {
        j.cell = &w->cells.at[i], j.own = &s->cells.at[i];
        int first = j.own->first;
        *j.own = (SlidingCell){(int)out->list.count, .end = (int)out->list.count};
        if (!material_slides(&j.cell->material)) continue;
        while (cleared < j.cell->n) nearest[cleared++] = -1;
        while (first >= 0) {
            if (!list_neighbour(&j, &first, nearest)) return false;
        }
        j.own->end = (int)out->list.count;
        sum_edges(&j, edges);
        find_slopes(&j, edges, s->vertices.at + j.cell->first);
    }
    return true;
}

// The force along the other's edge, over that edge's length.
static double shear_of(const Attachment *a, Vec edge) {
    return a->adhesion_slope == 0 ? 0 : a->by_adhesion * a->adhesion_slope / vec_dot(edge, edge);
}

static Vec edge_met(const World *w, const Attachment *a) {
    return vec_sub(vecs_get(w->position, a->end), vecs_get(w->position, a->start));
}

Vec attachment_force(const World *w, const Attachment *a) {
    Vec edge = edge_met(w, a);
    return vec_step(vec_scale(a->normal, a->by_cover * a->cover.slope), shear_of(a, edge), edge);
}

static void give(SlidingVertex *v, double share, Vec force, double stiffness) {
    v->force = vec_step(v->force, share, force);
    v->stiffness += fabs(share) * stiffness;
}

static void add_half_virial(Sliding *s, const Link *link, Vec arm, Vec force) {
    Strain half = {-arm.x * force.x / 2, -(arm.x * force.y + arm.y * force.x) / 4,
                   -arm.y * force.y / 2};
    strain_add(&s->cells.at[link->vertex_cell].virial, 1, half);
    strain_add(&s->cells.at[link->outline_cell].virial, 1, half);
}

static void spread(Sliding *s, const World *w, const Attachment *a) {
    SlidingVertex *v = s->vertices.at;
    Vec force = attachment_force(w, a), gap = vec_scale(a->normal, a->distance),
        edge = edge_met(w, a), couple = vec_scale(gap, shear_of(a, edge));
    double stiffness = 2 * attachment_stiffness(a);
    give(&v[w->cells.at[a->link->vertex_cell].first + a->vertex], 1, force, stiffness);
    give(&v[a->start], a->along - 1, force, stiffness);
    give(&v[a->end], -a->along, force, stiffness);
    if (force.x == 0 && force.y == 0) return;
    give(&v[a->start], -1, couple, 0);
    give(&v[a->end], 1, couple, 0);
    add_half_virial(s, a->link, gap, force);
    add_half_virial(s, a->link, edge, couple);
}

bool attachments_find(Sliding *s, const World *w, Neighbours *nb) {
    while (s->tiles.count < nb->tiles.count) {
        if (!ARRAY_PUSH(s->tiles, (TileAttachments){0})) return false;
    }
    if (!ARRAY_RESERVE(s->cells, w->cells.count) || !ARRAY_RESERVE(s->vertices, w->stored) ||
        !ARRAY_RESERVE(s->marks, w->stored))
        return false;
    int tiles = (int)nb->tiles.count;
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1)
    for (int i = 0; i < tiles; i++)
        s->tiles.at[i].out_of_memory = !find_in_tile(s, w, &nb->tiles.at[i], &s->tiles.at[i]);
    // One thread gives the forces, in storage order, so their sums do not depend on the tiles.
    for (const TileAttachments *t = s->tiles.at; t < s->tiles.at + tiles; t++) {
        if (t->out_of_memory) return false;
        for (size_t k = 0; k < t->list.count; k++) spread(s, w, &t->list.at[k]);
    }
    return true;
}

double sliding_wall_length(const Sliding *s, const World *w, const Cell *c, int vertex,
                           double adhesion) {
    Ring ring = world_ring(w, c);
    int beside[2] = {ring_before(vertex, c->n), ring_after(vertex, c->n)};
    double length = 0;
    for (int k = 0; k < 2; k++) {
        const SlidingVertex *v = &s->vertices.at[c->first + beside[k]];
        length += vec_distance(ring_point(&ring, vertex), ring_point(&ring, beside[k])) *
                  (v->wall_cover + v->wall_wetting / adhesion) / 2;
    }
    return length;
}

// A vertex within two contacts is at a corner, which counts as an end.
static void mark(uint8_t *marks, int *contacts, bool before, bool after) {
    if (++*contacts > 1 || !before || !after) *marks |= CONTACT_ENDS;
    if (!before && !after) *marks |= TOUCHES_ALONE;
}

static void mark_cell(Sliding *s, const Cell *c, const SlidingCell *own, const Attachment *list) {
    int contacts[MAX_VERTICES];
    uint8_t *marks = s->marks.at + c->first;
    const SlidingVertex *v = s->vertices.at + c->first;
    for (int i = 0; i < c->n; i++) {
        marks[i] = 0, contacts[i] = 0;
        if (v[i].wall_cover > FIRM)
            mark(marks + i, contacts + i, v[ring_before(i, c->n)].wall_cover > FIRM,
                 v[ring_after(i, c->n)].wall_cover > FIRM);
    }
    for (int k = own->first; k < own->end; k++) {
        const Attachment *a = &list[k];
        if (a->cover.share > FIRM)
            mark(marks + a->vertex, contacts + a->vertex,
                 a->prior >= 0 && list[a->prior].cover.share > FIRM,
                 a->next >= 0 && list[a->next].cover.share > FIRM);
    }
}

void attachments_mark(Sliding *s, const World *w, const Neighbours *nb) {
    for (size_t t = 0; t < nb->tiles.count; t++) {
        for (int i = nb->tiles.at[t].first_cell; i < nb->tiles.at[t].end_cell; i++)
            mark_cell(s, &w->cells.at[i], &s->cells.at[i], s->tiles.at[t].list.at);
    }
}
