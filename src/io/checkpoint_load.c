// Nothing in a file is trusted: every size is checked against data that is really there before
// memory is taken for it, and every index before it is used.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/checkpoint.h"
#include "io/fields.h"
#include "io/fluid.h"
#include "io/laws.h"
#include "io/migrate.h"
#include "io/multistep.h"
#include "io/quantities.h"
#include "io/schema.h"
#include "io/states.h"
#include "io/walls.h"
#include "model/nesting.h"

typedef struct {
    Archive archive;
    World *world;
    Error *err;
    ARRAY(Shape) shape_records;
    ARRAY(Shape *) shapes;
    ARRAY(Cell) cells;
    ARRAY(CellLinks) links;
    ARRAY(AnchorRecord) anchors;
} Loader;

// Makes an empty array hold `length` zeroed items.
#define ZEROED(l, array, length)                                                                   \
    (((array).at = calloc((length) + 1, sizeof *(array).at))                                       \
         ? ((array).count = (array).capacity = (length), true)                                     \
         : FAIL_MEMORY((l)->err))

static bool load_runs(Loader *l, const RunColumn *columns, const void *context, size_t owners) {
    for (; columns->name; columns++) {
        if (!runs_load(&l->archive, *columns, context, owners, l->err)) return false;
    }
    return true;
}

static bool damaged(Loader *l, const char *what) {
    return FAIL_DAMAGED(l->err, "its %s do not add up", what);
}

static bool load_shapes(Loader *l) {
    size_t count = records_count(&l->archive, "shape", shape_attributes),
           left = runs_length(&l->archive, outline_columns->name);
    if (count > left / MIN_VERTICES) return damaged(l, "shapes");
    if (!ZEROED(l, l->shape_records, count) ||
        !ZEROED(l, l->shapes, count) || // NOLINT(bugprone-sizeof-expression)
        !records_load(&l->archive, RECORDS("shape", l->shape_records), shape_attributes, l->err))
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t n = (size_t)l->shape_records.at[i].n;
        if (n > left) return damaged(l, "shapes");
        left -= n;
        if (!(l->shapes.at[i] = shape_blank((int)n, l->shape_records.at[i].open)))
            return FAIL_MEMORY(l->err);
    }
    if (!load_runs(l, outline_columns, l->shapes.at, count)) return false;
    for (size_t i = 0; i < count; i++) {
        Shape *shape = l->shapes.at[i];
        shape_measure(shape);
        shape->center = l->shape_records.at[i].center;
        shape->rest_area = l->shape_records.at[i].rest_area;
        if (!(shape->shortest_edge > 0 && shape->radius < 1e100) ||
            shape->open == (shape->rest_area > 0))
            return damaged(l, "shapes");
    }
    return true;
}

static bool add_cell(Loader *l, Cell cell) {
    World *w = l->world;
    if (!world_reserve(w, 1, cell.n, l->err)) return false;
    if (cell.pushed && !world_reserve_pushes(w)) return FAIL_MEMORY(l->err);
    shape_retain(cell.shape);
    Cell *added = world_append(w, cell);
    added->id = cell.id;
    added->unchecked = cell.unchecked;
    return true;
}

static bool load_cells(Loader *l) {
    size_t count = records_count(&l->archive, "cell", cell_attributes),
           left = runs_length(&l->archive, "vertex.x");
    if (count > left / MIN_VERTICES) return damaged(l, "cells");
    if (!ZEROED(l, l->cells, count) || !ZEROED(l, l->links, count) ||
        !records_load(&l->archive, RECORDS("cell", l->cells), cell_attributes, l->err) ||
        !quantities_load_members(&l->archive, RECORDS("cell", l->cells), l->err) ||
        !records_load(&l->archive, RECORDS("cell", l->links), link_attributes, l->err))
        return false;
    size_t stored = 0;
    for (size_t i = 0; i < count; i++) {
        Cell *c = &l->cells.at[i];
        if ((size_t)l->links.at[i].shape >= l->shapes.count) return damaged(l, "cells");
        c->shape = l->shapes.at[l->links.at[i].shape];
        c->n = c->shape->n, c->open = c->shape->open;
        if ((size_t)c->n > left || c->window.kept_from > c->n || c->window.left_out_to > c->n)
            return damaged(l, "cells");
        left -= (size_t)c->n;
        stored += (size_t)padded(c->n);
    }
    if (!world_admits(l->world, (double)count,
                      count ? (int)(runs_length(&l->archive, "vertex.x") / count) : 0, l->err))
        return false;
    if (!world_reserve_vertices(l->world, stored)) return FAIL_MEMORY(l->err);
    for (size_t i = 0; i < count; i++) {
        if (!add_cell(l, l->cells.at[i])) return false;
    }
    return quantities_load_arrays(&l->archive, l->world, l->err);
}

