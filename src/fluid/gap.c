#include "fluid/gap.h"

static const double WIDEST = 2; // in gaps: the thickening of a wider channel is the same to 0.1%

static double tanh_of(double x) { return -expm1(-2 * x) / (2 + expm1(-2 * x)); }

// Each is the flux of a channel `width` gaps wide, over that without its side walls.
static double brinkman_flux(double width, double thickening) {
    double x = width * sqrt(3 / thickening);
    return 1 - tanh_of(x) / x;
}

static double duct_flux(double width) {
    double sum = 0, aspect = greater(width, 1 / width); // the series is best along the longer side
    for (int n = 1; n < 40; n += 2) sum += tanh_of(n * PI * aspect / 2) / pow(n, 5);
    return lesser(width * width, 1) * (1 - 192 / (pow(PI, 5) * aspect) * sum);
}

static double matched_thickening(double width) {
    double low = 1, high = 1.25, flux = duct_flux(width);
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        *(brinkman_flux(width, middle) > flux ? &low : &high) = middle;
    }
    return low;
}

double gap_thickening(const Lattice *l, const Fluid *f, double width) {
    double at = lesser(width * f->spacing / (WIDEST * f->gap), 1) * DUCT_WIDTHS;
    int below = (int)lesser(at, DUCT_WIDTHS - 1);
    return l->ducts[below] + (at - below) * (l->ducts[below + 1] - l->ducts[below]);
}

static int node_along(const Fluid *f, int *column, int *row, int direction) {
    *column = wrapped(*column + STEP_X[direction], f->columns);
    *row = wrapped(*row + STEP_Y[direction], f->rows);
    return fluid_node(f, *column, *row);
}

// Follows the line of links that leads away from a wall.
static void cross_channel(Lattice *l, const Fluid *f, const Cut *cut) {
    int away = opposite_of(cut->direction), column = cut->column, row = cut->row, links = 0,
        first = fluid_node(f, column, row), node = first;
    double link = vec_length(step_of(away)), most = WIDEST * f->gap / (link * f->spacing);
    for (; !lattice_is_closed(l, node, away); links++) {
        if (links > most) return;
        node = node_along(f, &column, &row, away);
    }
    double end = lattice_boundary(l, node)->hits[away - 1].part;
    if (end > 1) return; // an open side
    double own = gap_thickening(
        l, f, link * (lattice_boundary(l, first)->hits[cut->direction - 1].part + links + end));
    for (; links >= 0; links--, node = node_along(f, &column, &row, cut->direction))
        l->thickening[node] = lesser(l->thickening[node], own);
}

bool gap_fit(Lattice *l, const Fluid *f) {
    if (f->gap == 0) return true;
    if (!l->thickening) {
        if (!(l->thickening = doubles_new(fluid_nodes(f)))) return false;
        for (int k = 0; k <= DUCT_WIDTHS; k++)
            l->ducts[k] = k == 0 ? 1 : matched_thickening(WIDEST * k / DUCT_WIDTHS);
    }
    double open = gap_thickening(l, f, greater(f->columns, f->rows));
    for (size_t node = 0; node < fluid_nodes(f); node++) l->thickening[node] = open;
    for (const Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        if (cut->kind == LINK_TO_WALL && cut->direction < WEST) cross_channel(l, f, cut);
    }
    return true;
}
