#include "kinetics/maps.h"

#include "model/cell.h"

#include <string.h>

#include "law/batch.h"
#include "law/signals.h"

// A field whose values are those of a vector.
static Field field_in(const System *s, int species, const double *v, bool values) {
    Field f = s->fields[species];
    f.values = (double *)v + s->segments.at[species].at;
    for (int edge = 0; !values && edge < BOX_EDGES; edge++) f.held[edge] = lesser(f.held[edge], 0);
    return f;
}

static void read_points(const System *s, const Equation *e, const Input *in, const Field *f,
                        double *out) {
    const Mesh *m = reaction_mesh(s, e);
    const Species *all = s->plan->species.at;
    FieldPart part = (FieldPart)(in->variable.row % FIELD_PARTS);
    bool same = part == PART_VALUE && meshes_match(m, &f->mesh),
         hosted = part == PART_VALUE && meshes_match(m, &s->fields[all[in->species].host].mesh);
    for (int i = 0; i < mesh_count(m); i++)
        out[i] = same     ? f->values[i]
                 : hosted ? footprint_mean(&s->media[in->species].squares, (size_t)i, f->values)
                          : field_read(f, system_world(s), mesh_place(m, i), part);
}

static void read_outlines(const System *s, Site site, const Field *f, FieldPart part, double *out) {
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        Ring ring = world_ring(system_world(s), c);
        double *own = out + run_offset(s->cells, c, site);
        for (int i = 0; i < element_count(c, site); i++) {
            Vec p = ring_point(&ring, i);
            own[i] = field_read(f, system_world(s),
                                site == ON_EDGE ? vec_step(p, 0.5, ring_edge(&ring, i)) : p, part);
        }
    }
}

static void read_field_by_cell(const System *s, const Input *in, const Field *f, double *out) {
    FieldPart part = (FieldPart)(in->variable.row % FIELD_PARTS);
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        size_t i = (size_t)(c - s->cells.first);
        Ring ring = world_ring(system_world(s), c);
        out[i] = part == PART_VALUE ? footprint_mean(&s->media[in->species].cells, i, f->values)
                                    : field_read(f, system_world(s), ring_mean(&ring), part);
    }
}

static void read_property_by_cell(const System *s, Site from, const double *values, double *out) {
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        const double *own = values + run_offset(s->cells, c, from);
        out[c - s->cells.first] = from == ON_CELL
                                      ? *own
                                      : cell_mean(system_world(s), c, own,
                                                  from == ON_EDGE ? PER_EDGE : PER_VERTEX, false);
    }
}

// An edge has the mean of its two ends, and a vertex that of its two edges.
static void read_across(const System *s, Site site, const double *values, double *out) {
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        size_t at = run_offset(s->cells, c, site);
        const double *own = values + at;
        for (int i = 0; i < element_count(c, site); i++)
            out[at + (size_t)i] =
                site == ON_EDGE ? (own[i] + own[cell_next(c, i)]) / 2 : mean_of_edges(c, own, i);
    }
}

static void spread_over_outlines(const System *s, Site site, const double *by_cell, double *out) {
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        double *own = out + run_offset(s->cells, c, site);
        for (int i = 0; i < c->n; i++) own[i] = by_cell[c - s->cells.first];
    }
}

// A system that reads junctions is of all the cells.
static void read_signal(const System *s, const Input *in, Site site, const double *values,
                        double *out) {
    const World *w = system_world(s);
    const Junctions *all = &s->gauge->set.junctions;
    Signal signal = {values, world_quantity(w, in->variable.row)->scope, true};
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        if (in->variable.what == V_FACING)
            signal_facing(all, w, c, signal, site == ON_EDGE ? PER_EDGE : PER_VERTEX,
                          out + run_offset(s->cells, c, site));
        else
            out[c - s->cells.first] = signal_of_neighbours(all, w, c, signal);
    }
}

