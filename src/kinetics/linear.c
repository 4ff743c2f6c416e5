// The generalised conjugate residual method. Its preconditioner eliminates what is local to each
// point or element exactly, and then lets each species diffuse against the loss that is left.
#include "kinetics/linear.h"

#include <string.h>

static const double PRECISION = 3e-4, ROUND_OFF = 1e-15; // as parts of x, and of the values
static const double LEAST_PIVOT = 0.5;   // of a field: no point may grow much more than twofold
static const double MOST_DIRECT = 1e3;   // of a pivot
static const double MOST_EXPLICIT = 1e3; // of a step times the fastest rate of diffusion

enum { RESIDUAL = FIRST_LINEAR_VECTOR, OWN, FLOW, KEPT, GIVEN, SPARE };
enum { USUAL_DIRECTIONS = 10, MOST_RESTARTS = 4 };
static const double MOST_KEPT = 2e7; // values in all the directions, beyond the usual ones

_Static_assert((int)SPARE < (int)SYSTEM_VECTORS, "a system has too few vectors");

static double *entry(const System *s, int row, int column) {
    int at = plan_entry(s->plan, row, column);
    return at < 0 ? NULL : s->entries.at[at];
}

static double *part_of(const System *s, double *v, int species) {
    return v + s->segments.at[species].at;
}

static void copy(const System *s, double *to, const double *from, int first, int end) {
    size_t at = s->segments.at[first].at,
           stop = end < system_species(s) ? s->segments.at[end].at : s->length;
    memcpy(to + at, from + at, (stop - at) * sizeof *to);
}

// Neighbours count as if their values were the element's own, times `likeness`.
static void fill_matrix(const Linear *l, double likeness) {
    System *s = l->system;
    for (int i = 0; i < system_species(s); i++) {
        double diagonal = 1 + (i < s->plan->fields ? l->dt * s->fields[i].decay : 0);
        for (int j = 0; j < system_species(s); j++) {
            if (entry(s, i, j))
                s->arrays->fill(s->segments.at[i].length, entry(s, i, j), i == j ? diagonal : 0);
        }
    }
    EACH_EQUATION(e, s->plan) {
        for (int k = e->first; k < e->end; k++) {
            const Input *in = &s->plan->inputs.at[k];
            double weight = in->local                        ? 1
                            : input_is_alike(s->plan, e, in) ? likeness
                                                             : 0,
                   *own = weight != 0 ? entry(s, e->species, in->species) : NULL;
            if (own)
                s->arrays->combine(system_elements(s, e)->length, own, 1, own, -weight * l->dt,
                                   s->slopes.at[k]);
        }
    }
}

// Gauss's elimination, for the species from `first` up to `end`. It does not pivot, since the
// choice would depend on their units. The diagonal is left inverted.
static void factorise(const System *s, int first, int end) {
    for (int k = first; k < end; k++) {
        size_t length = s->segments.at[k].length;
        s->arrays->invert(length, entry(s, k, k));
        for (int i = k + 1; i < end; i++) {
            double *factor = entry(s, i, k);
            if (!factor) continue;
            s->arrays->multiply(length, factor, factor, entry(s, k, k));
            for (int j = k + 1; j < end; j++) {
                if (entry(s, k, j))
                    s->arrays->add_product(length, entry(s, i, j), -1, factor, entry(s, k, j));
            }
        }
    }
}

static void solve_locally(const System *s, double *x, int first, int end) {
    for (int i = first; i < end; i++) {
        for (int k = first; k < i; k++) {
            if (entry(s, i, k))
                s->arrays->add_product(s->segments.at[i].length, part_of(s, x, i), -1,
                                       entry(s, i, k), part_of(s, x, k));
        }
    }
    for (int i = end - 1; i >= first; i--) {
        size_t length = s->segments.at[i].length;
        double *own = part_of(s, x, i);
        for (int k = i + 1; k < end; k++) {
            if (entry(s, i, k))
                s->arrays->add_product(length, own, -1, entry(s, i, k), part_of(s, x, k));
        }
        s->arrays->multiply(length, own, own, entry(s, i, i));
    }
}

