#include "field/advect.h"

#include <stdlib.h>
#include <string.h>

#include "fluid/probe.h"
#include "fluid/shores.h"

static const double COURANT = 0.45;
static const double ANCHOR = 1e-10; // ties each potential weakly to 0, where no outlet does

void currents_free(Currents *c) {
    free(c->right);
    *c = (Currents){0};
}

static int edge_length(const Mesh *m, int edge) {
    return edge <= EDGE_RIGHT ? m->rows : m->columns;
}

static int edge_point(const Mesh *m, int edge, int k) {
    return edge <= EDGE_RIGHT ? k * m->columns + (edge == EDGE_RIGHT ? m->columns - 1 : 0)
                              : k + (edge == EDGE_TOP ? mesh_count(m) - m->columns : 0);
}

static bool open_currents(Currents *c, const Mesh *m) {
    size_t count = (size_t)mesh_count(m);
    currents_free(c);
    double *next = c->right = doubles_new(2 * count + 2 * (size_t)(m->rows + m->columns));
    if (!next) return false;
    c->up = next + count, next += 2 * count;
    for (int edge = 0; edge < BOX_EDGES; next += edge_length(m, edge++)) c->edges[edge] = next;
    return true;
}

// The point beyond a side of a square, or -1 if that side is closed.
static int beyond(const Mesh *m, int point, bool up) {
    if (m->flags[point] & (IN_SOLID | (up ? CLOSED_ABOVE : CLOSED_RIGHT))) return -1;
    bool last = up ? point + m->columns >= mesh_count(m) : (point + 1) % m->columns == 0;
    if (!last) return point + (up ? m->columns : 1);
    return !(up ? m->box.periodic_y : m->box.periodic_x) ? -1
           : up                                          ? point % m->columns
                                                         : point + 1 - m->columns;
}

static void sample(Currents *c, const Lattice *l, const World *w, const Mesh *m) {
    Vec h = mesh_spacing(m);
    for (int i = 0; i < mesh_count(m); i++) {
        Vec p = mesh_point(m, i % m->columns, i / m->columns);
        if (beyond(m, i, false) >= 0)
            c->right[i] = fluid_velocity_at(l, w, (Vec){p.x + h.x / 2, p.y}).x * h.y;
        if (beyond(m, i, true) >= 0)
            c->up[i] = fluid_velocity_at(l, w, (Vec){p.x, p.y + h.y / 2}).y * h.x;
    }
    const Vec outward[BOX_EDGES] = {{-h.x, 0}, {h.x, 0}, {0, -h.y}, {0, h.y}};
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        for (int k = 0; w->fluid->sides[edge].kind != SIDE_STILL && k < edge_length(m, edge); k++) {
            int i = edge_point(m, edge, k);
            Vec p = vec_step(mesh_point(m, i % m->columns, i / m->columns), 0.5, outward[edge]);
            if (!(m->flags[i] & 1 << edge))
                c->edges[edge][k] = -vec_dot(fluid_velocity_at(l, w, p), outward[edge]) * h.x *
                                    h.y / vec_dot(outward[edge], outward[edge]);
        }
    }
}

// Calls for each current, with the point that it leaves and the one that it enters. Either is -1
// beyond an edge.
typedef void CurrentVisitor(double *current, int from, int to, int edge, void *context);

static inline void each_current(const Currents *c, const Mesh *m, CurrentVisitor *visit,
                                void *context) {
    for (int i = 0; i < mesh_count(m); i++) {
        int right = beyond(m, i, false), above = beyond(m, i, true);
        if (right >= 0) visit(&c->right[i], i, right, BOX_EDGES, context);
        if (above >= 0) visit(&c->up[i], i, above, BOX_EDGES, context);
    }
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        for (int k = 0; k < edge_length(m, edge); k++) {
            if (c->edges[edge][k] != 0)
                visit(&c->edges[edge][k], -1, edge_point(m, edge, k), edge, context);
        }
    }
}

typedef struct {
    const Fluid *fluid;
    const Level *level;
    double *values;
} Projection;

