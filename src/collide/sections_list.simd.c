#include "collide/bundle.h"
#include "collide/sections.h"
#include "collide/tile_lists.h"

enum { BLOCKS = SECTION_VERTICES / LANES };

static const uint64_t BLOCK_BITS = (1U << LANES) - 1;

// One section of a pair, in the coordinates of the first.
typedef struct {
    const Cell *cell;
    const Section *section;
    const double *x, *y; // the ring
    Vec shift;
    int closing;       // the vertex that ends the last edge
    uint64_t vertices; // those that face the other section, a bit each
    uint64_t edges;
} Side;

typedef struct {
    const Neighbours *neighbours;
    const World *world;
    const Tile *tile;
    Tile *out;
    bool self;      // both sections are of one outline
    bool slides;    // some law in this world reads the edge beside a disk
    bool both_ways; // each pair of disks is listed from both sides, with half the stiffness
    double margin;  // of the two cells together
    bool adheres;
    double adhesion_reach; // or 0
    double law_range;      // of users' contact laws, beyond the skins
} Pairing;

static double reach_of(const Pairing *p, double range, bool disks) {
    if (disks) return range + p->law_range;
    return greater(p->world->rough ? range : range + p->law_range, p->adhesion_reach);
}

static Side side_of(const World *w, VecArray reference, const Section *section, Vec shift) {
    const Cell *c = &w->cells.at[section->cell];
    int end = section->first + section->count;
    uint64_t all = ~(uint64_t)0 >> (64 - section->count);
    return (Side){
        c,   section, reference.x + c->first, reference.y + c->first, shift, cell_next(c, end - 1),
        all, all};
}

// How far each vertex lies along `axis` from `origin`; returns the furthest.
INLINE double project(const Side *s, Vec origin, Vec axis, Lanes *heights, double *closing) {
    origin = vec_sub(origin, s->shift);
    *closing = vec_dot(vec_sub((Vec){s->x[s->closing], s->y[s->closing]}, origin), axis);
    const double *x = s->x + s->section->first, *y = s->y + s->section->first;
    int count = s->section->count;
    Lanes most = v_set(*closing);
    for (int i = 0; i < count; i += LANES) {
        Lanes h = v_dot(v_load(x + i) - v_set(origin.x), v_load(y + i) - v_set(origin.y),
                        v_set(axis.x), v_set(axis.y));
        if (count - i < LANES) h = v_select(v_first(count - i), h, most);
        heights[i / LANES] = h;
        most = v_max(most, h);
    }
    return v_most(most);
}

INLINE void keep_above(Side *s, const Lanes *heights, double closing, double level) {
    int count = s->section->count;
    uint64_t above = 0;
    for (int i = 0; i < count; i += LANES)
        above |= (uint64_t)v_bits(v_less(v_set(level), heights[i / LANES])) << i;
    s->vertices &= above;
    s->edges = s->vertices | s->vertices >> 1 | (uint64_t)(closing > level) << (count - 1);
}

// Keeps the parts of each section that come within `reach` of the other along the line of their
// centres. False if there are none.
static bool keep_facing(Side *a, Side *b, double reach) {
    Vec origin = bounds_center(a->section->bounds);
    Vec axis = vec_sub(vec_add(bounds_center(b->section->bounds), b->shift), origin);
    double length = vec_length(axis);
    if (!(length > reach)) return true;
    Lanes heights_a[BLOCKS], heights_b[BLOCKS];
    double closing_a, closing_b;
    double front_a = project(a, origin, axis, heights_a, &closing_a);
    double front_b = project(b, origin, vec_scale(axis, -1), heights_b, &closing_b);
    if (front_a + front_b + reach * length <= 0) return false;
    keep_above(a, heights_a, closing_a, -front_b - reach * length);
    keep_above(b, heights_b, closing_b, -front_a - reach * length);
    return true;
}