// An implicit step that is too long turns growth into decay, and its determinant is then negative.
static bool properties_can_grow(Linear *l) {
    System *s = l->system;
    for (int i = s->plan->fields; i < system_species(s); i++) {
        size_t length = s->segments.at[i].length;
        double least = s->arrays->least(length, entry(s, i, i));
        l->direct &= least > 1 / MOST_DIRECT;
        if (least > 0) continue;
        s->arrays->fill(length, s->sum, 1);
        for (int k = s->plan->fields; k < system_species(s); k++) {
            if (s->plan->species.at[k].site != s->plan->species.at[i].site) continue;
            for (size_t at = 0; at < length; at++) s->sum[at] *= copysign(1, entry(s, k, k)[at]);
        }
        l->culprit = i;
        if (s->arrays->least(length, s->sum) < 0) return false;
    }
    return true;
}

// Any pattern lies between all cells alike, and each the opposite of its neighbours.
bool linear_may_pattern(System *s, double time) {
    Linear l = {.system = s, .dt = time};
    for (int likeness = -1; likeness <= 1; likeness += 2) {
        fill_matrix(&l, likeness);
        factorise(s, s->plan->fields, system_species(s));
        if (!properties_can_grow(&l)) return true;
    }
    return false;
}

// A species diffuses against the Schur complement of all else that is at its places.
static double *find_losses(const System *s, int species, int first, int end) {
    size_t length = s->segments.at[species].length;
    double *unit = s->vectors[SPARE], *own = part_of(s, s->vectors[OWN], species),
           *response = part_of(s, unit, species);
    s->arrays->fill(s->length, unit, 0);
    s->arrays->fill(length, response, 1);
    solve_locally(s, unit, first, end);
    for (size_t i = 0; i < length; i++) own[i] = greater(1 / response[i], LEAST_PIVOT);
    return own;
}

// Near a steady state, reaction and diffusion cancel, and it is best that they do so at once.
static bool is_explicit(const Linear *l, int species) {
    const System *s = l->system;
    if (species >= s->plan->fields)
        return s->plan->species.at[species].diffuses &&
               l->dt * s->segments.at[species].ripples <= MOST_EXPLICIT;
    return s->fields[species].diffusion > 0 && s->media[species].diffuser.reach <= MOST_EXPLICIT;
}

// Leaves in FLOW what diffusion along outlines gives to x. Those that stay then answer to that.
static void solve_properties(const Linear *l, const double *base, double *x) {
    const System *s = l->system;
    const Species *all = s->plan->species.at;
    int first = s->plan->fields, end = system_species(s), moving = 0;
    double *given = s->vectors[GIVEN], *flow = s->vectors[FLOW];
    for (int i = first; i < end; i++) moving += all[i].diffuses;
    bool mixed = moving > 0 && moving < end - first;
    if (mixed) copy(s, given, x, first, end);
    solve_locally(s, x, first, end);
    for (int i = first; i < end; i++) {
        if (!all[i].diffuses) continue;
        Segment part = s->segments.at[i];
        membrane_solve(&part.membrane, s->cells, all[i].site, s->vectors[OWN] + part.at, l->dt,
                       base && !is_explicit(l, i) ? base + part.at : NULL, x + part.at,
                       flow + part.at);
        if (mixed)
            s->arrays->combine(part.length, given + part.at, 1, given + part.at, 1, flow + part.at);
    }
    if (mixed) solve_locally(s, given, first, end);
    for (int i = first; mixed && i < end; i++) {
        if (!all[i].diffuses) copy(s, x, given, i, i + 1);
    }
}

// Adds to the properties what a change in the fields makes of them, and solves for them.
static void follow_fields(const Linear *l, const double *base, double *x) {
    System *s = l->system;
    EACH_EQUATION(e, s->plan) {
        if (e->law.kind == LAW_RATE) system_apply(s, e, x, 0, s->plan->fields, l->dt, x);
    }
    solve_properties(l, base, x);
}

// What is not local counts by how much more it takes as the whole field rises.
static void lump_losses(const Linear *l, const Equation *e) {
    System *s = l->system;
    size_t length = s->segments.at[e->species].length;
    double *rise = s->vectors[KEPT], *gain = part_of(s, s->vectors[SPARE], e->species),
           *diagonal = entry(s, e->species, e->species);
    s->arrays->fill(s->length, rise, 0);
    s->arrays->fill(length, part_of(s, rise, e->species), 1);
    s->arrays->fill(length, gain, 0);
    follow_fields(l, NULL, rise);
    system_apply(s, e, rise, 0, system_species(s), l->dt, s->vectors[SPARE]);
    for (size_t i = 0; i < length; i++) diagonal[i] -= lesser(gain[i], 0);
}

