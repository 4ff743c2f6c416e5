// Laws on vertices, edges and angles. As for the built-in shape, each edge i gets one vector g_i,
// the slope of the energy against that edge, and the force on vertex i is g_i - g_(i-1).
#include "base/ring_lanes.h"
#include "force/hydrostatic.h"
#include "force/laws.h"
#include "law/outline.h"

// NULL where no law has such a slope.
typedef struct {
    const double *dx, *dy, *per_length;
    const double *length, *angle, *edge_dx, *edge_dy, *vertex_length, *chord_x, *chord_y;
} Slopes;

INLINE const double *slope_of(const Batch *b, What what) {
    return batch_slot(b, slope_slot(what, 0));
}

INLINE Lanes both_ends(const double *values, int i, int n) {
    return v_load(values + i) + ring_load_after(values, i, n);
}

INLINE double sum_of(const double *values, int n) { // padding holds zeros
    Lanes sum = v_zero();
    for (int i = 0; i < n; i += LANES) sum += v_load(values + i);
    return v_sum(sum);
}

INLINE double most_of(const double *values, int n) {
    Lanes most = v_zero();
    for (int i = 0; i < n; i += LANES) most = v_max(most, v_load(values + i));
    return v_most(most);
}

double SIMD_DEFINE(outline_most)(const double *values, int n) { return most_of(values, n); }

typedef struct {
    Lanes x, y;
} EdgeVector;

// `rare` says whether there may be slopes besides those against lengths, angles and the cell.
INLINE EdgeVector edge_vector(const Slopes *s, const double *whole, Ring ring, int at, int i,
                              bool rare) {
    int n = ring.n;
    Lanes dx = v_load(s->dx + at + i), dy = v_load(s->dy + at + i),
          per = v_load(s->per_length + at + i);
    Lanes pull = v_set(whole[V_CELL_PERIMETER - V_CELL_AREA]);
    if (s->length) pull += v_load(s->length + at + i);
    if (rare && s->vertex_length)
        pull = v_fma(v_set(0.5), both_ends(s->vertex_length + at, i, n), pull);
    EdgeVector g = {pull * per * dx, pull * per * dy};
    if (s->angle) {
        Lanes shear =
            (v_load(s->angle + at + i) - ring_load_after(s->angle + at, i, n)) * per * per;
        g = (EdgeVector){v_fnma(shear, dy, g.x), v_fma(shear, dx, g.y)};
    }
    if (whole[0] != 0 && !ring.open) { // the area, by the edge's midpoint from the first vertex
        Lanes half = v_set(0.5), area = v_set(whole[0]);
        g.x = v_fnma(area, v_fma(half, dy, v_load(ring.y + i) - v_set(ring.y[0])), g.x);
        g.y = v_fma(area, v_fma(half, dx, v_load(ring.x + i) - v_set(ring.x[0])), g.y);
    }
    if (rare && s->edge_dx) g.x += v_load(s->edge_dx + at + i);
    if (rare && s->edge_dy) g.y += v_load(s->edge_dy + at + i);
    if (rare && s->chord_x) g.x += both_ends(s->chord_x + at, i, n);
    if (rare && s->chord_y) g.y += both_ends(s->chord_y + at, i, n);
    if (rare && ring.open) {
        Mask real = ring_edge_lanes(&ring, i);
        g = (EdgeVector){v_select(real, g.x, v_zero()), v_select(real, g.y, v_zero())};
    }
    return g;
}

INLINE void spread(const Slopes *s, const double *whole, Ring ring, int at, VecArray force,
                   bool rare) {
    int n = ring.n, last = ring_last_block(n);
    EdgeVector closing = edge_vector(s, whole, ring, at, last, rare),
               before = {ring_before_first(closing.x, n), ring_before_first(closing.y, n)};
    for (int i = 0; i < last; i += LANES) {
        EdgeVector g = edge_vector(s, whole, ring, at, i, rare);
        v_store(force.x + i, v_load(force.x + i) + (g.x - v_prev(before.x, g.x)));
        v_store(force.y + i, v_load(force.y + i) + (g.y - v_prev(before.y, g.y)));
        before = g;
    }
    Mask real = v_first(n - last);
    v_store(force.x + last, v_load(force.x + last) +
                                v_select(real, closing.x - v_prev(before.x, closing.x), v_zero()));
    v_store(force.y + last, v_load(force.y + last) +
                                v_select(real, closing.y - v_prev(before.y, closing.y), v_zero()));
}

