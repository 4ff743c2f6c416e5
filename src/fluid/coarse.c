#include "fluid/coarse.h"

#include <stdlib.h>
#include <string.h>

#include "fluid/lattice.h"

enum { LEAST_ELEMENT = 8 }; // nodes along its side
// The part of an element's stiffness that it has even where it holds no fluid, so that a sliver
// does not leave its corners loose: Burman's ghost penalty.
static const double GHOST = 0.1;
// A loaded wall yields to a pressure a step late. If the correction pushed on it, it would swing
// (the added-mass instability), so the correction is held near 0 there, this much harder than at an
// outlet.
static const double LOADED = 4;

void coarse_free(Coarse *c) {
    void *blocks[] = {c->strips.at,  c->row_starts.at, c->strip_of.at, c->unknowns.at,
                      c->regions.at, c->factor.at,     c->values.at};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    *c = (Coarse){0};
}

// The elements along one axis, which share its nodes evenly.
typedef struct {
    int nodes, count;
} Axis;

typedef struct {
    Axis x, y;
} Elements;

int coarse_element(const Fluid *f) {
    int side = LEAST_ELEMENT;
    while (side * side * side < 4 * lesser(f->columns, f->rows)) side *= 2;
    return side;
}

static Elements elements_of(const Fluid *f) {
    int side = coarse_element(f);
    return (Elements){{f->columns, (f->columns + side - 1) / side},
                      {f->rows, (f->rows + side - 1) / side}};
}

static int start_of(Axis a, int element) { return (int)((int64_t)a.nodes * element / a.count); }
static int element_of(Axis a, int node) {
    return (int)((((int64_t)node + 1) * a.count - 1) / a.nodes);
}

// A strip's corners are first the numbers of the coarse grid's points, along its shorter side.
static bool cut_row(Lattice *l, const World *w, Elements e, int row) {
    Coarse *c = &l->coarse;
    int y = element_of(e.y, row), bottom = start_of(e.y, y), first = fluid_node(w->fluid, 0, row);
    double per_row = 1.0 / (start_of(e.y, y + 1) - bottom);
    for (int x = 0, column = 0; x < e.x.count; x++) {
        int left = column, end = start_of(e.x, x + 1);
        Strip s = {.step = {1.0 / (end - left), per_row}};
        for (int k = 0; k < 4; k++) {
            int i = x + k % 2, j = y + k / 2;
            s.corners[k] =
                e.x.count > e.y.count ? i * (e.y.count + 1) + j : j * (e.x.count + 1) + i;
        }
        while (column < end) {
            if (!lattice_is_wet(l, first + column)) {
                c->strip_of.at[first + column++] = -1;
                continue;
            }
            s.column = column;
            do c->strip_of.at[first + column++] = (int)c->strips.count;
            while (column < end && !lattice_is_closed(l, first + column, WEST));
            s.count = column - s.column;
            s.first = (Vec){(s.column - left + 0.5) * s.step.x, (row - bottom + 0.5) * per_row};
            if (!ARRAY_PUSH(c->strips, s)) return false;
        }
    }
    return true;
}

// Two strips that an open link joins share the corners that their elements have in common.
static void join_along(const Lattice *l, const Fluid *f, int *parents, int column, int row,
                       int direction) {
    const Coarse *c = &l->coarse;
    int node = fluid_node(f, column, row);
    if (lattice_is_closed(l, node, direction)) return;
    int own = c->strip_of.at[node],
        other = c->strip_of.at[fluid_node(f, wrapped(column + STEP_X[direction], f->columns),
                                          wrapped(row + STEP_Y[direction], f->rows))];
    if (other < 0) return;
    const Strip *s = &c->strips.at[own];
    int dx = (int)floor(s->first.x + (column + STEP_X[direction] - s->column) * s->step.x),
        dy = s->first.y + STEP_Y[direction] * s->step.y > 1;
    for (int k = 0; k < 4; k++) {
        int i = k % 2 - dx, j = k / 2 - dy;
        if (i >= 0 && i < 2 && j >= 0) sets_unite(parents, 4 * own + k, 4 * other + 2 * j + i);
    }
}