static bool prepare_diffusion(const Linear *l, int field) {
    System *s = l->system;
    const double *own = find_losses(s, field, 0, s->plan->fields);
    return diffuser_prepare(&s->media[field].diffuser, &s->fields[field], own, l->dt);
}

LinearResult linear_prepare(Linear *l, System *s, double dt) {
    const Plan *plan = s->plan;
    *l = (Linear){s, dt, plan->all_local, 0, 0};
    fill_matrix(l, 0);
    factorise(s, plan->fields, system_species(s));
    if (!properties_can_grow(l)) return LINEAR_TOO_LONG;
    for (int i = plan->fields; i < system_species(s); i++) {
        if (plan->species.at[i].diffuses)
            membrane_prepare(&s->segments.at[i].membrane, s->cells, plan->species.at[i].site,
                             find_losses(s, i, plan->fields, system_species(s)), dt);
    }
    EACH_EQUATION(e, plan) {
        if (e->law.kind == LAW_SOURCE ||
            (e->law.kind == LAW_REACTION && plan->species.at[e->species].host != e->species))
            lump_losses(l, e);
    }
    factorise(s, 0, plan->fields);
    for (int i = 0; i < plan->fields; i++) {
        size_t length = s->segments.at[i].length;
        l->culprit = i;
        if (!(s->arrays->least(length, entry(s, i, i)) >= 0 &&
              s->arrays->size(length, entry(s, i, i)) <= 1 / LEAST_PIVOT))
            return LINEAR_TOO_LONG;
    }
    for (int i = 0; i < plan->fields; i++) {
        if (s->fields[i].diffusion > 0 && !prepare_diffusion(l, i)) return LINEAR_OUT_OF_MEMORY;
    }
    s->arrays->fill(s->length, s->vectors[FLOW], 0);
    return LINEAR_DONE;
}

static bool solve_fields(Linear *l, const double *base, double part, double *x) {
    System *s = l->system;
    int fields = s->plan->fields, still = 0;
    double *kept = s->vectors[KEPT], *flow = s->vectors[FLOW];
    for (int i = 0; i < fields; i++) still += s->fields[i].diffusion == 0;
    if (still > 0) copy(s, kept, x, 0, fields);
    solve_locally(s, x, 0, fields);
    for (int i = 0; i < fields; i++) {
        if (s->fields[i].diffusion == 0) continue;
        l->culprit = i;
        if (!diffuse(&s->media[i].diffuser, &s->fields[i], part_of(s, s->vectors[OWN], i),
                     base && !is_explicit(l, i) ? base + s->segments.at[i].at : NULL, part,
                     part_of(s, x, i), part_of(s, flow, i)))
            return false;
    }
    if (still == 0 || still == fields) return true;
    Segment last = s->segments.at[fields - 1];
    s->arrays->combine(last.at + last.length, kept, 1, kept, 1, flow);
    solve_locally(s, kept, 0, fields);
    for (int i = 0; i < fields; i++) {
        if (s->fields[i].diffusion == 0) copy(s, x, kept, i, i + 1);
    }
    return true;
}

// Leaves in FLOW what diffusion gives to x.
static bool precondition(Linear *l, const double *b, const double *base, double part, double *x) {
    System *s = l->system;
    int fields = s->plan->fields, all = system_species(s);
    copy(s, x, b, 0, all);
    solve_properties(l, base, x);
    if (fields == 0) return true;
    EACH_EQUATION(e, s->plan) {
        if (e->law.kind == LAW_SOURCE) system_apply(s, e, x, fields, all, l->dt, x);
    }
    if (!solve_fields(l, base, part, x)) return false;
    if (fields == all) return true;
    copy(s, x, b, fields, all);
    follow_fields(l, base, x);
    return true;
}

// Adds (dt J - 1) x, for the x that was last preconditioned. The flow that the solver found stands
// for its diffusion, so the solver's error is never multiplied by a large coefficient.
static void add_defect(const Linear *l, const double *x, double *out) {
    System *s = l->system;
    EACH_EQUATION(e, s->plan) system_apply(s, e, x, 0, system_species(s), l->dt, out);
    for (int i = 0; i < system_species(s); i++) {
        Segment part = s->segments.at[i];
        double *own = out + part.at;
        bool field = i < s->plan->fields;
        if (!field && !s->plan->species.at[i].diffuses) continue;
        if (field && s->fields[i].decay > 0)
            s->arrays->combine(part.length, own, 1, own, -l->dt * s->fields[i].decay, x + part.at);
        s->arrays->combine(part.length, own, 1, own, 1, s->vectors[FLOW] + part.at);
    }
    s->arrays->combine(s->length, out, 1, out, -1, x);
}

