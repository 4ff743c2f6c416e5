// Contact between cells, and within one. Candidates are tested a vector at a time, and those that
// touch are packed into a batch of springs, so that the laws waste no lane.
#include "collide/bundle.h"
#include "force/contact_lanes.h"
#include "force/laws.h"
#include "force/spring_batch.h"
#include "force/terms.h"

SIMD_DECLARE(void, contact_forces, (const TileForces *f));

// What a vertex gets: a force, a stiffness and a wetting.
typedef double Quad __attribute__((vector_size(4 * sizeof(double))));

// Fills the batch's last vector with copies of its first spring.
INLINE void pad(SpringBatch *s, bool edges) {
    v_store(s->offset_x + s->count, v_set(s->offset_x[0]));
    v_store(s->offset_y + s->count, v_set(s->offset_y[0]));
    v_store(s->range + s->count, v_set(s->range[0]));
    v_store(s->k + s->count, v_set(s->k[0]));
    if (edges) v_store(s->edge_x + s->count, v_set(s->edge_x[0]));
    if (edges) v_store(s->edge_y + s->count, v_set(s->edge_y[0]));
    for (int k = s->count; k < s->count + LANES - 1; k++)
        s->candidate[k] = s->candidate[0], s->link[k] = s->link[0];
}

enum { AHEAD = 1024 }; // bytes

// How far the search for springs has come through a list.
typedef struct {
    const Bundle *bundle, *end;
    const Candidate *candidate; // the bundle's first
} Cursor;

