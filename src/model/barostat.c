#include "model/world.h"

static const double PULLED_APART = 1e4, BOUNDLESS = 1e30; // areas, over that of the cells

bool barostat_check(const World *w, Error *err) {
    const Barostat *b = &w->barostat;
    if ((b->x && !w->box.periodic_x) || (b->y && !w->box.periodic_y))
        return FAIL(err, "set_pressure needs a box that is periodic along its axes");
    if (world_cell_count(w) == 0)
        return FAIL(err, "set_pressure needs cells to bear the pressure, and the world has none");
    double area = w->box.size.x * w->box.size.y,
           enough = b->pressure > 0 ? BOUNDLESS : PULLED_APART;
    for (size_t i = 0; area > 0 && i < w->cells.count; i++)
        area -= enough * (w->cells.at[i].open
                              ? pow(w->cells.at[i].scale * w->cells.at[i].shape->perimeter, 2)
                              : w->cells.at[i].rest_area);
    if (area > 0 && (b->pressure < 0 || b->rate > 0))
        return FAIL(err,
                    "at time %.9g the box is growing without end, as the cells cannot hold "
                    "together at a pressure of %g; give set_pressure a higher one",
                    w->time, b->pressure);
    return true;
}
