#include "field/diffuse.h"

#include <stdlib.h>
#include <string.h>

static const double MOST_REACH = 1e12; // in squared spacings: any mesh is level long before

bool diffuser_open(Diffuser *d, const Mesh *m) {
    *d = (Diffuser){.wanted = doubles_new((size_t)mesh_count(m))};
    return solver_open(&d->solver, m->columns, m->rows) && d->wanted;
}

void diffuser_free(Diffuser *d) {
    solver_free(&d->solver);
    free(d->wanted);
    free(d->balances.at);
    *d = (Diffuser){0};
}

typedef void EdgeLinkVisitor(Diffuser *d, const Field *f, int point, double link, double gap);

// An edge is half a spacing from its points. `gap` is how far it is held above the base.
static void each_held_link(Diffuser *d, const Field *f, const double *base,
                           EdgeLinkVisitor *visit) {
    for (BoxEdge edge = 0; edge < BOX_EDGES; edge++) {
        double link = 2 * (edge <= EDGE_RIGHT ? d->weight.x : d->weight.y);
        for (int k = 0; f->held[edge] >= 0 && k < mesh_edge_length(&f->mesh, edge); k++) {
            int i = mesh_edge_point(&f->mesh, edge, k);
            if (!(f->mesh.flags[i] & 1 << edge))
                visit(d, f, i, link, base ? f->held[edge] - base[i] : 0);
        }
    }
}

static void hold(Diffuser *d, const Field *f, int point, double link, double gap) {
    (void)f, (void)gap;
    d->solver.levels->own[point] += link, d->solver.levels->held[point] += link;
}

static void feed(Diffuser *d, const Field *f, int point, double link, double gap) {
    (void)f;
    d->wanted[point] += link * gap;
}

// A compartment with a held edge has no amount to keep.
static void exempt(Diffuser *d, const Field *f, int point, double link, double gap) {
    (void)link, (void)gap;
    d->balances.at[f->mesh.compartments[point]].lack = 0;
}

bool diffuser_prepare(Diffuser *d, const Field *f, const double *own, double dt) {
    const Mesh *m = &f->mesh;
    Level *l = d->solver.levels;
    Vec h = mesh_spacing(m);
    double least = INFINITY, finest = lesser(h.x, h.y);
    for (int i = 0; i < l->count; i++) least = lesser(least, l->own[i] = own[i]), l->held[i] = 0;
    double reach = d->reach = lesser(f->diffusion * dt / (least * finest * finest), MOST_REACH);
    d->weight = vec_scale((Vec){pow(finest / h.x, 2), pow(finest / h.y, 2)}, reach * least);
    each_held_link(d, f, NULL, hold);
    return ARRAY_RESERVE(d->balances, m->compartment_count) &&
           solver_link(&d->solver, m, d->weight) && SIMD_CALL(solver_prepare)(&d->solver, reach);
}

// Where the run of points that starts at `first`, in one compartment, ends.
static int end_of_run(const Mesh *m, int first) {
    int end = m->walled ? first + 1 : mesh_count(m);
    while (end < mesh_count(m) && m->compartments[end] == m->compartments[first]) end++;
    return end;
}

// What the solver has lost goes back where the field changes. `flow` holds what it solved for.
static void balance(Diffuser *d, const Field *f, const double *own, double *given, double *flow) {
    const Mesh *m = &f->mesh;
    const double *x = d->solver.x;
    Balance *sums = memset(d->balances.at, 0, (size_t)m->compartment_count * sizeof *sums);
    for (int i = 0; i < mesh_count(m);) {
        Balance *to = &sums[m->compartments[i]], sum = *to;
        for (int end = end_of_run(m, i); i < end; i++) {
            sum.lack += own[i] * (given[i] - x[i]);
            sum.weight += own[i] * (fabs(x[i]) + fabs(given[i]));
            sum.stirred |= flow[i] != 0;
        }
        *to = sum;
    }
    each_held_link(d, f, NULL, exempt);
    for (int i = 0; i < mesh_count(m);) {
        Balance sum = sums[m->compartments[i]];
        double part = sum.weight > 0 ? sum.lack / sum.weight : 0;
        for (int end = end_of_run(m, i); i < end; i++) {
            double mended = sum.stirred ? x[i] + part * (fabs(x[i]) + fabs(given[i])) : 0;
            flow[i] = own[i] * (mended - given[i]), given[i] = mended;
        }
    }
}

void diffuse_explicitly(Diffuser *d, const Field *f, const double *base, double *out) {
    SIMD_CALL(solver_spread)(&d->solver, base, d->wanted);
    each_held_link(d, f, base, feed);
    for (int i = 0; i < mesh_count(&f->mesh); i++) out[i] += d->wanted[i];
}

bool diffuse(Diffuser *d, const Field *f, const double *own, const double *base, double part,
             double *given, double *flow) {
    for (int i = 0; i < mesh_count(&f->mesh); i++) flow[i] = own[i] * given[i];
    if (base) diffuse_explicitly(d, f, base, flow);
    if (!SIMD_CALL(solver_solve)(&d->solver, flow, (SolverGoal){.part = part})) return false;
    balance(d, f, own, given, flow);
    return true;
}

double diffuser_clip(Diffuser *d, const Mesh *m, double *values) {
    if (!ARRAY_RESERVE(d->balances, m->compartment_count)) return NAN;
    Balance *sums = memset(d->balances.at, 0, (size_t)m->compartment_count * sizeof *sums);
    double unpaid = 0;
    for (int i = 0; i < mesh_count(m); i++) {
        sums[m->compartments[i]].lack -= lesser(values[i], 0);
        sums[m->compartments[i]].weight += values[i] =
            values[i] < LEAST_CONCENTRATION ? 0 : values[i];
    }
    for (Balance *sum = sums; sum < sums + m->compartment_count; sum++) {
        unpaid += greater(sum->lack - sum->weight - LEAST_CONCENTRATION, 0);
        sum->lack = sum->lack < sum->weight ? sum->lack / sum->weight : 1;
    }
    for (int i = 0; i < mesh_count(m); i++) values[i] -= sums[m->compartments[i]].lack * values[i];
    return unpaid;
}
