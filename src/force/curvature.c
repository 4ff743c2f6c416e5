#include "force/curvature.h"

#include "force/hydrostatic.h"

// Where an energy is being added.
typedef struct {
    const Curvatures *all;
    CellCurvature *own;
    int n, first_hub;
} Target;

static inline void add_block(const Target *t, int row, int column, Block value) {
    if (row == FIXED || column == FIXED) return;
    int a = row - t->own->first, b = column - t->own->first;
    if (a >= 0 && a < t->n && b >= 0 && b < t->n) {
        int ahead = ring_places(a, b, t->n), behind = t->n - ahead;
        Block(*band)[BAND] = t->all->band;
        if (ahead < BAND) {
            band[row][ahead] = block_add(band[row][ahead], value);
            return;
        }
        if (behind < BAND) {
            band[column][behind] = block_add(band[column][behind], block_transposed(value));
            return;
        }
    }
    if (!ARRAY_PUSH(t->own->entries, (Coupling){row, column, value})) t->own->out_of_memory = true;
}

static inline bool is_of_image(const Arm *arm) { return arm->shift.x != 0 || arm->shift.y != 0; }

static inline void add_against_arm(const Target *t, int row, const Arm *arm, Block value) {
    Block opposite = block_scale(value, -1);
    add_block(t, row, arm->to, value);
    add_block(t, row, arm->from, opposite);
    if (is_of_image(arm))
        add_block(t, row, strain_node(t->all), block_product(opposite, strain_moves(arm->shift)));
}

static void add_between_arms(const Target *t, const Arm *a, const Arm *b, Block value) {
    if (block_is_zero(value)) return;
    Block opposite = block_scale(value, -1);
    add_against_arm(t, a->to, b, value);
    add_against_arm(t, a->from, b, opposite);
    if (is_of_image(a))
        add_against_arm(t, strain_node(t->all), b,
                        block_product(block_transposed(strain_moves(a->shift)), opposite));
}

static void note_hub_slope(const Target *t, int node, Vec slope) {
    if (node < t->all->vertices) return;
    int hub = node - t->first_hub;
    if (hub >= 0 && hub < HUBS)
        t->own->slopes[hub] = vec_add(t->own->slopes[hub], slope);
    else if (!ARRAY_PUSH(t->own->entries, (Coupling){node, HUB_SLOPE, {.x = slope}}))
        t->own->out_of_memory = true;
}

static inline Vec slope_in_arm(const Coordinate *q, size_t arm) {
    return (Vec){q->jet.slope[2 * arm], q->jet.slope[2 * arm + 1]};
}

// For b <= a.
static inline Block curvature_in_arms(const Coordinate *q, int a, int b) {
    const double *of_x = q->jet.curvature + jet_pair(2 * a, 2 * b),
                 *of_y = q->jet.curvature + jet_pair(2 * a + 1, 2 * b);
    return (Block){{of_x[0], of_y[0]}, {a == b ? of_y[0] : of_x[1], of_y[1]}};
}

static void add_own(const Target *t, const Coordinate *q, double slope, double curvature) {
    for (int a = 0; a < q->arm_count; a++) {
        note_hub_slope(t, q->arms[a].to, vec_scale(slope_in_arm(q, a), slope));
        note_hub_slope(t, q->arms[a].from, vec_scale(slope_in_arm(q, a), -slope));
        for (int b = 0; b <= a; b++) {
            Block value = block_add(
                block_scale(curvature_in_arms(q, a, b), slope),
                block_outer(vec_scale(slope_in_arm(q, a), curvature), slope_in_arm(q, b)));
            add_between_arms(t, &q->arms[a], &q->arms[b], block_scale(value, a == b ? 0.5 : 1));
        }
    }
}

static void add_mixed(const Target *t, const Coordinate *p, const Coordinate *q, double curvature) {
    for (int a = 0; curvature != 0 && a < p->arm_count; a++) {
        for (int b = 0; b < q->arm_count; b++)
            add_between_arms(
                t, &p->arms[a], &q->arms[b],
                block_outer(vec_scale(slope_in_arm(p, a), curvature), slope_in_arm(q, b)));
    }
}

void add_curvature(const TileForces *f, const Cell *owner, const Coordinate *coordinates, int count,
                   const double *slopes, const double *curvatures) {
    if (f->curvatures->sink) {
        for (int u = 0; u < count; u++)
            f->curvatures->sink(f->curvatures->context, owner, &coordinates[u], slopes[u],
                                curvatures[jet_pair(u, u)]);
        return;
    }
    int cell = cell_index(f, owner);
    Target t = {f->curvatures, &f->curvatures->cells[cell], owner->n,
                hub_node(f->curvatures, cell, 0)};
    for (int u = 0; u < count; u++) {
        add_own(&t, &coordinates[u], slopes[u], curvatures[jet_pair(u, u)]);
        for (int v = 0; v < u; v++)
            add_mixed(&t, &coordinates[u], &coordinates[v], curvatures[jet_pair(u, v)]);
    }
}

void no_curvature(const TileForces *f) { (void)f; }

static bool compile_laws(Curvatures *all, LawSet *laws) {
    for (size_t i = 0; i < laws->laws.count; i++) {
        CompiledLaw *law = &laws->laws.at[i];
        if (!ARRAY_PUSH(all->laws, (Program){0})) return false;
        if (law->kind == LAW_ENERGY && !law_compile_curvature(law, &all->laws.at[i])) return false;
    }
    return true;
}

