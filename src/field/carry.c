#include "field/carry.h"

#include <stdlib.h>
#include <string.h>

#include "field/walls.h"

// The monotonised central slope, with which no part of a square falls below its neighbours.
static double limited_slope(double before, double here, double after) {
    double left = here - before, right = after - here;
    if (left * right <= 0) return 0;
    return copysign(lesser(fabs(left + right) / 2, 2 * lesser(fabs(left), fabs(right))), left);
}

// Moves a periodic row by `shift` spacings.
static void slide_row(double *out, const double *in, int count, double shift) {
    shift -= floor(shift / count) * count;
    int to = (int)clamp(shift, 0, count - 1);
    double part = clamp(shift - to, 0, 1), before = in[count - 1];
    memset(out, 0, (size_t)count * sizeof *out);
    for (int i = 0; i < count; i++) {
        double slope = limited_slope(before, in[i], in[i + 1 < count ? i + 1 : 0]),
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

// A compartment of one mesh, and that of the other which has most of its points.
typedef struct {
    int match, lead;
    double spilt; // the amount that it is to share among its points
    int points;
} Match;

// Boyer and Moore's majority vote.
static void vote(Match *m, int candidate) {
    if (m->lead == 0) m->match = candidate;
    m->lead += m->match == candidate ? 1 : -1;
}

typedef struct {
    const Mesh *old, *now;
    Match *heirs, *origins; // by old compartment, and by present one
} Sweep;

// Whether a wall has passed over a point. A compartment that only splits or merges has no such
// points.
static bool is_swept(const Sweep *s, int point) {
    int was = s->old->compartments[point], is = s->now->compartments[point];
    return s->now->flags[point] & IN_SOLID ||
           (s->heirs[was].match != is && s->origins[is].match != was);
}

// To its neighbours in the compartment that it has left, or else to the whole of that.
static void hand_back(const Sweep *s, double *values, int point) {
    int columns = s->now->columns, heir = s->heirs[s->old->compartments[point]].match, count = 0,
        takers[4];
    const int around[4] = {point % columns > 0 ? point - 1 : -1,
                           (point + 1) % columns > 0 ? point + 1 : -1, point - columns,
                           point + columns};
    for (int k = 0; k < 4; k++) {
        int other = around[k];
        if (other >= 0 && other < mesh_count(s->now) && s->now->compartments[other] == heir &&
            !is_swept(s, other))
            takers[count++] = other;
    }
    for (int k = 0; k < count; k++) values[takers[k]] += values[point] / count;
    if (count == 0) s->origins[heir].spilt += values[point];
}

// A solid wall that is new takes the place of what was there.
static bool follow_walls(double *values, const Mesh *old, const Mesh *now) {
    int count = mesh_count(now);
    if (memcmp(old->flags, now->flags, (size_t)count) == 0) return true;
    Match *all =
        calloc((size_t)old->compartment_count + (size_t)now->compartment_count, sizeof *all);
    if (!all) return false;
    Sweep s = {old, now, all, all + old->compartment_count};
    for (int i = 0; i < count; i++) {
        vote(&s.heirs[old->compartments[i]], now->compartments[i]);
        vote(&s.origins[now->compartments[i]], old->compartments[i]);
    }
    for (int i = 0; i < count; i++) {
        s.origins[now->compartments[i]].points += !(now->flags[i] & IN_SOLID);
        if (!is_swept(&s, i)) continue;
        if (old->last_wall_id == now->last_wall_id || !(now->flags[i] & IN_SOLID))
            hand_back(&s, values, i);
        values[i] = 0;
    }
    for (int i = 0; i < count; i++) {
        const Match *own = &s.origins[now->compartments[i]];
        if (!(now->flags[i] & IN_SOLID))
            values[i] = lesser(values[i] + own->spilt / own->points, MOST_CONCENTRATION);
    }
    free(all);
    return true;
}

bool field_carry(Field *to, const Field *from, const World *w) {
    Field copy = *from;
    copy.values =
        memcpy(to->values, from->values, (size_t)mesh_count(&from->mesh) * sizeof(double));
    mesh_copy(&to->mesh, &from->mesh);
    copy.mesh = to->mesh;
    *to = copy;
    if (from->mesh.signature == walls_signature(w)) return true;
    follow_box(to->values, from, &w->box);
    return mesh_fit(&to->mesh, w) && follow_walls(to->values, &from->mesh, &to->mesh);
}
