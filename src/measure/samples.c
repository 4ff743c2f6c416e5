#include "measure/samples.h"

#include <stdlib.h>

enum { LEAST_SAMPLES = 128, MOST_SAMPLES = 4096, LEAF_EDGES = 4 };

static bool add_edges(Samples *samples, const Ring *ring, double spacing) {
    for (int i = 0; i < ring->n; i++) {
        Vec from = ring_point(ring, i), span = vec_sub(ring_end(ring, i), from);
        int count = (int)ceil(vec_length(span) / spacing * (1 - 1e-9));
        if (count == 0) continue;
        Vec step = vec_scale(span, 1.0 / count);
        if (!ARRAY_PUSH(samples->edges, (SampledEdge){from, step, 1 / vec_dot(step, step), count}))
            return false;
    }
    return true;
}

// There must be room for the nodes. Returns the top one.
static int add_tree(Samples *samples, int first, int end) {
    int top = (int)samples->runs.count++;
    EdgeRun run = {bounds_empty(), first, end, 0};
    if (end - first > LEAF_EDGES) {
        int middle = first + (end - first) / 2, child = add_tree(samples, first, middle);
        run.second = add_tree(samples, middle, end);
        run.bounds =
            bounds_join(samples->runs.at[child].bounds, samples->runs.at[run.second].bounds);
    } else {
        for (int i = first; i < end; i++) {
            const SampledEdge *e = &samples->edges.at[i];
            run.bounds = bounds_join(run.bounds,
                                     bounds_of(e->from, vec_step(e->from, e->count - 1, e->step)));
        }
    }
    samples->runs.at[top] = run;
    return top;
}

static bool add_cell(Samples *samples, const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    double perimeter = ring_perimeter(&ring);
    double spacing =
        clamp(c->material.thickness / 4, perimeter / MOST_SAMPLES, perimeter / LEAST_SAMPLES);
    int first = (int)samples->edges.count;
    if (!add_edges(samples, &ring, spacing) ||
        !ARRAY_RESERVE(samples->runs, samples->runs.count + (size_t)c->n))
        return false;
    int root = add_tree(samples, first, (int)samples->edges.count);
    return ARRAY_PUSH(samples->cells, (SampledCell){c->id, root, spacing});
}

bool samples_take(Samples *samples, const World *w) {
    TypicalSize size = {0};
    for (size_t i = 0; i < w->cells.count; i++) {
        if (w->cells.at[i].host || w->cells.at[i].open) continue;
        if (!add_cell(samples, w, &w->cells.at[i])) return false;
        typical_size_add(&size,
                         bounds_span(samples_tree(samples, (int)samples->cells.count - 1)->bounds));
    }
    bool ok = grid_reset(&samples->grid, &w->box, typical_size(&size), samples->cells.count);
    for (size_t i = 0; ok && i < samples->cells.count; i++)
        ok = grid_insert(&samples->grid, samples_tree(samples, (int)i)->bounds);
    return ok;
}

static void put_edge(WindowEdges *to, Vec from, const SampledEdge *e) {
    int i = to->count++;
    to->x[i] = from.x, to->y[i] = from.y;
    to->step_x[i] = e->step.x, to->step_y[i] = e->step.y;
    to->per_step_squared[i] = e->per_step_squared, to->last[i] = e->count - 1;
}

// `window` is less the image's shift. False if there are too many edges.
static bool list_run(Samples *samples, const EdgeRun *run, Bounds window, Vec shift) {
    WindowEdges *to = &samples->window_edges;
    if (!bounds_overlap(run->bounds, window)) return true;
    if (run->second)
        return list_run(samples, run + 1, window, shift) &&
               list_run(samples, &samples->runs.at[run->second], window, shift);
    if (to->count + LEAF_EDGES > MOST_WINDOW_EDGES) return false;
    for (const SampledEdge *e = samples->edges.at + run->first; e < samples->edges.at + run->end;
         e++)
        put_edge(to, vec_add(e->from, vec_sub(shift, to->center)), e);
    return true;
}

static bool list_edges(Samples *samples, bool foreign) {
    WindowEdges *to = &samples->window_edges;
    for (size_t i = 0; i < samples->nearby.count; i++) {
        CellImage image = samples->nearby.at[i].image;
        if (samples_is_foreign(samples, &image) == foreign &&
            !list_run(samples, samples_tree(samples, image.cell),
                      bounds_shift(samples->window, vec_scale(image.shift, -1)), image.shift))
            return false;
    }
    while (to->count % MAX_LANES) put_edge(to, (Vec){1e150, 0}, &(SampledEdge){.count = 1});
    if (foreign) to->foreign = to->count;
    return true;
}

