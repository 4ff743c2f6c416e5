#include "fluid/immersion.h"

#include <string.h>

#include "base/geometry.h"
#include "fluid/markers.h"
#include "model/storage.h"

static const double MOST_CONTRAST = 100; // between two viscosities

// Arrays for one outline.
typedef struct {
    double x[MAX_VERTICES + MAX_LANES], y[MAX_VERTICES + MAX_LANES];
} Scratch;

static VecArray arrays_of(Scratch *s) { return (VecArray){s->x, s->y}; }

static int markers_per_edge(const Fluid *f, const Ring *ring) {
    return (int)clamp(ceil(SIMD_CALL(longest_edge)(ring) / (MARKER_SPACING * f->spacing)), 1,
                      MOST_MARKERS_PER_EDGE);
}

// Those at a part `t` of each edge.
static Markers markers_along(const Ring *ring, double t, Scratch *room) {
    if (t == 0) return (Markers){ring->x, ring->y, ring->n};
    int count = ring_edge_count(ring);
    for (int i = 0; i < padded(count); i++)
        vecs_set(arrays_of(room), i,
                 i < count ? vec_step(ring_point(ring, i), t, ring_edge(ring, i)) : (Vec){0, 0});
    return (Markers){room->x, room->y, count};
}

// A vertex's weights for its markers sum to 1. A tip has markers on one side alone.
static double per_marker(const Ring *ring, int vertex, int markers) {
    return ring_is_tip(ring, vertex) ? 2.0 / (markers + 1) : 1.0 / markers;
}

// A grid's values at a ring's points, as means over the outline that each stands for.
static void ring_read(const Lattice *l, const World *w, Ring ring, const Vec *grid, bool walls,
                      VecArray out) {
    int markers = markers_per_edge(w->fluid, &ring);
    SIMD_CALL(markers_read)(l, w, grid, walls, (Markers){ring.x, ring.y, ring.n}, out);
    if (markers == 1) return;
    Scratch places, values;
    for (int k = 1; k < markers; k++) {
        double t = (double)k / markers;
        Markers at = markers_along(&ring, t, &places);
        SIMD_CALL(markers_read)(l, w, grid, walls, at, arrays_of(&values));
        for (int i = 0; i < at.count; i++) {
            Vec value = vecs_get(arrays_of(&values), i);
            int next = ring_next(&ring, i);
            vecs_set(out, i, vec_step(vecs_get(out, i), 1 - t, value));
            vecs_set(out, next, vec_step(vecs_get(out, next), t, value));
        }
    }
    for (int i = 0; i < ring.n; i++)
        vecs_set(out, i, vec_scale(vecs_get(out, i), per_marker(&ring, i, markers)));
}

// The transpose of ring_read.
static void ring_give(Lattice *l, World *w, Ring ring, bool walls, VecArray amounts, double scale) {
    int markers = markers_per_edge(w->fluid, &ring);
    Scratch places, shares;
    for (int k = 0; k < markers; k++) {
        double t = (double)k / markers;
        Markers at = markers_along(&ring, t, &places);
        for (int i = 0; markers > 1 && i < at.count; i++) {
            int next = ring_next(&ring, i);
            vecs_set(
                arrays_of(&shares), i,
                vec_step(vec_scale(vecs_get(amounts, i), (1 - t) * per_marker(&ring, i, markers)),
                         t * per_marker(&ring, next, markers), vecs_get(amounts, next)));
        }
        SIMD_CALL(markers_give)(l, w, walls, at, markers > 1 ? arrays_of(&shares) : amounts, scale);
    }
}

void outline_velocities(const Lattice *l, const World *w, const Cell *c, VecArray out,
                        double *spread) {
    Offsets offsets;
    Ring ring = offset_ring(l, w, c, &offsets);
    ring_read(l, w, ring, l->velocities, true, out);
    if (offsets.used) offsets_carry_velocities(&offsets, &ring, out);
    for (int i = 0; i < padded(c->n); i++)
        spread[i] = offsets.used && i < c->n ? offsets.spread[i] : 1;
}

static void give_drag(Lattice *l, World *w, const Cell *c, double scale) {
    Offsets offsets;
    Scratch carried;
    Ring ring = offset_ring(l, w, c, &offsets);
    VecArray drag = vecs_from(l->drag, c->first);
    if (offsets.used) offsets_carry_forces(&offsets, &ring, drag, arrays_of(&carried));
    ring_give(l, w, ring, true, offsets.used ? arrays_of(&carried) : drag, scale);
}

bool immersion_prepare(Lattice *l, const World *w, Error *err) {
    if (!lattice_fit(l, w, err)) return false;
    if (w->cells.count == 0) return true;
    if ((l->layout != w->revision.layout || !w->fluid->coupled) && !lattice_measure(l, w, err))
        return false;
    if (l->drag_capacity < w->capacity) {
        if (!vecs_grow(&l->drag, 0, (size_t)w->capacity)) return FAIL_MEMORY(err);
        l->drag_capacity = w->capacity;
    }
    return ARRAY_RESERVE(l->grips, w->cells.count) || FAIL_MEMORY(err);
}

