#include "collide/grid.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BINS_PER_ITEM = 1024 };

typedef struct {
    int first_column, last_column, first_row, last_row;
} Bins;

// Clamping keeps the order of coordinates, which is all that correctness needs.
static int bin_of(const Grid *grid, double offset) {
    return (int)(clamp(offset * grid->bins_per_length, -1e9, 1e9) + 1e9);
}

static Bins bins_of(const Grid *grid, Bounds b) {
    Vec o = grid->box.origin;
    return (Bins){bin_of(grid, b.lo.x - o.x), bin_of(grid, b.hi.x - o.x),
                  bin_of(grid, b.lo.y - o.y), bin_of(grid, b.hi.y - o.y)};
}

static double bin_count(Bins b) {
    return (b.last_column - b.first_column + 1.0) * (b.last_row - b.first_row + 1.0);
}

// Bins of one row are adjacent in memory.
static size_t head_of(const Grid *grid, int column, int row) {
    return ((uint32_t)column + (uint32_t)row * 0x9E3779B1U) & (grid->heads.count - 1);
}

bool grid_reset(Grid *grid, const Box *box, double typical_size, size_t expected_items) {
    size_t heads = 64;
    while (heads < 2 * expected_items) heads *= 2;
    if (!ARRAY_RESERVE(grid->heads, heads)) return false;
    grid->heads.count = heads;
    memset(grid->heads.at, 0xFF, heads * sizeof(int));
    grid->box = *box;
    grid->bins_per_length = 1 / (1.5 * typical_size);
    grid->all = bounds_empty();
    grid->items.count = grid->nodes.count = grid->large.count = 0;
    return true;
}

static bool place(Grid *grid, int item, Bounds bounds) {
    Image image = box_homeward(&grid->box, bounds_center(bounds));
    bounds = bounds_shift(bounds, box_shift(&grid->box, image));
    Bins bins = bins_of(grid, bounds);
    if (!ARRAY_RESERVE(grid->nodes, grid->nodes.count + MAX_BINS_PER_ITEM) ||
        !ARRAY_RESERVE(grid->large, grid->large.count + 1))
        return false;
    grid->items.at[item] = (GridItem){bounds, image, bins.first_column, bins.first_row};
    grid->all = bounds_join(grid->all, bounds);
    if (bin_count(bins) > MAX_BINS_PER_ITEM) return ARRAY_PUSH(grid->large, item);
    for (int row = bins.first_row; row <= bins.last_row; row++) {
        for (int column = bins.first_column; column <= bins.last_column; column++) {
            int *head = &grid->heads.at[head_of(grid, column, row)];
            grid->nodes.at[grid->nodes.count] = (GridNode){*head, item, column, row};
            *head = (int)grid->nodes.count++;
        }
    }
    return true;
}

bool grid_insert(Grid *grid, Bounds bounds) {
    if (!ARRAY_RESERVE(grid->items, grid->items.count + 1) ||
        !place(grid, (int)grid->items.count, bounds))
        return false;
    grid->items.count++;
    return true;
}

static void unchain(Grid *grid, int *link, int item) {
    while (*link >= 0) {
        GridNode *node = &grid->nodes.at[*link];
        if (node->item == item)
            *link = node->next;
        else
            link = &node->next;
    }
}

bool grid_move(Grid *grid, int item, Bounds bounds) {
    Bins bins = bins_of(grid, grid->items.at[item].bounds);
    if (bin_count(bins) > MAX_BINS_PER_ITEM) {
        int *large = grid->large.at;
        while (*large != item) large++;
        *large = grid->large.at[--grid->large.count];
        return place(grid, item, bounds);
    }
    for (int row = bins.first_row; row <= bins.last_row; row++) {
        for (int column = bins.first_column; column <= bins.last_column; column++)
            unchain(grid, &grid->heads.at[head_of(grid, column, row)], item);
    }
    return place(grid, item, bounds);
}

typedef struct {
    const Grid *grid;
    Bounds bounds; // moved back by `image`
    Image image;
    int skip_from, skip_to;
    FoundList *found;
} Query;

static inline bool consider(const Query *q, int index) {
    const GridItem *item = &q->grid->items.at[index];
    if (!bounds_overlap(item->bounds, q->bounds) || (index >= q->skip_from && index < q->skip_to))
        return true;
    return ARRAY_PUSH(*q->found,
                      (Found){index, {item->image.x + q->image.x, item->image.y + q->image.y}});
}

static bool search_bin(const Query *q, Bins bins, int column, int row) {
    const Grid *grid = q->grid;
    for (int i = grid->heads.at[head_of(grid, column, row)]; i >= 0; i = grid->nodes.at[i].next) {
        const GridNode *node = &grid->nodes.at[i];
        const GridItem *item = &grid->items.at[node->item];
        // An item and the query share a block of bins; only the first of them reports it.
        bool first = (node->column == column) & (node->row == row) &
                     ((column == bins.first_column) | (column == item->column)) &
                     ((row == bins.first_row) | (row == item->row));
        if (first && !consider(q, node->item)) return false;
    }
    return true;
}

static bool search(const Query *q) {
    const Grid *grid = q->grid;
    Bins bins = bins_of(grid, q->bounds);
    bool ok = true;
    if (bin_count(bins) > (double)grid->items.count) {
        for (size_t i = 0; ok && i < grid->items.count; i++) ok = consider(q, (int)i);
        return ok;
    }
    for (size_t i = 0; ok && i < grid->large.count; i++) ok = consider(q, grid->large.at[i]);
    for (int row = bins.first_row; row <= bins.last_row; row++) {
        for (int column = bins.first_column; ok && column <= bins.last_column; column++)
            ok = search_bin(q, bins, column, row);
    }
    return ok;
}

static int compare_found(const void *a, const void *b) {
    const Found *p = a, *q = b;
    return p->item != q->item ? p->item - q->item : image_compare(p->image, q->image);
}

static void sort_found(FoundList *found) {
    if (found->count > 16) {
        qsort(found->at, found->count, sizeof(Found), compare_found);
        return;
    }
    for (size_t i = 1; i < found->count; i++) { // the usual handful: qsort would dominate a query
        Found moving = found->at[i];
        size_t j = i;
        for (; j > 0 && compare_found(&found->at[j - 1], &moving) > 0; j--)
            found->at[j] = found->at[j - 1];
        found->at[j] = moving;
    }
}

bool grid_query(const Grid *grid, Bounds bounds, int skip_from, int skip_to, FoundList *found) {
    found->count = 0;
    EACH_IMAGE (walk, &grid->box, grid->all, bounds) {
        Query q = {grid,       bounds_shift(bounds, vec_scale(walk.shift, -1)),
                   walk.image, skip_from,
                   skip_to,    found};
        if (!search(&q)) return false;
    }
    sort_found(found);
    return true;
}

void grid_free(Grid *grid) {
    free(grid->items.at);
    free(grid->nodes.at);
    free(grid->heads.at);
    free(grid->large.at);
}

// The bits of a positive double, read as an integer, rise almost as its logarithm does.
void typical_size_add(TypicalSize *t, double size) {
    int64_t bits;
    memcpy(&bits, &size, sizeof bits);
    t->bits += (double)bits;
    t->count += 1;
}

double typical_size(const TypicalSize *t) {
    if (t->count == 0) return 1;
    int64_t bits = (int64_t)(t->bits / t->count);
    double size;
    memcpy(&size, &bits, sizeof size);
    return size;
}