bool curvatures_open(Curvatures *all, const World *w, LawSet *laws) {
    size_t vertices = (size_t)w->vertex_count + 1;
    *all = (Curvatures){.cells = calloc(w->cells.count + 1, sizeof *all->cells),
                        .band = calloc(vertices, sizeof *all->band),
                        .gradients = calloc(vertices, sizeof *all->gradients)};
    if (!all->cells || !all->band || !all->gradients) return false;
    all->cell_count = (int)w->cells.count;
    for (size_t id = 0; id < w->slots.count; id++) {
        int cell = w->slots.at[id];
        if (cell < 0) continue;
        all->cells[cell].first = all->vertices;
        all->vertices += w->cells.at[cell].n;
    }
    return compile_laws(all, laws);
}

bool curvatures_open_sink(Curvatures *all, const World *w, LawSet *laws, CurvatureSink *sink) {
    *all = (Curvatures){.vertices = w->stored,
                        .cells = calloc(w->cells.count + 1, sizeof *all->cells),
                        .sink = sink};
    if (!all->cells) return false;
    all->cell_count = (int)w->cells.count;
    for (int i = 0; i < all->cell_count; i++) all->cells[i].first = w->cells.at[i].first;
    return compile_laws(all, laws);
}

// About the centroid, it is the first moment of the area over that area.
static void close_centroid(const TileForces *f, const Cell *c) {
    Vec slope = f->curvatures->cells[cell_index(f, c)].slopes[HUB_CENTER];
    Ring ring = world_ring(f->world, c);
    double area;
    Vec center = ring_centroid(&ring, &area), pull = vec_scale(slope, 1 / (6 * area));
    ring.shift = vec_scale(center, -1);
    for (int i = 0; i < c->n; i++) {
        f->curvatures->gradients[vertex_node(f, c, i)][HUB_CENTER] =
            hydrostatic_share(&ring, i, area);
        Coordinate moment = coordinate_moment(arm_from_point(f, c, i, center),
                                              arm_from_point(f, c, cell_next(c, i), center), pull);
        add_curvature(f, c, &moment, 1, &(double){1}, &(double){0});
    }
    Coordinate q[3] = {hub_coordinate(f, c, HUB_SIZE, false),
                       hub_coordinate(f, c, HUB_CENTER, false),
                       hub_coordinate(f, c, HUB_CENTER, true)};
    add_jet(f, c, q, 3, (Jet){.curvature = {0, -slope.x / area, 0, -slope.y / area}});
}

static void close_cell(const TileForces *f, const Cell *c) {
    const Curvatures *all = f->curvatures;
    Vec slope = all->cells[cell_index(f, c)].slopes[HUB_SIZE];
    Ring ring = world_ring(f->world, c);
    double enclosed = !c->open;
    Vec before = ring_edge(&ring, c->n - 1),
        tangent_before = c->open ? before : vec_scale(before, 1 / vec_length(before));
    for (int i = 0; i < c->n; i++) {
        int node = vertex_node(f, c, i);
        bool has_edge = i < ring_edge_count(&ring);
        Coordinate length = has_edge ? coordinate_length(edge_arm(f, c, i)) : (Coordinate){0};
        Vec edge = length.arms[0].value, tangent = slope_in_arm(&length, 0);
        all->gradients[node][HUB_SIZE] =
            (Block){vec_scale(vec_perp(vec_add(before, edge)), -0.5 * enclosed),
                    vec_sub(tangent_before, tangent)};
        all->gradients[node][HUB_CENTER] = (Block){{1.0 / c->n, 0}, {0, 1.0 / c->n}};
        // The area is half the sum of each vertex's cross product with the next.
        double half = enclosed * slope.x / 2;
        all->band[node][1] = block_add(all->band[node][1], (Block){{0, -half}, {half, 0}});
        if (has_edge && slope.y != 0) add_curvature(f, c, &length, 1, &slope.y, &(double){0});
        before = edge, tangent_before = tangent;
    }
    if (cell_centers_on_area(f->world, c)) close_centroid(f, c);
}

bool curvatures_close(Curvatures *all, const World *w) {
    for (CellCurvature *own = all->cells; own < all->cells + all->cell_count; own++) {
        if (own->out_of_memory) return false;
        size_t kept = 0;
        for (size_t k = 0; k < own->entries.count; k++) {
            Coupling e = own->entries.at[k];
            if (e.column != HUB_SLOPE) {
                own->entries.at[kept++] = e;
                continue;
            }
            int hub = e.row - all->vertices;
            Vec *sum = &all->cells[hub / HUBS].slopes[hub % HUBS];
            *sum = vec_add(*sum, e.value.x);
        }
        own->entries.count = kept;
    }
    TileForces f = {.world = w, .curvatures = all};
    bool ok = true;
    for (int i = 0; i < all->cell_count; i++)
        close_cell(&f, &w->cells.at[i]), ok &= !all->cells[i].out_of_memory;
    return ok;
}

void curvatures_free(Curvatures *all) {
    for (int i = 0; i < all->cell_count; i++) free(all->cells[i].entries.at);
    for (size_t i = 0; i < all->laws.count; i++) program_free(&all->laws.at[i]);
    free(all->laws.at);
    free(all->cells);
    free(all->band);
    free(all->gradients);
    *all = (Curvatures){0};
}
