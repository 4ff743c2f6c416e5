#include "force/attachments.h"

#include <string.h>

#include "model/local.h"

// A vertex with more cover than the first is in the contact. That ends sharply there if the cover
// falls by the second within one edge.
static const double FIRM = 0.5, SHARP = 0.7;

void sliding_free(Sliding *s) {
    for (size_t i = 0; i < s->tiles.count; i++) {
        free(s->tiles.at[i].list.at);
        free(s->tiles.at[i].runs.at);
    }
    free(s->tiles.at);
    free(s->cells.at);
    free(s->vertices.at);
    free(s->marks.at);
    free(s->spacing.at);
}

// One cell, and the row of the adhesions that its vertices may have of their own.
typedef struct {
    const World *world;
    const Cell *cell;
    SlidingCell *own;
    const Tile *lists;
    TileAttachments *tile;
    int adhesion_row;
} Job;

static bool may_adhere(const Link *link) {
    return link->vertex_cell != link->outline_cell || !image_is_home(link->image);
}

// Each cell's runs are chained backward from its `first`.
static bool chain_runs(Sliding *s, const World *w, const Tile *tile, TileAttachments *out) {
    out->runs.count = out->list.count = 0;
    for (int i = tile->first_cell; i < tile->end_cell; i++) s->cells.at[i].first = -1;
    for (int first = 0, end = 0; first < (int)tile->edges.count; first = end) {
        const Link *link = &tile->links.at[tile->edges.at[first].link];
        while (end < (int)tile->edges.count &&
               tile->edges.at[end].link == tile->edges.at[first].link)
            end++;
        if (!tile_owns(tile, link->vertex_cell) || !may_adhere(link) ||
            !material_slides(&w->cells.at[link->vertex_cell].material))
            continue;
        int *head = &s->cells.at[link->vertex_cell].first;
        if (!ARRAY_PUSH(out->runs, (CandidateRun){first, end, *head})) return false;
        *head = (int)out->runs.count - 1;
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

static const Link *link_of(const Job *j, const CandidateRun *run) {
    return &j->lists->links.at[j->lists->edges.at[run->first].link];
}

// The nearest that each vertex has come to one neighbour. `index` is -1 for the others.
typedef struct {
    int index[MAX_VERTICES];
    Attachment *first, *end; // with the square of the distance, and the gap for the normal
} Nearest;

static void meet_run(const Job *j, const CandidateRun *run, Nearest *nearest) {
    const Link *link = link_of(j, run);
    const VecArray p = j->world->position;
    int theirs = j->world->cells.at[link->outline_cell].first - link->outline_first;
    double reach = (j->world->rough ? 2 : 1) * link->range + 1 / link->per_width,
           reach2 = lesser(link->reach2, reach * reach);
    for (int k = run->first; k < run->end; k++) {
        Candidate c = j->lists->edges.at[k];
        int vertex = c.vertex - link->vertex_first, start = c.start + theirs, end = c.end + theirs,
            *index = &nearest->index[vertex];
        Vec a = vecs_get(p, start), edge = vec_sub(vecs_get(p, end), a),
            offset = vec_sub(vec_sub(vecs_get(p, j->cell->first + vertex), link->shift), a);
        double ahead = vec_dot(offset, edge), length2 = vec_dot(edge, edge);
        if (ahead > 0 && ahead >= length2) continue; // the next edge has that corner
        double along = ahead > 0 ? ahead / length2 : 0;
        Vec gap = vec_step(offset, -along, edge);
        double distance2 = vec_dot(gap, gap);
        if (!(distance2 < (*index < 0 ? reach2 : nearest->first[*index].distance))) continue;
        if (*index < 0) *index = (int)(nearest->end++ - nearest->first);
        Attachment *found = &nearest->first[*index];
        found->link = link, found->vertex = vertex;
        found->start = start, found->end = along > 0 ? end : start;
        found->along = along, found->distance = distance2, found->normal = gap;
    }
}

// Lists the attachments to the neighbour of the run `first`, whose runs all leave the chain.
static bool list_neighbour(const Job *j, int *first, Nearest *nearest) {
    TileAttachments *t = j->tile;
    const World *w = j->world;
    const Link *link = link_of(j, &t->runs.at[*first]);
    const Cell *other = &w->cells.at[link->outline_cell];
    double adhesion = adhesion_of_side(w, j->cell, other);
    bool held = w->holds.count > 0 && hold_find(w, j->cell->id, other->id);
    int from = (int)t->list.count, n = j->cell->n;
    if (!ARRAY_RESERVE(t->list, t->list.count + (size_t)n)) return false;
    nearest->first = nearest->end = t->list.at + from;
    for (int *k = first; *k >= 0;) {
        CandidateRun *run = &t->runs.at[*k];
        bool same = same_neighbour(link_of(j, run), link);
        if (same && (held || adhesion != 0 || j->adhesion_row >= 0)) meet_run(j, run, nearest);
        if (same)
            *k = run->next;
        else
            k = &run->next;
    }
    for (Attachment *a = nearest->first; a < nearest->end; a++) {
        int prior = nearest->index[ring_before(a->vertex, n)],
            next = nearest->index[ring_after(a->vertex, n)];
        a->prior = prior < 0 ? -1 : from + prior, a->next = next < 0 ? -1 : from + next;
        a->distance = sqrt(a->distance), a->normal = vec_scale(a->normal, 1 / a->distance);
        a->cover = sliding_cover(a->distance - (w->rough ? 2 : 1) * link->range, link->per_width);
        a->adhesion = adhesion, a->held = held;
        a->adhesion_slope = a->by_cover = a->by_adhesion = 0;
        if (j->adhesion_row >= 0 && !held) add_own_adhesion(j, a);
    }
    for (const Attachment *a = nearest->first; a < nearest->end; a++)
        nearest->index[a->vertex] = -1;
    t->list.count += (size_t)(nearest->end - nearest->first);
    return true;
}

// What all neighbours give one edge.
typedef struct {
    double length, shares, bare, cover, gain;
} EdgeSums;

// A junction whose tension is set also takes away what the edge has of its own.
double edge_adhesion(const World *w, const Cell *c, const Attachment *a, const Attachment *b) {
    return (a->adhesion + b->adhesion) / 2 +
           (a->held ? cell_edge_tension(w, c, local_row(w, LOCAL_TENSION), a->vertex) -
                          material_tension(&c->material)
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
        e->gain += q * edge_adhesion(j->world, j->cell, a, &list[a->next]);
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
               by_share = e->length * (edge_adhesion(j->world, j->cell, a, b) * part + spared +
                                       e->gain / e->shares * (others_bare - part));
        vertices[a->vertex].relief += q * spared;
        a->by_cover += by_share * b->cover.share, b->by_cover += by_share * a->cover.share;
        a->by_adhesion += e->length * q * part / 2, b->by_adhesion += e->length * q * part / 2;
    }
}

static bool find_in_tile(Sliding *s, const World *w, Tile *tile, TileAttachments *out) {
    Nearest nearest;
    int cleared = 0;
    EdgeSums edges[MAX_VERTICES];
    Job j = {w, .lists = tile, .tile = out, .adhesion_row = local_row(w, LOCAL_ADHESION)};
    tile_shift_links(tile, &w->box);
    memset(s->vertices.at + tile->first_vertex, 0,
           (size_t)(tile->end_vertex - tile->first_vertex) * sizeof(SlidingVertex));
    if (!chain_runs(s, w, tile, out)) return false;
    for (int i = tile->first_cell; i < tile->end_cell; i++) {
        j.cell = &w->cells.at[i], j.own = &s->cells.at[i];
        int first = j.own->first;
        *j.own = (SlidingCell){(int)out->list.count, .end = (int)out->list.count};
        if (!material_slides(&j.cell->material)) continue;
        while (cleared < j.cell->n) nearest.index[cleared++] = -1;
        while (first >= 0) {
            if (!list_neighbour(&j, &first, &nearest)) return false;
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

static void add_half_virial(Sliding *s, const Link *link, Vec arm, Vec force) {
    Strain half = {-arm.x * force.x / 2, -(arm.x * force.y + arm.y * force.x) / 4,
                   -arm.y * force.y / 2};
    strain_add(&s->cells.at[link->vertex_cell].virial, 1, half);
    strain_add(&s->cells.at[link->outline_cell].virial, 1, half);
}

static void spread(Sliding *s, const World *w, const Attachment *a) {
    SlidingVertex *v = s->vertices.at;
    int vertex = w->cells.at[a->link->vertex_cell].first + a->vertex;
    double stiffness = 2 * attachment_stiffness(a);
    v[vertex].stiffness += stiffness;
    v[a->start].stiffness += (1 - a->along) * stiffness,
        v[a->end].stiffness += a->along * stiffness;
    if (a->cover.slope == 0 && a->adhesion_slope == 0) return;
    Vec force = attachment_force(w, a), gap = vec_scale(a->normal, a->distance),
        edge = edge_met(w, a), couple = vec_scale(gap, shear_of(a, edge));
    v[vertex].force = vec_add(v[vertex].force, force);
    v[a->start].force = vec_sub(vec_step(v[a->start].force, a->along - 1, force), couple);
    v[a->end].force = vec_add(vec_step(v[a->end].force, -a->along, force), couple);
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

// By the covers of a vertex and of the two beside it. One within two contacts is at a corner, which
// counts as an end.
static void mark(uint8_t *marks, int *contacts, double cover, double before, double after) {
    if (cover <= FIRM) return;
    double least = lesser(before, after);
    *marks |= IN_CONTACT;
    if (++*contacts > 1 || least <= FIRM) *marks |= CONTACT_ENDS;
    if (greater(before, after) <= FIRM) *marks |= TOUCHES_ALONE;
    if (cover - least > SHARP) *marks |= ENDS_SHARPLY;
}

static void mark_cell(Sliding *s, const Cell *c, const SlidingCell *own, const Attachment *list) {
    int contacts[MAX_VERTICES];
    uint8_t *marks = s->marks.at + c->first;
    const SlidingVertex *v = s->vertices.at + c->first;
    for (int i = 0; i < c->n; i++) {
        marks[i] = 0, contacts[i] = 0;
        mark(marks + i, contacts + i, v[i].wall_cover, v[ring_before(i, c->n)].wall_cover,
             v[ring_after(i, c->n)].wall_cover);
    }
    for (int k = own->first; k < own->end; k++) {
        const Attachment *a = &list[k];
        mark(marks + a->vertex, contacts + a->vertex, a->cover.share,
             a->prior < 0 ? 0 : list[a->prior].cover.share,
             a->next < 0 ? 0 : list[a->next].cover.share);
    }
}

void attachments_mark(Sliding *s, const World *w, const Neighbours *nb) {
    s->marked = true;
    for (size_t t = 0; t < nb->tiles.count; t++) {
        for (int i = nb->tiles.at[t].first_cell; i < nb->tiles.at[t].end_cell; i++)
            mark_cell(s, &w->cells.at[i], &s->cells.at[i], s->tiles.at[t].list.at);
    }
}