static Link link_between(const Pairing *p, const Side *points, const Side *outline, Image image,
                         double range, bool disks) {
    const Cell *a = points->cell, *b = outline->cell;
    double reach = reach_of(p, range, disks),
           stiffness = material_contact_stiffness(&a->material, &b->material);
    int vertex_first = tile_first_local(p->tile, p->world, points->section->cell),
        outline_first = tile_first_local(p->tile, p->world, outline->section->cell);
    return (Link){.shift = box_shift(&p->world->box, image),
                  .reach2 = reach * reach,
                  .range = range,
                  .stiffness = disks && p->both_ways ? stiffness / 2 : stiffness,
                  .friction = lesser(a->material.friction, b->material.friction),
                  .adhesion = disks ? 0
                              : p->adheres && !material_slides(&a->material)
                                  ? adhesion_of_side(p->world, a, b)
                                  : 0,
                  .per_width = 1 / adhesion_width_between(a, b),
                  .damping = lesser(a->material.contact_damping, b->material.contact_damping),
                  .drag = lesser(a->material.contact_drag, b->material.contact_drag),
                  .image = image,
                  .vertex_cell = points->section->cell,
                  .outline_cell = outline->section->cell,
                  .vertex_first = vertex_first,
                  .outline_first = outline_first,
                  .outline_id = b->id,
                  .vertex_id = a->id};
}

// For each edge of a section, a bit for each vertex of the other that may come to have a spring to
// it.
typedef struct {
    uint64_t of[SECTION_VERTICES];
    uint64_t edges;  // those that have any
    double nearest2; // the least squared distance
} Near;

// The vertices that stay beside the edge, beyond one of its ends, and so have no spring to it or to
// its start, however they and the edge move within their margins.
INLINE unsigned stay_beside(Pair r, Lanes distance2, Vec edge, Vec before, double margin,
                            double own, double reach) {
    double length2 = vec_dot(edge, edge), length = sqrt(length2), back = vec_length(before);
    Lanes along = v_dot(r.x, r.y, v_set(edge.x), v_set(edge.y)),
          behind = v_dot(r.x, r.y, v_set(before.x), v_set(before.y));
    // Twice the distance is at most distance2 / reach + reach, and near that for those that matter.
    Lanes turn = v_fma(distance2, v_set(own / reach), v_set(own * (reach + 2 * margin))),
          doubt = turn + v_set(margin * length), doubt_behind = turn + v_set(margin * back);
    return (v_bits(v_less(along, -doubt)) & v_bits(v_less(behind, -doubt_behind))) |
           (v_bits(v_less(doubt + v_set(length2), along)) &
            v_bits(v_less(doubt_behind + v_set(2 * own * length), behind)));
}

// Tests the facing vertices of `points` against each facing vertex (for disks) or edge of
// `outline`.
INLINE void find_near(const Pairing *p, const Side *points, const Side *outline, bool disks,
                      double reach, Near *near) {
    Vec shift = vec_sub(outline->shift, points->shift);
    Ring ring = {
        .x = outline->x, .y = outline->y, .n = outline->cell->n, .open = outline->cell->open};
    Lanes reach2 = v_set(reach * reach), least = reach2;
    double own = list_margin(p->neighbours, outline->cell);
    near->edges = 0;
    for (uint64_t todo = disks ? outline->vertices : outline->edges; todo; todo &= todo - 1) {
        int k = __builtin_ctzll(todo), a = outline->section->first + k, b = ring_next(&ring, a),
            previous = ring_prior(&ring, a);
        Vec e = {ring.x[b] - ring.x[a], ring.y[b] - ring.y[a]},
            before = {ring.x[a] - ring.x[previous], ring.y[a] - ring.y[previous]};
        Lanes per_length2 = v_set(disks || a == b ? 0 : 1 / vec_dot(e, e));
        uint64_t bits = 0;
        for (uint64_t facing = points->vertices; facing;) {
            int offset = __builtin_ctzll(facing), block = points->section->first + offset;
            Pair r = {v_load(points->x + block) - v_set(ring.x[a] + shift.x),
                      v_load(points->y + block) - v_set(ring.y[a] + shift.y)},
                 gap = r;
            if (!disks) {
                Lanes t =
                    v_min(v_max(v_dot(r.x, r.y, v_set(e.x), v_set(e.y)) * per_length2, v_zero()),
                          v_set(1));
                gap = (Pair){v_fnma(t, v_set(e.x), r.x), v_fnma(t, v_set(e.y), r.y)};
            }
            Lanes distance2 = pair_dot(gap, gap);
            unsigned within = v_bits(v_less(distance2, reach2));
            if (!disks && !p->self)
                within &= ~stay_beside(r, distance2, e, before, p->margin, own, reach);
            least = v_min(least, distance2);
            bits |= (uint64_t)within << offset;
            facing &= ~(BLOCK_BITS << offset);
        }
        near->of[k] = bits & points->vertices;
        near->edges |= (uint64_t)(near->of[k] != 0) << k;
    }
    near->nearest2 = v_least(least);
}