static bool list_cells(Samples *samples, Bounds around) {
    samples->around_window = around;
    if (!grid_query(&samples->grid, around, 0, 0, &samples->found) ||
        !ARRAY_RESERVE(samples->nearby, samples->found.count))
        return false;
    samples->nearby.count = samples->found.count;
    for (size_t i = 0; i < samples->found.count; i++) {
        Found found = samples->found.at[i];
        Vec shift = box_shift(&samples->grid.box, found.image);
        samples->nearby.at[i] =
            (WindowCell){{found.item, image_is_home(found.image), shift},
                         bounds_shift(samples_tree(samples, found.item)->bounds, shift)};
    }
    return true;
}

// The list of cells serves several windows, unless it is far too wide for this one.
bool samples_set_window(Samples *samples, Bounds window, int own_cell) {
    double span = bounds_span(window);
    bool serves = bounds_contain(samples->around_window, window) &&
                  bounds_span(samples->around_window) < 4 * span;
    if (!serves && !list_cells(samples, bounds_grow(window, span / 3))) return false;
    samples->window = window;
    samples->own_cell = own_cell;
    samples->window_edges.center = bounds_center(window);
    samples->window_edges.count = 0;
    if (!list_edges(samples, true) || !list_edges(samples, false)) samples->window_edges.count = -1;
    return true;
}

void samples_free(Samples *samples) {
    free(samples->cells.at);
    free(samples->edges.at);
    free(samples->runs.at);
    grid_free(&samples->grid);
    free(samples->found.at);
    free(samples->nearby.at);
}

// Samples are ranked by how much their squared distance is less than the origin's. That has no
// cancellation, however far away the place is.
typedef struct {
    const Samples *samples;
    Vec origin, arm;
    double gain, reach_squared; // of the nearest so far
    Sample *nearest;
} Search;

static inline double gap_squared(Bounds b, Vec p) {
    Vec gap = {p.x - clamp(p.x, b.lo.x, b.hi.x), p.y - clamp(p.y, b.lo.y, b.hi.y)};
    return vec_dot(gap, gap);
}

static double reach_squared(Vec arm, double gain) { return vec_dot(arm, arm) * (1 + 1e-14) - gain; }

// `place` is the place of the search, less the image's shift.
static inline void search_leaf(Search *s, const EdgeRun *run, const CellImage *image, Vec place) {
    for (int i = run->first; i < run->end; i++) {
        const SampledEdge *e = &s->samples->edges.at[i];
        double along = vec_dot(vec_sub(place, e->from), e->step) * e->per_step_squared;
        Sample sample = {*image, i, (int)clamp(along + 0.5, 0.5, e->count - 0.5)};
        Vec at = sample_place(s->samples, &sample, s->origin);
        double gain = vec_dot(at, vec_sub(vec_scale(s->arm, 2), at));
        if (gain <= s->gain) continue;
        *s->nearest = sample;
        s->gain = gain;
        s->reach_squared = reach_squared(s->arm, gain);
    }
}

static void search_run(Search *s, const EdgeRun *run, const CellImage *image, Vec place) {
    if (!run->second) {
        search_leaf(s, run, image, place);
        return;
    }
    const EdgeRun *children[2] = {run + 1, &s->samples->runs.at[run->second]};
    double gaps[2] = {gap_squared(children[0]->bounds, place),
                      gap_squared(children[1]->bounds, place)};
    int nearer = gaps[1] < gaps[0];
    if (gaps[nearer] < s->reach_squared) search_run(s, children[nearer], image, place);
    if (gaps[!nearer] < s->reach_squared) search_run(s, children[!nearer], image, place);
}

bool samples_nearest(const Samples *samples, Vec origin, Vec arm, bool only_foreign,
                     Sample *nearest) {
    Search s = {samples, origin, arm, 0, reach_squared(arm, 0), nearest};
    Vec place = vec_add(origin, arm);
    for (size_t i = 0; i < samples->nearby.count; i++) {
        const WindowCell *c = &samples->nearby.at[i];
        if (gap_squared(c->bounds, place) < s.reach_squared &&
            (!only_foreign || samples_is_foreign(samples, &c->image)))
            search_run(&s, samples_tree(samples, c->image.cell), &c->image,
                       vec_sub(place, c->image.shift));
    }
    return s.gain > 0;
}