// Away from walls, two links of a strip tell all.
static void join_strips(const Lattice *l, const Fluid *f, int *parents) {
    const Coarse *c = &l->coarse;
    for (int row = 0; row < f->rows; row++) {
        const uint8_t *closed = l->closed + fluid_node(f, 0, row),
                      *above = l->closed + fluid_node(f, 0, wrapped(row + 1, f->rows));
        for (int k = c->row_starts.at[row]; k < c->row_starts.at[row + 1]; k++) {
            int first = c->strips.at[k].column, last = first + c->strips.at[k].count - 1;
            join_along(l, f, parents, first, row, NORTH);
            join_along(l, f, parents, last, row, EAST);
            for (int column = first; column <= last; column++) {
                for (int i = NORTH; (closed[column] || above[column]) && i < WEST; i++)
                    join_along(l, f, parents, column, row, i);
            }
        }
    }
}

// Unknowns are in the order of their points, which keeps the matrix within a band.
static bool number_corners(Coarse *c, int *parents, size_t points) {
    int *next = calloc(points + 1, sizeof *next), slots = 4 * (int)c->strips.count;
    if (!next) return false;
    for (int i = 0; i < slots; i++) next[c->strips.at[i / 4].corners[i % 4] + 1] += parents[i] == i;
    for (size_t i = 0; i < points; i++) next[i + 1] += next[i];
    c->unknowns.count = (size_t)next[points];
    for (int i = 0; i < slots; i++) {
        int *corner = &c->strips.at[i / 4].corners[i % 4], parent = parents[i];
        *corner = parent == i ? next[*corner]++ : c->strips.at[parent / 4].corners[parent % 4];
    }
    free(next);
    return ARRAY_RESERVE(c->unknowns, c->unknowns.count) &&
           ARRAY_RESERVE(c->values, 3 * c->unknowns.count + 1);
}

static bool find_unknowns(Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    Coarse *c = &l->coarse;
    Elements e = elements_of(f);
    c->strips.count = 0;
    if (!ARRAY_RESERVE(c->row_starts, f->rows + 1) || !ARRAY_RESERVE(c->strip_of, fluid_nodes(f)))
        return false;
    for (int row = 0; row <= f->rows; row++) {
        c->row_starts.at[row] = (int)c->strips.count;
        if (row < f->rows && !cut_row(l, w, e, row)) return false;
    }
    int *parents = malloc((4 * c->strips.count + 1) * sizeof *parents);
    if (!parents) return false;
    for (int i = 0; i < 4 * (int)c->strips.count; i++) parents[i] = i;
    join_strips(l, f, parents);
    bool ok = number_corners(c, parents, (size_t)(e.x.count + 1) * (size_t)(e.y.count + 1));
    free(parents);
    return ok;
}

// The four corners' functions at a place in an element.
static void weights_at(Vec p, double out[4]) {
    for (int k = 0; k < 4; k++) out[k] = (k % 2 ? p.x : 1 - p.x) * (k / 2 ? p.y : 1 - p.y);
}

static Vec place_in(const Strip *s, double node) {
    return (Vec){s->first.x + node * s->step.x, s->first.y};
}

