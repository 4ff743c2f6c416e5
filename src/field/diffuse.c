#include "field/diffuse.h"

#include <stdlib.h>
#include <string.h>

static const double LEAST_VALUE = 1e-100; // below which a value is 0, so that its square is finite
static const double SCARCE = 1e-4;        // of the largest value: uptake fades below that
static const double MOST_REACH = 1e12;    // in squared spacings: any mesh is level long before
static const double MOST_DECAY = 30;      // in one step, as an exponent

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

// Clips `values` at 0, and scales each compartment until its sum of own_i values_i is that wanted.
static void balance(Diffuser *d, const Mesh *m, const double *own, double *values) {
    Balance *sums = memset(d->balances.at, 0, (size_t)m->compartment_count * sizeof *sums);
    int count = mesh_count(m);
    for (int i = 0; i < count;) {
        int compartment = m->compartments[i];
        Balance sum = sums[compartment];
        for (; i < count && m->compartments[i] == compartment; i++) {
            values[i] = values[i] < LEAST_VALUE ? 0 : values[i];
            double amount = own ? own[i] * values[i] : values[i];
            sum.amount += amount, sum.lack += d->wanted[i] - amount;
        }
        sums[compartment] = sum;
    }
    for (Balance *sum = sums; sum < sums + m->compartment_count; sum++)
        sum->lack = sum->amount > 0 ? greater(sum->lack / sum->amount, -1) : 0;
    for (int i = 0; i < count; i++) values[i] += sums[m->compartments[i]].lack * values[i];
}

// What a point lacks to meet its uptake is taken in proportion to its next value, as Patankar did.
static void set_points(Diffuser *d, const Field *f, Supply supply, double dt) {
    const Level *l = d->solver.levels;
    double scarce = -1;
    for (int i = 0; i < l->count; i++) {
        double value = f->values[i], loss = dt * supply.loss[i],
               wanted = value + (loss * value + dt * supply.rate[i]);
        if (wanted < 0) {
            if (scarce < 0) scarce = greater(SCARCE * field_most(f), LEAST_VALUE);
            loss += lesser(-wanted / greater(value, scarce), 1e30), wanted = 0;
        }
        l->own[i] = 1 + dt * f->decay + loss, l->held[i] = 0;
        d->wanted[i] = wanted;
    }
}

// An edge is half a spacing from its points.
static void hold_edges(Diffuser *d, const Field *f, Vec weight) {
    const Level *l = d->solver.levels;
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        bool upright = edge <= EDGE_RIGHT;
        int first = edge == EDGE_RIGHT ? l->columns - 1
                    : edge == EDGE_TOP ? l->count - l->columns
                                       : 0;
        double link = 2 * (upright ? weight.x : weight.y);
        for (int k = 0; f->held[edge] >= 0 && k < (upright ? l->rows : l->columns); k++) {
            int i = first + k * (upright ? l->columns : 1);
            if (f->mesh.flags[i] & 1 << edge) continue;
            l->own[i] += link, l->held[i] += link;
            d->wanted[i] += link * f->held[edge];
        }
    }
}

// The step is lengthened so that decay is exact, which leaves every steady state as it is.
bool diffuse(Diffuser *d, const Field *f, Supply supply, double dt, double *out, Error *err) {
    Solver *s = &d->solver;
    const Mesh *m = &f->mesh;
    size_t bytes = (size_t)mesh_count(m) * sizeof *out;
    if (f->decay * dt > 1e-20) dt = expm1(lesser(f->decay * dt, MOST_DECAY)) / f->decay;
    Vec h = mesh_spacing(m);
    double kept = 1 + dt * f->decay, finest = lesser(h.x, h.y),
           reach = lesser(f->diffusion * dt / kept / (finest * finest), MOST_REACH);
    Vec weight = {reach * kept * pow(finest / h.x, 2), reach * kept * pow(finest / h.y, 2)};
    if (!ARRAY_RESERVE(d->balances, m->compartment_count) || !solver_link(s, m, weight))
        return FAIL_MEMORY(err);
    set_points(d, f, supply, dt);
    hold_edges(d, f, weight);
    memcpy(s->x, f->values, bytes);
    for (int i = 0; reach == 0 && i < mesh_count(m); i++)
        s->x[i] = d->wanted[i] / s->levels->own[i];
    SolverResult result = reach == 0 ? SOLVED : SIMD_CALL(solver_solve)(s, d->wanted, reach);
    if (result == SOLVER_OUT_OF_MEMORY) return FAIL_MEMORY(err);
    if (result == SOLVER_STALLED)
        return FAIL(err, "its diffusion cannot be solved for; make its constants less extreme");
    balance(d, m, s->levels->own, memcpy(out, s->x, bytes));
    return true;
}

void extrapolate(Diffuser *d, const Mesh *m, double *halves, const double *whole) {
    for (int i = 0; i < mesh_count(m); i++) d->wanted[i] = halves[i] += halves[i] - whole[i];
    balance(d, m, NULL, halves);
}
