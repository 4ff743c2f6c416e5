#include "model/drives.h"

#include <string.h>

#include "model/cell.h"
#include "model/local.h"

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

static Local local_named(const char *name) {
    int local = 0;
    while (local_names[local] && strcmp(local_names[local], name) != 0) local++;
    return (Local)local;
}

// The guards, the fluid and momentum rely on the three that are left out.
bool drive_is_possible(Scope scope, const char *constant) {
    if (scope == PER_EDGE)
        return is_among(constant, (const char *[]){"k_edge", "tension", "rest_length", NULL});
    if (scope == PER_VERTEX)
        return is_among(constant, (const char *[]){"k_bend", "adhesion", "rest_angle", NULL});
    int row = built_in_row(constant);
    return row >= 0 && (row < CONSTANTS || !strcmp(constant, "rest_area")) &&
           !is_among(constant, (const char *[]){"thickness", "mass", "inner_viscosity", NULL});
}

int world_driver(const World *w, const char *constant) {
    for (size_t i = 0; i < w->added.count; i++) {
        if (!strcmp(w->added.at[i].quantity.drives, constant)) return BUILT_IN_QUANTITIES + (int)i;
    }
    return -1;
}

static Quantity range_of(const char *constant) {
    int row = built_in_row(constant);
    if (row >= 0) return built_in_quantities[row];
    return strcmp(constant, "rest_angle") ? (Quantity){ABOVE_ZERO}
                                          : (Quantity){.least = -PI, .most = PI};
}

static double within(const Quantity *range, double value) {
    return range->least == 0 ? greater(value, 0) : value;
}

double driven_value(const char *constant, double value) {
    Quantity range = range_of(constant);
    return within(&range, value);
}

typedef struct {
    World *world;
    int row;
    Quantity property, range;
    DriveWatch *watch;
} Drive;

static bool may_change(Drive *d, const Cell *c, double value, Error *err) {
    if (!(value >= d->range.least && value <= d->range.most))
        return FAIL(err,
                    "at time %.9g the property '%s' of cell %d is %g, but the %s that it drives "
                    "must be from %g to %g; keep it within that",
                    d->world->time, d->property.name, c->id, value, d->property.drives,
                    d->range.least, d->range.most);
    if (!d->watch->changed && d->watch->before) d->watch->before(d->watch->context);
    return d->watch->changed = true;
}

// A fibre encloses nothing. Only the constants that neighbour lists hold cost new lists.
static bool drive_cells(Drive *d, size_t first, size_t end, Error *err) {
    World *w = d->world;
    const char *name = d->property.drives;
    int target = built_in_row(name);
    bool of_area = is_among(name, (const char *[]){"k_area", "rest_area", NULL});
    bool listed = is_among(name, (const char *[]){"k_contact", "friction", "adhesion",
                                                  "contact_damping", "contact_drag", NULL});
    for (Cell *c = w->cells.at + first; c < w->cells.at + end; c++) {
        double value = within(&d->range, *cell_values(w, c, d->row));
        if (!c->shape || (c->open && of_area) || value == *cell_values(w, c, target)) continue;
        if (!may_change(d, c, value, err)) return false;
        if (cell_values(w, c, target) == &c->material.growth && !c->group)
            cell_resize(c, exp(clamp((value - c->material.growth) * d->watch->elapsed / 2, -1, 1)));
        *cell_values(w, c, target) = value;
        if (listed)
            world_cell_changed(w, c);
        else
            world_terms_changed(w);
    }
    return true;
}

static bool drive_outlines(Drive *d, size_t first, size_t end, Error *err) {
    World *w = d->world;
    Local local = local_named(d->property.drives);
    double values[MAX_VERTICES];
    for (Cell *c = w->cells.at + first; c < w->cells.at + end; c++) {
        bool same = true;
        int count = !c->shape ? 0 : d->property.scope == PER_EDGE ? cell_edge_count(c) : c->n;
        const double *own = cell_values(w, c, d->row);
        for (int i = 0; i < count; i++) {
            values[i] = within(&d->range, own[i]);
            if (values[i] == local_get(w, c, local, i)) continue;
            if (!may_change(d, c, values[i], err)) return false;
            same = false;
        }
        if (!same && !local_set(w, c, local, 0, count, values, err)) return false;
    }
    return true;
}

bool drives_apply(World *w, size_t first, size_t end, DriveWatch *watch, Error *err) {
    double next_dt = w->integrator.next_dt;
    int64_t strained_steps = w->integrator.strained_steps;
    bool ok = true;
    for (int row = BUILT_IN_QUANTITIES; ok && first < end && row < world_quantity_count(w); row++) {
        const Quantity *q = world_quantity(w, row);
        if (!q->drives[0]) continue;
        Drive d = {w, row, *q, range_of(q->drives), watch};
        ok = (q->scope == PER_CELL ? drive_cells : drive_outlines)(&d, first, end, err);
    }
    w->integrator.next_dt = next_dt, w->integrator.strained_steps = strained_steps;
    return ok;
}

bool cell_drive(World *w, const Cell *c, Error *err) {
    DriveWatch watch = {0};
    size_t index = (size_t)(c - w->cells.at);
    bool ok = drives_apply(w, index, index + 1, &watch, err);
    if (watch.changed) world_cell_changed(w, &w->cells.at[index]);
    return ok;
}
