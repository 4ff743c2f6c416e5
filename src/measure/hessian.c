#include "measure/hessian.h"

#include <string.h>

// With no arrays yet, this only counts. Each row is filled from its end.
static inline void file_block(Hessian *h, int row, int column, Block value) {
    if (!h->blocks) {
        h->starts[row]++;
        return;
    }
    size_t at = --h->starts[row];
    h->columns[at] = column, h->blocks[at] = value;
}

static inline void file_entry(Hessian *h, int row, int column, Block value) {
    if (row == column) {
        file_block(h, row, row, block_add(value, block_transposed(value)));
    } else if (!block_is_zero(value)) {
        file_block(h, row, column, value);
        file_block(h, column, row, block_transposed(value));
    }
}

static void file_all(Hessian *h) {
    for (int cell = 0; cell < h->cell_count; cell++) {
        const CellCurvature *own = &h->unsorted.cells[cell];
        Span s = h->cells[cell];
        for (int i = 0; i < s.n; i++) {
            for (int ahead = 0, j = i; ahead < BAND; ahead++, j = ring_after(j, s.n))
                file_entry(h, s.first + i, s.first + j, h->unsorted.band[s.first + i][ahead]);
        }
        for (size_t k = 0; k < own->entries.count; k++)
            file_entry(h, own->entries.at[k].row, own->entries.at[k].column,
                       own->entries.at[k].value);
    }
}

static bool sort_into_rows(Hessian *h, const World *w) {
    h->vertices = h->unsorted.vertices, h->cell_count = h->unsorted.cell_count;
    h->nodes = strain_node(&h->unsorted) + 1;
    size_t nodes = (size_t)h->nodes;
    h->cells = calloc(nodes, sizeof *h->cells);
    h->cell_of = calloc(nodes, sizeof *h->cell_of);
    h->starts = calloc(nodes + 1, sizeof *h->starts);
    h->row = (HessianRow){0, calloc(nodes, sizeof(int)), calloc(nodes, sizeof(Block)),
                          calloc(nodes, sizeof(bool))};
    if (!h->cells || !h->cell_of || !h->starts || !h->row.columns || !h->row.blocks ||
        !h->row.listed)
        return false;
    for (int cell = 0; cell < h->cell_count; cell++) {
        Span s = h->cells[cell] = (Span){h->unsorted.cells[cell].first, w->cells.at[cell].n};
        for (int i = s.first; i < s.first + s.n; i++) h->cell_of[i] = cell;
    }
    file_all(h);
    for (size_t node = 1; node <= nodes; node++) h->starts[node] += h->starts[node - 1];
    h->columns = malloc((h->starts[nodes] + 1) * sizeof *h->columns);
    h->blocks = malloc((h->starts[nodes] + 1) * sizeof *h->blocks);
    if (!h->columns || !h->blocks) return false;
    file_all(h);
    h->gradients = h->unsorted.gradients, h->unsorted.gradients = NULL;
    curvatures_free(&h->unsorted);
    return true;
}

static bool check_finite(const Hessian *h, const World *w, Error *err) {
    for (int node = 0; node < h->nodes - 1; node++) {
        double sum = 0;
        for (const Block *b = h->blocks + h->starts[node]; b < h->blocks + h->starts[node + 1]; b++)
            sum += b->x.x + b->x.y + b->y.x + b->y.y;
        if (isfinite(sum)) continue;
        int cell = node < h->vertices ? h->cell_of[node] : (node - h->vertices) / HUBS;
        return FAIL(err, "the energy of cell %d has no finite second derivative here",
                    w->cells.at[cell].id);
    }
    return true;
}

bool hessian_find(Hessian *h, Sim *sim, Error *err) {
    const World *w = &sim->world;
    world_compact(&sim->world);
    if (!sim_measure(sim, err)) return false;
    for (size_t i = 0; i < sim->terms.active.count; i++) {
        const Term *term = sim->terms.active.at[i].term;
        if (!term->curvature && !term->only_in_steps)
            return FAIL(
                err,
                "this world has no Hessian, since the second derivatives of its %s are not known",
                term->name);
    }
    if (!curvatures_open(&h->unsorted, w, &sim->terms.laws)) return FAIL_MEMORY(err);
    if (!sim_evaluate(
            sim, (Evaluation){.energies = true, .frictionless = true, .curvatures = &h->unsorted},
            err))
        return false;
    if (!curvatures_close(&h->unsorted, w) || !sort_into_rows(h, w)) return FAIL_MEMORY(err);
    return check_finite(h, w, err);
}

void hessian_free(Hessian *h) {
    void *arrays[] = {h->cells,  h->cell_of,     h->gradients,  h->starts,    h->columns,
                      h->blocks, h->row.columns, h->row.blocks, h->row.listed};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    curvatures_free(&h->unsorted);
    *h = (Hessian){0};
}

static inline void add_to_row(HessianRow *row, int column, Block value) {
    if (row->listed[column]) {
        row->blocks[column] = block_add(row->blocks[column], value);
        return;
    }
    row->listed[column] = true, row->columns[row->count++] = column;
    row->blocks[column] = value;
}

static void add_node(Hessian *h, int node, Block weight) {
    for (size_t k = h->starts[node]; k < h->starts[node + 1]; k++)
        add_to_row(&h->row, h->columns[k], block_product(weight, h->blocks[k]));
}

// By the chain rule: first the hubs that the vertex moves, and then the vertices that move each
// hub.
const HessianRow *hessian_row(Hessian *h, int vertex) {
    HessianRow *row = &h->row;
    row->count = 0;
    add_node(h, vertex, (Block){{1, 0}, {0, 1}});
    for (int hub = 0; hub < HUBS; hub++)
        add_node(h, h->vertices + HUBS * h->cell_of[vertex] + hub, h->gradients[vertex][hub]);
    for (int k = 0, direct = row->count; k < direct; k++) {
        int node = row->columns[k], hub = node - h->vertices;
        if (hub < 0 || node == h->nodes - 1) continue;
        Span s = h->cells[hub / HUBS];
        for (int b = s.first; b < s.first + s.n && b <= vertex; b++)
            add_to_row(
                row, b,
                block_product(row->blocks[node], block_transposed(h->gradients[b][hub % HUBS])));
    }
    int kept = 0;
    for (int k = 0; k < row->count; k++) {
        row->listed[row->columns[k]] = false;
        if (row->columns[k] <= vertex) row->columns[kept++] = row->columns[k];
    }
    row->count = kept;
    return row;
}

void hessian_multiply(const Hessian *h, Vec *move, Vec *out) {
    memset(move + h->vertices, 0, (size_t)h->cell_count * HUBS * sizeof *move);
    for (int a = 0; a < h->vertices; a++) {
        Vec *hubs = move + h->vertices + (size_t)HUBS * (size_t)h->cell_of[a];
        for (int hub = 0; hub < HUBS; hub++)
            hubs[hub] =
                vec_add(hubs[hub], block_apply(block_transposed(h->gradients[a][hub]), move[a]));
    }
    for (int node = 0; node < h->nodes; node++) {
        Vec sum = {0, 0};
        for (size_t k = h->starts[node]; k < h->starts[node + 1]; k++)
            sum = vec_add(sum, block_apply(h->blocks[k], move[h->columns[k]]));
        out[node] = sum;
    }
    for (int a = 0; a < h->vertices; a++) {
        const Vec *hubs = out + h->vertices + (size_t)HUBS * (size_t)h->cell_of[a];
        for (int hub = 0; hub < HUBS; hub++)
            out[a] = vec_add(out[a], block_apply(h->gradients[a][hub], hubs[hub]));
    }
}
