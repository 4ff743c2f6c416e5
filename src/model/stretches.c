#include "model/stretches.h"

#include "model/storage.h"

static const Quantity ENDS = {"vertex.stretch_end", PER_VERTEX, .least = 0, .most = 1,
                              .division = DIVIDE_TO_NEAREST};

static int ends_row(const World *w) {
    int row = world_find_quantity(w, ENDS.name);
    return row >= 0 && world_quantity(w, row)->scope == ENDS.scope ? row : -1;
}

bool stretches_begin(World *w, Error *err) {
    return ends_row(w) >= 0 || world_add_quantity(w, &ENDS, err) >= 0;
}

double *cell_stretch_ends(const World *w, const Cell *c) {
    int row = material_has_stretches(&c->material) ? ends_row(w) : -1;
    return row < 0 ? NULL : cell_values(w, c, row);
}

int stretch_first(const double *ends, int n) {
    for (int i = 0; ends && i < n; i++) {
        if (ends[i] > 0) return i;
    }
    return 0;
}

int stretch_edges(const double *ends, int n, int first) {
    int count = 1;
    while (count < n && !(ends && ends[ring_ahead(first, count, n)] > 0)) count++;
    return count;
}

void drop_mean_edges(const World *w, const Cell *c, double *means) {
    const double *ends = cell_stretch_ends(w, c);
    Ring ring = world_ring(w, c);
    for (int done = 0, first = stretch_first(ends, c->n); done < c->n;) {
        int count = stretch_edges(ends, c->n, first);
        double length = 0;
        for (int k = 0; k < count; k++)
            length += vec_length(ring_edge(&ring, ring_ahead(first, k, c->n)));
        for (int k = 0; k < count; k++) means[ring_ahead(first, k, c->n)] = length / count;
        done += count, first = ring_ahead(first, count, c->n);
    }
}
