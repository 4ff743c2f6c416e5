#include "step/foresight.h"

#include <string.h>

static const double PER_RUN = 8192;      // samples
enum { FEWEST = 4, UNTIMED = 32 };       // in a step; the second, if the run has no set end
static const double UNTIMED_RATES = 256; // steps as the time doubles, likewise

// How far a force may be off a parabola: of its own change, and of the size of all forces.
static const double BEND = 0.1, NEGLIGIBLE = 1e-6;

static bool rates_read_time(const LawSet *set) {
    EACH_LAW (law, set) {
        for (size_t k = 0; law->kind == LAW_RATE && k < law->inputs.count; k++) {
            if (law->inputs.at[k].what == V_TIME) return true;
        }
    }
    return false;
}

// The forces on the cells as they are now, at a part of the step.
static bool sample(Iterate *it, double share, double *into) {
    Sim *sim = it->sim;
    Error unseen;
    size_t stored = (size_t)sim->world.stored;
    sim->world.time = it->time + share * it->formula.dt;
    if (!sim_evaluate(sim, (Evaluation){.motion = &it->motion}, &unseen)) return false;
    memcpy(into, sim->force.x, stored * sizeof *into);
    memcpy(into + stored, sim->force.y, stored * sizeof *into);
    it->work++;
    return true;
}

// A law that fails counts as rough, so that a step comes to end there and reports it.
static bool is_smooth(Iterate *it, double share, int count) {
    double *first = iterate_vector(it, 0), *middle = iterate_vector(it, 1),
           *last = iterate_vector(it, 2), *now = iterate_vector(it, 3), largest = 0;
    size_t length = iterate_body_entry(it, 0);
    if (!sample(it, 0, first) || !sample(it, share / 2, middle) || !sample(it, share, last))
        return false;
    for (size_t i = 0; i < length; i++) largest = greater(largest, fabs(last[i] - first[i]));
    double noise = sqrt(it->noise2) + NEGLIGIBLE * (largest + sqrt(it->contacts2));
    for (int k = 1; k < count; k++) {
        double u = (double)k / count;
        if (!sample(it, share * u, now)) return false;
        for (size_t i = 0; i < length; i++) {
            double half = middle[i] - first[i], whole = last[i] - first[i],
                   off = now[i] - first[i] - u * (4 * half - whole + u * (2 * whole - 4 * half));
            if (fabs(off) > BEND * greater(fabs(half), fabs(whole)) + noise) return false;
        }
    }
    return true;
}

double foresight_share(Iterate *it, double run, double least) {
    Sim *sim = it->sim;
    const LawSet *laws = &sim->terms.laws;
    if (!laws->on || !laws->reads[V_TIME] || sim->world.stored == 0) return 1;
    double dt = it->formula.dt, share = 1;
    // A step takes a state's rate at its end, and the forces need not show it.
    if (rates_read_time(laws)) {
        double longest =
            greater(isfinite(run) ? run / PER_RUN : fabs(it->time) / UNTIMED_RATES, least);
        return dt > 1.25 * longest ? longest / dt : 1;
    }
    double apart = greater(isfinite(run) ? run / PER_RUN : dt / UNTIMED, least);
    Report report = sim->report;
    while (share * dt > apart &&
           !is_smooth(it, share, (int)greater(ceil(share * dt / apart), FEWEST)))
        share /= 2;
    sim->world.time = it->time, sim->report = report;
    return share;
}
