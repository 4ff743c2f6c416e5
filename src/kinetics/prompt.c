#include "kinetics/prompt.h"

#include <omp.h>
#include <string.h>

#include "kinetics/rosenbrock.h"

// Cells are integrated in runs of about so many elements, which stay in the cache, and each of
// which finds its own steps. The runs do not depend on the threads.
enum { RUN_ELEMENTS = 256 };

void prompt_free(Prompt *p) {
    gauge_free(&p->gauge);
    for (size_t i = 0; i < p->workers.count; i++) system_free(&p->workers.at[i].system);
    void *blocks[] = {p->runs.at, p->workers.at, p->middle.at, p->next.at};
    for (int k = 0; k < 4; k++) free(blocks[k]);
}

static bool find_runs(Prompt *p, const Plan *plan, const World *w) {
    CellRun all = all_cells(w);
    Site site = plan->on_outlines ? ON_VERTEX : ON_CELL;
    size_t most = plan->on_outlines ? 2 * RUN_ELEMENTS : RUN_ELEMENTS;
    p->runs.count = 0;
    for (CellRun run = {all.first, all.first}; run.first < all.end; run.first = run.end) {
        while (run.end < all.end && run_offset(run, run.end, site) < most) run.end++;
        if (!ARRAY_PUSH(p->runs, run)) return false;
    }
    return true;
}

static double *next_values(const Prompt *p, const World *w, int species) {
    return p->next.at + (size_t)species * (size_t)w->stored;
}

static void find_middle(const World *middle, const World *w, const Trial *trial, CellRun run) {
    const Arrays *arrays = SIMD_CALL(arrays)();
    size_t at = (size_t)run.first->first, n = run_length(run, ON_VERTEX);
    arrays->combine(n, middle->position.x + at, 0.5, w->position.x + at, 0.5,
                    trial->position.x + at);
    arrays->combine(n, middle->position.y + at, 0.5, w->position.y + at, 0.5,
                    trial->position.y + at);
}

static bool advance_run(Prompt *p, Worker *worker, const World *w, double dt) {
    System *s = &worker->system;
    const Species *all = s->plan->species.at;
    double pace = INFINITY;
    gauge_measure(&p->gauge, s->cells);
    if (!system_lay_out(s)) return FAIL_MEMORY(&worker->fault);
    for (int i = 0; i < system_species(s); i++)
        run_gather(s->cells, all[i].site, quantity_storage(w, all[i].row), system_values(s, i));
    if (!rosenbrock_advance(s, (Interval){w->time, dt, dt, true}, s->plan->felt ? &pace : NULL,
                            &worker->fault))
        return false;
    for (int i = 0; i < system_species(s); i++)
        run_scatter(s->cells, all[i].site, system_values(s, i), next_values(p, w, i));
    worker->pace = lesser(worker->pace, pace);
    return true;
}

static bool reads_places(const Plan *plan) {
    for (size_t k = 0; k < plan->inputs.count; k++) {
        const Input *in = &plan->inputs.at[k];
        What what = in->variable.what;
        if (in->role == ROLE_MOVING && what != V_CELL_QUANTITY && what != V_TOUCHING &&
            what != V_EDGE_TOUCHING)
            return true;
    }
    return false;
}

// Rates see the cells as they are halfway through the step, which keeps the whole of second order.
bool prompt_try(Prompt *p, const Plan *plan, const World *w, WorldStep step, Error *err) {
    size_t stored = (size_t)w->stored;
    bool moves = reads_places(plan);
    if (!find_runs(p, plan, w) || !scratch_fit(&p->next, plan->species.count * stored) ||
        !scratch_fit(&p->middle, moves ? 2 * stored + MAX_LANES : 0))
        return FAIL_MEMORY(err);
    World middle = *w;
    if (moves) {
        middle.position = (VecArray){p->middle.at, p->middle.at + stored};
        middle.velocity = step.trial->velocity;
    }
    int threads = (int)clamp((double)p->runs.count / 4, 1, step.threads);
    while (p->workers.count < (size_t)threads) {
        if (!ARRAY_PUSH(p->workers, (Worker){0})) return FAIL_MEMORY(err);
    }
    if (!gauge_prepare(&p->gauge, plan, &middle, step.touching)) return FAIL_MEMORY(err);
    for (int i = 0; i < threads; i++)
        p->workers.at[i].failed = SIZE_MAX, p->workers.at[i].pace = INFINITY;
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1)
    for (size_t k = 0; k < p->runs.count; k++) {
        Worker *worker = &p->workers.at[omp_get_thread_num()];
        if (worker->failed < k) continue;
        worker->system.plan = plan, worker->system.gauge = &p->gauge,
        worker->system.cells = p->runs.at[k];
        if (moves) find_middle(&middle, w, step.trial, p->runs.at[k]);
        if (!advance_run(p, worker, w, step.dt)) worker->failed = k;
    }
    p->gauge.world = NULL, p->pace = INFINITY;
    for (const Worker *worker = p->workers.at; worker < p->workers.at + threads; worker++) {
        if (worker->failed != SIZE_MAX) return FAIL(err, "%s", worker->fault.text);
        p->pace = lesser(p->pace, worker->pace);
    }
    return true;
}

void prompt_accept(const Prompt *p, const Plan *plan, World *w) {
    for (int i = 0; i < (int)plan->species.count; i++)
        store_property(w, &plan->species.at[i], next_values(p, w, i));
}