static void drag_group(World *w, const Cell *c, VecArray drag, double mass) {
    Body *group = world_body(w, world_group_index(w, c->group));
    group->immersion.mass += 2 * mass;
    for (int i = 0; i < c->n; i++) {
        Vec force = vecs_get(drag, i),
            arm = vec_sub(vecs_get(w->position, c->first + i), body_pivot(group));
        group->immersion.wrench =
            wrench_step(group->immersion.wrench, 1, (Wrench){force, vec_cross(arm, force)});
    }
}

void immersion_accept(Lattice *l, World *w, double dt) {
    Fluid *f = w->fluid;
    double scale = dt / (fluid_mass_unit(f) * fluid_speed_unit(f)), hardest = 0;
    for (size_t i = 0; i < w->groups.count; i++) w->groups.at[i].immersion = (Immersion){0};
    for (size_t i = 0; i < w->cells.count; i++) {
        Cell *c = &w->cells.at[i];
        Grip grip = l->grips.at[i];
        give_drag(l, w, c, -scale);
        if (c->group) drag_group(w, c, vecs_from(l->drag, c->first), grip.friction * f->dt);
        // A step that is cut very short gives a poor measure of it.
        c->held_pressure += (grip.pressure - c->held_pressure) * lesser(dt / f->dt, 1);
        hardest = greater(hardest, grip.hardest);
    }
    f->kicked += hardest * scale;
}

// The still side that a point is beyond, or BOX_EDGES. One that has left by an open side is free.
static int still_side_beyond(const World *w, Vec p) {
    Bounds box = box_bounds(&w->box);
    const double beyond[BOX_EDGES] = {box.lo.x - p.x, p.x - box.hi.x, box.lo.y - p.y,
                                      p.y - box.hi.y};
    int found = BOX_EDGES;
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (edge <= EDGE_RIGHT ? w->box.periodic_x : w->box.periodic_y) continue;
        if (w->fluid->sides[edge].kind != SIDE_STILL && beyond[edge] > 0) return BOX_EDGES;
        if (beyond[edge] > w->fluid->spacing / 4) found = edge;
    }
    return found;
}

static bool check_within(const World *w, const Cell *c, Error *err) {
    Ring ring = world_ring(w, c);
    Bounds b = ring_bounds(&ring), box = box_bounds(&w->box);
    if (w->box.periodic_x) box.lo.x = -INFINITY, box.hi.x = INFINITY;
    if (w->box.periodic_y) box.lo.y = -INFINITY, box.hi.y = INFINITY;
    if (c->group || bounds_contain(box, b) || !bounds_overlap(box, b)) return true;
    for (int i = 0; i < ring.n; i++) {
        int edge = still_side_beyond(w, ring_point(&ring, i));
        if (edge != BOX_EDGES)
            return FAIL(err,
                        "at time %.9g cell %d reaches through the %s side of the box, which holds "
                        "the fluid but not the cells; put a wall there",
                        w->time, c->id, edge_names[edge]);
    }
    return true;
}

bool immersion_check(const World *w, Error *err) {
    double most = MOST_MARKERS_PER_EDGE * MARKER_SPACING;
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        Ring ring = world_ring(w, c);
        double ratio = viscosity_within(w, c) / w->fluid->viscosity;
        double longest = SIMD_CALL(longest_edge)(&ring);
        if (longest > most * w->fluid->spacing)
            return FAIL(err,
                        "at time %.9g cell %d has an edge of %.3g, which is over %g of the fluid's "
                        "spacings; give it more vertices, or let it remesh",
                        w->time, c->id, longest, most);
        if (ratio < 1 / MOST_CONTRAST || ratio > MOST_CONTRAST)
            return FAIL(err,
                        "the inner_viscosity of cell %d is %g times the fluid's viscosity; keep it "
                        "within a factor of %g, beyond which it makes little difference",
                        c->id, ratio, MOST_CONTRAST);
        if (!check_within(w, c, err)) return false;
    }
    return true;
}

// The impulses are all zero just now, and serve as scratch.
void immersion_measure_crowding(Lattice *l, World *w) {
    Fluid *f = w->fluid;
    int row = world_find_quantity(w, CROWDING);
    Scratch own = {0};
    Offsets offsets;
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        Ring ring = world_ring(w, c);
        for (int i = 0; i < c->n; i++)
            own.x[i] = vec_distance(ring_end(&ring, i), ring_previous(&ring, i)) / 2, own.y[i] = 0;
        ring_give(l, w, offset_ring(l, w, c, &offsets), false, arrays_of(&own), 1 / f->spacing);
    }
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++)
        ring_read(l, w, offset_ring(l, w, c, &offsets), f->impulses, false,
                  (VecArray){cell_values(w, c, row), own.y});
    for (int y = 0; y < f->rows; y++) {
        if (l->stirred[y])
            memset(f->impulses + fluid_node(f, 0, y), 0, (size_t)f->stride * sizeof(Vec));
    }
}
