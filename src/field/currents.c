#include "field/currents.h"

#include <stdlib.h>
#include <string.h>

#include "fluid/probe.h"

static const double ANCHOR = 1e-10;   // ties each potential weakly to 0, where no outlet does
static const double PRECISION = 1e-7; // of the fluxes, as a part of their size

bool currents_open(Currents *c, const Mesh *m) {
    size_t count = (size_t)mesh_count(m);
    if (c->volumes && c->solver.memory) return true;
    currents_free(c);
    c->volumes = doubles_new(4 * count);
    for (size_t k = 0; c->volumes && k < 3; k++) c->spare[k] = c->volumes + (k + 1) * count;
    return solver_open(&c->solver, m->columns, m->rows) && c->volumes;
}

void currents_free(Currents *c) {
    free(c->faces[0].at);
    free(c->faces[1].at);
    free(c->openings.at);
    free(c->volumes);
    solver_free(&c->solver);
    *c = (Currents){0};
}

static bool list_faces(Currents *c, const Mesh *m) {
    size_t count = (size_t)mesh_count(m);
    c->faces[0].count = c->faces[1].count = 0;
    if (!ARRAY_RESERVE(c->faces[0], count) ||
        !ARRAY_RESERVE(c->faces[1], count + (size_t)m->columns))
        return false;
    for (int row = 0, i = 0; row < m->rows; row++) {
        for (int column = 0; column < m->columns; column++, i++) {
            MeshLink links[MOST_MESH_LINKS];
            for (int k = mesh_links(m, column, row, links); k-- > 0;) {
                int axis = links[k].flag != CLOSED_RIGHT;
                if (m->flags[i] & (links[k].flag | IN_SOLID)) continue;
                c->faces[axis].at[c->faces[axis].count++] =
                    (Face){i, links[k].to, links[k].share, 0};
            }
        }
    }
    return true;
}

static Vec to_edge(const Mesh *m, BoxEdge edge) {
    Vec h = vec_scale(mesh_spacing(m), edge == EDGE_LEFT || edge == EDGE_BOTTOM ? -0.5 : 0.5);
    return edge <= EDGE_RIGHT ? (Vec){h.x, 0} : (Vec){0, h.y};
}

// In a still medium, a side that is held has a reservoir behind it. A wall along a side leaves the
// side held, but stops a flow.
static bool list_openings(Currents *c, const Field *f, const World *w) {
    const Mesh *m = &f->mesh;
    c->openings.count = 0, c->recycles = !w->fluid;
    for (BoxEdge edge = 0; edge < BOX_EDGES; edge++) {
        bool periodic = edge <= EDGE_RIGHT ? m->box.periodic_x : m->box.periodic_y,
             open = w->fluid ? w->fluid->sides[edge].kind != SIDE_STILL
                             : w->flow.on || f->held[edge] >= 0,
             outlet = !w->fluid || w->fluid->sides[edge].kind == SIDE_PRESSURE;
        for (int k = 0; open && !periodic && k < mesh_edge_length(m, edge); k++) {
            int i = mesh_edge_point(m, edge, k);
            if (m->flags[i] & 1 << edge ||
                (w->flow.on && walls_block(w, mesh_place(m, i), vec_scale(to_edge(m, edge), 1.02))))
                continue;
            if (!ARRAY_PUSH(c->openings, (Opening){i, edge, outlet, 0})) return false;
        }
    }
    return true;
}

// Through the side of a point's square that lies towards an edge, outward.
static double sample(const Mesh *m, const Lattice *l, const World *w, int point, BoxEdge edge) {
    Vec arm = to_edge(m, edge), p = vec_add(mesh_place(m, point), arm),
        u = w->fluid ? fluid_velocity_at(l, w, p) : flow_at(&w->flow, &w->box, p);
    return vec_dot(u, arm) / (2 * vec_dot(arm, arm));
}

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared
#define EACH_OF(Type, item, list)                                                                  \
    for (Type *item = (list).at; (item) && (item) < (list).at + (list).count; (item)++)
// NOLINTEND(bugprone-macro-parentheses)