// Finds each row's extent, and each unknown's area and compartment.
static bool lay_out(Lattice *l, const Fluid *f) {
    Coarse *c = &l->coarse;
    if (!ARRAY_RESERVE(c->regions, l->compartments.count)) return false;
    c->regions.count = l->compartments.count;
    for (size_t i = 0; i < c->regions.count; i++) c->regions.at[i] = (CoarseRegion){0};
    for (size_t i = 0; i < c->unknowns.count; i++)
        c->unknowns.at[i] = (CoarseUnknown){.first = (int)i};
    for (int row = 0; row < f->rows; row++) {
        for (int i = c->row_starts.at[row]; i < c->row_starts.at[row + 1]; i++) {
            const Strip *s = &c->strips.at[i];
            int compartment = l->compartment_of[fluid_node(f, s->column, row)],
                least = s->corners[0];
            double weights[4];
            weights_at(place_in(s, (s->count - 1) / 2.0), weights);
            for (int k = 1; k < 4; k++) least = s->corners[k] < least ? s->corners[k] : least;
            for (int k = 0; k < 4; k++) {
                CoarseUnknown *u = &c->unknowns.at[s->corners[k]];
                u->first = least < u->first ? least : u->first;
                u->compartment = compartment, u->area += s->count * weights[k];
            }
            c->regions.at[compartment].area += s->count;
        }
    }
    size_t size = 0;
    for (size_t i = 0; i < c->unknowns.count; i++) {
        size += i - (size_t)c->unknowns.at[i].first + 1;
        c->unknowns.at[i].diagonal = size - 1;
    }
    if (!ARRAY_RESERVE(c->factor, size + 1)) return false;
    memset(c->factor.at, 0, size * sizeof(double));
    return true;
}

// Indexed by column.
static double *row_of(const Coarse *c, int i) {
    return c->factor.at + c->unknowns.at[i].diagonal - i;
}

static void add_entry(Coarse *c, const Strip *s, int a, int b, double value) {
    if (s->corners[a] >= s->corners[b]) row_of(c, s->corners[a])[s->corners[b]] += value;
}

// The squares of the gradient at its nodes, and the ghost's along the element's sides.
static void add_strip(Coarse *c, const Strip *s) {
    Vec p = place_in(s, (s->count - 1) / 2.0);
    double spread = (s->count * s->count - 1) / 12.0 * s->step.x * s->step.x,
           weight = (1 - GHOST) * s->count / 6, ghost = GHOST * s->step.y / 12;
    const double across[4] = {p.y - 1, 1 - p.y, -p.y, p.y}, up[4] = {p.x - 1, -p.x, 1 - p.x, p.x},
                 twist[4] = {1, -1, -1, 1}, sides[4] = {2, -1, -1, 0};
    for (int a = 0; a < 4; a++) {
        for (int b = 0; b < 4; b++)
            add_entry(
                c, s, a, b,
                weight * (across[a] * across[b] * s->step.x * s->step.x +
                          (up[a] * up[b] + spread * twist[a] * twist[b]) * s->step.y * s->step.y) +
                    ghost * sides[a ^ b]);
    }
}

static bool is_loaded(const World *w, int wall) {
    return wall != NO_WALL && wall_is_loaded(w, &w->walls.at[wall]);
}

static void add_cuts(Lattice *l, const World *w) {
    Coarse *c = &l->coarse;
    for (const Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        double hold = cut->kind == LINK_TO_WALL ? LOADED * is_loaded(w, cut->owner)
                                                : cut->kind == LINK_TO_OUTLET,
               weights[4];
        if (hold == 0) continue;
        const Strip *s = &c->strips.at[c->strip_of.at[fluid_node(w->fluid, cut->column, cut->row)]];
        weights_at(place_in(s, cut->column - s->column), weights);
        for (int k = 0; k < 16; k++)
            add_entry(c, s, k / 4, k % 4,
                      2 * hold * WEIGHT[cut->direction] * weights[k / 4] * weights[k % 4]);
        c->regions.at[cut->compartment].fixed = true;
    }
}