// The slopes against one coordinate: of the vertices, of the edges' midpoints, and of the centre.
INLINE void push(const double *of_vertex, const double *of_edge, double of_center, int at, int n,
                 double *force) {
    if (!of_vertex && !of_edge && of_center == 0) return;
    Lanes before = of_edge ? ring_load_before_first(of_edge + at, n) : v_zero();
    for (int i = 0; i < n; i += LANES) {
        Lanes slope = v_set(of_center / n), edge = of_edge ? v_load(of_edge + at + i) : v_zero();
        if (of_vertex) slope += v_load(of_vertex + at + i);
        slope = v_fma(v_set(0.5), edge + v_prev(before, edge), slope);
        v_store(force + i, v_load(force + i) - v_select(ring_lanes(i, n), slope, v_zero()));
        before = edge;
    }
}

static void push_cell(const Batch *b, const Slopes *s, const double *of_cell, const Cell *c,
                      VecArray force) {
    double whole[CELL_SLOPES]; // a copy, which no store to the forces can change
    memcpy(whole, of_cell, sizeof whole);
    Ring ring = world_ring(b->world, c);
    int at = outline_offset(b, c);
    if (s->edge_dx || s->edge_dy || s->vertex_length || s->chord_x || s->chord_y)
        spread(s, whole, ring, at, force, true);
    else if (s->dx)
        spread(s, whole, ring, at, force, false);
    push(slope_of(b, V_X), slope_of(b, V_EDGE_X), whole[V_CELL_X - V_CELL_AREA], at, c->n, force.x);
    push(slope_of(b, V_Y), slope_of(b, V_EDGE_Y), whole[V_CELL_Y - V_CELL_AREA], at, c->n, force.y);
}

// Arms are taken from the centre, so a force from outside that is the same on every vertex is no
// part of the stress, as gravity is not.
static void tally_virial(const TileForces *f, const Batch *b, const Slopes *s, const Cell *c) {
    VecArray force = {batch_array(b, SPARE_ARRAY), batch_array(b, SPARE_ARRAY + 1)};
    memset(force.x, 0, (size_t)padded(c->n) * sizeof *force.x);
    memset(force.y, 0, (size_t)padded(c->n) * sizeof *force.y);
    push_cell(b, s, law_cell(f, c)->slopes, c, force);
    Ring ring = world_ring(f->world, c);
    Vec center = ring_mean(&ring);
    for (int i = 0; i < c->n; i++)
        add_virial(f, c, vec_sub(ring_point(&ring, i), center), vecs_get(force, i));
}

// Contacts have found their slopes against the lengths of the vertices.
static void take_length_slopes(const TileForces *f, Batch *b) {
    int slot = slope_slot(V_LENGTH, 0);
    const double *slopes = f->space->length_slopes + (b->first->first - f->tile->first_vertex);
    memcpy(batch_array(b, FIRST_SLOT_ARRAY + slot), slopes, (size_t)b->count * sizeof *slopes);
    b->written[slot] = true;
    SIMD_DEFINE(outline_values)(b, V_EDGE_DX);
}

// What an edge gives is the bound for a vertex between two such edges.
static void damp_edges(const TileForces *f, const Batch *b) {
    const double *given = batch_slot(b, SLOT_DAMPING);
    double *damping = f->space->damping + (b->first->first - f->tile->first_vertex);
    for (int i = 0; given && i < b->count; i += LANES)
        v_store(damping + i, v_load(damping + i) + v_load(given + i));
}

