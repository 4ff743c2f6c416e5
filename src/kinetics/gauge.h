// Measures what rates and sources read of the cells.
//
// An array has one element for each cell of a run, or one for each of their stored vertices.
#pragma once

#include "kinetics/plan.h"
#include "law/set.h"
#include "model/storage.h"

typedef struct {
    const Cell *first, *end;
} CellRun;

static inline CellRun all_cells(const World *w) {
    return (CellRun){w->cells.at, w->cells.count ? w->cells.at + w->cells.count : w->cells.at};
}

// Where a cell's elements start, and how many it has.
static inline size_t run_offset(CellRun run, const Cell *c, Site site) {
    return (size_t)(site == ON_CELL ? c - run.first : c->first - run.first->first);
}
static inline int element_count(const Cell *c, Site site) {
    return site == ON_CELL ? 1 : site == ON_EDGE ? cell_edge_count(c) : c->n;
}
static inline size_t run_length(CellRun run, Site site) { // with the padding
    if (run.first == run.end) return 0;
    return (size_t)padded((int)run_offset(run, run.end - 1, site) +
                          (site == ON_CELL ? 1 : run.end[-1].n));
}

void run_mark_elements(CellRun run, Site site, double *keep); // 1 for each, and 0 for padding

// Between an array and the storage of a quantity of its site.
void run_gather(CellRun run, Site site, const double *stored, double *values);
void run_scatter(CellRun run, Site site, const double *values, double *stored);

static inline double *quantity_storage(const World *w, int row) { // of one that was added
    return w->added.at[row - BUILT_IN_QUANTITIES].values;
}

// Gives the world a property's values, from an array that is laid out as their storage.
void store_property(World *w, const Species *property, const double *stored);

// Doubles that grow, and are aligned. What they held is lost.
typedef struct {
    double *at;
    size_t size;
} Scratch;

bool scratch_fit(Scratch *s, size_t size);

typedef struct {
    LawSet set; // only what it knows of the cells
    const World *world;
} Gauge;

void gauge_free(Gauge *g);

// `touching` is that of the last evaluation of the forces, or NULL. False if out of memory.
bool gauge_prepare(Gauge *g, const Plan *plan, const World *w, double *touching);
void gauge_measure(Gauge *g, CellRun run); // runs that do not overlap may be measured in parallel

size_t gauge_space(const Gauge *g); // the doubles that gauge_read needs
void gauge_read(const Gauge *g, double *space, CellRun run, Site site, Variable v, double *out);