// Notes which candidates from `first` on are the springs from `at` on.
INLINE void name_springs(SpringBatch *s, int at, unsigned touch, const Candidate *first) {
#if defined(SIMD_BUILD_AVX512) || defined(SIMD_BUILD_AVX2)
    typedef intptr_t Addresses __attribute__((vector_size(sizeof(Lanes))));
    static const intptr_t lanes[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    Addresses candidates;
    memcpy(&candidates, lanes, sizeof candidates);
    Lanes packed = v_packed(touch, (Lanes)(candidates * sizeof *first + (intptr_t)first));
    memcpy((void *)(s->candidate + at), &packed, sizeof packed);
#else
    s->candidate[at] = first + (touch == 2), s->candidate[at + 1] = first + 1;
#endif
}

// The points of a vector of candidates, and a bit for each lane that holds one.
typedef struct {
    Pair vertex, start, before, end; // the first is shifted to the outline's image
    Lanes reach2;
    unsigned real;
} Points;

// Packs the springs among the candidates from `c` on, and returns a bit for each.
//
// The smooth law sums a spring to each edge and subtracts one to each vertex. Most of those cancel.
// What is left is a spring to each edge that the point faces; a spring to a vertex that is the
// nearest point of both its edges; and minus a spring to a vertex that is the nearest of neither.
// Neighbouring candidates decide "past the end of an edge" by the same operations, so they agree.
INLINE unsigned pack_springs(const Points *p, const Candidate *c, CandidateList *twice,
                             SpringBatch *s, int at, SpringKind kind, bool edges) {
    Pair offset = pair_sub(p->vertex, p->start), edge = pair_sub(p->end, p->start);
    unsigned touch = p->real & v_bits(v_less(pair_dot(offset, offset), p->reach2));
    if (kind == SPRINGS_OF_OUTLINES) {
        Lanes height = pair_cross(edge, offset);
        unsigned past_start = v_bits(v_less(v_zero(), pair_dot(offset, edge))),
                 short_of_end =
                     v_bits(v_less(pair_dot(pair_sub(p->vertex, p->end), edge), v_zero())),
                 short_of_start =
                     v_bits(v_less(pair_dot(offset, pair_sub(p->start, p->before)), v_zero())),
                 near_line = v_bits(v_less(height * height, p->reach2 * pair_dot(edge, edge)));
        for (unsigned bits = touch & past_start & short_of_start; bits; bits &= bits - 1)
            twice->at[twice->count++] = c[__builtin_ctz(bits)];
        touch = (p->real & near_line & past_start & short_of_end) |
                (touch & ~(past_start | short_of_start));
    }
    v_store(s->offset_x + at, v_packed(touch, offset.x));
    v_store(s->offset_y + at, v_packed(touch, offset.y));
    if (edges) v_store(s->edge_x + at, v_packed(touch, edge.x));
    if (edges) v_store(s->edge_y + at, v_packed(touch, edge.y));
    name_springs(s, at, touch, c);
    return touch;
}

// Packs the springs of the next bundles, until the batch is full.
INLINE void collect(const TileForces *f, Cursor *next, SpringBatch *s, SpringKind kind,
                    bool edges) {
    const Link *links = f->tile->links.at;
    VecArray position = f->world->position;
    CandidateList *twice = &f->space->counted_twice;
    const Candidate *c = next->candidate;
    const Bundle *bundle = next->bundle, *end = next->end;
    int at = 0;
    for (; bundle < end && at < SPRING_BATCH; c += bundle++->count) {
        const Link *link = &links[c->link];
        // These lists are too long for the nearer caches, and are read with gaps.
        __builtin_prefetch((const char *)c + AHEAD);
        __builtin_prefetch((const char *)link + AHEAD);
        if (kind == SPRINGS_OF_OUTLINES) __builtin_prefetch((const char *)c + AHEAD + 64);
        Pair shift = {v_set(link->shift.x), v_set(link->shift.y)};
        Points p = {pair_sub(bundle_pick(bundle, position, PICK_VERTEX), shift),
                    bundle_pick(bundle, position, PICK_START),
                    bundle_pick(bundle, position, PICK_BEFORE),
                    bundle_pick(bundle, position, PICK_END),
                    v_set(link->reach2),
                    (1U << bundle->count) - 1};
        Lanes range = v_set(link->range), k = v_set(link->stiffness);
        unsigned touch = pack_springs(&p, c, twice, s, at, kind, edges);
        v_store(s->range + at, range);
        v_store(s->k + at, k);
        for (int lane = 0; lane < LANES; lane++) s->link[at + lane] = link;
        at += (int)v_count(touch);
    }
    next->bundle = bundle, next->candidate = c;
    s->count = at;
}

// The same from a short list. Few of its candidates share a link, so each lane fetches its own.
INLINE const Candidate *collect_short(const TileForces *f, const Candidate *c, const Candidate *end,
                                      SpringBatch *s) {
    const Link *links = f->tile->links.at;
    const Vec *points = f->space->points;
    CandidateList *twice = &f->space->counted_twice;
    int at = 0;
    for (; c < end && at < SPRING_BATCH; c += LANES) {
        __builtin_prefetch((const char *)&links[c->link] + AHEAD);
        __builtin_prefetch((const char *)&links[c->link] + AHEAD + 64);
        Points p = {.real = end - c < LANES ? (1U << (end - c)) - 1 : (1U << LANES) - 1};
        Pair shift, reach;
        GATHER(shift, &links[c[lane].link].shift.x);
        GATHER(reach, &links[c[lane].link].reach2);
        GATHER(p.vertex, &points[c[lane].vertex].x);
        GATHER(p.start, &points[c[lane].start].x);
        GATHER(p.before, &points[c[lane].before].x);
        GATHER(p.end, &points[c[lane].end].x);
        p.vertex = pair_sub(p.vertex, shift), p.reach2 = reach.x;
        at += (int)v_count(pack_springs(&p, c, twice, s, at, SPRINGS_OF_OUTLINES, true));
    }
    for (int i = 0; i < at; i++) {
        const Link *link = s->link[i] = &links[s->candidate[i]->link];
        s->range[i] = link->range, s->k[i] = link->stiffness;
    }
    s->count = at;
    return c;
}

// These are few, and known to touch.
static void collect_counted_twice(const TileForces *f, size_t first, SpringBatch *s) {
    const CandidateList *twice = &f->space->counted_twice;
    const Cell *cells = f->world->cells.at;
    s->count = (int)lesser((double)(twice->count - first), SPRING_BATCH);
    for (int i = 0; i < s->count; i++) {
        const Candidate *c = s->candidate[i] = &twice->at[first + (size_t)i];
        const Link *link = s->link[i] = &f->tile->links.at[c->link];
        Ring outline = world_ring(f->world, &cells[link->outline_cell]);
        Vec start = ring_point(&outline, c->start - link->outline_first),
            offset = vec_sub(vec_sub(spring_vertex(f->world, s, i), link->shift), start),
            edge = vec_sub(ring_point(&outline, c->end - link->outline_first), start);
        s->offset_x[i] = offset.x, s->offset_y[i] = offset.y;
        s->edge_x[i] = edge.x, s->edge_y[i] = edge.y;
        s->range[i] = link->range, s->k[i] = link->stiffness;
    }
}

static void narrow_rooms(const TileForces *f, const SpringBatch *s, int first, unsigned lanes) {
    for (; lanes; lanes &= lanes - 1) {
        int i = first + __builtin_ctz(lanes);
        narrow_room(f, s->link[i]->vertex_cell, s->distance[i]);
        narrow_room(f, s->link[i]->outline_cell, s->distance[i]);
    }
}

// The geometry of each spring, and the contact law.
INLINE void measure(const TileForces *f, SpringBatch *s, SpringKind kind) {
    // Between rough cells the smooth law has half the range, so all of that is a narrow gap.
    Lanes narrow = v_set(f->world->rough && kind != SPRINGS_OF_DISKS ? 1 : 0.5);
    for (int i = 0; i < s->count; i += LANES) {
        Pair gap = {v_load(s->offset_x + i), v_load(s->offset_y + i)};
        Lanes along = v_zero();
        if (kind == SPRINGS_OF_OUTLINES) {
            Pair edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)};
            Lanes ahead = pair_dot(gap, edge);
            along = v_select(v_less(v_zero(), ahead), ahead / pair_dot(edge, edge), v_zero());
            gap = (Pair){v_fnma(along, edge.x, gap.x), v_fnma(along, edge.y, gap.y)};
        }
        Lanes distance2 = pair_dot(gap, gap), per_distance = v_rsqrt(distance2),
              distance = distance2 * per_distance, range = v_load(s->range + i);
        SpringLanes spring = contact_lanes(distance, per_distance, range, v_load(s->k + i));
        v_store(s->along + i, along);
        v_store(s->distance + i, distance);
        v_store(s->normal_x + i, gap.x * per_distance);
        v_store(s->normal_y + i, gap.y * per_distance);
        v_store(s->load + i, spring.force);
        v_store(s->push + i, spring.force);
        v_store(s->stiffness + i, spring.stiffness);
        if (f->tally) v_store(s->energy + i, spring.energy);
        unsigned tight = v_bits(v_less(distance, narrow * range));
        if (tight) narrow_rooms(f, s, i, tight);
    }
}

