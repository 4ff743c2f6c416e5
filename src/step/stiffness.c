#include "step/stiffness.h"

#include "force/hydrostatic.h"
#include "model/local.h"
#include "model/sliding.h"
#include "model/stretches.h"

enum { PATCH_VERTICES = 16384 };

static const double LEAST_SHIFT = 1e-12; // of a cell's stiffness: round-off would swamp less

// While the springs are less than this many times as stiff as the shifts, a force is felt only a
// few cells away. Cells are then factored apart, which is several times as quick.
static const double LOOSE = 30;

// The matrix leaves out the vertices that are not free, and stiffness_solve leaves their entries.
bool stiffness_lay_out(Stiffness *s, const World *w) {
    if (s->patches.count > 0) return true;
    int count = (w->stored + PATCH_VERTICES - 1) / PATCH_VERTICES, cell = 0, vertex = 0;
    if (!ARRAY_RESERVE(s->node, w->stored) || !ARRAY_RESERVE(s->cell, w->stored) ||
        !ARRAY_RESERVE(s->patches, count))
        return false;
    for (int i = 0; i < count; i++) {
        Patch p = {.first_cell = cell, .first_vertex = vertex};
        for (; vertex < (int64_t)w->stored * (i + 1) / count; cell++) {
            const Cell *c = &w->cells.at[cell];
            const double *pins = cell_pins(w, c);
            for (int k = 0; k < padded(c->n); k++) {
                s->cell.at[vertex] = cell;
                s->node.at[vertex++] = vertex_is_free(c, pins, k) ? p.nodes++ : -1;
            }
        }
        p.end_cell = cell, p.end_vertex = vertex;
        s->patches.at[s->patches.count++] = p;
    }
    return true;
}

static bool patch_has(const Patch *p, int vertex) {
    return vertex >= p->first_vertex && vertex < p->end_vertex;
}

// Gives each patch the springs that have an end in it.
static bool deal_springs(Stiffness *s, const World *w) {
    for (size_t i = 0; i < s->patches.count; i++) s->patches.at[i].springs.count = 0;
    for (int vertex = 0; vertex < w->stored; vertex++) {
        for (int k = s->springs.first.at[vertex]; k >= 0; k = s->springs.all.at[k].next) {
            Patch *last = NULL;
            for (int end = 0; end < 2; end++) { // a third end is in the cell of the second
                int at = s->springs.all.at[k].ends[end];
                if (at < 0) break;
                // A patch starts at or after its even share of the vertices does.
                size_t share = ((size_t)at + 1) * s->patches.count / (size_t)w->stored;
                Patch *p = &s->patches.at[share < s->patches.count ? share : share - 1];
                while (!patch_has(p, at)) p--;
                if (p != last && !ARRAY_PUSH(p->springs, k)) return false;
                last = p;
            }
        }
    }
    return true;
}

static inline void add_block(Patch *p, int row, int column, Block value) {
    Sparse *m = &p->matrix;
    if (row < 0 || column < 0) return;
    if (row == column)
        m->diagonal.at[row] = block_add(m->diagonal.at[row], value);
    else
        p->out_of_memory |= !ARRAY_PUSH(m->entries, (Entry){row, column, value});
}

// Adds an energy of stiffness/2 times the square of the sum of slope . move, over some nodes.
static inline void add_spring(Patch *p, int count, const int *nodes, const Vec *slopes,
                              double stiffness) {
    for (int a = 0; a < count; a++) {
        for (int b = 0; b <= a; b++)
            add_block(p, nodes[a], nodes[b],
                      block_outer(vec_scale(slopes[a], stiffness), slopes[b]));
    }
}

typedef struct {
    Vec tangent, turn; // the second is the slope of the edge's angle, in its end
    double length;
} Edge;

static Edge edge_of(const Ring *ring, int i) {
    Vec edge = ring_edge(ring, i);
    double length = vec_length(edge), per_length = length > 0 ? 1 / length : 0;
    Vec tangent = vec_scale(edge, per_length);
    return (Edge){tangent, vec_scale(vec_perp(tangent), per_length), length};
}

