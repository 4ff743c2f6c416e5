#include "measure/tension.h"

#include "model/local.h"
#include "model/sliding.h"

static bool check_cell(const World *w, const Cell *c, Error *err) {
    const Law *law = cell_pulling_law(w, c);
    if (!c->material.drop)
        return FAIL(err,
                    "cell %d is elastic, and only a junction of cells from sq.tissue or sq.droplet "
                    "has a tension",
                    c->id);
    return !law || FAIL(err,
                        "the law '%s' pulls along cell %d, and a junction's tension cannot count "
                        "that; in its place, let a property drive \"tension\" or \"adhesion\"",
                        law->name, c->id);
}

static bool check_pair(Junctions *scratch, const World *w, const Cell *a, const Cell *b,
                       Error *err) {
    if (!check_cell(w, a, err) || !check_cell(w, b, err)) return false;
    if (!junctions_between(scratch, w, a, b)) return FAIL_MEMORY(err);
    return scratch->list.count > 0 ||
           FAIL(err, "cells %d and %d have parted, so their junction has no tension", a->id, b->id);
}

// As force/attachments.c finds it.
static bool cortex_pull(Junctions *scratch, const World *w, const Cell *c, double *pull) {
    Ring ring = world_ring(w, c);
    double perimeter = ring_perimeter(&ring), shared;
    Holds holds = holds_of(w, c->id);
    for (const Hold *h = holds.first; h != holds.end; h++) {
        if (!junction_share(scratch, w, h->cell, h->other, &shared)) return false;
        if (h->length >= 0) perimeter += h->length - shared;
    }
    *pull = cell_cortex(c, perimeter).pull;
    return true;
}

// They are in order of their vertices.
static bool facings_have(const Facing *first, const Facing *end, int vertex) {
    while (first < end) {
        const Facing *middle = first + (end - first) / 2;
        if (middle->vertex == vertex) return true;
        if (middle->vertex < vertex)
            first = middle + 1;
        else
            end = middle;
    }
    return false;
}

// The mean tension of a's own outline where it meets b's, which `found` holds.
static double side_tension(const Junctions *found, const World *w, const Cell *a, const Cell *b) {
    Ring ring = world_ring(w, a);
    int row = local_row(w, LOCAL_TENSION);
    double gain = adhesion_of_side(w, a, b), sum = 0, lengths = 0,
           plain = lesser(a->material.adhesion, b->material.adhesion);
    for (const Junction *j = found->list.at; j < found->list.at + found->list.count; j++) {
        const Facing *first = found->facings.at + j->first[0],
                     *end = found->facings.at + j->first[1];
        for (const Facing *f = first; f < end; f++) {
            int edges[2] = {ring_before(f->vertex, a->n), f->vertex};
            double own = lesser(local_get(w, a, LOCAL_ADHESION, f->vertex),
                                local_get(w, b, LOCAL_ADHESION, f->edge));
            for (int k = 0; k < 2; k++) {
                int beside = k ? ring_after(f->vertex, a->n) : edges[0];
                double length = f->cover * vec_length(ring_edge(&ring, edges[k])) *
                                (facings_have(first, end, beside) ? 1 : 1e-9);
                sum += length * (cell_edge_tension(w, a, row, edges[k]) - (own - plain) / 2);
                lengths += length;
            }
        }
    }
    return (lengths > 0 ? sum / lengths : material_tension(&a->material)) - gain;
}

bool junction_tension(Junctions *scratch, const World *w, const Cell *a, const Cell *b,
                      double *tension, Error *err) {
    const Cell *cells[2] = {a, b};
    const Hold *hold = hold_find(w, a->id, b->id);
    if (!check_pair(scratch, w, a, b, err)) return false;
    *tension = hold ? hold->tension : 0;
    for (int k = 0; !hold && k < 2; k++) {
        double pull;
        if (!cortex_pull(scratch, w, cells[k], &pull) ||
            !junctions_between(scratch, w, cells[k], cells[1 - k]))
            return FAIL_MEMORY(err);
        *tension += pull + side_tension(scratch, w, cells[k], cells[1 - k]);
    }
    return true;
}

bool junction_hold(Junctions *scratch, World *w, Cell *a, Cell *b, double tension, Error *err) {
    Cell *cells[2] = {a, b};
    Hold holds[2];
    if (!check_pair(scratch, w, a, b, err)) return false;
    for (int k = 0; k < 2; k++) {
        const Cell *c = cells[k];
        const Hold *old = hold_find(w, c->id, cells[1 - k]->id);
        double pull, most;
        holds[k] = (Hold){c->id, cells[1 - k]->id, tension, old ? old->length : 0};
        if (!cortex_pull(scratch, w, c, &pull) ||
            (!old && !junction_share(scratch, w, c->id, holds[k].other, &holds[k].length)))
            return FAIL_MEMORY(err);
        if (tension > (most = 2 * (material_tension(&c->material) + pull)))
            return FAIL(err,
                        "a tension of %g would peel cells %d and %d apart, as two free surfaces of "
                        "cell %d have only %g; raise the material's %s",
                        tension, a->id, b->id, c->id, most,
                        c->material.tissue ? "adhesion" : "tension and its adhesion");
    }
    if (!ARRAY_RESERVE(w->holds, w->holds.count + 2) || !hold_put(w, holds[0]) ||
        !hold_put(w, holds[1]))
        return FAIL_MEMORY(err);
    world_cell_changed(w, a);
    world_cell_changed(w, b);
    return true;
}
