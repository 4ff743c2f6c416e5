#include "model/storage.h"

#include "model/multistep.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "model/variable.h"

// What a running world takes for each stored vertex, lists included; used to refuse early.
enum { BYTES_PER_VERTEX = 128, BYTES_PER_CELL = 640 };

// The array that holds a row; NULL for a member of Cell.
static double **array_of(const World *w, int row) {
    if (row >= BUILT_IN_QUANTITIES) return &w->added.at[row - BUILT_IN_QUANTITIES].values;
    const Quantity *q = &built_in_quantities[row];
    return q->scope == PER_CELL ? NULL : (double **)((char *)w + q->offset);
}

// Where a cell's values start in a row's array, and how much room they take. Each cell starts in a
// block of its own, so the number of that block serves a quantity of the cell.
static size_t entry_of(const Quantity *q, int stored) {
    return (size_t)(q->scope == PER_CELL ? stored / MAX_LANES : stored);
}
static size_t room_of(const Quantity *q, const Cell *c) {
    return q->scope == PER_CELL ? 1 : (size_t)padded(c->n);
}

static bool has_array(const World *w, int row) { return array_of(w, row) && *array_of(w, row); }

double *cell_values(const World *w, const Cell *c, int row) {
    const Quantity *q = world_quantity(w, row);
    if (!array_of(w, row)) return (double *)((char *)c + q->offset);
    return has_array(w, row) ? *array_of(w, row) + entry_of(q, c->first) : NULL;
}

static void set_initial(const World *w, const Cell *c, int row) {
    const Quantity *q = world_quantity(w, row);
    double *values = cell_values(w, c, row);
    for (size_t i = 0; i < room_of(q, c); i++) values[i] = i < (size_t)c->n ? q->initial : 0;
}

int world_find_quantity(const World *w, const char *name) {
    int row = world_quantity_count(w) - 1;
    while (row >= 0 && strcmp(world_quantity(w, row)->name, name) != 0) row--;
    return row;
}

static bool may_add(const World *w, const Quantity *q, Error *err) {
    if (world_find_quantity(w, q->name) >= BUILT_IN_QUANTITIES)
        return FAIL(err, "cells have a quantity named '%s' already", q->name);
    const Law *reader = variable_reader(w, q->name);
    if (reader)
        return FAIL(
            err, "the %s '%s' reads the built-in '%s', which this would hide; choose another name",
            law_titles[reader->kind], reader->name, q->name);
    if (w->added.count == MAX_ADDED_QUANTITIES)
        return FAIL(err, "a world holds at most %d quantities of its own", MAX_ADDED_QUANTITIES);
    return quantity_check(q, q->initial, err);
}

int world_add_quantity(World *w, const Quantity *quantity, Error *err) {
    if (!may_add(w, quantity, err)) return -1;
    AddedQuantity added = {*quantity, doubles_new(entry_of(quantity, w->capacity))};
    if (!added.values || !ARRAY_PUSH(w->added, added)) {
        free(added.values);
        (void)FAIL_MEMORY(err);
        return -1;
    }
    w->revision.laws++;
    int row = world_quantity_count(w) - 1;
    for (size_t i = 0; i < w->cells.count; i++) set_initial(w, &w->cells.at[i], row);
    return row;
}

bool world_admits(const World *w, double cells, int n, Error *err) {
    double vertices = w->vertex_count + cells * n;
    if (vertices > MAX_WORLD_VERTICES)
        return FAIL(err, "that makes %.0f vertices, and a world holds at most %d", vertices,
                    MAX_WORLD_VERTICES);
    if ((double)w->slots.count + cells > INT_MAX)
        return FAIL(err, "the world has used up its cell ids");
    double stored = w->stored + cells * padded(n);
    if (stored <= w->capacity) return true;
    double bytes = stored * BYTES_PER_VERTEX + ((double)w->cells.count + cells) * BYTES_PER_CELL;
    return bytes <= memory_installed() ||
           FAIL(err, "%.0f vertices need about %.0f GB, and this job may use %.1f GB", vertices,
                bytes / 1e9, memory_installed() / 1e9);
}

bool world_reserve_vertices(World *w, size_t stored) {
    if (stored <= (size_t)w->capacity) return true;
    if (stored > INT_MAX / 2) return false;
    // Spare room is paid for in every vertex array, so a large world takes little.
    double spare = clamp(1e5, w->capacity / 8.0, w->capacity / 2.0);
    int capacity = padded((int)greater((double)stored, w->capacity + spare));
    for (int row = 0; row < world_quantity_count(w); row++) {
        const Quantity *q = world_quantity(w, row);
        bool wanted = q->only_if_pushed ? has_array(w, row) : array_of(w, row) != NULL;
        if (wanted &&
            !doubles_grow(array_of(w, row), entry_of(q, w->stored), entry_of(q, capacity)))
            return false;
    }
    w->capacity = capacity;
    return true;
}

bool world_reserve_pushes(World *w) {
    return w->push.y || vecs_grow(&w->push, 0, (size_t)w->capacity);
}

void world_free_storage(World *w) {
    for (int row = 0; row < world_quantity_count(w); row++) {
        if (array_of(w, row)) free(*array_of(w, row));
    }
    free(w->added.at);
}