static void add_edge(Patch *p, const int ends[2], Edge edge, double stiffness, double tension) {
    Block own =
        block_add(block_outer(vec_scale(edge.tangent, stiffness), edge.tangent),
                  block_outer(vec_scale(edge.turn, greater(tension, 0) * edge.length), edge.turn));
    add_block(p, ends[0], ends[0], own);
    add_block(p, ends[1], ends[1], own);
    add_block(p, ends[0], ends[1], (Block){vec_scale(own.x, -1), vec_scale(own.y, -1)});
}

// A constant along an outline: the cell's, where a vertex or an edge has none of its own.
typedef struct {
    const double *own;
    double cells;
} Constant;

static Constant constant_of(const World *w, const Cell *c, Local local, double cells, Site site) {
    if (world_replaces(w, site, c->kind)) return (Constant){NULL, 0};
    int row = local_row(w, local);
    return (Constant){row < 0 ? NULL : cell_values(w, c, row), cells};
}

static double constant_at(Constant k, int i) { return k.own && k.own[i] >= 0 ? k.own[i] : k.cells; }

// The area joins every vertex to every other, and so does the mean edge that a fluid's edges all
// want. The two coordinates of a hub stand for them: eliminating it adds the first term, and takes
// off the second, unless laws on the perimeter outweigh that.
static void add_cell(Patch *p, const Sim *sim, const Cell *c, const int *node, WholeSprings laws) {
    const World *w = &sim->world;
    const Material *m = &c->material;
    if (m->tissue) {
        Cortex cortex = cell_cortex(c, sim->sliding.cells.at[c - w->cells.at].perimeter);
        laws.tension += cortex.pull, laws.k_perimeter += cortex.stiffness;
    }
    Ring ring = world_ring(w, c);
    int hub = p->nodes + p->matrix.hubs++;
    Constant k_edge = constant_of(w, c, LOCAL_K_EDGE, material_k_edge(m), ON_EDGE),
             k_bend = constant_of(w, c, LOCAL_K_BEND, m->k_bend, ON_ANGLE);
    int tension_row = local_row(w, LOCAL_TENSION);
    double k_area =
               c->open ? 0 : laws.k_area + (world_replaces(w, ON_CELL, c->kind) ? 0 : m->k_area),
           k_perimeter = laws.k_perimeter - (m->drop ? k_edge.cells / c->n : 0),
           per_area = sqrt(k_area) / 2, per_perimeter = sqrt(fabs(k_perimeter)),
           means[MAX_VERTICES];
    if (m->drop) drop_mean_edges(w, c, means);
    p->matrix.diagonal.at[hub] = (Block){{-1, 0}, {0, k_perimeter > 0 ? -1 : 1}};
    Edge before = edge_of(&ring, c->n - 1);
    for (int i = 0; i < c->n; i++) {
        Edge edge = edge_of(&ring, i);
        int nodes[3] = {node[ring_before(i, c->n)], node[i], node[ring_after(i, c->n)]};
        double rest = m->drop ? means[i] : c->scale * c->shape->length[i],
               k = constant_at(k_edge, i);
        if (i < cell_edge_count(c))
            add_edge(p, nodes + 1, edge, k,
                     k * (edge.length - rest) + cell_edge_tension(w, c, tension_row, i) +
                         laws.tension -
                         (material_slides(m) ? sliding_relief(&sim->sliding, c, i) : 0));
        Vec turns[3] = {before.turn, vec_scale(vec_add(before.turn, edge.turn), -1), edge.turn};
        if (constant_at(k_bend, i) > 0 && !ring_is_tip(&ring, i))
            add_spring(p, 3, nodes, turns, constant_at(k_bend, i));
        Vec chord = vec_sub(ring_end(&ring, i), ring_previous(&ring, i));
        add_block(p, node[i], hub,
                  (Block){vec_scale(vec_perp(chord), per_area),
                          vec_scale(vec_sub(before.tangent, edge.tangent), per_perimeter)});
        before = edge;
    }
}

