#include "kinetics/probe.h"

#include <string.h>

#include "kinetics/maps.h"

// How far from the parabola an element may be: as a part of its own change, of the largest change,
// and of its value.
static const double OF_OWN = 0.02, OF_LARGEST = 2e-4, OF_VALUE = 1e-6;

// An input's first array then holds its start, and the second its rise.
static void find_path(System *s, const Equation *e, const double *next, double time, double dt) {
    const Elementwise *own = system_elements(s, e);
    size_t n = own->length;
    s->arrays->fill(n, own->tangent, 0);
    for (int k = e->first; k < e->end; k++) {
        const Input *in = &s->plan->inputs.at[k];
        double *start = s->paths.at[k], *rise = start + n;
        if (in->role > ROLE_TIME) continue;
        if (in->role == ROLE_TIME) {
            s->arrays->fill(n, start, time), s->arrays->fill(n, rise, dt);
        } else {
            memcpy(start, map_read(s, e, k, s->start, true), n * sizeof *start);
            s->arrays->combine(n, rise, 1, map_read(s, e, k, next, true), -1, start);
        }
        s->arrays->add_product(n, own->tangent, 1, s->slopes.at[k], rise);
    }
}

static bool sample(System *s, const Equation *e, double part, double *out) {
    size_t n = system_elements(s, e)->length;
    for (int k = e->first; k < e->end; k++) {
        if (s->plan->inputs.at[k].role > ROLE_TIME) continue;
        s->arrays->combine(n, s->rooms.at[k], 1, s->paths.at[k], part, s->paths.at[k] + n);
        s->inputs.at[k] = s->rooms.at[k];
    }
    return system_run(s, e, &e->law.step, out) < 0;
}

// A value that is not finite is left to the stages.
static bool is_smooth(System *s, const Equation *e, int samples) {
    const Arrays *a = s->arrays;
    const Elementwise *own = system_elements(s, e);
    size_t n = own->length;
    double *bend = own->value, *allowed = own->tangent + n;
    if (!sample(s, e, 1, bend)) return true;
    a->combine(n, bend, 1, bend, -1, own->start);
    double floor = OF_LARGEST * a->size(n, bend) + 1e-300;
    for (size_t i = 0; i < n; i++) {
        allowed[i] =
            OF_OWN * (fabs(bend[i]) + fabs(own->tangent[i])) + OF_VALUE * fabs(own->start[i]);
        bend[i] -= own->tangent[i];
    }
    for (int k = 0; k < samples; k++) {
        double part = (k + 0.5) / samples;
        if (!sample(s, e, part, s->sum)) continue;
        a->combine(n, s->sum, 1, s->sum, -1, own->start);
        a->combine(n, s->sum, 1, s->sum, -part, own->tangent);
        a->combine(n, s->sum, 1, s->sum, -part * part, bend);
        if (a->ratio(n, s->sum, allowed, floor) > 1) return false;
    }
    return true;
}

bool system_is_smooth(System *s, const double *next, double time, double dt, int samples) {
    EACH_EQUATION(e, s->plan) {
        if (!e->probed) continue;
        find_path(s, e, next, time, dt);
        if (!is_smooth(s, e, samples)) return false;
    }
    return true;
}
