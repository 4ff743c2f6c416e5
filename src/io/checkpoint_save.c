#include <stdlib.h>

#include "io/checkpoint.h"
#include "io/fields.h"
#include "io/fluid.h"
#include "io/laws.h"
#include "io/multistep.h"
#include "io/quantities.h"
#include "io/schema.h"
#include "io/states.h"
#include "io/walls.h"

static void save_runs(ArchiveWriter *out, const RunColumn *columns, const void *context,
                      size_t owners) {
    for (; columns->name; columns++) runs_save(out, *columns, context, owners);
}

// Shapes are numbered in order of first use, and each is saved once.
static bool save_cells(ArchiveWriter *out, const World *w) {
    ARRAY(CellLinks) links = {0};
    ARRAY(Shape *) shapes = {0};
    ARRAY(Shape) copies = {0};
    bool ok = true;
    for (size_t i = 0; i < w->cells.count; i++) w->cells.at[i].shape->number = -1;
    for (size_t i = 0; ok && i < w->cells.count; i++) {
        Shape *shape = w->cells.at[i].shape;
        if (shape->number < 0) {
            shape->number = (int)shapes.count;
            // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
            ok = ARRAY_PUSH(shapes, shape) && ARRAY_PUSH(copies, *shape);
        }
        ok = ok && ARRAY_PUSH(links, (CellLinks){shape->number});
    }
    if (ok) {
        records_save(out, RECORDS("shape", copies), shape_attributes);
        save_runs(out, outline_columns, shapes.at, shapes.count);
        records_save(out, RECORDS("cell", w->cells), cell_attributes);
        records_save(out, RECORDS("cell", links), link_attributes);
        quantities_save(out, w);
    }
    free(links.at);
    free(shapes.at);
    free(copies.at);
    return ok;
}

// A byte for each id that was ever given, so that no file can claim more ids than it pays for.
static bool save_ids(ArchiveWriter *out, const World *w) {
    uint8_t *alive = malloc(w->slots.count + 1);
    if (!alive) return false;
    for (size_t i = 0; i < w->slots.count; i++) alive[i] = w->slots.at[i] >= 0;
    archive_put_bytes(out, "ids", (Bytes){alive, w->slots.count});
    free(alive);
    return true;
}

static bool save_bodies(ArchiveWriter *out, const World *w) {
    Buffer labels = {0};
    bool ok = true;
    for (int i = 0; ok && i < world_body_count(w); i++)
        ok = buffer_put(&labels, world_body(w, i)->label, BODY_LABEL_SIZE);
    if (ok) {
        records_save(out, RECORDS("wall", w->walls), body_attributes);
        records_save(out, RECORDS("wall", w->walls), wall_attributes);
        walls_save(out, w);
        records_save(out, RECORDS("group", w->groups), body_attributes);
        archive_put_bytes(out, "labels", (Bytes){labels.at, labels.count});
    }
    free(labels.at);
    return ok;
}

static bool save_anchors(ArchiveWriter *out, const World *w) {
    ARRAY(AnchorRecord) anchors = {0};
    bool ok = true;
    for (size_t i = 0; i < w->cells.count; i++) {
        const AnchorList *list = w->cells.at[i].history;
        for (int k = 0; list && k < w->cells.at[i].n; k++) {
            for (const Anchor *anchor = &list->first[k]; anchor && anchor->other;
                 anchor = anchor_after(list, anchor))
                ok = ok && ARRAY_PUSH(anchors, (AnchorRecord){(int)i, k, *anchor});
        }
    }
    records_save(out, RECORDS("grip", anchors), anchor_attributes);
    free(anchors.at);
    return ok;
}

bool checkpoint_encode(const World *w, Bytes extra, bool compress, Buffer *file, Error *err) {
    ArchiveWriter out;
    archive_begin(&out, compress);
    records_save(&out, (Records){"world", (void *)w, 1, 0}, world_attributes);
    if (!save_ids(&out, w) || !save_cells(&out, w) || !save_bodies(&out, w) ||
        !save_anchors(&out, w))
        out.failed = true;
    records_save(&out, RECORDS("affinity", w->affinities), affinity_attributes);
    records_save(&out, RECORDS("film", w->films), film_attributes);
    records_save(&out, RECORDS("hold", w->holds), hold_attributes);
    records_save(&out, RECORDS("budget", w->books.budgets), budget_attributes);
    if (w->books.budgets.count > 0)
        records_save(&out, (Records){"books", (void *)&w->books, 1, 0}, books_attributes);
    fields_save(&out, w);
    fluid_save(&out, w);
    states_save(&out, w);
    laws_save(&out, w);
    bonds_save(&out, w);
    multistep_save(&out, w);
    save_runs(&out, node_columns, &w->flow, 1);
    archive_put_bytes(&out, "script", extra);
    return archive_end(&out, file, err);
}