static void add_linear(Patch *p, const Stiffness *s, const LinearSpring *spring) {
    int nodes[3];
    for (int end = 0; end < 3; end++)
        nodes[end] = patch_has(p, spring->ends[end]) ? s->node.at[spring->ends[end]] : -1;
    int own =
        s->apart && s->cell.at[spring->ends[0]] != s->cell.at[spring->ends[spring->ends[1] >= 0]];
    add_spring(p, own, nodes, spring->slopes, spring->stiffness);
    add_spring(p, 3 - own, nodes + own, spring->slopes + own, spring->stiffness);
}

static int add_hub(Patch *p, double diagonal) {
    int hub = p->nodes + p->matrix.hubs++;
    p->matrix.diagonal.at[hub] = (Block){{diagonal, 0}, {0, diagonal}};
    return hub;
}

// Inertia and drag tie each vertex to where it is, and so does `damping`. Hubs take away the part
// of that in a shift and in a turn. A sliding outline is tied by its centroid in place of its mean.
static void add_inertia(Patch *p, const Sim *sim, const Cell *c, const int *node,
                        Likeness likeness) {
    const World *w = &sim->world;
    double damping = c->material.damping * c->material.mass * likeness.motion->per_time,
           tie = greater(likeness.per_mass * c->material.mass,
                         LEAST_SHIFT * (sim->limits.at[c - w->cells.at].stiffness + damping));
    for (int i = 0; i < c->n; i++)
        add_block(p, node[i], node[i], (Block){{tie + damping, 0}, {0, tie + damping}});
    bool centered = cell_centers_on_area(w, c) && !cell_is_pinned(w, c);
    if (damping == 0 && !centered) return;
    Ring ring = world_ring(w, c);
    Vec mean = ring_mean(&ring);
    double share = sqrt((damping + centered * tie) / c->n), inertia = 0, area;
    for (int i = 0; i < c->n; i++) inertia += pow(vec_distance(ring_point(&ring, i), mean), 2);
    Ring about = ring;
    about.shift = vec_scale(centered ? ring_centroid(&ring, &area) : mean, -1);
    for (int i = 0, hub = centered ? add_hub(p, -1) : 0; centered && i < c->n; i++)
        add_block(p, node[i], hub,
                  block_scale(hydrostatic_share(&about, i, area), sqrt(tie * c->n)));
    for (int i = 0, hub = add_hub(p, 1); i < c->n; i++)
        add_block(p, node[i], hub, (Block){{share, 0}, {0, share}});
    for (int i = 0, hub = damping > 0 ? add_hub(p, 1) : 0; damping > 0 && i < c->n; i++) {
        Vec way = vec_perp(vec_sub(ring_point(&ring, i), mean));
        add_block(p, node[i], hub, (Block){.x = vec_scale(way, sqrt(damping / inertia))});
    }
}

static bool cell_can_move(const Stiffness *s, const Cell *c) {
    int k = 0;
    while (k < c->n && s->node.at[c->first + k] < 0) k++;
    return k < c->n;
}

// The stiffness of any further term goes in here, by add_spring or add_block.
static bool factor_patch(Patch *p, const Stiffness *s, const Sim *sim, Likeness likeness) {
    double shift = likeness.shift;
    const World *w = &sim->world;
    Sparse *m = &p->matrix;
    if (!ARRAY_RESERVE(m->diagonal, p->nodes + 4 * (p->end_cell - p->first_cell))) return false;
    m->entries.count = 0, m->hubs = 0;
    for (int i = 0; i < p->nodes; i++) m->diagonal.at[i] = (Block){{shift, 0}, {0, shift}};
    for (const Cell *c = w->cells.at + p->first_cell; c < w->cells.at + p->end_cell; c++) {
        WholeSprings laws =
            s->springs.whole.count ? s->springs.whole.at[c - w->cells.at] : (WholeSprings){0};
        if (!cell_can_move(s, c)) continue;
        add_cell(p, sim, c, s->node.at + c->first, laws);
        if (likeness.motion) add_inertia(p, sim, c, s->node.at + c->first, likeness);
    }
    for (size_t k = 0; k < p->springs.count; k++)
        add_linear(p, s, &s->springs.all.at[p->springs.at[k]]);
    size_t size = (size_t)p->nodes + (size_t)m->hubs;
    if (size != m->diagonal.count) m->ordered_work = 0;
    m->diagonal.count = size;
    return !p->out_of_memory && sparse_factor(m);
}

