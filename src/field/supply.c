#include "field/supply.h"

#include <string.h>

#include "law/batch.h"

enum { MAX_LAYERS = 64 };

// The space has these arrays, then the inputs, and then the registers.
enum { KEEP, RATE, LOSS, FIRST_INPUT };

static void drop_laws(Supplier *s) {
    for (int i = 0; i < MAX_FIELDS; i++) {
        compiled_law_free(&s->sources[i]);
        compiled_law_free(&s->reactions[i]);
        s->sources[i] = s->reactions[i] = (CompiledLaw){0};
        s->has_source[i] = s->has_reaction[i] = s->touched[i] = false;
    }
    free(s->space);
    s->space = NULL, s->compiled = 0;
}

void supplier_free(Supplier *s) {
    drop_laws(s);
    for (int i = 0; i < MAX_FIELDS; i++) {
        free(s->footprints[i].shares.at);
        free(s->footprints[i].first.at);
    }
    laws_free(&s->measured);
}

static bool is_zero(const Law *law) {
    Node result = law->nodes[law->results[0]];
    return result.op == OP_CONSTANT && result.value == 0;
}

static void note_needs(Supplier *s, const CompiledLaw *source) {
    s->touched[source->row] = s->measured.reads[V_CELL_X] = true;
    for (size_t k = 0; k < source->inputs.count; k++) {
        Variable v = source->inputs.at[k];
        s->measured.reads[v.what] = true;
        if (v.what == V_CELL_FIELD) s->touched[v.row / FIELD_PARTS] = true;
    }
}

static bool compile(Supplier *s, const World *w, Error *err) {
    drop_laws(s);
    memset(s->measured.reads, 0, sizeof s->measured.reads);
    size_t arrays = 0;
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        if (!law_is_of_field(law->kind) || is_zero(law)) continue;
        int index = world_find_field(w, law->name);
        bool source = law->kind == LAW_SOURCE;
        CompiledLaw *out = &(source ? s->sources : s->reactions)[index];
        if (!law_compile(out, w, law, err)) return false;
        (source ? s->has_source : s->has_reaction)[index] = true;
        if (source) note_needs(s, out);
        size_t own = out->inputs.count + (size_t)out->step.registers;
        arrays = own > arrays ? own : arrays;
    }
    if (!(s->space = doubles_new((FIRST_INPUT + arrays) * PROGRAM_BLOCK))) return FAIL_MEMORY(err);
    s->compiled = w->revision.laws;
    return true;
}

static bool add_sample(Footprints *f, const World *w, const Mesh *m, Vec p, double weight) {
    if (!ARRAY_RESERVE(f->shares, f->shares.count + 4)) return false;
    Stencil s = mesh_stencil(m, w, p);
    for (int corner = 0; corner < 4; corner++) {
        if (!(m->flags[s.points[corner]] & IN_SOLID))
            f->shares.at[f->shares.count++] = (Share){s.points[corner], weight * s.weights[corner]};
    }
    return true;
}

// Samples the outline, shrunk towards the centre, about once in each spacing. Each sample weighs as
// the area that it stands for.
static bool add_layer(Footprints *f, const World *w, const Mesh *m, const Ring *ring, Vec center,
                      double scale, int count) {
    for (int k = 0; k < count; k++) {
        double along = (double)k * ring->n / count;
        int edge = (int)along;
        Vec side = ring_edge(ring, edge),
            arm = vec_sub(vec_step(ring_point(ring, edge), along - edge, side), center);
        double area = scale * greater(vec_cross(arm, side), 1e-12 * vec_dot(side, side)) / count;
        if (!add_sample(f, w, m, vec_step(center, scale, arm), area)) return false;
    }
    return true;
}

// A fibre is sampled along its length, about once in each spacing.
static bool add_chain(Footprints *f, const World *w, const Mesh *m, const Ring *ring, double h) {
    for (int edge = 0; edge < ring_edge_count(ring); edge++) {
        Vec side = ring_edge(ring, edge);
        int count = (int)clamp(vec_length(side) / h + 0.5, 1, MAX_LAYERS);
        for (int k = 0; k < count; k++) {
            Vec p = vec_step(ring_point(ring, edge), (k + 0.5) / count, side);
            if (!add_sample(f, w, m, p, vec_length(side) / count)) return false;
        }
    }
    return true;
}

