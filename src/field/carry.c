#include "field/carry.h"

#include <string.h>

#include "field/advect.h"
#include "field/sweep.h"
#include "field/walls.h"

// Moves a periodic row by `shift` spacings.
static void slide_row(double *out, const double *in, int count, double shift) {
    shift -= floor(shift / count) * count;
    int to = (int)clamp(shift, 0, count - 1);
    double part = clamp(shift - to, 0, 1), before = in[count - 1];
    memset(out, 0, (size_t)count * sizeof *out);
    for (int i = 0; i < count; i++) {
        double slope = limited_slope(in[i] - before, in[i + 1 < count ? i + 1 : 0] - in[i]),
               passed = clamp(part * (in[i] + (1 - part) / 2 * slope), 0, in[i]);
        out[to] += in[i] - passed;
        to = to + 1 < count ? to + 1 : 0;
        out[to] += passed;
        before = in[i];
    }
}

static bool row_is_open(const Mesh *m, int row) {
    for (int i = row * m->columns; m->walled && i < (row + 1) * m->columns; i++) {
        if (m->flags[i] & (CLOSED_RIGHT | IN_SOLID)) return false;
    }
    return true;
}

// The mesh stretches with the box but stays upright, so shear slides its rows.
static void follow_box(double *values, const Field *from, const Box *box) {
    const Mesh *m = &from->mesh;
    const Box *old = &m->box;
    double tilt = box->shear * box->size.y / box->size.x - old->shear * old->size.y / old->size.x,
           dilution = old->size.x / box->size.x * (old->size.y / box->size.y);
    for (int row = 0; box->periodic_x && tilt != 0 && row < m->rows; row++) {
        size_t first = (size_t)row * (size_t)m->columns;
        if (row_is_open(m, row))
            slide_row(values + first, from->values + first, m->columns,
                      tilt * m->columns * ((row + 0.5) / m->rows - 0.5));
    }
    for (int i = 0; dilution != 1 && i < mesh_count(m); i++)
        values[i] = lesser(values[i] * dilution, MOST_CONCENTRATION);
}

// A wall that is new takes the place of what was there.
static bool follow_walls(Field *f, const Mesh *old, Currents *c, const World *w) {
    const Mesh *now = &f->mesh;
    if (memcmp(old->flags, now->flags, (size_t)mesh_count(now)) == 0) return true;
    if (old->last_wall_id == now->last_wall_id)
        return currents_open(c, now) && field_sweep(f, old, c, w);
    for (int i = 0; i < mesh_count(now); i++) {
        if (now->flags[i] & IN_SOLID) f->values[i] = 0;
    }
    return true;
}

bool field_carry(Field *to, const Field *from, Currents *c, const World *w) {
    Field copy = *from;
    copy.values =
        memcpy(to->values, from->values, (size_t)mesh_count(&from->mesh) * sizeof(double));
    mesh_copy(&to->mesh, &from->mesh);
    copy.mesh = to->mesh;
    *to = copy;
    if (from->mesh.signature == walls_signature(from, w)) return true;
    follow_box(to->values, from, &w->box);
    return field_fit(to, w) && follow_walls(to, &from->mesh, c, w);
}