const double *map_read(System *s, const Equation *e, int input, const double *v, bool values) {
    const Input *in = &s->plan->inputs.at[input];
    const double *own = v + s->segments.at[in->species].at;
    if (in->local) return own;
    Site site = e->law.site;
    double *out = memset(s->rooms.at[input], 0, system_elements(s, e)->length * sizeof *out),
           *by_cell = site == ON_CELL ? out : s->by_cell;
    What what = in->variable.what;
    if (variable_is_field(what)) {
        Field f = field_in(s, in->species, v, values);
        if (e->law.kind == LAW_REACTION)
            read_points(s, e, in, &f, out);
        else if (what == V_FIELD)
            read_outlines(s, site, &f, (FieldPart)(in->variable.row % FIELD_PARTS), out);
        else
            read_field_by_cell(s, in, &f, by_cell);
    } else if (variable_is_signal(what)) {
        read_signal(s, in, site, own, what == V_FACING ? out : by_cell);
    } else if (what == V_QUANTITY) {
        read_across(s, site, own, out);
    } else {
        read_property_by_cell(s, s->plan->species.at[in->species].site, own, by_cell);
    }
    if (site != ON_CELL && variable_sites[what] == ON_CELL)
        spread_over_outlines(s, site, by_cell, out);
    return out;
}

static void spread(const Footprints *f, size_t index, double amount, double *out) {
    const Share *share = f->shares.at + f->list.at[index].first,
                *end = f->shares.at + f->list.at[index].end;
    for (; share < end; share++) out[share->point] += share->weight * amount;
}

static void give_by_cell(const System *s, int field, double factor, const double *given, Uptake u,
                         double *out) {
    const Footprints *f = &s->media[field].cells;
    Vec h = mesh_spacing(&s->fields[field].mesh);
    size_t at = s->segments.at[field].at;
    const double *values = u.values + at, *change = u.change ? u.change + at : values;
    factor /= h.x * h.y;
    for (size_t i = 0; i < f->list.count; i++) {
        Footprint print = f->list.at[i];
        if (u.mean && u.change && u.source[i] <= 0 && u.slope[i] < 0 && !(u.mean[i] > 1e-200)) {
            // Where nothing is left, an uptake takes what comes, at the place to which it comes.
            spread(f, i, factor * (given[i] - u.slope[i] * u.mean_change[i]), out);
            for (const Share *p = f->shares.at + print.first; p < f->shares.at + print.end; p++)
                out[p->point] += p->weight * factor * u.slope[i] * change[p->point];
            continue;
        }
        if (!u.mean || u.source[i] >= 0 || !(u.mean[i] > 1e-200)) {
            spread(f, i, factor * given[i], out);
            continue;
        }
        double per_mean = 1 / u.mean[i], of_change = u.change ? factor * u.source[i] * per_mean : 0,
               of_value =
                   (factor * given[i] - (u.change ? of_change * u.mean_change[i] : 0)) * per_mean;
        for (const Share *p = f->shares.at + print.first; p < f->shares.at + print.end; p++)
            out[p->point] +=
                p->weight * (of_value * values[p->point] + of_change * change[p->point]);
    }
}

void map_give(const System *s, const Equation *e, double factor, const double *given, Uptake uptake,
              double *out) {
    Segment part = s->segments.at[e->species];
    out += part.at;
    if (e->law.kind == LAW_SOURCE) {
        give_by_cell(s, e->species, factor, given, uptake, out);
    } else if (e->law.kind == LAW_REACTION && s->plan->species.at[e->species].host != e->species) {
        const Footprints *f = &s->media[e->species].squares;
        factor *= (double)mesh_count(&s->fields[e->species].mesh) / (double)f->list.count;
        for (size_t i = 0; i < f->list.count; i++) spread(f, i, factor * given[i], out);
    } else {
        s->arrays->combine(part.length, out, 1, out, factor, given);
    }
}
