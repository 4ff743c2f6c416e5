#include "model/local.h"

#include <string.h>

#include "model/cell.h"

const char *const local_names[] = {"k_edge", "tension",     "k_bend",     "adhesion",
                                   "pin",    "rest_length", "rest_angle", NULL};

static const Quantity QUANTITIES[LOCALS] = {
    {"edge.k_edge", PER_EDGE, .least = -1, .most = 1e60, .initial = -1},
    {"edge.tension", PER_EDGE, .least = -1, .most = 1e60, .initial = -1},
    {"vertex.k_bend", PER_VERTEX, .least = -1, .most = 1e60, .initial = -1},
    {"vertex.adhesion", PER_VERTEX, .least = -1, .most = 1e60, .initial = -1},
    {"vertex.pin", PER_VERTEX, .least = 0, .most = 1, .division = DIVIDE_TO_NEAREST},
};

int local_row(const World *w, Local local) {
    for (size_t i = 0; i < w->added.count; i++) {
        const Quantity *q = &w->added.at[i].quantity;
        if (q->scope == QUANTITIES[local].scope && !strcmp(q->name, QUANTITIES[local].name))
            return BUILT_IN_QUANTITIES + (int)i;
    }
    return -1;
}

int local_constant_row(Local local) { return built_in_row(local_names[local]); }

const double *cell_pins(const World *w, const Cell *c) {
    int row = local_row(w, LOCAL_PIN);
    return row < 0 ? NULL : cell_values(w, c, row);
}

bool cell_is_pinned(const World *w, const Cell *c) {
    const double *pins = cell_pins(w, c);
    for (int i = 0; pins && i < c->n; i++) {
        if (pins[i] > 0) return true;
    }
    return false;
}

double local_get(const World *w, const Cell *c, Local local, int index) {
    if (local == LOCAL_REST_LENGTH) return c->scale * c->shape->length[index];
    if (local == LOCAL_REST_ANGLE) return c->material.drop ? 2 * PI / c->n : c->shape->angle[index];
    int row = local_row(w, local);
    double own = row < 0 ? QUANTITIES[local].initial : cell_values(w, c, row)[index];
    return own >= 0 || local == LOCAL_PIN ? own : *cell_values(w, c, local_constant_row(local));
}

static bool set_rest_shape(World *w, Cell *c, Local local, int first, int count,
                           const double *values, Error *err) {
    if (!cell_own_shape(c)) return FAIL_MEMORY(err);
    Ring rest = shape_ring(c->shape);
    for (int i = 0; i < count; i++) {
        if (local == LOCAL_REST_LENGTH) c->shape->length[first + i] = values[i] / c->scale;
        if (local == LOCAL_REST_ANGLE && !ring_is_tip(&rest, first + i))
            c->shape->angle[first + i] = values[i];
    }
    world_terms_changed(w);
    return true;
}

bool local_set(World *w, Cell *c, Local local, int first, int count, const double *values,
               Error *err) {
    if (c->material.drop && (local >= LOCALS || local == LOCAL_K_EDGE))
        return FAIL(err, "cell %d is a drop, whose %s cannot differ along its outline", c->id,
                    local_names[local]);
    if (local >= LOCALS) return set_rest_shape(w, c, local, first, count, values, err);
    int row = local_row(w, local);
    if (row < 0 && (row = world_add_quantity(w, &QUANTITIES[local], err)) < 0) return false;
    memcpy(cell_values(w, c, row) + first, values, (size_t)count * sizeof *values);
    for (int i = 0; local == LOCAL_PIN && i < count; i++) {
        if (values[i] > 0) vecs_set(w->velocity, c->first + first + i, (Vec){0, 0});
    }
    if (w->holds.count > 0) world_cell_changed(w, c);
    if (local == LOCAL_ADHESION) world_cell_changed(w, c); // it decides what the lists hold
    world_terms_changed(w);
    return true;
}

void locals_follow(const World *w, const Cell *c, int row) {
    for (Local local = 0; w->added.count > 0 && local < LOCAL_PIN; local++) {
        int own = local_constant_row(local) == row ? local_row(w, local) : -1;
        for (int i = 0; own >= 0 && i < c->n; i++) cell_values(w, c, own)[i] = FOLLOWS_CELL;
    }
}

void locals_scale(const World *w, const Cell *c, double size_factor, double edge_factor) {
    for (Local local = 0; w->added.count > 0 && local < LOCAL_PIN; local++) {
        const Quantity *q = &built_in_quantities[local_constant_row(local)];
        double factor =
            material_follow(&c->material, material_follow(&c->material, 1, q->by_size, size_factor),
                            q->by_edge, edge_factor);
        for (int row = local_row(w, local), i = 0; row >= 0 && i < c->n; i++) {
            double *own = cell_values(w, c, row) + i;
            if (*own > 0) *own *= factor;
        }
    }
}

void pins_clear(const World *w, VecArray values) {
    const double *pinned = w->cells.count > 0 ? cell_pins(w, w->cells.at) : NULL;
    for (int i = 0; pinned && i < w->stored; i++) {
        if (pinned[i] > 0) vecs_set(values, i, (Vec){0, 0});
    }
}