static bool find_footprints(Footprints *f, const World *w, const Mesh *m, const Vec *centers) {
    if (!ARRAY_RESERVE(f->first, w->cells.count + 1)) return false;
    Vec h = mesh_spacing(m);
    f->first.at[0] = f->shares.count = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        double radius = cell_mean_edge(c) * c->n / (2 * PI * lesser(h.x, h.y)), sum = 0;
        int layers = c->open ? 0 : (int)clamp(radius + 0.5, 1, MAX_LAYERS);
        if (c->open && !add_chain(f, w, m, &ring, lesser(h.x, h.y))) return false;
        for (int layer = 0; layer < layers; layer++) {
            if (!add_layer(f, w, m, &ring, centers[i], (layer + 0.5) / layers, 4 + 6 * layer))
                return false;
        }
        f->first.at[i + 1] = f->shares.count;
        for (size_t k = f->first.at[i]; k < f->shares.count; k++) sum += f->shares.at[k].weight;
        for (size_t k = f->first.at[i]; sum > 0 && k < f->shares.count; k++)
            f->shares.at[k].weight /= sum;
    }
    return true;
}

bool supplier_prepare(Supplier *s, const World *w, const Field *fields, Error *err) {
    if (s->compiled != w->revision.laws && !compile(s, w, err)) return false;
    LawSet *set = &s->measured;
    if (!set->reads[V_CELL_X]) return true;
    if (!ARRAY_RESERVE(set->cells, w->cells.count) || !ARRAY_RESERVE(set->centers, w->cells.count))
        return FAIL_MEMORY(err);
    SIMD_CALL(law_cells_measure)(set, w, &(Tile){.end_cell = (int)w->cells.count});
    for (size_t i = 0; i < w->fields.list.count; i++) {
        if (s->touched[i] &&
            !find_footprints(&s->footprints[i], w, &fields[i].mesh, set->centers.at))
            return FAIL_MEMORY(err);
    }
    return true;
}

// One law at work on a block of cells or points.
typedef struct {
    const Supplier *supplier;
    const World *world;
    const Field *fields;
    const CompiledLaw *law;
    double time;
    int first, count;
} Pass;

static double *array(const Pass *p, size_t which) {
    return p->supplier->space + which * PROGRAM_BLOCK;
}

static double of_cell(const Pass *p, Variable v, int cell) {
    const Supplier *s = p->supplier;
    if (v.what != V_CELL_FIELD)
        return whole_cell_variable(&s->measured, p->world, &p->world->cells.at[cell], v);
    const Field *field = &p->fields[v.row / FIELD_PARTS];
    FieldPart part = (FieldPart)(v.row % FIELD_PARTS);
    if (part != PART_VALUE) return field_read(field, p->world, s->measured.centers.at[cell], part);
    const Footprints *f = &s->footprints[v.row / FIELD_PARTS];
    double mean = 0;
    for (size_t k = f->first.at[cell]; k < f->first.at[cell + 1]; k++)
        mean += f->shares.at[k].weight * field->values[f->shares.at[k].point];
    return mean;
}

static Vec place_of(const Pass *p, int point) {
    const Mesh *m = &p->fields[p->law->row].mesh;
    return mesh_point(m, point % m->columns, point / m->columns);
}

static double of_point(const Pass *p, Variable v, int point) {
    if (v.what != V_FIELD) return v.what == V_X ? place_of(p, point).x : place_of(p, point).y;
    return field_read(&p->fields[v.row / FIELD_PARTS], p->world, place_of(p, point),
                      (FieldPart)(v.row % FIELD_PARTS));
}

