#include "io/fields.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/records.h"

#define REAL(name, member, ...)                                                                    \
    { name, offsetof(Field, member), AS_DOUBLE, __VA_ARGS__ }
#define WHOLE(name, member, ...)                                                                   \
    { name, offsetof(Field, member), AS_INT, __VA_ARGS__ }

static const Attribute field_attributes[] = {
    WHOLE("id", id, 1, INT_MAX - 1),
    REAL("diffusion", diffusion, 0, 1e60),
    REAL("decay", decay, 0, 1e60),
    REAL("left", held[EDGE_LEFT], -1, 1e60),
    REAL("right", held[EDGE_RIGHT], -1, 1e60),
    REAL("bottom", held[EDGE_BOTTOM], -1, 1e60),
    REAL("top", held[EDGE_TOP], -1, 1e60),
    WHOLE("columns", mesh.columns, 1, MAX_MESH_POINTS),
    WHOLE("rows", mesh.rows, 1, MAX_MESH_POINTS),
    WHOLE("last_wall", mesh.last_wall_id, 0, INT_MAX),
    REAL("origin_x", mesh.box.origin.x, -1e200, 1e200),
    REAL("origin_y", mesh.box.origin.y, -1e200, 1e200),
    REAL("size_x", mesh.box.size.x, 1e-60, 1e60),
    REAL("size_y", mesh.box.size.y, 1e-60, 1e60),
    REAL("shear", mesh.box.shear, -1e9, 1e9),
    {0},
};

static const Attribute clock_attributes[] = {
    {"behind", offsetof(Fields, behind), AS_DOUBLE, 0, 1e200},
    {"urgency", offsetof(Fields, urgency), AS_DOUBLE, 0, 1},
    {"pace", offsetof(Fields, pace), AS_DOUBLE, 0, 1e200},
    {"span", offsetof(Fields, span), AS_DOUBLE, 0, 1e200},
    {"trailing_dt", offsetof(Fields, trailing_dt), AS_DOUBLE, 0, 1e200},
    {"steps", offsetof(Fields, steps), AS_INT, 0, INT_MAX - 1},
    {"wall_speed", offsetof(Fields, wall_speed), AS_DOUBLE, 0, 1e200},
    {0},
};

static const Attribute rate_attributes[] = {
    {"felt_dt", offsetof(Fields, felt_dt), AS_DOUBLE, 0, 1e200},
    {0},
};

static Run values_of(const void *context, size_t owner, int part) {
    (void)part;
    const Field *f = (const Field *)context + owner;
    return (Run){f->values, (size_t)mesh_count(&f->mesh)};
}

static const RunColumn VALUES = {"field.values", values_of, 0};

void fields_save(ArchiveWriter *out, const World *w) {
    const Fields *all = &w->fields;
    if (all->felt_dt > 0) records_save(out, (Records){"rates", (void *)all, 1, 0}, rate_attributes);
    if (all->list.count > 0 || all->behind + all->urgency + all->span + all->pace > 0)
        records_save(out, (Records){"fields", (void *)all, 1, 0}, clock_attributes);
    if (all->list.count == 0) return;
    Buffer names = {0}, flags = {0};
    for (const Field *f = all->list.at; f < all->list.at + all->list.count; f++)
        out->failed |= !buffer_put(&names, f->name, FIELD_NAME_SIZE) ||
                       !buffer_put(&flags, f->mesh.flags, (size_t)mesh_count(&f->mesh));
    records_save(out, RECORDS("field", all->list), field_attributes);
    runs_save(out, VALUES, all->list.at, all->list.count);
    archive_put_bytes(out, "field.names", (Bytes){names.at, names.count});
    archive_put_bytes(out, "field.flags", (Bytes){flags.at, flags.count});
    free(names.at);
    free(flags.at);
}

static bool damaged(Error *err) { return FAIL_DAMAGED(err, "its chemical fields do not add up"); }

static bool add_fields(World *w, Field *given, const Column *names, const Column *flags) {
    size_t used = 0;
    for (size_t i = 0; i < names->count / FIELD_NAME_SIZE; i++) {
        Mesh *m = &given[i].mesh;
        if ((double)m->columns * m->rows > (double)(flags->count - used) ||
            given[i].id > w->last_law_id || (i > 0 && given[i].id <= given[i - 1].id))
            return false;
        memcpy(given[i].name, (const char *)names->data + i * FIELD_NAME_SIZE, FIELD_NAME_SIZE - 1);
        m->box.periodic_x = w->box.periodic_x, m->box.periodic_y = w->box.periodic_y;
        Error unseen;
        Field *f = world_add_field(w, &given[i], &unseen);
        if (!f) return false;
        memcpy(f->mesh.flags, (const uint8_t *)flags->data + used, (size_t)mesh_count(m));
        used += (size_t)mesh_count(m);
        mesh_find_compartments(&f->mesh);
    }
    return used == flags->count;
}

bool fields_load(Archive *archive, World *w, Error *err) {
    size_t count = records_count(archive, "field", field_attributes);
    if (!records_load(archive, (Records){"rates", &w->fields, 1, 0}, rate_attributes, err) ||
        !records_load(archive, (Records){"fields", &w->fields, 1, 0}, clock_attributes, err))
        return false;
    if (count == 0) return true;
    const Column *names = archive_take(archive, "field.names", COLUMN_BYTES),
                 *flags = archive_take(archive, "field.flags", COLUMN_BYTES);
    if (count > MAX_FIELDS || !names || names->count != count * FIELD_NAME_SIZE || !flags ||
        flags->count != runs_length(archive, VALUES.name))
        return damaged(err);
    Field given[MAX_FIELDS] = {0};
    if (!records_load(archive, (Records){"field", given, count, sizeof *given}, field_attributes,
                      err) ||
        !(add_fields(w, given, names, flags) || damaged(err)) ||
        !runs_load(archive, VALUES, w->fields.list.at, count, err))
        return false;
    for (const Field *f = w->fields.list.at; f < w->fields.list.at + count; f++) {
        for (int i = 0; i < mesh_count(&f->mesh); i++) {
            if (f->values[i] < 0 || f->values[i] > MOST_CONCENTRATION) return damaged(err);
        }
    }
    return true;
}

bool fields_check_laws(const World *w, Error *err) {
    for (size_t i = 0; i < w->fields.list.count; i++) {
        const char *name = w->fields.list.at[i].name;
        if (!field_law(w, name, LAW_SOURCE) || !field_law(w, name, LAW_REACTION))
            return damaged(err);
    }
    return true;
}