bool world_reserve(World *w, int cells, int n, Error *err) {
    size_t more = (size_t)cells * (size_t)padded(n);
    if ((size_t)w->stored + more > (size_t)w->capacity && w->removed > world_cell_count(w) / 4)
        world_compact(w);
    if (!world_admits(w, cells, n, err)) return false;
    return (world_reserve_vertices(w, (size_t)w->stored + more) &&
            ARRAY_RESERVE(w->cells, w->cells.count + (size_t)cells) &&
            ARRAY_RESERVE(w->slots, w->slots.count + (size_t)cells)) ||
           FAIL_MEMORY(err);
}

static Cell *store(World *w, Cell cell) {
    w->slots.at[cell.id - 1] = (int)w->cells.count;
    cell.first = w->stored;
    w->unchecked = cell.unchecked = true;
    for (int row = 0; row < world_quantity_count(w); row++) {
        if (has_array(w, row)) set_initial(w, &cell, row);
    }
    w->stored += padded(cell.n);
    w->vertex_count += cell.n;
    w->fiber_count += cell.open;
    w->unsorted++;
    world_cell_changed(w, &cell);
    w->cells.at[w->cells.count] = cell;
    return &w->cells.at[w->cells.count++];
}

Cell *world_append(World *w, Cell cell) {
    cell.id = (int)++w->slots.count;
    return store(w, cell);
}

Cell *world_replace(World *w, Cell *old, Cell cell) {
    cell.id = old->id;
    old->shape = NULL, old->history = NULL;
    w->vertex_count -= old->n;
    w->fiber_count -= old->open;
    w->removed++;
    return store(w, cell);
}

// Writes a row's values for the living cells one after another, in the order of `cells`.
static void pack_row(const World *w, int row, double *to) {
    const Quantity *q = world_quantity(w, row);
    int stored = 0;
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (!c->shape) continue;
        memmove(to + entry_of(q, stored), cell_values(w, c, row), room_of(q, c) * sizeof *to);
        stored += padded(c->n);
    }
}

// Once every row has been packed.
static void renumber(World *w) {
    size_t count = 0;
    w->stored = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        Cell cell = w->cells.at[i];
        if (!cell.shape) continue;
        cell.first = w->stored;
        w->stored += padded(cell.n);
        w->slots.at[cell.id - 1] = (int)count;
        w->cells.at[count++] = cell;
    }
    w->cells.count = count;
    w->removed = 0;
    w->revision.state++;
    w->revision.places++;
    w->revision.layout++;
    multistep_forget(w->multistep);
}

void world_compact(World *w) {
    if (w->removed == 0) return;
    for (int row = 0; row < world_quantity_count(w); row++) {
        if (has_array(w, row)) pack_row(w, row, *array_of(w, row));
    }
    renumber(w);
}

// How far along a Hilbert curve through a 65536 x 65536 grid the point (x, y) lies.
static uint32_t hilbert_index(uint32_t x, uint32_t y) {
    uint32_t index = 0;
    for (uint32_t bit = 1U << 15; bit > 0; bit /= 2) {
        bool right = x & bit, upper = y & bit;
        index = 4 * index + (right ? 3U - upper : upper);
        if (upper) continue;
        uint32_t flip = right ? 0xFFFFU : 0, was_x = x;
        x = y ^ flip;
        y = was_x ^ flip;
    }
    return index;
}

static Vec wrapped_center(const World *w, const Cell *cell) {
    Ring ring = world_ring(w, cell);
    Vec center = ring_mean(&ring);
    return vec_add(center, box_shift(&w->box, box_homeward(&w->box, center)));
}

static int compare_keys(const void *a, const void *b) {
    uint64_t p = *(const uint64_t *)a, q = *(const uint64_t *)b;
    return (p > q) - (p < q);
}

static void order_cells(const World *w, uint64_t *keys, Cell *sorted) {
    size_t count = w->cells.count;
    Bounds all = bounds_empty();
    for (size_t i = 0; i < count; i++) all = bounds_with(all, wrapped_center(w, &w->cells.at[i]));
    double per_length = 65535 / greater(bounds_span(all), 1e-200);
    for (size_t i = 0; i < count; i++) {
        Vec p = vec_scale(vec_sub(wrapped_center(w, &w->cells.at[i]), all.lo), per_length);
        keys[i] = (uint64_t)hilbert_index((uint32_t)p.x, (uint32_t)p.y) << 32 | i;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) sorted[i] = w->cells.at[(uint32_t)keys[i]];
}

bool world_sort(World *w, Error *err) {
    uint64_t *keys = malloc(w->cells.count * sizeof *keys);
    Cell *sorted = malloc(w->cells.count * sizeof *sorted);
    double *packed = doubles_new((size_t)w->stored);
    bool ok = keys && sorted && packed;
    if (ok) {
        order_cells(w, keys, sorted);
        memcpy(w->cells.at, sorted, w->cells.count * sizeof *sorted);
        for (int row = 0; row < world_quantity_count(w); row++) {
            if (!has_array(w, row)) continue;
            pack_row(w, row, packed);
            memcpy(*array_of(w, row), packed,
                   entry_of(world_quantity(w, row), w->stored) * sizeof *packed);
        }
        renumber(w);
        w->revision.lists++;
        w->unsorted = 0;
        w->sorted_at = w->steps;
    }
    free(keys);
    free(sorted);
    free(packed);
    return ok || FAIL_MEMORY(err);
}