// Each species counts in a unit of its own.
static double weigh(Linear *l, const double *x, const double *residual, double *weights) {
    const System *s = l->system;
    double worst = 0;
    for (int i = 0; i < system_species(s); i++) {
        Segment part = s->segments.at[i];
        double change = s->arrays->size(part.length, x + part.at),
               left = s->arrays->size(part.length, residual + part.at);
        if (weights[i] == 0 && part.size + change + left > 1e-140)
            weights[i] = 1 / (part.size + change > 1e-140 ? part.size + change : left);
        if (!isfinite(change + left)) left = INFINITY, weights[i] = 1;
        l->largest = greater(l->largest, lesser(weights[i] * change, 1));
        if (weights[i] * left > worst) worst = weights[i] * left, l->culprit = i;
    }
    return worst;
}

static double dot(const System *s, const double *weights, const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < system_species(s); i++) {
        Segment part = s->segments.at[i];
        sum += weights[i] * s->arrays->dot(part.length, a + part.at, b + part.at) * weights[i];
    }
    return sum;
}

// Each direction is followed in memory by its defect, which is orthogonal to the earlier ones'.
static LinearResult descend(Linear *l, int count, const double *weights, double part, double *x) {
    System *s = l->system;
    size_t n = s->length;
    if (!scratch_fit(&s->directions[count], 2 * n)) return LINEAR_OUT_OF_MEMORY;
    double *residual = s->vectors[RESIDUAL], *direction = s->directions[count].at,
           *defect = direction + n;
    if (!precondition(l, residual, NULL, part, direction)) return LINEAR_TOO_LONG;
    s->arrays->fill(n, defect, 0);
    add_defect(l, direction, defect);
    for (int k = 0; k < count; k++) {
        const double *earlier = s->directions[k].at;
        s->arrays->combine(2 * n, direction, 1, direction, -dot(s, weights, defect, earlier + n),
                           earlier);
    }
    s->arrays->combine(2 * n, direction, 1 / sqrt(dot(s, weights, defect, defect)), direction, 0,
                       direction);
    double length = -dot(s, weights, residual, defect);
    s->arrays->combine(n, x, 1, x, length, direction);
    s->arrays->combine(n, residual, 1, residual, length, defect);
    return LINEAR_DONE;
}

// Nothing preconditions what passes between neighbours. If that is fast, it takes about as many
// directions as the sheet has cells round its rim, and a restart would lose them.
static int most_directions(const System *s) {
    return s->plan->meets
               ? (int)clamp(MOST_KEPT / (double)s->length, USUAL_DIRECTIONS, MAX_DIRECTIONS)
               : USUAL_DIRECTIONS;
}

// The residual goes into x at the end, which is then b and terms that each conserve.
LinearResult linear_solve(Linear *l, double *b, const double *base, double part, double *x) {
    System *s = l->system;
    for (int i = 0; base && i < system_species(s); i++) {
        if (!is_explicit(l, i)) continue;
        if (i >= s->plan->fields)
            membrane_add_rate(&s->segments.at[i].membrane, s->cells, s->plan->species.at[i].site,
                              base + s->segments.at[i].at, l->dt, part_of(s, b, i));
        else
            diffuse_explicitly(&s->media[i].diffuser, &s->fields[i], base + s->segments.at[i].at,
                               part_of(s, b, i));
    }
    if (!precondition(l, b, base, part, x)) return LINEAR_TOO_LONG;
    if (l->direct) return LINEAR_DONE;
    double *residual = s->vectors[RESIDUAL], weights[MAX_FIELDS + MAX_ADDED_QUANTITIES] = {0};
    copy(s, residual, b, 0, system_species(s));
    add_defect(l, x, residual);
    double earlier = l->largest;
    int directions = most_directions(s);
    for (int iteration = 0;; iteration++) {
        l->largest = earlier;
        double left = weigh(l, x, residual, weights), goal = PRECISION * l->largest + ROUND_OFF;
        if (left <= goal) break;
        if (iteration == MOST_RESTARTS * directions || !isfinite(left) || machine.signal)
            return LINEAR_TOO_LONG;
        LinearResult result =
            descend(l, iteration % directions, weights, clamp(goal / left, 1e-8, 0.1), x);
        if (result != LINEAR_DONE) return result;
    }
    s->arrays->combine(s->length, x, 1, x, 1, residual);
    return LINEAR_DONE;
}
