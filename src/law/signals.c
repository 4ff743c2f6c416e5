#include "law/signals.h"

#include <string.h>

#include "model/cell.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `side` is a name being declared
#define EACH_SIDE(side, all, w, c)                                                                 \
    for (const int *side = (all)->sides.at + (all)->first.at[(c) - (w)->cells.at],                 \
                   *end = (all)->sides.at + (all)->first.at[(c) - (w)->cells.at + 1];              \
         side < end; side++)
// NOLINTEND(bugprone-macro-parentheses)

double signal_contact_length(const Junctions *all, const World *w, const Cell *c) {
    double sum = 0;
    EACH_SIDE (side, all, w, c) sum += junction_length(&all->list.at[*side / 2]);
    return sum;
}

static inline const double *values_of(Signal s, const World *w, int cell) {
    if (s.scope == PER_CELL && s.by_index) return s.values + cell;
    return s.values + w->cells.at[cell].first / (s.scope == PER_CELL ? MAX_LANES : 1);
}

double signal_of_neighbours(const Junctions *all, const World *w, const Cell *c, Signal s) {
    double sum = 0, lengths = 0;
    EACH_SIDE (side, all, w, c) {
        const Junction *j = &all->list.at[*side / 2];
        int other = j->cells[1 - *side % 2];
        const double *values = values_of(s, w, other);
        double mean = s.scope == PER_CELL
                          ? *values
                          : cell_mean(w, &w->cells.at[other], values, s.scope, false);
        sum += junction_length(j) * mean, lengths += junction_length(j);
    }
    return lengths > 0 ? sum / lengths : 0;
}

// Values go linearly from one vertex to the next, or from the middle of one edge to the next.
static double value_at(const Facing *f, const double *values, Scope scope, int n) {
    if (scope == PER_CELL) return *values;
    double part = scope == PER_EDGE ? f->along - 0.5 : f->along;
    int beside = part < 0 ? ring_before(f->edge, n) : ring_after(f->edge, n);
    return values[f->edge] + fabs(part) * (values[beside] - values[f->edge]);
}

void signal_facing(const Junctions *all, const World *w, const Cell *c, Signal s, Scope scope,
                   double *out) {
    double cover[MAX_VERTICES];
    memset(cover, 0, (size_t)c->n * sizeof *cover);
    memset(out, 0, (size_t)padded(c->n) * sizeof *out);
    EACH_SIDE (side, all, w, c) {
        const Junction *j = &all->list.at[*side / 2];
        int own = *side % 2, other = j->cells[1 - own];
        const double *values = values_of(s, w, other);
        for (size_t k = j->first[own]; k < j->first[own + 1]; k++) {
            const Facing *f = &all->facings.at[k];
            out[f->vertex] += f->cover * value_at(f, values, s.scope, w->cells.at[other].n);
            cover[f->vertex] += f->cover;
        }
    }
    for (int i = 0; i < c->n; i++) out[i] /= greater(cover[i], 1);
    double first = out[0];
    for (int i = 0; scope == PER_EDGE && i < c->n; i++)
        out[i] = (out[i] + (i + 1 < c->n ? out[i + 1] : first)) / 2;
}