static const double *read_input(const Pass *p, Variable v, double *room) {
    if (v.what == V_FIELD && v.row % FIELD_PARTS == PART_VALUE) {
        const Field *read = &p->fields[v.row / FIELD_PARTS], *own = &p->fields[p->law->row];
        if (read->mesh.columns == own->mesh.columns && read->mesh.rows == own->mesh.rows)
            return read->values + p->first;
    }
    for (int i = 0; i < p->count; i++)
        room[i] = v.what == V_TIME             ? p->time
                  : p->law->kind == LAW_SOURCE ? of_cell(p, v, p->first + i)
                                               : of_point(p, v, p->first + i);
    return room;
}

static bool refuse(const Pass *p, const double *const *inputs, int i, Error *err) {
    const CompiledLaw *law = p->law;
    if (law->kind == LAW_SOURCE)
        error_format(err, "its source is not finite on cell %d",
                     p->world->cells.at[p->first + i].id);
    else
        error_format(err, "its reaction is not finite at (%.9g, %.9g)", place_of(p, p->first + i).x,
                     place_of(p, p->first + i).y);
    for (size_t k = 0; k < law->inputs.count; k++)
        append_input(err, p->world, law->site, law->inputs.at[k], inputs[k][i]);
    return false;
}

// Leaves the results in RATE and LOSS.
static bool run_block(const Pass *p, Error *err) {
    const CompiledLaw *law = p->law;
    const uint8_t *flags = p->fields[law->row].mesh.flags;
    const double *inputs[MAX_INPUTS];
    double *keep = array(p, KEEP);
    for (int i = 0; i < padded(p->count); i++)
        keep[i] = i < p->count && (law->kind == LAW_SOURCE || !(flags[p->first + i] & IN_SOLID));
    for (size_t k = 0; k < law->inputs.count; k++)
        inputs[k] = read_input(p, law->inputs.at[k], array(p, FIRST_INPUT + k));
    const ProgramOutput outputs[] = {{array(p, RATE), false}, {array(p, LOSS), false}};
    ProgramRun run = {p->count, keep, inputs, outputs, array(p, FIRST_INPUT + law->inputs.count)};
    ProgramFault fault = SIMD_CALL(program_run)(&law->step, &run);
    return fault.element < 0 || refuse(p, inputs, fault.element, err);
}

static void release(const Pass *p, Supply out) {
    const Footprints *f = &p->supplier->footprints[p->law->row];
    Vec h = mesh_spacing(&p->fields[p->law->row].mesh);
    for (int i = 0; i < p->count; i++) {
        double rate = array(p, RATE)[i] / (h.x * h.y), loss = array(p, LOSS)[i] / (h.x * h.y);
        for (size_t k = f->first.at[p->first + i]; k < f->first.at[p->first + i + 1]; k++) {
            Share share = f->shares.at[k];
            out.rate[share.point] += share.weight * rate;
            out.loss[share.point] += share.weight * loss;
        }
    }
}

bool supplier_run(const Supplier *s, const World *w, const Field *fields, int index, double time,
                  Supply out, Error *err) {
    int points = mesh_count(&fields[index].mesh), cells = (int)w->cells.count;
    memset(out.rate, 0, (size_t)points * sizeof(double));
    memset(out.loss, 0, (size_t)points * sizeof(double));
    Pass p = {s, w, fields, &s->reactions[index], time, 0, 0};
    for (; s->has_reaction[index] && p.first < points; p.first += PROGRAM_BLOCK) {
        p.count = (int)lesser(points - p.first, PROGRAM_BLOCK);
        if (!run_block(&p, err)) return false;
        memcpy(out.rate + p.first, array(&p, RATE), (size_t)p.count * sizeof(double));
        memcpy(out.loss + p.first, array(&p, LOSS), (size_t)p.count * sizeof(double));
    }
    p.law = &s->sources[index];
    for (p.first = 0; s->has_source[index] && p.first < cells; p.first += PROGRAM_BLOCK) {
        p.count = (int)lesser(cells - p.first, PROGRAM_BLOCK);
        if (!run_block(&p, err)) return false;
        release(&p, out);
    }
    return true;
}