static void apply_energies(const TileForces *f, Batch *b) {
    damp_edges(f, b);
    Slopes s = {.length = slope_of(b, V_EDGE_LENGTH),
                slope_of(b, V_ANGLE),
                slope_of(b, V_EDGE_DX),
                slope_of(b, V_EDGE_DY),
                slope_of(b, V_LENGTH),
                slope_of(b, V_CHORD_X),
                slope_of(b, V_CHORD_Y)};
    if (b->values[V_EDGE_DX] || f->laws->reads[V_CELL_AREA] || f->laws->reads[V_CELL_PERIMETER]) {
        s.dx = SIMD_DEFINE(outline_values)(b, V_EDGE_DX);
        s.dy = b->values[V_EDGE_DY], s.per_length = b->values[V_EDGE_PER_LENGTH];
    }
    for (int k = 0; k < CELL_SLOPES; k++) {
        const double *slopes = slope_of(b, (What)(V_CELL_AREA + k));
        if (!slopes) continue;
        EACH_OUTLINE (c, b)
            law_cell(f, c)->slopes[k] += sum_of(slopes + outline_offset(b, c), c->n);
    }
    EACH_OUTLINE (c, b) {
        push_cell(b, &s, law_cell(f, c)->slopes, c,
                  vecs_from(f->space->force, c->first - f->tile->first_vertex));
        const double *whole = law_cell(f, c)->slopes;
        if (f->sliding && cell_centers_on_area(f->world, c))
            hydrostatic_carry(f, c,
                              (Vec){whole[V_CELL_X - V_CELL_AREA], whole[V_CELL_Y - V_CELL_AREA]});
        if (f->virial) tally_virial(f, b, &s, c);
        if (b->written[SLOT_ROUND_OFF])
            add_round_off(f, c, sum_of(batch_slot(b, SLOT_ROUND_OFF) + outline_offset(b, c), c->n));
    }
}

static void apply_forces(const TileForces *f, const Batch *b) {
    VecArray given = {batch_array(b, FIRST_SLOT_ARRAY + SLOT_FORCE_X),
                      batch_array(b, FIRST_SLOT_ARRAY + SLOT_FORCE_Y)},
             force = vecs_from(f->space->force, b->first->first - f->tile->first_vertex);
    for (int i = 0; i < b->count; i += LANES) {
        v_store(force.x + i, v_load(force.x + i) + v_load(given.x + i));
        v_store(force.y + i, v_load(force.y + i) + v_load(given.y + i));
    }
    EACH_OUTLINE (c, b)
        note_damping(b, c,
                     law_cell(f, c)->damping +
                         most_of(batch_slot(b, SLOT_DAMPING) + outline_offset(b, c), c->n));
}

static void run_law(const TileForces *f, Batch *b, const CompiledLaw *law) {
    SIMD_DEFINE(outline_run)(b, law);
    const double *values = batch_slot(b, SLOT_VALUE);
    if (!f->tally || law->kind != LAW_ENERGY) return;
    EACH_OUTLINE (c, b) add_law_energy(f, c, law, sum_of(values + outline_offset(b, c), c->n));
}

void SIMD_DEFINE(run_outline_laws)(const TileForces *f, LawKind kind) {
    Batch b = batch_for(f);
    b.end = f->world->cells.at + f->tile->first_cell;
    while (SIMD_DEFINE(outline_next)(&b, f->world->cells.at + f->tile->end_cell)) {
        if (kind == LAW_ENERGY && f->laws->pulls_lengths) take_length_slopes(f, &b);
        EACH_LAW (law, f->laws) {
            if (kind == LAW_ENERGY ? site_is_on_outline(law->site) && law_presses(f, law)
                                   : law->site == ON_VERTEX && law->kind == kind)
                run_law(f, &b, law);
        }
        if (kind == LAW_ENERGY) apply_energies(f, &b);
        if (kind == LAW_FORCE) apply_forces(f, &b);
        if (!b.written[SLOT_STIFFNESS]) continue;
        EACH_OUTLINE (c, &b)
            add_law_stiffness(
                f, c, most_of(batch_slot(&b, SLOT_STIFFNESS) + outline_offset(&b, c), c->n));
    }
}