// Takes out of a candidate of an outline against itself what its vertex leaves out. False if that
// is all.
static bool leave_out(const Pairing *p, const Cell *cell, int first, bool disks, Candidate *c) {
    int vertex = c->vertex - first, start = c->start - first;
    double radius = cell->window.radius;
    if (disks)
        return (p->both_ways || vertex > start) &&
               shape_keeps_vertex(cell->shape, radius, vertex, start);
    if (!shape_keeps_edge(cell->shape, radius, vertex, c->before - first)) c->before = c->start;
    if (!shape_keeps_edge(cell->shape, radius, vertex, start)) c->end = c->start;
    return c->before != c->start || c->end != c->start;
}

INLINE Candidate *put_candidates(const Pairing *p, const Side *points, const Side *outline,
                                 const Link *link, const Near *near, bool disks, Candidate *out) {
    Ring ring = {.n = outline->cell->n, .open = outline->cell->open};
    int first = link->outline_first, base = link->vertex_first + points->section->first;
    for (uint64_t todo = near->edges; todo; todo &= todo - 1) {
        int k = __builtin_ctzll(todo), a = outline->section->first + k;
        Candidate c = {0, first + a, first + ring_prior(&ring, a), first + ring_next(&ring, a),
                       (int)p->out->links.count};
        uint64_t bits = near->of[k];
        for (; p->self && bits; bits &= bits - 1) {
            c.vertex = base + __builtin_ctzll(bits);
            *out = c;
            out += leave_out(p, points->cell, first, disks, out);
        }
        while (bits) { // how many there are is not predictable, so they go in threes
#pragma GCC unroll 3
            for (int round = 0; round < 3; round++, bits &= bits - 1) {
                c.vertex = base + __builtin_ctzll(bits | 1ULL << 63);
                *out = c;
                out += bits != 0;
            }
        }
    }
    return out;
}

// Appends the bundles of a link's candidates, for which the list has room.
INLINE void put_bundles(const Side *points, const Side *outline, const Link *link, bool edges,
                        const Candidate *c, const Candidate *end, bool disks, BundleList *list) {
    Stored near = {points->cell->first, points->cell->n},
           far = {outline->cell->first, outline->cell->n};
    int first = link->outline_first;
    Bundle *b = list->at + list->count;
    for (*b = (Bundle){0}; c < end;) {
        Candidate along = {c->vertex - link->vertex_first, c->start - first,
                           (disks ? c->start : c->before) - first,
                           (edges ? c->end : c->start) - first, 0};
        if (bundle_add(b, near, far, along))
            c++;
        else
            *++b = (Bundle){0};
    }
    list->count = (size_t)(b + 1 - list->at);
}