// Sliding is measured against the spring's edge, which takes its couple. At a corner the chord
// between the two neighbours takes the edge's place.
INLINE void give_chords(const TileForces *f, SpringBatch *s) {
    const Vec *points = f->space->points;
    for (int i = 0, count = s->count; i < count; i += LANES) {
        unsigned faces = v_bits(v_less(v_zero(), v_load(s->along + i)));
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            const Candidate *c = s->candidate[i + lane];
            int start = c->start, before = c->before, end = c->end;
            if (__builtin_expect(before == start || end == start, 0)) {
                const Link *link = s->link[i + lane];
                const Cell *cell = &f->world->cells.at[link->outline_cell];
                before = link->outline_first + cell_prior(cell, start - link->outline_first);
                end = link->outline_first + cell_next(cell, start - link->outline_first);
            }
            s->back[i + lane] = before + ((start - before) & -(int)(faces >> lane & 1)),
                        s->forth[i + lane] = end;
        }
    }
    for (int i = 0, count = s->count; i < count; i += LANES) {
        Pair back, forth;
        GATHER(back, &points[s->back[i + lane]].x);
        GATHER(forth, &points[s->forth[i + lane]].x);
        v_store(s->edge_x + i, forth.x - back.x), v_store(s->edge_y + i, forth.y - back.y);
    }
}

