#include "io/quantities.h"

#include <stdio.h>
#include <string.h>

#include "io/schema.h"
#include "model/drives.h"

static const Attribute dynamics_attributes[] = {
    {"diffusion", offsetof(Quantity, diffusion), AS_DOUBLE, 0, 1e60},
    {"noise", offsetof(Quantity, noise), AS_DOUBLE, 0, 1e60},
    {0},
};

static bool is_member(int row) {
    return row < BUILT_IN_QUANTITIES && built_in_quantities[row].scope == PER_CELL;
}

// A cell can grow out of the range that it may be given, and a fibre has no rest area. So only
// signs are checked here.
static Attribute attribute_of(const Quantity *q) {
    double least = q->least < 0 ? -1e200 : 0;
    return (Attribute){q->name, q->offset, AS_DOUBLE, least, 1e200};
}

static Run run_of(const void *world, size_t index, int row) {
    const World *w = world;
    const Cell *c = &w->cells.at[index];
    return (Run){cell_values(w, c, row), (size_t)quantity_length(world_quantity(w, row), c)};
}

// An added row goes by its number, since users' names need not suit a field.
static RunColumn column_of(int row, char name[COLUMN_NAME_SIZE]) {
    if (row < BUILT_IN_QUANTITIES) return (RunColumn){built_in_quantities[row].name, run_of, row};
    (void)snprintf(name, COLUMN_NAME_SIZE, "quantity.values.%d", row - BUILT_IN_QUANTITIES);
    return (RunColumn){name, run_of, row};
}

static void save_definitions(ArchiveWriter *out, const World *w) {
    char names[MAX_ADDED_QUANTITIES][QUANTITY_NAME_SIZE] = {{0}};
    if (w->added.count == 0) return;
    for (size_t i = 0; i < w->added.count; i++)
        memcpy(names[i], w->added.at[i].quantity.name, strlen(w->added.at[i].quantity.name));
    archive_put_bytes(out, "quantity.names", (Bytes){names, w->added.count * QUANTITY_NAME_SIZE});
    records_save(out, RECORDS("quantity", w->added), quantity_attributes);
    bool drives = false, moves = false;
    memset(names, 0, sizeof names);
    for (size_t i = 0; i < w->added.count; i++) {
        const Quantity *q = &w->added.at[i].quantity;
        memcpy(names[i], q->drives, strlen(q->drives));
        drives |= q->drives[0] != '\0', moves |= q->diffusion + q->noise > 0;
    }
    if (moves) records_save(out, RECORDS("quantity", w->added), dynamics_attributes);
    if (drives)
        archive_put_bytes(out, "quantity.drives",
                          (Bytes){names, w->added.count * QUANTITY_NAME_SIZE});
}

static bool is_used(const World *w, int row) {
    for (size_t i = 0; i < w->cells.count; i++) {
        if (*cell_values(w, &w->cells.at[i], row) != 0) return true;
    }
    return false;
}

void quantities_save(ArchiveWriter *out, const World *w) {
    save_definitions(out, w);
    for (int row = 0; row < world_quantity_count(w); row++) {
        char name[COLUMN_NAME_SIZE];
        if (!is_member(row))
            runs_save(out, column_of(row, name), w, w->cells.count);
        else if (is_used(w, row))
            records_save(out, RECORDS("cell", w->cells),
                         (Attribute[]){attribute_of(world_quantity(w, row)), {0}});
    }
}

bool quantities_load_members(Archive *archive, Records cells, Error *err) {
    for (int row = 0; is_member(row); row++) {
        Attribute table[] = {attribute_of(&built_in_quantities[row]), {0}};
        if (!records_load(archive, cells, table, err)) return false;
    }
    return true;
}

static bool load_definitions(Archive *archive, World *w, Error *err) {
    Quantity rows[MAX_ADDED_QUANTITIES] = {0};
    const Column *names = archive_take(archive, "quantity.names", COLUMN_BYTES);
    size_t count = names ? names->count / QUANTITY_NAME_SIZE : 0;
    if (count > MAX_ADDED_QUANTITIES) return FAIL_DAMAGED(err, "it has too many quantities");
    Records records = {"quantity", rows, count, sizeof *rows};
    if (!records_load(archive, records, quantity_attributes, err) ||
        !records_load(archive, records, dynamics_attributes, err))
        return false;
    const Column *drives = archive_take(archive, "quantity.drives", COLUMN_BYTES);
    if (drives && drives->count != count * QUANTITY_NAME_SIZE)
        return FAIL_DAMAGED(err, "its quantities do not add up");
    for (size_t i = 0; i < count; i++) {
        char name[COLUMN_NAME_SIZE];
        Error unseen;
        size_t values = rows[i].scope == PER_CELL ? w->cells.count : (size_t)w->vertex_count;
        memcpy(rows[i].name, (const char *)names->data + i * QUANTITY_NAME_SIZE,
               QUANTITY_NAME_SIZE - 1);
        if (drives)
            memcpy(rows[i].drives, (const char *)drives->data + i * QUANTITY_NAME_SIZE,
                   QUANTITY_NAME_SIZE - 1);
        if ((rows[i].drives[0] && !drive_is_possible(rows[i].scope, rows[i].drives)) ||
            (rows[i].diffusion > 0 && rows[i].scope == PER_CELL) ||
            runs_length(archive, column_of(world_quantity_count(w), name).name) != values ||
            world_add_quantity(w, &rows[i], &unseen) < 0)
            return FAIL_DAMAGED(err, "its quantities do not add up");
    }
    return true;
}

bool quantities_load_arrays(Archive *archive, World *w, Error *err) {
    if (!load_definitions(archive, w, err)) return false;
    for (int row = 0; row < world_quantity_count(w); row++) {
        char name[COLUMN_NAME_SIZE];
        if (!is_member(row) && !runs_load(archive, column_of(row, name), w, w->cells.count, err))
            return false;
    }
    return true;
}
