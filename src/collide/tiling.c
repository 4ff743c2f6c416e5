#include "collide/tiling.h"

#include <string.h>

#include "collide/renumber.h"
#include "collide/tile_lists.h"

enum {
    TILE_VERTICES = 6144,       // a tile's state and forces then stay in the second-level cache
    VERTICES_PER_THREAD = 2048, // with fewer, starting a thread costs more than it saves
};

static int threads_for(const World *w) {
    return (int)clamp(floor((double)w->vertex_count / VERTICES_PER_THREAD), 1, machine.threads);
}

static bool add_cell(Neighbours *nb, const World *w) {
    int cell = (int)nb->listed.count;
    const Cell *c = &w->cells.at[cell];
    int n = c->n, parts = (n + SECTION_VERTICES - 1) / SECTION_VERTICES,
        each = padded((n + parts - 1) / parts);
    nb->listed.at[nb->listed.count++] = (Listed){c->id, c->first, n, (int)nb->sections.count};
    nb->slack.at[cell] = (Slack){0};
    for (int first = 0; first < n; first += each) {
        if (!ARRAY_PUSH(nb->sections, (Section){.cell = cell,
                                                .first = first,
                                                .count = n - first < each ? n - first : each,
                                                .changed = true,
                                                .range = bounds_empty()}))
            return false;
    }
    return true;
}

static bool resize_tiles(Neighbours *nb, size_t count) {
    if (!ARRAY_RESERVE(nb->tiles, count)) return false;
    while (nb->tiles.count > count) tile_free(&nb->tiles.at[--nb->tiles.count]);
    for (; nb->tiles.count < count; nb->tiles.count++)
        nb->tiles.at[nb->tiles.count] = (Tile){.index = (int)nb->tiles.count};
    return true;
}

static bool reserve(Neighbours *nb, const World *w) {
    while (nb->spares.count < (size_t)nb->threads)
        if (!ARRAY_PUSH(nb->spares, (Tile){0})) return false;
    if (!ARRAY_RESERVE(nb->slack, w->cells.count) || !ARRAY_RESERVE(nb->listed, w->cells.count))
        return false;
    if (nb->reference_capacity >= w->capacity) return true;
    if (!vecs_grow(&nb->reference, (size_t)nb->reference_capacity, (size_t)w->capacity))
        return false;
    nb->reference_capacity = w->capacity;
    return true;
}

bool tiling_make(Neighbours *nb, const World *w) {
    nb->threads = threads_for(w);
    team_limit(&nb->team, nb->threads);
    int per_round = nb->threads * TILE_VERTICES;
    int tiles = nb->threads * ((w->stored + per_round - 1) / per_round);
    if (!resize_tiles(nb, (size_t)tiles) || !reserve(nb, w)) return false;
    nb->sections.count = nb->listed.count = 0;
    for (int i = 0, vertex = 0; i < tiles; i++) {
        int first = (int)nb->listed.count;
        while (vertex < (int64_t)w->stored * (i + 1) / tiles) {
            vertex += padded(w->cells.at[nb->listed.count].n);
            if (!add_cell(nb, w)) return false;
        }
        tile_set_cells(&nb->tiles.at[i], nb, first, (int)nb->listed.count);
    }
    return true;
}

static int end_of_sections(const Neighbours *nb, size_t cell) {
    return cell + 1 < nb->listed.count ? nb->listed.at[cell + 1].section : (int)nb->sections.count;
}

// The cells that stay are at the start of the world's list, in their old order. Returns their
// number.
static size_t match_cells(const Neighbours *nb, const World *w, Renumbering *to) {
    size_t kept = 0;
    for (int i = 0, dropped = 0; (size_t)i < nb->listed.count; i++) {
        Listed was = nb->listed.at[i];
        const Cell *c = kept < w->cells.count ? &w->cells.at[kept] : NULL;
        bool stays = c && c->id == was.id && c->n == was.n;
        to[i] = stays ? (Renumbering){(int)kept++, -dropped, c->first - was.first}
                      : (Renumbering){.cell = -1};
        if (!stays) dropped += end_of_sections(nb, (size_t)i) - was.section;
    }
    return kept;
}

static void move_cell(Neighbours *nb, size_t from, Renumbering to) {
    Listed was = nb->listed.at[from];
    for (int i = was.section, end = end_of_sections(nb, from); i < end; i++) {
        nb->sections.at[i + to.sections] = nb->sections.at[i];
        nb->sections.at[i + to.sections].cell = to.cell;
    }
    VecArray reference = vecs_from(nb->reference, was.first);
    memmove(reference.x + to.vertices, reference.x, (size_t)padded(was.n) * sizeof(double));
    memmove(reference.y + to.vertices, reference.y, (size_t)padded(was.n) * sizeof(double));
    nb->slack.at[to.cell] = nb->slack.at[from];
    nb->listed.at[to.cell] =
        (Listed){was.id, was.first + to.vertices, was.n, was.section + to.sections};
}

static void close_gaps(Neighbours *nb, const Renumbering *to) {
    int tiles = (int)nb->tiles.count, cells = 0, sections = 0;
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1)
    for (int i = 0; i < tiles; i++) SIMD_CALL(tile_renumber)(nb, to, &nb->tiles.at[i]);
    for (Tile *t = nb->tiles.at; t < nb->tiles.at + tiles; t++) {
        for (int i = t->first_cell; i < t->end_cell; i++) {
            if (to[i].cell < 0) continue;
            sections = end_of_sections(nb, (size_t)i) + to[i].sections;
            if (cells++ < i) move_cell(nb, (size_t)i, to[i]);
        }
        t->end_cell = cells;
    }
    nb->listed.count = (size_t)cells, nb->sections.count = (size_t)sections;
}

bool tiling_follow(Neighbours *nb, const World *w, size_t *first_new) {
    Renumbering *to = reserve(nb, w) ? calloc(nb->listed.count + 1, sizeof *to) : NULL;
    if (!to) return false;
    if (match_cells(nb, w, to) < nb->listed.count) close_gaps(nb, to);
    free(to);
    for (size_t i = 0; i < nb->listed.count; i++) {
        if (w->cells.at[i].changed <= nb->layout) continue;
        nb->slack.at[i] = (Slack){0};
        nb->sections.at[nb->listed.at[i].section].changed = true;
    }
    *first_new = nb->sections.count;
    while (nb->listed.count < w->cells.count)
        if (!add_cell(nb, w)) return false;
    nb->tiles.at[nb->tiles.count - 1].end_cell = (int)w->cells.count;
    for (size_t i = 0; i < nb->tiles.count; i++) {
        Tile *t = &nb->tiles.at[i];
        tile_set_cells(t, nb, i > 0 ? t[-1].end_cell : 0, t->end_cell);
    }
    return true;
}

bool tiling_is_even(const Neighbours *nb, const World *w) {
    double mean = (double)w->stored / (double)nb->tiles.count,
           most = lesser(mean + w->stored / (8.0 * nb->threads), 3 * TILE_VERTICES);
    for (size_t i = 0; i < nb->tiles.count; i++) {
        if (nb->tiles.at[i].end_vertex - nb->tiles.at[i].first_vertex > most) return false;
    }
    return nb->threads == threads_for(w) && w->stored > 0;
}