// Disks are few, and their forces go straight to the vertices.
INLINE void give(const Workspace *space, int i, const Quad *more) {
    Quad q = *more;
    space->force.x[i] += q[0], space->force.y[i] += q[1], space->stiffness[i] += q[2];
}

// The same for disks that do not slide, whose edges take no part.
INLINE void spread_between_disks(const TileForces *f, const SpringBatch *s) {
    Workspace space = *f->space;
    for (int i = 0, count = s->count; i < count; i++) {
        int vertex = s->candidate[i]->vertex, start = s->candidate[i]->start;
        double x = s->push[i] * s->normal_x[i], y = s->push[i] * s->normal_y[i],
               stiffness = 2 * s->stiffness[i];
        space.force.x[vertex] += x, space.force.y[vertex] += y,
            space.stiffness[vertex] += stiffness;
        space.force.x[start] -= x, space.force.y[start] -= y, space.stiffness[start] += stiffness;
    }
}

// Gives each spring's force to its vertex, and the opposite to the two ends of its edge. A force
// that slides acts at the vertex, away from the edge, which must take the couple of that too.
INLINE void spread(const TileForces *f, const SpringBatch *s, SpringKind kind, bool slides) {
    Quad on_vertex[SPRING_ROOM], couple[SPRING_ROOM], *sums = (Quad *)f->space->sums;
    Lanes sign = v_set(kind == SPRINGS_COUNTED_TWICE ? -1 : 1);
    for (int i = 0; i < s->count; i += LANES) {
        Pair normal = {v_load(s->normal_x + i), v_load(s->normal_y + i)};
        Lanes push = sign * v_load(s->push + i),
              slide = sign * (slides ? v_load(s->slide + i) : v_zero());
        Pair force = {push * normal.x, push * normal.y};
        if (slides)
            force = (Pair){v_fnma(slide, normal.y, force.x), v_fma(slide, normal.x, force.y)};
        v_store_quads((double *)(on_vertex + i), force.x, force.y,
                      (sign + sign) * v_load(s->stiffness + i),
                      sign * (f->adhesion ? v_load(s->wetting + i) : v_zero()));
        if (!slides) continue;
        Pair edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)};
        Lanes twist = slide * v_load(s->distance + i) / v_max(pair_dot(edge, edge), v_set(1e-300));
        v_store_quads((double *)(couple + i), twist * edge.y, -twist * edge.x,
                      v_load(s->lever_stiffness + i), v_zero());
    }
    const Quad opposite = {-1, -1, 1, 0};
    Workspace space = *f->space;
    for (int i = 0, count = s->count; i < count; i++) {
        Candidate c = *s->candidate[i];
        Quad on_start = on_vertex[i] * opposite, on_end = on_start * s->along[i];
        if (kind == SPRINGS_OF_OUTLINES) on_start -= on_end;
        Quad on_back = slides ? couple[i] * opposite : on_start;
        if (kind == SPRINGS_OF_DISKS) {
            give(&space, c.vertex, &on_vertex[i]);
            give(&space, c.start, &on_start);
            give(&space, s->back[i], &on_back);
            give(&space, s->forth[i], &couple[i]);
            continue;
        }
        sums[c.vertex] += on_vertex[i];
        sums[c.start] += on_start;
        if (kind == SPRINGS_OF_OUTLINES && !slides) sums[c.end] += on_end;
        if (!slides) continue;
        sums[s->back[i]] += on_back;
        sums[s->forth[i]] += kind == SPRINGS_OF_OUTLINES ? on_end + couple[i] : couple[i];
    }
}

INLINE bool laws_tug(const TileForces *f) { return f->laws && f->laws->tugs; }

