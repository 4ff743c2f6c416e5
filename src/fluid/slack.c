#include "fluid/slack.h"

// Of what flows through while a cell passes, or of its area if that is more. The step is shortened
// when four times this is stored.
static const double MOST_STORED = 0.005;
// A cell passes in the time that its area takes to flow through, but within this factor above the
// time in which the fastest flow would move it by its own size.
static const double SLOWEST_PASSING = 10;

// The pressure above the base, integrated over the fluid.
static double total_pressure(const Lattice *l, const Fluid *f) {
    double sum = 0;
    for (int row = 0; row < f->rows; row++) {
        const uint8_t *wet = l->wet + fluid_node(f, 0, row) / 8;
        double lanes[8] = {0};
        for (int i = 0; i < DIRECTIONS; i++) {
            const double *own = fluid_row(f, i, row);
            for (int x = 0; x < f->columns; x += 8) {
                if (wet[x / 8] == 0xFF) {
                    for (int k = 0; k < 8; k++) lanes[k] += own[x + k];
                } else {
                    for (unsigned bits = wet[x / 8]; bits; bits &= bits - 1)
                        lanes[0] += own[x + __builtin_ctz(bits)];
                }
            }
        }
        for (int k = 0; k < 8; k++) sum += lanes[k];
    }
    return sum * fluid_pressure_unit(f) * f->spacing * f->spacing;
}

// In the last step, as an area in unit time. False if no side is open.
static bool find_throughput(const Lattice *l, const Fluid *f, double *flux) {
    double net[BOX_EDGES] = {0};
    bool open = false;
    for (const Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        if (cut->kind != LINK_TO_WALL) net[cut->owner] += cut->returned - cut->sent, open = true;
    }
    *flux = 0;
    for (int edge = 0; edge < BOX_EDGES; edge++)
        *flux += fabs(net[edge]) / 2 * f->spacing * fluid_speed_unit(f);
    return open;
}

void slack_measure(const Lattice *l, World *w, double time) {
    Fluid *f = w->fluid;
    double area = 0, count = 0, flux, speed = f->fastest * fluid_speed_unit(f);
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++)
        area += c->open ? 0 : c->rest_area, count += !c->open;
    if (count == 0 || !(speed > 0) || !find_throughput(l, f, &flux)) {
        f->firm_dt = 0;
        return;
    }
    area /= count;
    double least = sqrt(area) / speed,
           passing = clamp(area / greater(flux, 1e-200), least, SLOWEST_PASSING * least),
           now = total_pressure(l, f);
    if (f->firm_dt == 0) f->usual_pressure = now;
    f->usual_pressure += (now - f->usual_pressure) * lesser(time / passing, 1);
    double stored = 3 * fabs(now - f->usual_pressure) / (f->density * f->spacing * f->spacing);
    f->firm_dt = clamp(sqrt(MOST_STORED * greater(area, flux * passing) / greater(stored, 1e-200)),
                       1e-100, 1e100);
}
