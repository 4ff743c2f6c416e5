#include "collide/overlaps.h"

#include <stdlib.h>

#include "model/nesting.h"

void overlaps_free(OverlapSearch *search) {
    grid_free(&search->grid);
    wall_index_free(&search->walls);
    free(search->near.at);
    free(search->found.at);
    free(search->overlaps.at);
}

static Bounds skin_bounds(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    return bounds_grow(ring_bounds(&ring), c->material.thickness / 2);
}

static bool update(OverlapSearch *search, const World *w) {
    size_t count = w->cells.count;
    if (search->places != w->revision.places || count > search->sized_for) {
        TypicalSize size = {0};
        for (size_t i = 0; i < count; i++) {
            const Cell *c = &w->cells.at[i];
            if (c->shape)
                typical_size_add(&size, 2 * c->scale * c->shape->radius + c->material.thickness);
        }
        if (!grid_reset(&search->grid, &w->box, typical_size(&size), 2 * count)) return false;
        search->sized_for = 2 * count;
        search->places = w->revision.places;
    }
    for (size_t i = search->grid.items.count; i < count; i++) {
        if (!grid_insert(&search->grid, skin_bounds(w, &w->cells.at[i]))) return false;
    }
    return true;
}

bool overlaps_near(OverlapSearch *search, const World *w, Bounds bounds) {
    return update(search, w) && grid_query(&search->grid, bounds, 0, 0, &search->found);
}

void overlaps_note_move(OverlapSearch *search, const World *w, const Cell *c) {
    size_t item = (size_t)(c - w->cells.at);
    if (search->places == w->revision.places && item < search->grid.items.count &&
        !grid_move(&search->grid, (int)item, skin_bounds(w, c)))
        search->places = 0;
}

typedef struct {
    double range;
    bool rough, touch_is_enough;
    Relation relation;
    double least; // distance
} Comparison;

static bool compare_edges(const Ring *a, int i, const Ring *b, int j, void *context) {
    Comparison *c = context;
    Vec p = ring_point(a, i), q = ring_point(b, j);
    double distance = segments_distance(p, ring_end(a, i), q, ring_end(b, j));
    c->least = lesser(c->least, distance);
    if (distance == 0)
        c->relation = CROSSING;
    else if (c->rough ? vec_distance(p, q) < c->range || distance < c->range / 2
                      : distance < c->range)
        c->relation = TOUCHING;
    return c->relation == CROSSING || (c->relation == TOUCHING && c->touch_is_enough);
}

static bool inside(const Ring *inner, Bounds inner_bounds, const Ring *outer, Bounds outer_bounds) {
    return bounds_contain(outer_bounds, inner_bounds) && ring_contains(outer, ring_point(inner, 0));
}

static bool are_kin(const World *w, const Cell *a, const Cell *b) {
    return a && (cell_holds(w, a, b) || cell_holds(w, b, a));
}

static Overlap relate_outlines(const OverlapQuery *v, Bounds bounds, const Ring *other,
                               const Cell *cell, double thickness, bool may_nest) {
    double range = (v->thickness + thickness) / 2, margin = v->least <= TOUCHING ? range : 0;
    Comparison c = {margin, v->rough, v->first_only, APART, range};
    if (!rings_search(&v->outline, other, margin, compare_edges, &c) && !may_nest) {
        Bounds other_bounds = ring_bounds(other);
        if (inside(&v->outline, bounds, other, other_bounds) ||
            inside(other, other_bounds, &v->outline, bounds))
            c.relation = NESTED;
    }
    return (Overlap){c.relation, cell, NULL, c.least / range};
}

static Overlap relate_wall(const OverlapQuery *v, const Wall *wall, Frame frame) {
    const Ring *ring = &v->outline;
    double range = (v->thickness + wall->thickness) / 2, least = range;
    for (int i = 0; i < ring_edge_count(ring); i++) {
        Vec a = frame_in(frame, ring_point(ring, i)), b = frame_in(frame, ring_end(ring, i));
        Bounds around = bounds_grow(bounds_of(a, b), range);
        EACH_PIECE (piece, &wall->path, around)
            least = lesser(least, path_distance(&wall->path, piece, a, b));
        if (least == 0) return (Overlap){CROSSING, NULL, wall, 0};
    }
    bool nested = ring_contains(ring, frame_out(frame, wall->path.points[0])) ||
                  (wall->solid && path_encloses(&wall->path, frame_in(frame, ring_point(ring, 0))));
    return (Overlap){nested ? NESTED : least < range ? TOUCHING : APART, NULL, wall, least / range};
}

static bool note(OverlapSearch *search, const OverlapQuery *v, Overlap overlap) {
    return overlap.relation < v->least || ARRAY_PUSH(search->overlaps, overlap);
}