INLINE bool list_link(const Pairing *p, const Side *points, const Side *outline, Image image,
                      double range, bool disks, double *nearest2) {
    CandidateList *list = disks ? &p->out->disks : &p->out->edges;
    Near near;
    find_near(p, points, outline, disks, reach_of(p, range, disks) + p->margin, &near);
    *nearest2 = near.nearest2;
    if (!near.edges) return true;
    size_t most = (size_t)v_count(near.edges) * v_count(points->vertices), before = list->count;
    if (!ARRAY_RESERVE(*list, before + most + 1)) return false;
    Link link = link_between(p, points, outline, image, range, disks);
    list->count =
        (size_t)(put_candidates(p, points, outline, &link, &near, disks, list->at + before) -
                 list->at);
    if (list->count == before) return true;
    BundleList *bundles = disks ? &p->out->disk_bundles : &p->out->edge_bundles;
    if (!ARRAY_RESERVE(*bundles, bundles->count + list->count - before)) return false;
    const Candidate *first = list->at + before, *end = list->at + list->count;
    if (disks && !p->slides)
        put_bundles(points, outline, &link, false, first, end, disks, bundles);
    else
        put_bundles(points, outline, &link, true, first, end, disks, bundles);
    return ARRAY_PUSH(p->out->links, link);
}

static bool list_disks(const Pairing *p, const Side *points, const Side *outline, Image image,
                       double range, double *nearest2) {
    return list_link(p, points, outline, image, range, true, nearest2);
}

static bool list_smooth(const Pairing *p, const Side *points, const Side *outline, Image image,
                        double range) {
    double nearest2;
    return list_link(p, points, outline, image, range, false, &nearest2);
}

bool SIMD_DEFINE(sections_list)(const Neighbours *nb, const World *w, const Tile *tile,
                                const SectionPair *pair, Tile *out) {
    const Section *a = &nb->sections.at[pair->later], *b = &nb->sections.at[pair->earlier];
    Image image = pair->image, mirror = image_opposite(image);
    Side first = side_of(w, nb->reference, a, (Vec){0, 0}),
         second = side_of(w, nb->reference, b, box_shift(&nb->reference_box, image));
    const Material *ma = &first.cell->material, *mb = &second.cell->material;
    Pairing p = {
        nb, w, tile, out, .self = a->cell == b->cell && image_is_home(image),
        // A force along the surface is measured in the frame of one cell, so each takes its turn.
        .both_ways = (ma->friction > 0 && mb->friction > 0) || nb->features.contact_laws ||
                     (material_has_dashpots(ma) && material_has_dashpots(mb)),
        .slides = nb->features.friction || nb->features.dashpots || nb->features.contact_laws,
        .margin = list_margin(nb, first.cell) + list_margin(nb, second.cell)};
    bool mirrors_itself = p.self && a == b;
    double range = (ma->thickness + mb->thickness) / 2;
    if (!p.self && nb->features.adhesion)
        p.adheres = adhesion_of_side(w, first.cell, second.cell) != 0 ||
                    adhesion_of_side(w, second.cell, first.cell) != 0 ||
                    hold_find(w, first.cell->id, second.cell->id);
    if (!p.self) p.law_range = nb->features.contact_range;
    if (p.adheres || (!p.self && nb->features.local_adhesion))
        p.adhesion_reach = range + adhesion_width_between(first.cell, second.cell);
    if (!keep_facing(&first, &second, greater(range + p.law_range, p.adhesion_reach) + p.margin))
        return true;
    if (w->rough) {
        double nearest2;
        if (!list_disks(&p, &first, &second, image, range, &nearest2) ||
            (p.both_ways && !mirrors_itself &&
             !list_disks(&p, &second, &first, mirror, range, &nearest2)))
            return false;
        range /= 2; // what follows is the guard against slipping between two disks
        double guard_reach = greater(range, p.adhesion_reach) + p.margin,
               edge2 = greater(a->longest_edge2, b->longest_edge2);
        bool whole_rings = a->count == first.cell->n && b->count == second.cell->n;
        if (whole_rings && nearest2 - edge2 / 4 >= guard_reach * guard_reach) return true;
        if (!keep_facing(&first, &second, guard_reach)) return true;
    }
    return list_smooth(&p, &first, &second, image, range) &&
           (mirrors_itself || list_smooth(&p, &second, &first, mirror, range));
}