static bool load_ids(Loader *l) {
    World *w = l->world;
    const Column *ids = archive_take(&l->archive, "ids", COLUMN_BYTES);
    if (!ids || ids->count > INT_MAX) return damaged(l, "ids");
    if (!ARRAY_RESERVE(w->slots, ids->count)) return FAIL_MEMORY(l->err);
    w->slots.count = ids->count;
    for (size_t i = 0; i < ids->count; i++) w->slots.at[i] = -1;
    for (size_t i = 0; i < w->cells.count; i++) {
        size_t slot = (size_t)w->cells.at[i].id - 1;
        if (slot >= ids->count || w->slots.at[slot] >= 0) return damaged(l, "ids");
        w->slots.at[slot] = (int)i;
    }
    return nesting_restore(w) || damaged(l, "hosts");
}

static bool load_bodies(Loader *l) {
    World *w = l->world;
    size_t walls = records_count(&l->archive, "wall", body_attributes),
           groups = records_count(&l->archive, "group", body_attributes);
    const Column *labels = archive_take(&l->archive, "labels", COLUMN_BYTES);
    if (!labels || labels->count != (walls + groups) * BODY_LABEL_SIZE || labels->count > INT_MAX)
        return damaged(l, "bodies");
    if (!ZEROED(l, w->walls, walls) || !ZEROED(l, w->groups, groups) ||
        !records_load(&l->archive, RECORDS("wall", w->walls), body_attributes, l->err) ||
        !records_load(&l->archive, RECORDS("wall", w->walls), wall_attributes, l->err) ||
        !records_load(&l->archive, RECORDS("group", w->groups), body_attributes, l->err))
        return false;
    for (size_t i = 0; i < walls + groups; i++) {
        Body *b = world_body(w, (int)i);
        memcpy(b->label, (const char *)labels->data + i * BODY_LABEL_SIZE, BODY_LABEL_SIZE - 1);
        if (b->id > (i < walls ? w->last_wall_id : w->last_group_id) ||
            (i != 0 && i != walls && b->id <= world_body(w, (int)i - 1)->id))
            return damaged(l, "bodies");
    }
    return walls_load(&l->archive, w, l->err);
}

static bool load_holds(Loader *l) {
    World *w = l->world;
    size_t count = records_count(&l->archive, "hold", hold_attributes);
    if (!ZEROED(l, w->holds, count) ||
        !records_load(&l->archive, RECORDS("hold", w->holds), hold_attributes, l->err))
        return false;
    for (const Hold *h = w->holds.at; h && h < w->holds.at + count; h++) {
        if (hold_find(w, h->cell, h->other) != h || !hold_find(w, h->other, h->cell))
            return damaged(l, "junctions");
    }
    return true;
}

static bool load_surfaces(Loader *l) {
    World *w = l->world;
    size_t anchors = records_count(&l->archive, "grip", anchor_attributes),
           affinities = records_count(&l->archive, "affinity", affinity_attributes),
           films = records_count(&l->archive, "film", film_attributes);
    if (!load_holds(l) || !ZEROED(l, w->films, films) ||
        !records_load(&l->archive, RECORDS("film", w->films), film_attributes, l->err) ||
        !ZEROED(l, l->anchors, anchors) || !ZEROED(l, w->affinities, affinities) ||
        !records_load(&l->archive, RECORDS("grip", l->anchors), anchor_attributes, l->err) ||
        !records_load(&l->archive, RECORDS("affinity", w->affinities), affinity_attributes, l->err))
        return false;
    for (size_t i = 0; i < anchors; i++) {
        AnchorRecord r = l->anchors.at[i];
        if ((size_t)r.cell >= w->cells.count || r.vertex >= w->cells.at[r.cell].n ||
            r.anchor.other == 0)
            return damaged(l, "friction contacts");
        Cell *c = &w->cells.at[r.cell];
        if (!c->history) c->history = anchors_new(c->n);
        if (!c->history || !anchors_put(c->history, r.vertex, r.anchor)) return FAIL_MEMORY(l->err);
    }
    return true;
}

static bool load_books(Loader *l) {
    Books *books = &l->world->books;
    size_t count = records_count(&l->archive, "budget", budget_attributes);
    return count == 0 ||
           (ZEROED(l, books->budgets, count) &&
            records_load(&l->archive, RECORDS("budget", books->budgets), budget_attributes,
                         l->err) &&
            records_load(&l->archive, (Records){"books", books, 1, 0}, books_attributes, l->err));
}