static bool satisfied(const OverlapSearch *search, const OverlapQuery *v) {
    return v->first_only && search->overlaps.count > 0;
}

static bool find_cells(OverlapSearch *search, const World *w, const OverlapQuery *v,
                       Bounds bounds) {
    Bounds reach = bounds_grow(bounds, v->thickness / 2);
    bool ok = grid_query(&search->grid, reach, 0, 0, &search->found);
    for (size_t i = 0; ok && i < search->found.count && !satisfied(search, v); i++) {
        const Cell *c = &w->cells.at[search->found.at[i].item];
        if (c == v->cell || c == v->also || !c->shape) continue;
        Ring other = world_ring(w, c);
        other.shift = box_shift(&w->box, search->found.at[i].image);
        ok = note(search, v,
                  relate_outlines(v, bounds, &other, c, c->material.thickness,
                                  are_kin(w, v->cell, c) || are_kin(w, v->also, c)));
    }
    EACH_IMAGE (walk, &w->box, reach, reach) {
        if (!ok || satisfied(search, v) || image_compare(walk.image, (Image){0, 0}) <= 0) continue;
        Ring own = v->outline;
        own.shift = vec_add(own.shift, walk.shift);
        ok = note(search, v, relate_outlines(v, bounds, &own, v->cell, v->thickness, false));
    }
    return ok;
}

static bool find_walls(OverlapSearch *search, const World *w, const OverlapQuery *v,
                       Bounds bounds) {
    Bounds reach = bounds_grow(bounds, v->thickness / 2);
    if (!wall_index_update(&search->walls, w) ||
        !wall_index_find(&search->walls, reach, &search->found, &search->near))
        return false;
    for (size_t i = 0; i < search->near.count && !satisfied(search, v); i++) {
        const Wall *wall = &w->walls.at[search->near.at[i]];
        EACH_IMAGE (walk, &w->box, wall_bounds(wall), reach) {
            if (!note(search, v, relate_wall(v, wall, wall_frame_at(wall, walk.shift))))
                return false;
        }
    }
    return true;
}

bool overlaps_find(OverlapSearch *search, const World *w, const OverlapQuery *query, Error *err) {
    Bounds bounds = ring_bounds(&query->outline);
    search->overlaps.count = 0;
    if (!box_admits(&w->box, bounds_grow(bounds, query->thickness / 2)))
        return FAIL(err, "the cell, with its thickness, is longer than %d periods of the box",
                    MAX_PERIODS);
    return (update(search, w) && find_cells(search, w, query, bounds) &&
            find_walls(search, w, query, bounds)) ||
           FAIL_MEMORY(err);
}

static bool refuse(const Cell *c, Overlap m, Error *err) {
    const char *remedy = "skins may overlap, but outlines must stay apart, so move or remove one";
    if (m.wall)
        return FAIL(err, "cell %d %s %s; %s", c->id,
                    m.relation == CROSSING ? "crosses"
                    : m.wall->solid        ? "is inside, or encloses, the solid"
                                           : "encloses",
                    m.wall->body.label, remedy);
    if (m.cell == c)
        return FAIL(err, "cell %d crosses its own periodic image; the box is too small for it",
                    c->id);
    int first = c->id < m.cell->id ? c->id : m.cell->id,
        second = c->id < m.cell->id ? m.cell->id : c->id;
    if (m.relation == NESTED)
        return FAIL(err,
                    "cell %d and cell %d are nested, one inside the other; move or remove one, or "
                    "add the inner one with 'inside'",
                    first, second);
    return FAIL(err, "cell %d and cell %d cross; %s", first, second, remedy);
}

static bool check_inside(const World *w, const Cell *c, Error *err) {
    Ring outer = world_ring(w, world_cell(w, c->host));
    return ring_contains(&outer, vecs_get(w->position, c->first)) ||
           FAIL(err, "cell %d is outside its host, cell %d; put it back, or remove it", c->id,
                c->host);
}

bool overlaps_check(OverlapSearch *search, World *w, Error *err) {
    for (size_t i = 0; (w->unchecked || w->walls_unchecked) && i < w->cells.count; i++) {
        Cell *c = &w->cells.at[i];
        if (!c->shape || !(c->unchecked || w->walls_unchecked)) continue;
        OverlapQuery query = {world_ring(w, c), c->material.thickness, c, .least = NESTED,
                              .first_only = true};
        if (!overlaps_find(search, w, &query, err)) return false;
        if (search->overlaps.count > 0) return refuse(c, search->overlaps.at[0], err);
        if (c->host && !check_inside(w, c, err)) return false;
        EACH_CONTENT (inner, w, c) {
            if (!check_inside(w, inner, err)) return false;
        }
        c->unchecked = false;
    }
    w->unchecked = w->walls_unchecked = false;
    return true;
}
