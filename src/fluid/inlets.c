#include "fluid/inlets.h"

#include <stdlib.h>

#include "fluid/gap.h"

// One side of the lattice, as a line of nodes.
typedef struct {
    const Lattice *lattice;
    const Fluid *fluid;
    int edge, count;
    bool upright, periodic;
    Cut **cuts; // three for each node, by their steps along the side; NULL for one to a wall
} Side;

static int node_of(const Side *s, int k) {
    const Fluid *f = s->fluid;
    int across = s->edge == EDGE_RIGHT ? f->columns - 1 : s->edge == EDGE_TOP ? f->rows - 1 : 0;
    k = wrapped(k, s->count);
    return s->upright ? fluid_node(f, across, k) : fluid_node(f, k, across);
}

static Cut *cut_of(const Side *s, int k, int step) {
    return s->cuts[3 * wrapped(k, s->count) + 1 + step];
}

static int direction_along(const Side *s, int sign) {
    return s->upright ? (sign > 0 ? NORTH : SOUTH) : (sign > 0 ? EAST : WEST);
}

static bool goes_on(const Side *s, int k, int sign) {
    return !lattice_is_closed(s->lattice, node_of(s, k), direction_along(s, sign)) &&
           cut_of(s, k + sign, 0);
}

// Where a stretch ends beyond its last node. It is `free` if that is at another open side.
static double end_of(const Side *s, int k, int sign, bool *free) {
    const Boundary *boundary = lattice_boundary(s->lattice, node_of(s, k));
    double part = boundary->hits[direction_along(s, sign) - 1].part;
    *free = part > 1 && lattice_is_closed(s->lattice, node_of(s, k), direction_along(s, sign));
    return k + sign * (part > 1 ? 0.5 : part);
}

// The developed profile, at these distances from two walls: a parabola, or with a gap a cosh.
static double profile_at(const Side *s, double below, double above) {
    const Fluid *f = s->fluid;
    double decay =
        f->gap > 0 ? sqrt(12 / gap_thickening(s->lattice, f, below + above)) * f->spacing / f->gap
                   : 0;
    below = greater(below, 1e-9), above = greater(above, 1e-9);
    return decay > 0 ? expm1(-decay * below) * expm1(-decay * above) : below * above;
}

static void shape_stretch(const Side *s, int first, int last, bool endless, Compartment *own) {
    bool free_low = true, free_high = true;
    double low = endless ? first - 0.5 : end_of(s, first, -1, &free_low),
           high = endless ? last + 0.5 : end_of(s, last, 1, &free_high), width = high - low,
           sum = 0;
    if (free_low) low -= width;
    if (free_high) high += width;
    for (int pass = 0; pass < 2; pass++) {
        for (int k = 3 * first; k < 3 * last + 3; k++) {
            int node = k / 3, step = k % 3 - 1;
            Cut *cut = cut_of(s, node, step);
            double at = node + step / 2.0,
                   height = free_low && free_high ? 1 : profile_at(s, at - low, high - at);
            if (cut && pass == 0) sum += cut->gain = WEIGHT[cut->direction] * height;
            if (cut && pass == 1) cut->gain *= width / sum;
        }
    }
    own->fed[s->edge] += width;
}

static void shape_side(Lattice *l, const Side *s, bool needs_outlet) {
    int start = 0;
    while (s->periodic && start < s->count && cut_of(s, start, 0) && goes_on(s, start, -1)) start++;
    bool endless = start == s->count;
    if (endless) start = 0;
    for (int first = start, last; first < start + s->count; first = last + 1) {
        last = first;
        if (!cut_of(s, first, 0)) continue;
        while (last + 1 < start + s->count && goes_on(s, wrapped(last, s->count), 1)) last++;
        Compartment *own = &l->compartments.at[cut_of(s, first, 0)->compartment];
        if (own->has_outlet || !needs_outlet) shape_stretch(s, first, last, endless, own);
    }
}

bool inlets_shape(Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (f->sides[edge].kind != SIDE_VELOCITY) continue;
        bool upright = edge <= EDGE_RIGHT;
        Side s = {l,       f,
                  edge,    upright ? f->rows : f->columns,
                  upright, upright ? w->box.periodic_y : w->box.periodic_x,
                  NULL};
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
        if (!(s.cuts = calloc(3 * (size_t)s.count, sizeof *s.cuts))) return false;
        for (Cut *cut = l->cuts.at; cut < l->cuts.at + l->cuts.count; cut++) {
            if (cut->kind == LINK_TO_INLET && cut->owner == edge)
                s.cuts[upright ? 3 * cut->row + 1 + STEP_Y[cut->direction]
                               : 3 * cut->column + 1 + STEP_X[cut->direction]] = cut;
        }
        shape_side(l, &s, fluid_has_side(f, SIDE_PRESSURE));
        free(s.cuts);
    }
    return true;
}

static bool check_balance(const Compartment *c, const Fluid *f, Error *err) {
    double net = 0, all = 0;
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        net += c->fed[edge] * f->sides[edge].value;
        all += fabs(c->fed[edge] * f->sides[edge].value);
    }
    return c->has_outlet || fabs(net) <= 1e-5 * all ||
           FAIL(err,
                "the sides' velocities bring in %g of fluid in unit time, which has nowhere to go; "
                "give one side a 'pressure', such as right = { pressure = 0 }",
                net * f->spacing);
}

bool inlets_check(const Lattice *l, const World *w, Error *err) {
    const Fluid *f = w->fluid;
    const Compartment *all = l->compartments.at;
    if (!fluid_has_side(f, SIDE_VELOCITY)) return true;
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        double width = 0;
        for (size_t i = 0; i < l->compartments.count; i++) width += all[i].fed[edge];
        if (f->sides[edge].kind == SIDE_VELOCITY && f->sides[edge].value != 0 && width == 0)
            return FAIL(err,
                        "the %s side takes a velocity, but walls close every way from there to a "
                        "side with a 'pressure'; leave the channel open at both ends, and at least "
                        "two spacings wide",
                        edge_names[edge]);
    }
    for (size_t i = 0; i < l->compartments.count; i++) {
        if (!check_balance(&all[i], f, err)) return false;
    }
    return true;
}