static bool is_outlet(const Projection *p, int edge) {
    return edge < BOX_EDGES && p->fluid->sides[edge].kind == SIDE_PRESSURE;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a CurrentVisitor
static void add_gain(double *current, int from, int to, int edge, void *context) {
    const Projection *p = context;
    if (from >= 0) p->values[from] -= *current;
    p->values[to] += *current;
    if (is_outlet(p, edge)) p->level->own[to] += 2, p->level->held[to] += 2;
}

static void correct(double *current, int from, int to, int edge, void *context) {
    const Projection *p = context;
    if (from >= 0) *current += p->values[from] - p->values[to];
    if (is_outlet(p, edge)) *current -= 2 * p->values[to];
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a CurrentVisitor
static void add_loss(double *current, int from, int to, int edge, void *context) {
    (void)edge;
    int loser = *current > 0 ? from : to;
    if (loser >= 0) ((double *)context)[loser] += fabs(*current);
}

// A compartment without an outlet can only share out what its inlets bring.
static bool even_out(const Mesh *m, const Level *level, double *gains) {
    Balance *sums = calloc((size_t)m->compartment_count, sizeof *sums);
    for (int i = 0; sums && i < mesh_count(m); i++) {
        sums[m->compartments[i]].lack += gains[i];
        sums[m->compartments[i]].amount += level->held[i] > 0 ? INFINITY : 1;
    }
    for (int i = 0; sums && i < mesh_count(m); i++)
        gains[i] -= sums[m->compartments[i]].lack / sums[m->compartments[i]].amount;
    free(sums);
    return sums != NULL;
}

// On the field's own mesh, with its staircases, the samples would gather fluid here and there. The
// slope of a potential takes that away, so that an even concentration stays even.
static bool project(Currents *c, const World *w, const Mesh *m, Solver *solver, double *gains,
                    Error *err) {
    Level *level = solver->levels;
    if (!solver_link(solver, m, (Vec){1, 1})) return FAIL_MEMORY(err);
    for (int i = 0; i < mesh_count(m); i++)
        level->own[i] = ANCHOR, level->held[i] = gains[i] = solver->x[i] = 0;
    each_current(c, m, add_gain, &(Projection){w->fluid, level, gains});
    if (!even_out(m, level, gains)) return FAIL_MEMORY(err);
    SolverResult result = SIMD_CALL(solver_solve)(solver, gains, 1 / ANCHOR);
    if (result == SOLVER_OUT_OF_MEMORY) return FAIL_MEMORY(err);
    if (result == SOLVED) each_current(c, m, correct, &(Projection){w->fluid, level, solver->x});
    return true;
}

// A wall that travels displaces fluid, which the mesh does not see until it passes a point.
static bool some_wall_travels(const World *w) {
    for (size_t i = 0; i < w->walls.count; i++) {
        if (wall_outline_travel(&w->walls.at[i], w->walls.at[i].body.velocity) > 0) return true;
    }
    return false;
}

bool currents_measure(Currents *c, const Lattice *l, const World *w, const Mesh *m, Solver *solver,
                      double *spare, Error *err) {
    if (!open_currents(c, m)) return FAIL_MEMORY(err);
    sample(c, l, w, m);
    if (!some_wall_travels(w) && !project(c, w, m, solver, spare, err)) return false;
    each_current(c, m, add_loss, memset(spare, 0, (size_t)mesh_count(m) * sizeof *spare));
    Vec h = mesh_spacing(m);
    for (int i = 0; i < mesh_count(m); i++)
        c->fastest = greater(c->fastest, spare[i] / (h.x * h.y));
    return true;
}

// One axis of one step, for a line of points. Each square's profile is straight, with van Leer's
// slope.
typedef struct {
    const Mesh *mesh;
    bool up;
    const double *currents, *old;
    double scale;
} Pass;

static double slope_at(const Pass *p, int before, int point) {
    int after = beyond(p->mesh, point, p->up);
    if (before < 0 || after < 0) return 0;
    double left = p->old[point] - p->old[before], right = p->old[after] - p->old[point];
    return left * right > 0 ? 2 * left * right / (left + right) : 0;
}

static void carry_along(const Pass *p, double *values) {
    const Mesh *m = p->mesh;
    int step = p->up ? m->columns : 1, span = p->up ? mesh_count(m) : m->columns;
    for (int i = 0; i < mesh_count(m); i++) {
        double part = p->currents[i] * p->scale;
        if (part == 0) continue;
        int to = beyond(m, i, p->up), before = i % span >= step ? i - step : i - step + span;
        if (beyond(m, before, p->up) != i) before = -1;
        double face = part > 0 ? p->old[i] + (1 - part) / 2 * slope_at(p, before, i)
                               : p->old[to] - (1 + part) / 2 * slope_at(p, i, to);
        values[i] -= part * face, values[to] += part * face;
    }
}

void advect(Field *f, const Currents *c, double time, double *spare) {
    const Mesh *m = &f->mesh;
    Vec h = mesh_spacing(m);
    int steps = (int)ceil(time * c->fastest / COURANT);
    for (int step = 0; step < steps && !machine.signal; step++) {
        double scale = time / steps / (h.x * h.y);
        memcpy(spare, f->values, (size_t)mesh_count(m) * sizeof *spare);
        carry_along(&(Pass){m, false, c->right, spare, scale}, f->values);
        carry_along(&(Pass){m, true, c->up, spare, scale}, f->values);
        for (int edge = 0; edge < BOX_EDGES; edge++) {
            for (int k = 0; k < edge_length(m, edge); k++) {
                int i = edge_point(m, edge, k);
                double part = c->edges[edge][k] * scale;
                f->values[i] += part * (part > 0 ? greater(f->held[edge], 0) : spare[i]);
            }
        }
    }
}