static void choose_apart(Stiffness *s, const World *w, Likeness likeness) {
    double springs = 0, shifts = 0;
    for (int vertex = 0; vertex < w->stored; vertex++) {
        for (int k = s->springs.first.at[vertex]; k >= 0; k = s->springs.all.at[k].next)
            springs += s->springs.all.at[k].stiffness;
    }
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++)
        shifts += likeness.per_mass * c->material.mass * c->n;
    bool apart = springs < LOOSE * shifts;
    for (size_t i = 0; apart != s->apart && i < s->patches.count; i++)
        s->patches.at[i].matrix.ordered_work = 0;
    s->apart = apart;
}

bool stiffness_factor(Stiffness *s, Sim *sim, Likeness likeness, Error *err) {
    const World *w = &sim->world;
    if (!springs_find(&s->springs, sim, likeness, err)) return false;
    if (!stiffness_lay_out(s, w) || !deal_springs(s, w)) return FAIL_MEMORY(err);
    if (likeness.motion) choose_apart(s, w, likeness);
    int count = (int)s->patches.count, threads = count > 1 ? sim->neighbours.team.size : 1;
    bool ok = true;
#pragma omp parallel for num_threads(threads) if (threads > 1) reduction(&& : ok)
    for (int i = 0; i < count; i++) ok = ok && factor_patch(&s->patches.at[i], s, sim, likeness);
    s->work = 0;
    for (int i = 0; i < count; i++) s->work += s->patches.at[i].matrix.work;
    return ok || FAIL_MEMORY(err);
}

static void solve_patch(const Patch *p, const int *node, VecArray vector) {
    const Sparse *m = &p->matrix;
    for (int i = p->first_vertex; i < p->end_vertex; i++) {
        if (node[i] >= 0) *sparse_value(m, node[i]) = vecs_get(vector, i);
    }
    for (int k = 0; k < m->hubs; k++) *sparse_value(m, p->nodes + k) = (Vec){0, 0};
    SIMD_CALL(sparse_solve)(m);
    for (int i = p->first_vertex; i < p->end_vertex; i++) {
        if (node[i] >= 0) vecs_set(vector, i, *sparse_value(m, node[i]));
    }
}

void stiffness_solve(const Stiffness *s, const Sim *sim, VecArray vector) {
    int count = (int)s->patches.count, threads = count > 1 ? sim->neighbours.team.size : 1;
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int i = 0; i < count; i++) solve_patch(&s->patches.at[i], s->node.at, vector);
}

double stiffness_of_move(const Stiffness *s, VecArray move, VecArray slope) {
    double sum = 0;
    for (const Patch *p = s->patches.at; p < s->patches.at + s->patches.count; p++) {
        for (size_t k = 0; k < p->springs.count; k++) {
            const LinearSpring *spring = &s->springs.all.at[p->springs.at[k]];
            double stretch = 0;
            for (int end = 0; end < 3; end++) {
                if (patch_has(p, spring->ends[end]))
                    stretch += vec_dot(spring->slopes[end], vecs_get(move, spring->ends[end]));
            }
            sum += spring->stiffness * stretch * stretch;
            for (int end = 0; end < 3; end++) {
                int at = spring->ends[end];
                double pull = spring->stiffness * stretch;
                if (patch_has(p, at))
                    vecs_set(slope, at, vec_step(vecs_get(slope, at), pull, spring->slopes[end]));
            }
        }
    }
    return sum;
}

void stiffness_free(Stiffness *s) {
    for (size_t i = 0; i < s->patches.count; i++) {
        free(s->patches.at[i].springs.at);
        sparse_free(&s->patches.at[i].matrix);
    }
    free(s->patches.at);
    free(s->node.at);
    free(s->cell.at);
    springs_free(&s->springs);
}
