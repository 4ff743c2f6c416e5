#include "field/advect.h"

#include <string.h>

static const double COURANT = 0.8;

// Volume moves with the amount, so that one axis alone leaves an even field even.
static void advect_along(Field *f, Currents *c, int axis, double dt) {
    int count = mesh_count(&f->mesh);
    double *amounts = f->values, *volumes = c->volumes, *values = c->spare[0], *left = c->spare[1],
           *slopes = c->spare[2], *per_volume = left;
    const Face *faces = c->faces[axis].at, *end = faces + c->faces[axis].count;
    for (int i = 0; i < count; i++) values[i] = amounts[i] / volumes[i], left[i] = slopes[i] = 0;
    for (const Face *s = faces; s < end; s++) {
        if (s->share == 1) slopes[s->from] = left[s->to] = values[s->to] - values[s->from];
    }
    for (int i = 0; i < count; i++)
        slopes[i] = limited_slope(left[i], slopes[i]), per_volume[i] = 1 / volumes[i];
    for (const Face *s = faces; s < end; s++) {
        int donor = s->flux > 0 ? s->from : s->to;
        double volume = dt * s->flux,
               offset = (copysign(1, volume) - volume * per_volume[donor]) / 2,
               amount = volume * (values[donor] + offset * slopes[donor]);
        amounts[s->from] -= amount, amounts[s->to] += amount;
        volumes[s->from] -= volume, volumes[s->to] += volume;
    }
    for (size_t k = 0; k < c->openings.count; k++) {
        Opening o = c->openings.at[k];
        if ((o.edge > EDGE_RIGHT) != axis) continue;
        double held = f->held[o.edge];
        bool own = o.flux < 0 || (held < 0 && c->recycles);
        amounts[o.point] += dt * o.flux * (own ? values[o.point] : greater(held, 0));
        volumes[o.point] += dt * o.flux;
    }
    for (int i = 0; i < count; i++) amounts[i] = greater(amounts[i], 0); // but for round-off
}

// Strang's splitting.
static void advect_once(Field *f, Currents *c, double dt) {
    advect_along(f, c, 0, dt / 2);
    advect_along(f, c, 1, dt);
    advect_along(f, c, 0, dt / 2);
}

void advect(Field *f, Currents *c, double time) {
    int steps = (int)ceil(time * c->fastest / COURANT);
    for (int step = 0; step < steps && !machine.signal; step++) {
        for (int i = 0; i < mesh_count(&f->mesh); i++) c->volumes[i] = 1;
        advect_once(f, c, time / steps);
    }
}

// Each volume goes straight to its last value, which is above 0.
void advect_to_even(Field *f, Currents *c) {
    for (double left = 1; left > 0 && !machine.signal;) {
        double least = 1;
        for (int i = 0; i < mesh_count(&f->mesh); i++) least = lesser(least, c->volumes[i]);
        double dt = left / greater(ceil(left * c->fastest / (COURANT * least)), 1);
        advect_once(f, c, dt);
        left -= dt;
    }
}
