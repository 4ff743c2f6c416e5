#include "kinetics/means.h"

#include <stdio.h>
#include <string.h>

#include "kinetics/arrays.h"

void means_free(Means *m) {
    free(m->rows.at);
    free(m->now.at);
    free(m->scratch.at);
}

static bool has_mean(const Equation *e, const Input *in) {
    return e->watched > 0 && in->role >= ROLE_FIXED;
}

// Checkpoints hold these names. A property goes by its number, as its name may be too long.
static Quantity quantity_for(const World *w, Site site, Variable v) {
#define WHAT_NAME(what, name, site) #what,
    static const char *const names[WHATS] = {VARIABLES(WHAT_NAME)};
    Quantity q = {.scope = site == ON_CELL   ? PER_CELL
                           : site == ON_EDGE ? PER_EDGE
                                             : PER_VERTEX,
                  ANY_NUMBER};
    Error name;
    if (v.what != V_QUANTITY && v.what != V_CELL_QUANTITY)
        error_format(&name, "%s.mean.%s", site_names[site], names[v.what]);
    else if (v.row < BUILT_IN_QUANTITIES)
        error_format(&name, "%s.mean.%s", site_names[site], world_quantity(w, v.row)->name);
    else
        error_format(&name, "%s.mean.%s.%d", site_names[site], names[v.what],
                     v.row - BUILT_IN_QUANTITIES);
    memcpy(q.name, name.text, strnlen(name.text, sizeof q.name - 1));
    return q;
}

bool means_find(Means *m, const Plan *plan, const World *w) {
    if (m->found == w->revision.laws) return true;
    if (!ARRAY_RESERVE(m->rows, plan->inputs.count)) return false;
    m->complete = true, m->found = w->revision.laws;
    EACH_EQUATION(e, plan) {
        for (int k = e->first; k < e->end; k++) {
            const Input *in = &plan->inputs.at[k];
            bool wanted = has_mean(e, in);
            m->rows.at[k] =
                wanted ? world_find_quantity(w, quantity_for(w, e->law.site, in->variable).name)
                       : -1;
            m->complete &= !wanted || m->rows.at[k] >= 0;
        }
    }
    return true;
}

bool means_add(const Means *m, const Plan *plan, World *w, Error *err) {
    EACH_EQUATION(e, plan) {
        for (int k = e->first; k < e->end; k++) {
            if (!has_mean(e, &plan->inputs.at[k]) || m->rows.at[k] >= 0) continue;
            Quantity q = quantity_for(w, e->law.site, plan->inputs.at[k].variable);
            if (world_find_quantity(w, q.name) < 0 && world_add_quantity(w, &q, err) < 0)
                return false;
        }
    }
    return true;
}

// The arrays for one equation. Each pair is of the present, and of the means.
typedef struct {
    size_t length;
    const double *inputs[2][MAX_INPUTS];
    double *keep, *outputs, *registers;
} Watch;

static double departure(const Equation *e, const Watch *watch) {
    const Arrays *arrays = SIMD_CALL(arrays)();
    size_t n = watch->length;
    ProgramOutput outputs[2][MAX_WATCHED];
    for (int side = 0; side < 2; side++) {
        for (int k = 0; k < e->watched; k++)
            outputs[side][k] = (ProgramOutput){watch->outputs + (size_t)(2 * k + side) * n, false};
        ProgramRun run = {(int)n, watch->keep, watch->inputs[side], outputs[side],
                          watch->registers};
        if (SIMD_CALL(program_run)(&e->watch, &run).element >= 0) return 1;
    }
    double worst = 0;
    for (int k = 0; k < e->watched; k++) {
        double *now = outputs[0][k].values, *mean = outputs[1][k].values,
               size = greater(arrays->size(n, now), arrays->size(n, mean));
        arrays->combine(n, now, 1, now, -1, mean);
        if (size > 0) worst = greater(worst, arrays->size(n, now) / size);
    }
    return worst;
}

double means_measure(Means *m, const Plan *plan, Gauge *gauge) {
    const World *w = gauge->world;
    CellRun all = all_cells(w);
    size_t total = 0, most = 0, used = 0,
           fixed = gauge_space(gauge) + (size_t)plan->registers * PROGRAM_BLOCK;
    EACH_EQUATION(e, plan) {
        size_t length = e->watched ? run_length(all, e->law.site) : 0,
               inputs = (size_t)(e->end - e->first),
               own = length * (1 + inputs + 2 * (size_t)e->watched);
        total += length * inputs, most = own > most ? own : most;
    }
    if (!scratch_fit(&m->now, total) || !scratch_fit(&m->scratch, fixed + most)) return NAN;
    gauge_measure(gauge, all);
    double worst = 0;
    EACH_EQUATION(e, plan) {
        if (!e->watched) continue;
        Watch watch;
        size_t n = watch.length = run_length(all, e->law.site);
        watch.registers = m->scratch.at + gauge_space(gauge), watch.keep = m->scratch.at + fixed;
        watch.outputs = watch.keep + n * (size_t)(1 + e->end - e->first);
        run_mark_elements(all, e->law.site, watch.keep);
        for (int k = e->first; k < e->end; k++, used += n) {
            double *now = m->now.at + used, *mean = watch.keep + n * (size_t)(1 + k - e->first);
            watch.inputs[0][k - e->first] = now, watch.inputs[1][k - e->first] = mean;
            if (m->rows.at[k] < 0) continue;
            gauge_read(gauge, m->scratch.at, all, e->law.site, plan->inputs.at[k].variable, now);
            run_gather(all, e->law.site, quantity_storage(w, m->rows.at[k]), mean);
        }
        worst = greater(worst, departure(e, &watch));
    }
    return worst;
}

// Equations that read the same thing share its mean.
static bool is_first_use(const Means *m, int input) {
    for (int k = 0; k < input; k++) {
        if (m->rows.at[k] == m->rows.at[input]) return false;
    }
    return m->rows.at[input] >= 0;
}

void means_update(const Means *m, const Plan *plan, World *w, double weight) {
    CellRun all = all_cells(w);
    const double *now = m->now.at;
    EACH_EQUATION(e, plan) {
        Site site = e->law.site;
        for (int k = e->first; e->watched && k < e->end; k++, now += run_length(all, site)) {
            if (!is_first_use(m, k)) continue;
            double *stored = quantity_storage(w, m->rows.at[k]);
            for (const Cell *c = all.first; c < all.end; c++) {
                const double *own = now + run_offset(all, c, site);
                double *mean = stored + (site == ON_CELL ? c->first / MAX_LANES : c->first);
                for (int i = element_count(c, site); i-- > 0;)
                    mean[i] = weight < 1 ? mean[i] + weight * (own[i] - mean[i]) : own[i];
            }
        }
    }
}