static bool load_flow(Loader *l) {
    Flow *flow = &l->world->flow;
    size_t nodes = flow_node_count(flow);
    if (2 * nodes != runs_length(&l->archive, node_columns->name) ||
        (nodes > 0 && (flow->columns < 2 || flow->rows < 2)))
        return damaged(l, "flow's nodes");
    if (nodes > 0 && !(flow->nodes = calloc(nodes, sizeof(Vec)))) return FAIL_MEMORY(l->err);
    return load_runs(l, node_columns, flow, 1);
}

static bool check_cells(Loader *l) {
    const World *w = l->world;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        Bounds bounds =
            bounds_grow(ring_bounds(&ring), greater(c->material.thickness, cell_mean_edge(c)));
        Error unseen;
        const Material *m = &c->material;
        if (!material_check(m, &unseen) ||
            (c->open ? m->drop || m->k_area > 0 : !(c->rest_area >= 1e-200)) ||
            (m->habits.longest > 0 && !(m->habits.shortest > 0)) ||
            (!m->drop && (m->habits.coalesces || m->habits.pinches_off || material_slides(m))) ||
            !box_admits(&w->box, bounds_scaled(bounds, 0.25)) ||
            !(bounds_reach(bounds, (Vec){0, 0}) < 1e100) ||
            (c->group && world_group_index(w, c->group) < 0))
            return damaged(l, "cells");
    }
    return true;
}

static bool check_understood(Loader *l) {
    for (size_t i = 0; i < l->archive.count; i++) {
        if (!l->archive.at[i].taken)
            return FAIL(l->err,
                        "it has the field '%s', which this Squishy does not know; use a newer one",
                        l->archive.at[i].name);
    }
    return true;
}

static bool load(Loader *l, Buffer *extra) {
    World *w = l->world;
    *w = world_empty((Box){0});
    // Adding cells disturbs the world's own counters, so those come after.
    if (!load_shapes(l) || !load_cells(l) || !load_ids(l) ||
        !records_load(&l->archive, (Records){"world", w, 1, 0}, world_attributes, l->err))
        return false;
    const Column *script = archive_take(&l->archive, "script", COLUMN_BYTES);
    return load_bodies(l) && load_surfaces(l) && load_flow(l) && load_books(l) && check_cells(l) &&
           fluid_load(&l->archive, w, l->err) && fields_load(&l->archive, w, l->err) &&
           states_load(&l->archive, w, l->err) && laws_load(&l->archive, w, l->err) &&
           fields_check_laws(w, l->err) && bonds_load(&l->archive, w, l->err) &&
           multistep_load(&l->archive, w, l->err) && check_understood(l) &&
           (!script || buffer_put(extra, script->data, script->count) || FAIL_MEMORY(l->err));
}

bool checkpoint_decode(Bytes file, World *w, Buffer *extra, Error *err) {
    Loader l = {.world = w, .err = err};
    bool ok = archive_read(&l.archive, file, err) && load(&l, extra) &&
              (migrate(w, archive_version(file)) || FAIL_MEMORY(err));
    archive_free(&l.archive);
    for (size_t i = 0; i < l.shapes.count; i++) shape_release(l.shapes.at[i]);
    void *scratch[] = {l.shape_records.at, l.shapes.at, l.cells.at, l.links.at, l.anchors.at};
    for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++) free(scratch[i]);
    return ok;
}

static bool read_checked(FILE *stream, size_t size, Buffer *file, Error *err) {
    uint8_t start[64];
    size_t got = fread(start, 1, sizeof start, stream);
    if (!archive_check_header((Bytes){start, got}, size, err)) return false;
    if (!ARRAY_RESERVE(*file, size) || !buffer_put(file, start, got)) return FAIL_MEMORY(err);
    if (size > got) file->count += fread(file->at + got, 1, size - got, stream);
    return !ferror(stream) || FAIL(err, "%s", strerror(errno));
}

bool checkpoint_read(const char *path, Buffer *file, Error *err) {
    struct stat found;
    if (stat(path, &found) != 0) return FAIL(err, "%s", strerror(errno));
    if (!S_ISREG(found.st_mode)) return FAIL(err, "it is not an ordinary file");
    FILE *stream = fopen(path, "rb");
    if (!stream) return FAIL(err, "%s", strerror(errno));
    bool ok = read_checked(stream, (size_t)found.st_size, file, err);
    (void)fclose(stream);
    return ok;
}