static double dot_between(const double *a, const double *b, int first, int end) {
    double sums[4] = {0};
    for (; first + 4 <= end; first += 4) {
        for (int k = 0; k < 4; k++) sums[k] += a[first + k] * b[first + k];
    }
    for (; first < end; first++) sums[0] += a[first] * b[first];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// One unknown of each compartment that is not fixed is tied to 0.
static void factorise(Coarse *c) {
    for (int i = 0; i < (int)c->unknowns.count; i++) {
        double *row = row_of(c, i);
        int first = c->unknowns.at[i].first;
        CoarseRegion *region = &c->regions.at[c->unknowns.at[i].compartment];
        row[i] += !region->fixed && !region->pinned;
        region->pinned = true;
        for (int j = first; j < i; j++) {
            const double *above = row_of(c, j);
            int from = c->unknowns.at[j].first > first ? c->unknowns.at[j].first : first;
            row[j] = (row[j] - dot_between(row, above, from, j)) * above[j];
        }
        row[i] = 1 / sqrt(row[i] - dot_between(row, row, first, i));
    }
}

bool coarse_fit(Lattice *l, const World *w) {
    Coarse *c = &l->coarse;
    uint64_t key = 1;
    for (int i = 0; i < (int)w->walls.count; i++) {
        if (is_loaded(w, i)) key = random_mix(key + (uint64_t)i) | 1;
    }
    if (c->key == key) return true;
    c->key = 0, l->weighed = false;
    if (!find_unknowns(l, w) || !lay_out(l, w->fluid)) return false;
    for (size_t i = 0; i < c->strips.count; i++) add_strip(c, &c->strips.at[i]);
    add_cuts(l, w);
    factorise(c);
    c->key = key;
    return true;
}

void coarse_restrict(const Coarse *c, double *sources) {
    for (const Strip *s = c->strips.at; s && s < c->strips.at + c->strips.count; s++) {
        double right = s->first.x * s->sum + s->step.x * s->moment, left = s->sum - right,
               up = s->first.y;
        sources[s->corners[0]] += (1 - up) * left, sources[s->corners[1]] += (1 - up) * right;
        sources[s->corners[2]] += up * left, sources[s->corners[3]] += up * right;
    }
}

// Of sources, which have the areas in them already, or else of a solution.
static void remove_means(Coarse *c, double *x, bool sources) {
    for (size_t i = 0; i < c->regions.count; i++) c->regions.at[i].sum = 0;
    for (size_t i = 0; i < c->unknowns.count; i++) {
        const CoarseUnknown *u = &c->unknowns.at[i];
        CoarseRegion *region = &c->regions.at[u->compartment];
        if (!region->fixed) region->sum += sources ? x[i] : u->area * x[i];
    }
    for (size_t i = 0; i < c->unknowns.count; i++) {
        const CoarseUnknown *u = &c->unknowns.at[i];
        const CoarseRegion *region = &c->regions.at[u->compartment];
        if (!region->fixed) x[i] -= (sources ? u->area : 1) * region->sum / region->area;
    }
}

void coarse_solve(Coarse *c, double *x) {
    int count = (int)c->unknowns.count;
    remove_means(c, x, true);
    for (int i = 0; i < count; i++) {
        const double *row = row_of(c, i);
        x[i] = (x[i] - dot_between(row, x, c->unknowns.at[i].first, i)) * row[i];
    }
    for (int i = count - 1; i >= 0; i--) {
        const double *row = row_of(c, i), own = x[i] *= row[i];
#pragma omp simd
        for (int j = c->unknowns.at[i].first; j < i; j++) x[j] -= own * row[j];
    }
    remove_means(c, x, false);
}

double coarse_steepest(const Coarse *c, const double *x) {
    double most2 = 0;
    for (const Strip *s = c->strips.at; s && s < c->strips.at + c->strips.count; s++) {
        double left = x[s->corners[2]] - x[s->corners[0]],
               right = x[s->corners[3]] - x[s->corners[1]];
        double up = greater(fabs(left + s->first.x * (right - left)),
                            fabs(left + place_in(s, s->count - 1).x * (right - left)));
        Vec slope = {strip_line(s, x).y, up * s->step.y};
        most2 = greater(most2, vec_dot(slope, slope));
    }
    return sqrt(most2);
}