static void add_tugs(const TileForces *f, SpringBatch *s) {
    for (int i = 0; i < s->count; i += LANES) {
        v_store(s->slide + i, v_load(s->tug + i) + (f->friction ? v_load(s->slide + i) : v_zero()));
        v_store(s->lever_stiffness + i,
                v_load(s->tug_stiffness + i) +
                    (f->friction ? v_load(s->lever_stiffness + i) : v_zero()));
    }
}

INLINE void press(const TileForces *f, SpringBatch *s, SpringKind kind, bool slides) {
    if (s->count == 0) return;
    s->kind = kind;
    pad(s, slides || kind != SPRINGS_OF_DISKS);
    if (slides && f->friction) springs_find_anchors(f->world, s);
    measure(f, s, kind);
    if (f->adhesion) SIMD_CALL(springs_adhere)(f, s);
    if (slides || laws_read_contact_velocities(f)) give_chords(f, s);
    if (f->laws && f->laws->on_contacts) SIMD_CALL(springs_obey)(f, s);
    if (slides && f->friction) SIMD_CALL(springs_rub)(f, s);
    if (slides && laws_tug(f)) add_tugs(f, s);
    if (slides && f->dashpots) SIMD_CALL(springs_damp)(f, s, f->friction || laws_tug(f));
    if (kind == SPRINGS_OF_DISKS && !slides)
        spread_between_disks(f, s);
    else
        spread(f, s, kind, slides);
    if (f->tally) springs_tally(f, s, slides);
    if (f->strained) springs_book_images(f, s, slides);
}

INLINE void press_list(const TileForces *f, SpringBatch *s, SpringKind kind, bool slides) {
    bool disks = kind == SPRINGS_OF_DISKS;
    const BundleList *list = disks ? &f->tile->disk_bundles : &f->tile->edge_bundles;
    if (list->count == 0) return;
    Cursor next = {list->at, list->at + list->count, disks ? f->tile->disks.at : f->tile->edges.at};
    const ShortList *few = !disks && f->tile->short_list.in_use ? &f->tile->short_list : NULL;
    const Candidate *c = few ? few->edges.at : NULL, *end = few ? c + few->edges.count : NULL;
    while (few ? c < end : next.bundle < next.end) {
        if (few)
            c = collect_short(f, c, end, s);
        else
            collect(f, &next, s, kind, slides || !disks);
        press(f, s, kind, slides);
    }
}

INLINE void press_all(const TileForces *f, bool slides) {
    SpringBatch s;
    f->space->counted_twice.count = 0;
    press_list(f, &s, SPRINGS_OF_DISKS, slides);
    press_list(f, &s, SPRINGS_OF_OUTLINES, slides);
    for (size_t first = 0; first < f->space->counted_twice.count; first += SPRING_BATCH) {
        collect_counted_twice(f, first, &s);
        press(f, &s, SPRINGS_COUNTED_TWICE, slides);
    }
}

void SIMD_DEFINE(contact_forces)(const TileForces *f) {
    if (f->friction || f->dashpots || laws_tug(f))
        press_all(f, true);
    else
        press_all(f, false);
}

#ifdef SIMD_ONCE
static void add(const TileForces *f) {
    const Tile *t = f->tile;
    if (f->adhesion)
        memset(f->space->wetting, 0, (size_t)(t->end_vertex - t->first_vertex) * sizeof(double));
    for (int i = t->first_cell; f->friction && i < t->end_cell; i++)
        anchors_clear(f->trial->history.at[i]);
    if (t->links.count == 0) return;
    if (!ARRAY_RESERVE(f->space->counted_twice, t->edges.count)) {
        f->log->out_of_memory = true;
        return;
    }
    SIMD_CALL(contact_open)(f);
    SIMD_CALL(contact_forces)(f);
    SIMD_CALL(contact_close)(f);
}

const Term contact_term = {"contact forces",
                           {{"contact", ENERGY_OF_CONTACTS}},
                           .add = add,
                           .curvature = contact_curvature};
#endif
