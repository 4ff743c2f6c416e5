#include "collide/junctions.h"

#include <stdlib.h>
#include <string.h>

#include "base/geometry.h"

enum { FEW_VERTICES = 6 }; // are tried against each edge near them; more are first halved

void junctions_free(Junctions *all) {
    void *blocks[] = {all->list.at,   all->facings.at, all->sides.at, all->first.at,
                      all->bounds.at, all->near.at,    all->found.at};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) free(blocks[k]);
    grid_free(&all->grid);
}

// The vertices of one outline against the edges of another.
typedef struct {
    Junctions *all;
    Ring own, other; // the shift is on the first
    double skins, width;
    bool slides;
} Search;

typedef struct {
    const int *at;
    int count;
} Indices;

static bool add_facing(const Search *s, Facing f, double distance2) {
    double reach = s->skins + s->width;
    if (distance2 >= reach * reach) return true;
    double open = greater(sqrt(distance2) - s->skins, 0) / s->width;
    f.cover *= s->slides ? sliding_cover(open, 1).share : 1 - open * open * (3 - 2 * open);
    return f.cover == 0 || ARRAY_PUSH(s->all->facings, f);
}

// What is left of the sum over edges less vertices is as in force/contact.simd.c.
static bool face(const Search *s, int vertex, Indices edges) {
    const Ring *r = &s->other;
    Vec p = ring_point(&s->own, vertex);
    bool ok = true;
    for (int k = 0; k < edges.count; k++) {
        int i = edges.at[k], next = ring_after(i, r->n), prior = ring_before(i, r->n);
        Vec start = {r->x[i], r->y[i]}, end = {r->x[next], r->y[next]}, edge = vec_sub(end, start),
            offset = vec_sub(p, start), before = vec_sub(start, (Vec){r->x[prior], r->y[prior]});
        double ahead = vec_dot(offset, edge);
        bool past_start = ahead > 0, short_of_start = vec_dot(offset, before) < 0;
        if (past_start == short_of_start)
            ok &=
                add_facing(s, (Facing){vertex, i, 0, past_start ? -1 : 1}, vec_dot(offset, offset));
        if (!past_start || vec_dot(vec_sub(p, end), edge) >= 0) continue;
        double per_length2 = 1 / vec_dot(edge, edge), height = vec_cross(edge, offset);
        ok &= add_facing(s, (Facing){vertex, i, ahead * per_length2, 1},
                         height * height * per_length2);
    }
    return ok;
}

// Without a list of `edges`, all are meant. Those that are near go to `room`.
static bool search(const Search *s, Indices vertices, Indices edges, int *room) {
    const Ring *r = &s->other;
    Bounds reach = bounds_empty();
    for (int k = 0; k < vertices.count; k++)
        reach = bounds_with(reach, ring_point(&s->own, vertices.at[k]));
    reach = bounds_grow(reach, s->skins + s->width);
    Indices near = {room, 0};
    for (int k = 0; k < edges.count; k++) {
        int i = edges.at ? edges.at[k] : k, next = ring_after(i, r->n);
        room[near.count] = i;
        near.count += bounds_overlap(
            reach, bounds_of((Vec){r->x[i], r->y[i]}, (Vec){r->x[next], r->y[next]}));
    }
    if (near.count > 0 && vertices.count > FEW_VERTICES) {
        int half = vertices.count / 2;
        return search(s, (Indices){vertices.at, half}, near, room + near.count) &&
               search(s, (Indices){vertices.at + half, vertices.count - half}, near,
                      room + near.count);
    }
    for (int k = 0; near.count > 0 && k < vertices.count; k++) {
        if (!face(s, vertices.at[k], near)) return false;
    }
    return true;
}

static Bounds reach_of(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    return bounds_grow(ring_bounds(&ring), (c->material.thickness + junction_width(c, c)) / 2);
}

static double vertex_length(const Ring *r, int i) {
    return (vec_length(ring_edge(r, i)) + vec_length(ring_edge(r, ring_prior(r, i)))) / 2;
}

