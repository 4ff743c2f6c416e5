#include "kinetics/gauge.h"

#include <string.h>

#include "law/outline.h"

void run_mark_elements(CellRun run, Site site, double *keep) {
    memset(keep, 0, run_length(run, site) * sizeof *keep);
    for (const Cell *c = run.first; c < run.end; c++) {
        double *own = keep + run_offset(run, c, site);
        for (int i = element_count(c, site); i-- > 0;) own[i] = 1;
    }
}

void run_gather(CellRun run, Site site, const double *stored, double *values) {
    size_t length = run_length(run, site), at = 0;
    if (site != ON_CELL && length > 0)
        memcpy(values, stored + run.first->first, length * sizeof *values);
    if (site != ON_CELL) return;
    for (const Cell *c = run.first; c < run.end; c++) values[at++] = stored[c->first / MAX_LANES];
    while (at < length) values[at++] = 0;
}

void run_scatter(CellRun run, Site site, const double *values, double *stored) {
    if (site != ON_CELL && run.first < run.end)
        memcpy(stored + run.first->first, values, run_length(run, site) * sizeof *values);
    for (const Cell *c = run.first; site == ON_CELL && c < run.end; c++)
        stored[c->first / MAX_LANES] = values[c - run.first];
}

void store_property(World *w, const Species *property, const double *stored) {
    double *own = quantity_storage(w, property->row);
    if (property->site != ON_CELL && w->stored > 0)
        memcpy(own, stored, (size_t)w->stored * sizeof *own);
    for (size_t i = 0; property->site == ON_CELL && i < w->cells.count; i++)
        own[w->cells.at[i].first / MAX_LANES] = stored[w->cells.at[i].first / MAX_LANES];
}

bool scratch_fit(Scratch *s, size_t size) {
    if (s->at && size <= s->size) return true;
    free(s->at);
    s->at = doubles_new(s->size = size + size / 8 + 1);
    return s->at != NULL;
}

void gauge_free(Gauge *g) {
    g->set.touching = NULL;
    laws_free(&g->set);
}

bool gauge_prepare(Gauge *g, const Plan *plan, const World *w, double *touching) {
    LawSet *set = &g->set;
    g->world = w, set->touching = touching, set->stride = 0;
    memcpy(set->reads, plan->reads, sizeof set->reads);
    if (plan->on_outlines) set->stride = batch_stride(w);
    return ARRAY_RESERVE(set->cells, w->cells.count) && ARRAY_RESERVE(set->centers, w->cells.count);
}

void gauge_measure(Gauge *g, CellRun run) {
    bool wanted = false;
    for (What what = V_CELL_AREA; what <= V_CELL_STICKY_WIDTH; what++) wanted |= g->set.reads[what];
    if (!wanted || run.first == run.end) return;
    Tile tile = {.first_cell = (int)(run.first - g->world->cells.at),
                 .end_cell = (int)(run.end - g->world->cells.at)};
    SIMD_CALL(law_cells_measure)(&g->set, g->world, &tile);
}

size_t gauge_space(const Gauge *g) { return FIRST_INPUT_ARRAY * (size_t)g->set.stride; }

// NOLINTNEXTLINE(readability-non-const-parameter): the batch writes to it
void gauge_read(const Gauge *g, double *space, CellRun run, Site site, Variable v, double *out) {
    if (run.first == run.end) return;
    bool touching = v.what == V_TOUCHING || v.what == V_EDGE_TOUCHING;
    if (site == ON_CELL || (touching && !g->set.touching))
        memset(out, 0, run_length(run, site) * sizeof *out);
    if (site == ON_CELL) {
        const LawCell *known = g->set.cells.at + (run.first - g->world->cells.at);
        for (const Cell *c = run.first; c < run.end; c++)
            out[c - run.first] = v.what >= V_CELL_AREA
                                     ? known[c - run.first].values[v.what - V_CELL_AREA]
                                     : whole_cell_variable(&g->set, g->world, c, v);
        return;
    }
    Batch b = {g->world, &g->set, .space = space, .end = run.first};
    while ((!touching || g->set.touching) && SIMD_CALL(outline_next)(&b, run.end)) {
        double *room = out + run_offset(run, b.first, site);
        const double *values = SIMD_CALL(outline_read)(&b, site, v, room);
        if (values != room) memcpy(room, values, (size_t)b.count * sizeof *room);
    }
}
