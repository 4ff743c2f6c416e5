#include "model/fluid.h"

#include <stdlib.h>
#include <string.h>

#include "model/conflicts.h"
#include "model/storage.h"

const char *const edge_names[BOX_EDGES + 1] = {"left", "right", "bottom", "top", NULL};
const char CROWDING[] = "vertex.crowding";

static const double MOST_MISFIT = 0.005; // between the spacings along two periodic axes
static const double FINEST = 1.25; // times the columns that were asked for, in search of a fit

static const double MOST_GAP = 1000; // of the box
static const double LEAST_GAP = 1.7; // in spacings: 2, but for their rounding

static double misfit(const Box *box, double columns, double rows) {
    return fabs(box->size.x / columns / (box->size.y / rows) - 1);
}

// One axis decides: a periodic one, or else the shorter.
static bool x_decides(const Box *box) {
    return box->periodic_x != box->periodic_y ? box->periodic_x : box->size.x <= box->size.y;
}

bool fluid_choose_grid(Fluid *f, const Box *box, double spacing, Error *err) {
    bool by_x = x_decides(box), both = box->periodic_x && box->periodic_y;
    double first = by_x ? box->size.x : box->size.y, second = by_x ? box->size.y : box->size.x,
           wanted = round(first / spacing), along = wanted, across = round(second / spacing);
    if (wanted * across > MAX_FLUID_NODES)
        return FAIL(err, "a fluid has at most %d nodes; make its 'spacing' at least %.2g",
                    MAX_FLUID_NODES, 1.1 * sqrt(first * second / MAX_FLUID_NODES));
    if (lesser(wanted, across) < LEAST_FLUID_SIDE)
        return FAIL(err, "the box must be %d spacings across; make 'spacing' at most %.3g",
                    LEAST_FLUID_SIDE, lesser(first, second) / LEAST_FLUID_SIDE);
    double least = INFINITY;
    for (int count = (int)wanted; count <= FINEST * wanted && least > 1e-3; count++) {
        double other = round(second / first * count),
               own = both ? fabs(second / other / (first / count) - 1) : 0;
        if (own < least) least = own, along = count, across = other;
    }
    f->columns = (int)(by_x ? along : across), f->rows = (int)(by_x ? across : along);
    return least <= MOST_MISFIT ||
           FAIL(
               err,
               "no square grid with a spacing near %g fits both periods of the box; make 'spacing' "
               "smaller, or the box's sides whole multiples of it",
               spacing);
}

static bool check(const World *w, const Fluid *f, Error *err) {
    const Box *box = &w->box;
    double nodes = (double)f->columns * f->rows;
    if (box->shear != 0) return conflict_refuse(USE_SHEARED_BOX, USE_FLUID, NULL, err);
    if (barostat_is_on(&w->barostat)) return conflict_refuse(USE_BAROSTAT, USE_FLUID, NULL, err);
    if (w->flow.on) return conflict_refuse(USE_FLOW, USE_FLUID, NULL, err);
    for (int edge = 0; edge < BOX_EDGES; edge++) {
        if (f->sides[edge].kind != SIDE_STILL &&
            (edge <= EDGE_RIGHT ? box->periodic_x : box->periodic_y))
            return FAIL(err,
                        "the %s side cannot be open, as the box is periodic there; drive the fluid "
                        "by 'force'",
                        edge_names[edge]);
    }
    if (nodes > FINEST * FINEST * MAX_FLUID_NODES ||
        lesser(f->columns, f->rows) < LEAST_FLUID_SIDE || misfit(box, f->columns, f->rows) > 0.5 ||
        f->turn >= f->rows)
        return FAIL(err, "the fluid's grid does not fit the box");
    if (f->gap > MOST_GAP * vec_length(box->size))
        return FAIL(err,
                    "a 'gap' of %g dwarfs the box of %g by %g; check its units, or leave it out",
                    f->gap, box->size.x, box->size.y);
    if (f->gap > 0 && f->gap < LEAST_GAP * sqrt(box->size.x * box->size.y / nodes))
        return FAIL(err,
                    "the grid cannot resolve the flow beside a wall in a 'gap' of %g; make "
                    "'spacing' at most %.3g",
                    f->gap, f->gap / 2);
    return nodes * FLUID_DOUBLES * sizeof(double) < memory_installed() ||
           FAIL(err, "there is not enough memory for a fluid of %.0f nodes; make 'spacing' larger",
                nodes);
}

// Along an open axis the lattice is centred in the box. The planes are staggered, so that the nine
// rows of a node fall in different sets of the cache.
void fluid_lay_out(Fluid *f, const Box *box) {
    f->h = (Vec){box->size.x / f->columns, box->size.y / f->rows};
    if (!box->periodic_x || !box->periodic_y) f->h.x = f->h.y = x_decides(box) ? f->h.x : f->h.y;
    f->spacing = sqrt(f->h.x * f->h.y);
    f->corner = vec_step(box_center(box), -0.5, (Vec){f->columns * f->h.x, f->rows * f->h.y});
    f->stride = padded(f->columns) + MAX_LANES;
    f->plane = (fluid_nodes(f) + 511) / 512 * 512 + 56;
}

void fluid_free(Fluid *f) {
    if (!f) return;
    free(f->populations);
    free(f->impulses);
    free(f->fluidity);
    free(f->corrections);
    for (size_t i = 0; i < f->outlines.count; i++) path_free(&f->outlines.at[i].path);
    free(f->outlines.at);
    free(f);
}

bool world_set_fluid(World *w, const Fluid *like, Error *err) {
    if (!check(w, like, err)) return false;
    Quantity crowding = {.scope = PER_VERTEX, ZERO_OR_MORE, .initial = 1};
    memcpy(crowding.name, CROWDING, sizeof CROWDING);
    int row = world_find_quantity(w, CROWDING);
    if (row < 0 && (row = world_add_quantity(w, &crowding, err)) < 0) return false;
    if (world_quantity(w, row)->scope != PER_VERTEX) return FAIL(err, "'%s' is in use", CROWDING);
    Fluid *f = malloc(sizeof *f);
    if (!f) return FAIL_MEMORY(err);
    *f = *like;
    fluid_lay_out(f, &w->box);
    f->populations = doubles_new_grid(DIRECTIONS * f->plane);
    f->impulses = (Vec *)doubles_new_grid(2 * fluid_nodes(f));
    f->fluidity = f->corrections = NULL;
    if (!f->populations || !f->impulses) {
        fluid_free(f);
        return FAIL_MEMORY(err);
    }
    fluid_free(w->fluid);
    w->fluid = f;
    return true;
}

void world_remove_fluid(World *w) {
    fluid_free(w->fluid);
    w->fluid = NULL;
    world_dry(w);
}

bool fluid_reserve_corrections(Fluid *f) {
    return f->corrections || (f->corrections = doubles_new(fluid_nodes(f)));
}

void fluid_drop_corrections(Fluid *f) {
    free(f->corrections);
    f->corrections = NULL;
}

bool fluid_reserve_fluidity(Fluid *f) {
    return f->fluidity || (f->fluidity = doubles_new(fluid_nodes(f)));
}