// Each half of a vertex's length counts as far as the other end of that edge is covered too.
static void share_by_edges(const Ring *r, Facing *first, const Facing *end) {
    double covers[MAX_VERTICES];
    memset(covers, 0, (size_t)r->n * sizeof *covers);
    for (const Facing *f = first; f < end; f++) covers[f->vertex] += f->cover;
    for (Facing *f = first; f < end; f++) {
        int prior = ring_prior(r, f->vertex);
        double before = vec_length(ring_edge(r, prior)),
               after = vec_length(ring_edge(r, f->vertex));
        f->cover *= (before * lesser(covers[prior], 1) +
                     after * lesser(covers[ring_next(r, f->vertex)], 1)) /
                    (before + after) / greater(covers[f->vertex], 1);
    }
}

// `theirs` is the reach of the other cell.
static bool find_side(Junctions *all, const World *w, Junction *j, int side, Bounds theirs) {
    const Cell *a = &w->cells.at[j->cells[side]], *b = &w->cells.at[j->cells[1 - side]];
    Search s = {all,
                world_ring(w, a),
                world_ring(w, b),
                (a->material.thickness + b->material.thickness) / 2,
                junction_width(a, b),
                material_slides(&a->material)};
    s.own.shift = vec_scale(box_shift(&w->box, j->image), side ? 1 : -1);
    theirs = bounds_grow(theirs, (a->material.thickness + junction_width(a, a)) / 2);
    size_t room = (size_t)a->n + (size_t)b->n;
    for (int count = a->n; count > FEW_VERTICES; count -= count / 2) room += (size_t)b->n;
    if (!ARRAY_RESERVE(all->near, room)) return false;
    Indices vertices = {all->near.at, 0};
    for (int i = 0; i < a->n; i++) {
        Vec p = ring_point(&s.own, i);
        all->near.at[vertices.count] = i;
        vertices.count += bounds_overlap(theirs, (Bounds){p, p});
    }
    if (vertices.count > 0 && !search(&s, vertices, (Indices){NULL, b->n}, all->near.at + a->n))
        return false;
    j->first[side + 1] = all->facings.count;
    Ring home = world_ring(w, a);
    if (s.slides && j->first[side + 1] > j->first[side])
        share_by_edges(&home, all->facings.at + j->first[side],
                       all->facings.at + j->first[side + 1]);
    for (size_t k = j->first[side]; k < j->first[side + 1]; k++)
        j->shared[side] +=
            all->facings.at[k].cover * vertex_length(&home, all->facings.at[k].vertex);
    return true;
}

// Of an image of a cell itself and its mirror, only one counts.
static bool add_junction(Junctions *all, const World *w, Junction j, const Bounds reach[2]) {
    if (!cells_may_join(&w->cells.at[j.cells[0]], &w->cells.at[j.cells[1]]) ||
        (j.cells[0] == j.cells[1] && image_compare(j.image, (Image){0, 0}) <= 0))
        return true;
    j.first[0] = all->facings.count;
    if (!find_side(all, w, &j, 0, reach[1]) || !find_side(all, w, &j, 1, reach[0])) return false;
    if (junction_length(&j) > 0) return ARRAY_PUSH(all->list, j);
    all->facings.count = j.first[0];
    return true;
}

// A counting sort of the sides by their cells.
static bool index_sides(Junctions *all, size_t cells) {
    size_t sides = 2 * all->list.count;
    if (!ARRAY_RESERVE(all->sides, sides) || !ARRAY_RESERVE(all->first, cells + 2)) return false;
    int *first = memset(all->first.at, 0, (cells + 2) * sizeof(int));
    for (size_t k = 0; k < sides; k++) first[all->list.at[k / 2].cells[k % 2] + 2]++;
    for (size_t i = 0; i < cells; i++) first[i + 2] += first[i + 1];
    for (size_t k = 0; k < sides; k++)
        all->sides.at[first[all->list.at[k / 2].cells[k % 2] + 1]++] = (int)k;
    return true;
}

