#include "model/fields.h"

#include <stdlib.h>
#include <string.h>

#include "model/storage.h"
#include "model/variable.h"

const char *const field_suffixes[PART_DY + 1] = {"", "_dx", "_dy"};

bool field_open(Field *f) {
    f->values = doubles_new((size_t)mesh_count(&f->mesh));
    return mesh_open(&f->mesh) && f->values;
}

void field_free(Field *f) {
    mesh_free(&f->mesh);
    free(f->values);
    f->values = NULL;
}

void fields_free(Fields *fields) {
    for (size_t i = 0; i < fields->list.count; i++) field_free(&fields->list.at[i]);
    free(fields->list.at);
}

static bool check_name(const World *w, const char *name, Error *err) {
    for (int part = 0; part <= PART_DY; part++) {
        Error read;
        error_format(&read, "%s%s", name, field_suffixes[part]);
        if (variable_name_is_taken(read.text) || world_find_quantity(w, read.text) >= 0 ||
            world_find_reading(w, read.text) >= 0)
            return FAIL(err, "the name '%s' has a meaning already; choose another", read.text);
    }
    return true;
}

static bool check_size(const World *w, const Mesh *m, Error *err) {
    double points = (double)m->columns * m->rows;
    if (w->fields.list.count == MAX_FIELDS)
        return FAIL(err, "a world holds at most %d fields", MAX_FIELDS);
    if (points > MAX_MESH_POINTS)
        return FAIL(err, "a field has at most %d points; make its 'spacing' larger",
                    MAX_MESH_POINTS);
    for (size_t i = 0; i < w->fields.list.count; i++)
        points += mesh_count(&w->fields.list.at[i].mesh);
    return points * FIELD_DOUBLES * sizeof(double) < memory_installed() / 2 ||
           FAIL(err, "there is not enough memory for fields of %.0f points; make 'spacing' larger",
                points);
}

static bool check_edges(const Box *box, const double *held, Error *err) {
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (held[edge] >= 0 && (edge <= EDGE_RIGHT ? box->periodic_x : box->periodic_y))
            return FAIL(err, "'edges' cannot hold the %s edge, as the box is periodic there",
                        edge_names[edge]);
    }
    return true;
}

Field *world_add_field(World *w, const Field *like, Error *err) {
    if (!check_name(w, like->name, err) || !check_size(w, &like->mesh, err) ||
        !check_edges(&w->box, like->held, err))
        return NULL;
    Field f = *like;
    if (!field_open(&f) || !ARRAY_PUSH(w->fields.list, f)) {
        field_free(&f);
        (void)FAIL_MEMORY(err);
        return NULL;
    }
    w->revision.terms++;
    w->revision.laws++;
    return &w->fields.list.at[w->fields.list.count - 1];
}

static const Law *reader_of(const World *w, const Field *field) {
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        if (law_is_of_field(law->kind) && strcmp(law->name, field->name) == 0) continue;
        for (int k = 0; k < law->symbol_count; k++) {
            Variable v;
            if (variable_find(w, law->site, law->kind, law->symbols[k].name, &v) &&
                variable_is_field(v.what) && &w->fields.list.at[v.row / FIELD_PARTS] == field)
                return law;
        }
    }
    return NULL;
}

bool world_remove_field(World *w, Field *field, Error *err) {
    const Law *reader = reader_of(w, field);
    if (reader)
        return FAIL(err, "the %s '%s' reads the field '%s'; take that away first",
                    law_titles[reader->kind], reader->name, field->name);
    for (LawKind kind = LAW_SOURCE; kind <= LAW_REACTION; kind++) {
        Law *own = field_law(w, field->name, kind);
        if (own) world_remove_law(w, own);
    }
    field_free(field);
    w->revision.terms++;
    Field *end = w->fields.list.at + --w->fields.list.count;
    memmove(field, field + 1, (size_t)(end - field) * sizeof *field);
    if (w->fields.list.count == 0)
        w->fields = (Fields){w->fields.list, .felt_dt = w->fields.felt_dt};
    w->revision.laws++;
    return true;
}

Field *world_field(const World *w, int id) {
    for (size_t i = 0; i < w->fields.list.count; i++) {
        if (w->fields.list.at[i].id == id) return &w->fields.list.at[i];
    }
    return NULL;
}

