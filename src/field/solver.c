#include "field/solver.h"

#include <stdlib.h>
#include <string.h>

enum { LEVEL_ARRAYS = 8, SOLVER_ARRAYS = 3 };

static size_t halo(const Level *l) { return (size_t)padded(l->columns) + MAX_LANES; }
static size_t stride(const Level *l) { return (size_t)padded(l->count) + 2 * halo(l); }

static double *take(double **memory, const Level *l) {
    *memory += stride(l);
    return *memory - stride(l) + halo(l);
}

bool solver_open(Solver *s, int columns, int rows) {
    *s = (Solver){0};
    size_t size = 0;
    for (bool more = true; more; columns = (columns + 1) / 2, rows = (rows + 1) / 2) {
        Level *l = &s->levels[s->level_count++];
        *l = (Level){.columns = columns, .rows = rows, .count = columns * rows};
        size += LEVEL_ARRAYS * stride(l);
        more = l->count > 1;
    }
    double *memory = s->memory = doubles_new(size + SOLVER_ARRAYS * stride(s->levels));
    if (!memory) return false;
    for (Level *l = s->levels; l < s->levels + s->level_count; l++) {
        double **arrays[LEVEL_ARRAYS] = {&l->own,       &l->held, &l->right, &l->up,
                                         &l->smoothing, &l->x,    &l->b,     &l->spare};
        for (int k = 0; k < LEVEL_ARRAYS; k++) *arrays[k] = take(&memory, l);
    }
    s->x = take(&memory, s->levels);
    s->direction = take(&memory, s->levels);
    s->product = take(&memory, s->levels);
    return true;
}

void solver_free(Solver *s) {
    for (int i = 0; i < s->level_count; i++) free(s->levels[i].wraps.at);
    free(s->memory);
    *s = (Solver){0};
}

// The links of a point in the last column or the top row, which may leave the box.
static bool link_outermost(Level *l, const Mesh *m, Vec weight, int column, int row) {
    MeshLink links[MOST_MESH_LINKS];
    int point = row * m->columns + column;
    for (int k = mesh_links(m, column, row, links); k-- > 0;) {
        bool right = links[k].flag == CLOSED_RIGHT;
        if (m->flags[point] & links[k].flag || links[k].to == point ||
            (right ? column + 1 < m->columns : row + 1 < m->rows))
            continue;
        Wrap wrap = {point, links[k].to, links[k].share * (right ? weight.x : weight.y)};
        if (!ARRAY_PUSH(l->wraps, wrap)) return false;
    }
    return true;
}

bool solver_link(Solver *s, const Mesh *m, Vec weight) {
    Level *l = s->levels;
    l->wraps.count = 0;
    for (int row = 0, i = 0; row < m->rows; row++) {
        bool top = row + 1 == m->rows;
        for (int column = 0; column < m->columns; column++, i++) {
            bool last = column + 1 == m->columns;
            l->right[i] = last || m->flags[i] & CLOSED_RIGHT ? 0 : weight.x;
            l->up[i] = top || m->flags[i] & CLOSED_ABOVE ? 0 : weight.y;
            if ((last || top) && !link_outermost(l, m, weight, column, row)) return false;
        }
    }
    return true;
}

static int coarse_point(const Level *coarse, const Level *fine, int point) {
    return point / fine->columns / 2 * coarse->columns + point % fine->columns / 2;
}

// Four points become one. Its links are twice as long, and so have half of the summed weight.
bool level_coarsen(Level *coarse, const Level *fine) {
    double *sums[] = {coarse->own, coarse->held, coarse->right, coarse->up};
    for (int k = 0; k < 4; k++) memset(sums[k], 0, (size_t)coarse->count * sizeof(double));
    for (int row = 0, i = 0; row < fine->rows; row++) {
        for (int column = 0; column < fine->columns; column++, i++) {
            int to = row / 2 * coarse->columns + column / 2;
            coarse->own[to] += fine->own[i] - fine->held[i] / 2;
            coarse->held[to] += fine->held[i] / 2;
            if (column & 1) coarse->right[to] += fine->right[i] / 2;
            if (row & 1) coarse->up[to] += fine->up[i] / 2;
        }
    }
    coarse->wraps.count = 0;
    for (size_t k = 0; k < fine->wraps.count; k++) {
        Wrap wrap = fine->wraps.at[k];
        wrap = (Wrap){coarse_point(coarse, fine, wrap.from), coarse_point(coarse, fine, wrap.to),
                      wrap.weight / 2};
        Wrap *last = coarse->wraps.count ? &coarse->wraps.at[coarse->wraps.count - 1] : NULL;
        if (last && last->from == wrap.from && last->to == wrap.to)
            last->weight += wrap.weight;
        else if (wrap.from != wrap.to && !ARRAY_PUSH(coarse->wraps, wrap))
            return false;
    }
    return true;
}
