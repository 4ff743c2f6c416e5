// The second derivatives of shape.simd.c's energies.
#include "force/curvature.h"
#include "force/rounding.h"
#include "model/nesting.h"
#include "model/stretches.h"

// A drop's edges have the energy k/2 (sum of l^2 - p^2/n), of which this is the first part.
static void add_edges(const TileForces *f, const Cell *c, const Material *m) {
    for (int i = 0; i < cell_edge_count(c); i++) {
        Coordinate length = coordinate_length(edge_arm(f, c, i));
        double rest = m->drop ? 0 : c->scale * c->shape->length[i],
               pull = m->k_edge * (length.jet.value - rest) + m->tension;
        add_curvature(f, c, &length, 1, &pull, &m->k_edge);
    }
}

// The second part, for a stretch of a sticky drop. It joins all of that stretch's vertices.
static void add_stretch(const TileForces *f, const Cell *c, int first, int count, double k) {
    Ring ring = world_ring(f->world, c);
    Vec slopes[MAX_VERTICES + 1];
    double length = 0;
    slopes[0] = (Vec){0, 0};
    for (int i = 0; i < count; i++) {
        Vec edge = ring_edge(&ring, ring_ahead(first, i, c->n));
        length += vec_length(edge), slopes[i + 1] = vec_scale(edge, 1 / vec_length(edge));
        slopes[i] = vec_sub(slopes[i], slopes[i + 1]);
    }
    for (int i = 0; i <= count; i++) {
        int vertex = ring_ahead(first, i, c->n);
        Coordinate edge = coordinate_length(edge_arm(f, c, vertex)),
                   q[2] = {coordinate_along(arm_from_point(f, c, vertex, (Vec){0, 0}), slopes[i])};
        if (i < count) add_curvature(f, c, &edge, 1, &(double){-k * length / count}, &(double){0});
        add_jet(f, c, q, 1, (Jet){.curvature = {-k / count}});
        for (int j = 0; j < i; j++) {
            q[1] = coordinate_along(arm_from_point(f, c, ring_ahead(first, j, c->n), (Vec){0, 0}),
                                    slopes[j]);
            add_jet(f, c, q, 2, (Jet){.curvature = {0, -k / count}});
        }
    }
}

static void add_stretches(const TileForces *f, const Cell *c, const double *ends, double k) {
    for (int i = 0; i < c->n; i++) {
        if (ends[i] > 0) add_stretch(f, c, i, stretch_edges(ends, c->n, i), k);
    }
}

// The host's fluid has the area of the host less those of its contents.
static void add_contents(const TileForces *f, const Cell *host, double k, double excess) {
    EACH_CONTENT (c, f->world, host) {
        Coordinate q[2] = {hub_coordinate(f, c, HUB_SIZE, false),
                           hub_coordinate(f, host, HUB_SIZE, false)};
        if (c->open) continue;
        add_jet(f, host, q, 2, (Jet){.slope = {-k * excess}, .curvature = {k, -k}});
        EACH_CONTENT (other, f->world, host) {
            q[1] = hub_coordinate(f, other, HUB_SIZE, false);
            if (other->id < c->id) add_jet(f, host, q, 2, (Jet){.curvature = {0, k}});
        }
    }
}

static void add_size(const TileForces *f, const Cell *c, const Material *m) {
    Ring ring = world_ring(f->world, c);
    Coordinate area = hub_coordinate(f, c, HUB_SIZE, false),
               perimeter = hub_coordinate(f, c, HUB_SIZE, true);
    double excess = ring_area(&ring) - c->rest_area - cell_overfill(f->world, c),
           evening = -m->k_edge / c->n;
    add_contents(f, c, m->k_area, excess);
    add_curvature(f, c, &area, 1, &(double){m->k_area * excess}, &m->k_area);
    const double *ends = cell_stretch_ends(f->world, c);
    int first = stretch_first(ends, c->n);
    if (stretch_edges(ends, c->n, first) < c->n)
        add_stretches(f, c, ends, m->k_edge);
    else if (m->drop)
        add_curvature(f, c, &perimeter, 1, &(double){evening * ring_perimeter(&ring)}, &evening);
}

// With how it follows the wetting of a drop, which is the jet's second variable.
static Jet bending_stiffness(const TileForces *f, const Cell *c, const Material *m) {
    Jet k = jet_constant(0);
    if (is_rounded(c) && f->adhesion && rounding_left(f, c) > 0) {
        Jet onset = jet_line(jet_variable(1, rounding_of(f, c)->wetted), 1 / (2 * m->tension), 0);
        k = jet_line(jet_smooth_step(onset),
                     2 * m->tension * cell_mean_edge(c) * rounding_left(f, c), 0);
    }
    k.value = m->k_bend + rounding_stiffness(f, c);
    return k;
}

static void add_hinges(const TileForces *f, const Cell *c, const Material *m) {
    Jet k = bending_stiffness(f, c, m);
    Coordinate q[2] = {[1] = hub_coordinate(f, c, HUB_WETTED, false)};
    for (int i = c->open; k.value > 0 && i < cell_edge_count(c); i++) {
        q[0] = vertex_angle(f, c, i);
        double bent = q[0].jet.value - (m->drop ? 2 * PI / c->n : c->shape->angle[i]);
        Jet half_square = {bent * bent / 2, {bent}, {1}};
        add_jet(f, c, q, k.slope[1] != 0 ? 2 : 1, jet_mul(k, half_square));
    }
}

void shape_curvature(const TileForces *f) {
    EACH_CELL (c, f) {
        Material m = c->material;
        m.k_edge = material_k_edge(&m), m.tension = material_tension(&m);
        if (is_replaced(f, c, ON_EDGE)) m.k_edge = 0;
        if (is_replaced(f, c, ON_ANGLE)) m.k_bend = 0;
        if (is_replaced(f, c, ON_CELL)) m.k_area = 0;
        add_edges(f, c, &m);
        add_hinges(f, c, &m);
        add_size(f, c, &m);
    }
}