int world_find_reading(const World *w, const char *name) {
    for (int i = 0; i < (int)w->fields.list.count; i++) {
        size_t length = strlen(w->fields.list.at[i].name);
        if (strncmp(name, w->fields.list.at[i].name, length) != 0) continue;
        for (int part = 0; part <= PART_DY; part++) {
            if (strcmp(name + length, field_suffixes[part]) == 0) return i * FIELD_PARTS + part;
        }
    }
    return -1;
}

int world_find_field(const World *w, const char *name) {
    int reading = world_find_reading(w, name);
    return reading >= 0 && reading % FIELD_PARTS == PART_VALUE ? reading / FIELD_PARTS : -1;
}

Law *field_law(const World *w, const char *name, LawKind kind) {
    for (size_t i = 0; i < w->laws.count; i++) {
        if (w->laws.at[i].kind == kind && strcmp(w->laws.at[i].name, name) == 0)
            return &w->laws.at[i];
    }
    return NULL;
}

// Nothing is known of its pace now, so it catches up after the very next step.
void world_field_changed(World *w) {
    w->fields.pace = 1e100;
    w->revision.state++;
}

// From the last points out to a held edge, the value goes over to the one that is held.
static double towards_edges(const Field *f, const Box *box, const Stencil *s, Vec p, double value) {
    Vec part = {(p.x - box->origin.x) / box->size.x, (p.y - box->origin.y) / box->size.y};
    const double inside[BOX_EDGES] = {part.x * f->mesh.columns, (1 - part.x) * f->mesh.columns,
                                      part.y * f->mesh.rows, (1 - part.y) * f->mesh.rows};
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (f->held[edge] < 0 || inside[edge] >= 0.5) continue;
        double open = 0;
        for (int k = 0; k < 4; k++)
            open += f->mesh.flags[s->points[k]] & 1 << edge ? 0 : s->weights[k];
        value += lesser(open * lesser(1 - 2 * inside[edge], 1), 1) * (f->held[edge] - value);
    }
    return value;
}

static double value_at(const Field *f, const World *w, Vec p) {
    Stencil s = mesh_stencil(&f->mesh, w, p);
    double value = 0;
    for (int k = 0; k < 4; k++) value += s.weights[k] * f->values[s.points[k]];
    return w->box.periodic_x && w->box.periodic_y ? value : towards_edges(f, &w->box, &s, p, value);
}

// A difference over one spacing, which stops short at an edge of the box and keeps to this side of
// a wall.
static double slope_at(const Field *f, const World *w, Vec p, bool along_x) {
    const Box *box = &w->box;
    Vec axis = {along_x, !along_x};
    double size = vec_dot(box->size, axis), from_edge = vec_dot(vec_sub(p, box->origin), axis),
           half = size / (along_x ? f->mesh.columns : f->mesh.rows) / 2, ends[2] = {-half, half};
    bool beside_wall = f->mesh.walled && mesh_stencil(&f->mesh, w, p).beside_wall;
    for (int k = 0; k < 2; k++) {
        if (!(along_x ? box->periodic_x : box->periodic_y))
            ends[k] = clamp(ends[k], -from_edge, size - from_edge);
        if (beside_wall && walls_block(w, p, vec_scale(axis, ends[k]))) ends[k] = 0;
    }
    if (!(ends[1] > ends[0])) return 0;
    return (value_at(f, w, vec_step(p, ends[1], axis)) -
            value_at(f, w, vec_step(p, ends[0], axis))) /
           (ends[1] - ends[0]);
}

double field_read(const Field *f, const World *w, Vec p, FieldPart part) {
    if (part >= PART_X) return part == PART_X ? p.x : p.y;
    return part == PART_VALUE ? value_at(f, w, p) : slope_at(f, w, p, part == PART_DX);
}

double field_total(const Field *f) {
    double sum = 0, lost = 0;
    for (int i = 0; i < mesh_count(&f->mesh); i++) {
        double term = f->values[i] + lost, next = sum + term;
        lost = term - (next - sum), sum = next;
    }
    Vec h = mesh_spacing(&f->mesh);
    return sum * h.x * h.y;
}

double field_most(const Field *f) {
    double most = 0;
    for (int edge = 0; edge < BOX_EDGES; edge++) most = greater(most, f->held[edge]);
    for (int i = 0; i < mesh_count(&f->mesh); i++) most = greater(most, f->values[i]);
    return most;
}