// A compartment without an outlet can only share out what it gains.
static bool even_out(const Mesh *m, const Level *level, double *gains) {
    struct {
        double gain, room;
    } *sums = calloc((size_t)m->compartment_count, sizeof *sums);
    for (int i = 0; sums && i < mesh_count(m); i++) {
        sums[m->compartments[i]].gain += gains[i];
        sums[m->compartments[i]].room += level->held[i] > 0 ? INFINITY : 1;
    }
    for (int i = 0; sums && i < mesh_count(m); i++)
        gains[i] -= sums[m->compartments[i]].gain / sums[m->compartments[i]].room;
    free(sums);
    return sums != NULL;
}

static void find_fastest(Currents *c, int count) {
    double *losses = memset(c->spare[0], 0, (size_t)count * sizeof *losses);
    for (int axis = 0; axis < 2; axis++) {
        EACH_OF(Face, f, c->faces[axis]) losses[f->flux > 0 ? f->from : f->to] += fabs(f->flux);
    }
    EACH_OF(Opening, o, c->openings) losses[o->point] += greater(-o->flux, 0);
    c->fastest = 0;
    for (int i = 0; i < count; i++) c->fastest = greater(c->fastest, losses[i]);
}

// Chorin's projection: adds the slope of a potential, which carries off what the currents bring to
// each point, and its `gains` as well.
static bool project(Currents *c, const Mesh *m, double *gains) {
    Solver *s = &c->solver;
    Level *level = s->levels;
    Vec h = mesh_spacing(m);
    double weights[2] = {h.y / h.x, h.x / h.y}, size = 0;
    if (!solver_link(s, m, (Vec){weights[0], weights[1]})) return false;
    for (int i = 0; i < level->count; i++)
        level->own[i] = ANCHOR, level->held[i] = s->x[i] = 0, size += gains[i] * gains[i];
    for (int axis = 0; axis < 2; axis++) {
        EACH_OF(Face, f, c->faces[axis])
        gains[f->from] -= f->flux, gains[f->to] += f->flux, size += f->flux * f->flux;
    }
    EACH_OF(Opening, o, c->openings) {
        double link = o->outlet ? 2 * weights[o->edge > EDGE_RIGHT] : 0;
        gains[o->point] += o->flux, level->own[o->point] += link, level->held[o->point] += link;
    }
    if (!even_out(m, level, gains) || !SIMD_CALL(solver_prepare)(s, 1 / ANCHOR)) return false;
    SIMD_CALL(solver_solve)(s, gains, (SolverGoal){.error = PRECISION * sqrt(size)});
    for (int axis = 0; axis < 2; axis++) {
        EACH_OF(Face, f, c->faces[axis])
        f->flux += f->share * weights[axis] * (s->x[f->from] - s->x[f->to]);
    }
    EACH_OF(Opening, o, c->openings)
    o->flux -= o->outlet ? 2 * weights[o->edge > EDGE_RIGHT] * s->x[o->point] : 0;
    find_fastest(c, level->count);
    return true;
}

// What a wall that travels displaces is thus left out. It comes back as the wall passes points.
bool currents_measure(Currents *c, const Field *f, const Lattice *l, const World *w) {
    const Mesh *m = &f->mesh;
    if (!list_faces(c, m) || !list_openings(c, f, w)) return false;
    for (int axis = 0; axis < 2; axis++) {
        EACH_OF(Face, face, c->faces[axis])
        face->flux = face->share * sample(m, l, w, face->from, axis ? EDGE_TOP : EDGE_RIGHT);
    }
    EACH_OF(Opening, o, c->openings) o->flux = -sample(m, l, w, o->point, o->edge);
    return project(c, m, memset(c->spare[0], 0, (size_t)mesh_count(m) * sizeof(double)));
}

bool currents_to_even(Currents *c, const Field *f, const World *w) {
    const Mesh *m = &f->mesh;
    for (int i = 0; i < mesh_count(m); i++)
        c->spare[0][i] = m->flags[i] & IN_SOLID ? 0 : c->volumes[i] - 1;
    return list_faces(c, m) && list_openings(c, f, w) && project(c, m, c->spare[0]);
}