bool junctions_find(Junctions *all, const World *w) {
    int count = (int)w->cells.count;
    TypicalSize size = {0};
    all->list.count = all->facings.count = 0;
    if (!ARRAY_RESERVE(all->bounds, count)) return false;
    Bounds *reach = all->bounds.at;
    for (int i = 0; i < count; i++) {
        reach[i] = reach_of(w, &w->cells.at[i]);
        typical_size_add(&size, bounds_span(reach[i]));
    }
    bool ok = grid_reset(&all->grid, &w->box, typical_size(&size), (size_t)count);
    for (int i = 0; ok && i < count; i++) ok = grid_insert(&all->grid, reach[i]);
    for (int i = 0; ok && i < count; i++) {
        ok = grid_query(&all->grid, reach[i], 0, i, &all->found);
        for (size_t k = 0; ok && k < all->found.count; k++) {
            Found f = all->found.at[k];
            ok = add_junction(all, w, (Junction){{i, f.item}, .image = f.image},
                              (Bounds[]){reach[i], reach[f.item]});
        }
    }
    return ok && index_sides(all, (size_t)count);
}

bool junctions_between(Junctions *all, const World *w, const Cell *a, const Cell *b) {
    Bounds reach[2] = {reach_of(w, a), reach_of(w, b)};
    all->list.count = all->facings.count = 0;
    EACH_IMAGE (walk, &w->box, reach[1], reach[0]) {
        Junction j = {{(int)(a - w->cells.at), (int)(b - w->cells.at)}, .image = walk.image};
        if (!add_junction(all, w, j, reach)) return false;
    }
    return true;
}

bool junction_share(Junctions *all, const World *w, int cell, int other, double *length) {
    const Cell *a = world_cell(w, cell), *b = world_cell(w, other);
    all->list.count = 0, *length = 0;
    if (a && b && !junctions_between(all, w, a, b)) return false;
    for (size_t i = 0; i < all->list.count; i++)
        *length += all->list.at[i].shared[0] + (a == b ? all->list.at[i].shared[1] : 0);
    return true;
}

// A place on an outline, which goes only forward.
typedef struct {
    Ring ring;
    int edge;
    double start; // the length of outline before that edge
} Walker;

static Vec walk_to(Walker *at, double distance) {
    for (;;) {
        Vec edge = ring_edge(&at->ring, at->edge);
        double length = vec_length(edge), left = distance - at->start;
        if (!(left > length)) return vec_step(ring_point(&at->ring, at->edge), left / length, edge);
        at->start += length, at->edge = ring_next(&at->ring, at->edge);
    }
}

// How far along the outline the middle of the shared part is. The outline is cut at the longest
// stretch that is not shared.
static double middle_of(const Ring *r, const Facing *first, const Facing *end, double shared) {
    double place = 0, moment = 0, sum = 0, widest = 0, before_widest = 0, start = 0;
    int vertex = 0;
    for (const Facing *f = first; f < end; f++) {
        double was = place;
        for (; vertex < f->vertex; vertex++) place += vec_length(ring_edge(r, vertex));
        if (f == first) start = was = place;
        if (place - was > widest) widest = place - was, before_widest = sum;
        double next = vec_length(ring_edge(r, vertex)), own = vertex_length(r, vertex);
        moment += f->cover * own * (place + (next - own) / 2), sum += f->cover * own;
    }
    double perimeter = ring_perimeter(r);
    return (moment + (widest > perimeter - (place - start) ? before_widest * perimeter : 0)) /
           shared;
}

// Each outline has a stretch of the junction's length about its middle, and the line is between.
void junction_trace(const Junctions *all, const Junction *j, const World *w, int count,
                    Vec *points) {
    double length = junction_length(j);
    bool both = j->shared[0] > 0 && j->shared[1] > 0;
    memset(points, 0, (size_t)count * sizeof *points);
    for (int side = 0; side < 2; side++) {
        if (!(j->shared[side] > 0)) continue;
        Walker at = {world_ring(w, &w->cells.at[j->cells[side]]), 0, 0};
        if (side) at.ring.shift = box_shift(&w->box, j->image);
        double middle = middle_of(&at.ring, all->facings.at + j->first[side],
                                  all->facings.at + j->first[side + 1], j->shared[side]),
               from = middle - length / 2, perimeter = ring_perimeter(&at.ring);
        from -= perimeter * floor(from / perimeter);
        for (int k = 0; k < count; k++) {
            Vec *point = &points[side ? count - 1 - k : k];
            *point =
                vec_step(*point, both ? 0.5 : 1, walk_to(&at, from + length * k / (count - 1)));
        }
    }
}
