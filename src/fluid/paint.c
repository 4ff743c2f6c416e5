// Each crossing of an edge with a line adds a step to its row, and the steps are then summed.
#include "fluid/paint.h"

#include <string.h>

enum { LINES_PER_ROW = 4 };

static void add_step(double *grid, const World *w, double x, double line, double height) {
    const Fluid *f = w->fluid;
    double row = floor(line / LINES_PER_ROW), periods = 0;
    if (w->box.periodic_y) row -= floor(row / f->rows) * f->rows;
    if (!(row >= 0 && row < f->rows)) return;
    if (w->box.periodic_x) periods = floor(x / f->columns);
    x = clamp(x - periods * f->columns, 0, f->columns);
    double *steps = grid + fluid_node(f, 0, (int)row), before = x - floor(x);
    steps[0] -= periods * height;
    steps[(int)x] += (1 - before) * height, steps[(int)x + 1] += before * height;
}

static void add_outline(double *grid, const World *w, const Cell *c, double jump) {
    const Fluid *f = w->fluid;
    Ring ring = world_ring(w, c);
    Vec per = {1 / f->h.x, LINES_PER_ROW / f->h.y};
    for (int i = 0; i < c->n; i++) {
        Vec a = vec_sub(ring_point(&ring, i), f->corner),
            b = vec_sub(ring_end(&ring, i), f->corner);
        a = (Vec){a.x * per.x, a.y * per.y - 0.5}, b = (Vec){b.x * per.x, b.y * per.y - 0.5};
        double first = ceil(lesser(a.y, b.y)), height = (b.y < a.y ? jump : -jump) / LINES_PER_ROW;
        int count = (int)lesser(ceil(greater(a.y, b.y)) - first, 1e6);
        for (int k = 0; k < count; k++)
            add_step(grid, w, a.x + (b.x - a.x) * (first + k - a.y) / (b.y - a.y), first + k,
                     height);
    }
}

void paint_cells(double *grid, const World *w, CellValue *value) {
    const Fluid *f = w->fluid;
    memset(grid, 0, fluid_nodes(f) * sizeof *grid);
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        double jump = c->shape && !c->open ? value(w, c) - value(w, world_cell(w, c->host)) : 0;
        if (jump != 0) add_outline(grid, w, c, jump);
    }
    double around = value(w, NULL);
    for (int row = 0; row < f->rows; row++) {
        double *values = grid + fluid_node(f, 0, row), sum = around;
        for (int column = 0; column < f->stride; column++)
            values[column] = column < f->columns ? (sum += values[column]) : around;
    }
}
