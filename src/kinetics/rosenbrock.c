#include "kinetics/rosenbrock.h"

#include <string.h>

#include "base/refinement.h"
#include "kinetics/linear.h"
#include "kinetics/probe.h"

// The error of a step, as a part of each value plus a floor. That is a part of its species' size.
static const double TOLERANCE = 1e-5, FLOOR = 1e-3;
static const double FIELD_TOLERANCE = 1e-4, FIELD_FLOOR = 0.1;
static const double FED_FLOOR = 1; // with sources, which jump as cells cross the mesh
// A small change on a large background must be right too: to a part of it, down to one of the size.
static const double OF_CHANGE = 0.02, LEAST_CHANGE = 1e-8;
static const double NOISE = 1e-10;       // in what an equation reads, as a part of its size
static const double OF_FORCING = 2e-3;   // of a random kick
static const double FROM_NOTHING = 1e-6; // of the interval: the longest unchecked step away from 0
static const double CHATTER = 1.0 / 32;  // of the world's step: how closely a switch is timed
static const double PER_RATE = 0.05;     // of the time in which values relax: short enough to feel

// A pattern may grow from differences that are too small for the control of the error to see, and a
// long implicit step would damp it. So a step is at most this part of the time in which one could
// grow, for so many trials that it would have shown by then.
static const double PER_PATTERN = 0.5;
enum { MOST_WARY_TRIALS = 500 };

enum { MAX_STEPS = 20000, MOST_SAMPLES = 1024 };
enum { VALUES, RATES, TIME_SLOPE, FIRST, SPREAD, THIRD, ERROR, NEXT, GIVEN };

_Static_assert((int)GIVEN < (int)FIRST_LINEAR_VECTOR, "the vectors of a step overlap the solver's");

typedef struct {
    System *system;
    Interval span;
    double time, dt;
    bool timed;  // some equation reads the time
    int culprit; // the species that limits the step
    bool sloped; // the slopes are those at the start of this step
    bool faulted;
    Error *fault; // of a stage of the last trial, if it has `faulted`
} Stepper;

// In the form of Hairer and Wanner, with gamma = 1/2. SPREAD is K2 - K1, and ERROR is K4.
static LinearResult take_stages(Stepper *st, Linear *l) {
    System *s = st->system;
    double **v = s->vectors, h = st->dt, *ahead = st->timed ? v[TIME_SLOPE] : v[RATES],
           bend = st->timed ? h * h / 2 : 0;
    size_t n = s->length;
    s->arrays->combine(n, v[GIVEN], h / 2, v[RATES], bend / 2, ahead);
    LinearResult result = linear_solve(l, v[GIVEN], v[VALUES], 3e-4, v[FIRST]);
    if (result != LINEAR_DONE) return result;
    s->arrays->combine(n, v[GIVEN], 2, v[FIRST], bend, ahead);
    result = linear_solve(l, v[GIVEN], NULL, 1e-3, v[SPREAD]);
    s->arrays->combine(n, v[NEXT], 1, v[VALUES], 2, v[FIRST]);
    for (int stage = THIRD; stage <= ERROR && result == LINEAR_DONE; stage++) {
        if ((st->faulted = !system_rates(s, st->time + h, v[NEXT], false, v[GIVEN], st->fault)))
            return LINEAR_TOO_LONG;
        s->arrays->combine(n, v[GIVEN], h / 2, v[GIVEN], -0.5, v[SPREAD]);
        if (stage == ERROR) s->arrays->combine(n, v[GIVEN], 1, v[GIVEN], -4.0 / 3, v[THIRD]);
        result = linear_solve(l, v[GIVEN], v[NEXT], stage == THIRD ? 3e-3 : 3e-2, v[stage]);
        s->arrays->combine(n, v[NEXT], 1, v[NEXT], 1, v[stage]);
    }
    return result;
}

// Bounds how fast a species changes with each unit of another.
static double coupling(const System *s, int species, int against) {
    double sum = 0;
    EACH_EQUATION(e, s->plan) {
        for (int k = e->first; e->species == species && k < e->end; k++) {
            Variable v = s->plan->inputs.at[k].variable;
            if (s->plan->inputs.at[k].species != against) continue;
            double slope =
                system_gain(s, e) * s->arrays->size(system_elements(s, e)->length, s->slopes.at[k]);
            bool gradient = variable_is_field(v.what) && v.row % FIELD_PARTS != PART_VALUE;
            sum += gradient ? slope / mesh_spacing(&s->fields[against].mesh).x : slope;
        }
    }
    return sum;
}

// The products of pairs of slopes are free of units.
double rosenbrock_rate(const System *s, int species) {
    double sum = 0;
    for (int j = 0; j < system_species(s); j++)
        sum += sqrt(coupling(s, species, j) * coupling(s, j, species));
    return sum;
}

static double fastest_rate(const System *s) {
    double fastest = 0;
    for (int i = 0; i < system_species(s); i++) fastest = greater(fastest, rosenbrock_rate(s, i));
    return fastest;
}

// The error that no shorter step would be worth: that of the noise in what a species reads and in
// its arithmetic, a little of its own noise, and that of a rate that switches to and fro.
static double forgiven(const Stepper *st, int species) {
    System *s = st->system;
    Segment part = s->segments.at[species];
    double rate = 0;
    for (int j = 0; j < system_species(s); j++)
        rate += NOISE * coupling(s, species, j) * s->segments.at[j].size;
    EACH_EQUATION(e, s->plan) {
        if (e->species == species) rate += 4 * system_gain(s, e) * system_round_off(s, e, st->time);
    }
    if (s->forcing) rate += OF_FORCING * s->arrays->size(part.length, s->forcing + part.at);
    if (s->plan->species.at[species].switches && st->dt <= CHATTER * st->span.grain)
        rate += greater(s->arrays->size(part.length, s->vectors[RATES] + part.at),
                        2 / st->dt * s->arrays->size(part.length, s->vectors[GIVEN] + part.at));
    return st->dt * rate / (1 + st->dt * coupling(s, species, species));
}

// As a multiple of what is allowed.
static double error_of(const Stepper *st, int species, double slack) {
    const System *s = st->system;
    Segment part = s->segments.at[species];
    const double *next = s->vectors[NEXT] + part.at, *error = s->vectors[ERROR] + part.at;
    bool field = species < s->plan->fields, fed = s->plan->has_sources;
    double size = greater(part.size, s->arrays->size(part.length, next)),
           tolerance = (field ? FIELD_TOLERANCE : TOLERANCE) * step_share * step_share,
           floor = size * (fed     ? FED_FLOOR
                           : field ? FIELD_FLOOR
                                   : FLOOR) +
                   slack / tolerance + (field ? 1e10 * LEAST_CONCENTRATION : 1e-250);
    if (!isfinite(size)) return INFINITY;
    double worst = s->arrays->ratio(part.length, error, next, floor) / tolerance;
    if (!field) return worst;
    worst = greater(worst, -s->arrays->least(part.length, next) / (tolerance * floor));
    if (fed || st->span.disturbed) return worst;
    s->arrays->combine(part.length, s->sum, 1, next, -1, s->vectors[VALUES] + part.at);
    return greater(worst, s->arrays->size(part.length, error) /
                              (OF_CHANGE * s->arrays->size(part.length, s->sum) +
                               LEAST_CHANGE * floor + slack));
}

// Whether the step has run into stiffness that its slopes did not foresee. Those are then lost.
static bool has_stiffened(Stepper *st) {
    System *s = st->system;
    double foreseen = fastest_rate(s);
    Error unseen;
    st->sloped = false;
    return !system_rates(s, st->time + st->dt, s->vectors[NEXT], true, s->vectors[GIVEN],
                         &unseen) ||
           !(fastest_rate(s) <= 2 * foreseen + 0.1 / st->dt);
}

// A species that is 0 everywhere has nothing to compare its first step with.
static double measure_error(Stepper *st) {
    const System *s = st->system;
    double worst = 0;
    bool from_nothing = false;
    for (int i = 0; i < system_species(s); i++) {
        double error = error_of(st, i, 0);
        if (error > 1 && isfinite(error)) error = error_of(st, i, forgiven(st, i));
        if (error > 1 && isfinite(error) && s->segments.at[i].size == 0 &&
            st->dt <= FROM_NOTHING * st->span.length)
            error = 0.5, from_nothing = true;
        if (error > worst) worst = error, st->culprit = i;
    }
    return worst <= 1 && from_nothing && has_stiffened(st) ? INFINITY : worst;
}

// False if a compartment would be left with less than nothing.
static bool clip_fields(Stepper *st) {
    System *s = st->system;
    for (int i = 0; i < s->plan->fields; i++) {
        Segment part = s->segments.at[i];
        double *next = s->vectors[NEXT] + part.at;
        size_t whole = part.length - MAX_LANES; // past which there may be padding
        double least = s->arrays->least(whole, next);
        for (int k = (int)whole; k < mesh_count(&s->fields[i].mesh); k++)
            least = lesser(least, next[k]);
        if (least >= LEAST_CONCENTRATION) continue;
        if (diffuser_clip(&s->media[i].diffuser, &s->fields[i].mesh, next) <= 1e-14 * part.size)
            continue;
        st->culprit = i;
        return false;
    }
    return true;
}

static bool note_sizes(Stepper *st, Error *err) {
    System *s = st->system;
    for (int i = 0; i < system_species(s); i++) {
        Segment *part = &s->segments.at[i];
        part->size = greater(part->size, s->arrays->size(part->length, system_values(s, i)));
        for (int edge = 0; i < s->plan->fields && edge < BOX_EDGES; edge++)
            part->size = greater(part->size, s->fields[i].held[edge]);
        if (part->size > MOST_CONCENTRATION)
            return FAIL(err, "%s: it has grown past %g; make %s level off",
                        system_blame(s, i, st->time).text, MOST_CONCENTRATION,
                        i < s->plan->fields ? "its source or its reaction" : "the rate");
    }
    return true;
}

static bool give_up(const Stepper *st, Error *err) {
    if (machine.signal) return FAIL(err, "interrupted");
    if (st->faulted) return FAIL(err, "%s", st->fault->text);
    return FAIL(
        err,
        "%s: it changes too fast to follow; make it slower, or world.integrator.max_dt smaller",
        system_blame(st->system, st->culprit, st->time).text);
}

// The error of one trial, or NAN if out of memory. One that fails otherwise is given an error that
// shortens it enough.
static double try_step(Stepper *st) {
    System *s = st->system;
    Linear l;
    st->faulted = false;
    LinearResult result = linear_prepare(&l, s, st->dt / 2);
    if (result == LINEAR_DONE) result = take_stages(st, &l);
    st->culprit = l.culprit;
    if (result != LINEAR_DONE) return result == LINEAR_TOO_LONG ? 30 : NAN;
    double error = measure_error(st);
    int samples = (int)lesser(ceil(st->dt / st->span.grain - 1e-6), MOST_SAMPLES);
    if (error > 1) return error;
    return clip_fields(st) && (samples <= 1 || !st->sloped ||
                               system_is_smooth(s, s->vectors[NEXT], st->time, st->dt, samples))
               ? error
               : 8;
}

static bool take_slopes(Stepper *st, Error *err) {
    System *s = st->system;
    if (!system_rates(s, st->time, s->vectors[VALUES], true, s->vectors[RATES], err)) return false;
    if (st->timed) system_time_slope(s, s->vectors[TIME_SLOPE]);
    return st->sloped = true;
}

// Values that hardly change need no short step, however fast they could. A failure is left to the
// step, which meets it too.
double rosenbrock_first_pace(System *s, double time) {
    Error unseen;
    if (!system_rates(s, time, s->vectors[VALUES], true, s->vectors[RATES], &unseen))
        return INFINITY;
    double fastest = 0;
    for (int i = 0; i < system_species(s); i++) {
        Segment part = s->segments.at[i];
        double rate = s->arrays->size(part.length, s->vectors[RATES] + part.at);
        if (rate > 0)
            fastest = greater(fastest, rate / s->arrays->size(part.length, system_values(s, i)));
    }
    return PER_RATE / lesser(fastest, fastest_rate(s));
}

bool rosenbrock_advance(System *s, Interval span, double *pace, Error *err) {
    Error fault;
    Stepper st = {s, span, span.start, span.length, s->plan->reads[V_TIME], .fault = &fault};
    double done = 0, shortest = INFINITY;
    bool refused = false;
    if (!note_sizes(&st, err)) return false;
    for (int trials = 0; done < span.length; trials++) {
        if ((trials > 0 && machine.signal) || trials == MAX_STEPS || !(st.dt > 0))
            return give_up(&st, err);
        double left = span.length - done;
        st.dt = left / ceil(left / st.dt * (1 - 1e-9));
        if (!st.sloped && !take_slopes(&st, err)) return false;
        bool leaps = s->plan->meets && trials < MOST_WARY_TRIALS &&
                     linear_may_pattern(s, st.dt / (step_share * PER_PATTERN));
        double error = leaps ? 4 : try_step(&st), most = refused ? 1 : 5;
        if (isnan(error)) return FAIL_MEMORY(err);
        refused = error > 1;
        if (!refused) {
            memcpy(s->vectors[VALUES], s->vectors[NEXT], s->length * sizeof(double));
            done = st.dt >= left ? span.length : done + st.dt;
            st.time = span.start + done, st.sloped = false;
            if (!note_sizes(&st, err)) return false;
            if (!pace && done == span.length) break;
            shortest = lesser(shortest, 0.9 * st.dt / cbrt(error));
        }
        st.dt *= clamp(0.9 / cbrt(error), 0.1, most);
    }
    if (pace)
        *pace =
            shortest < 8 * span.length ? greater(shortest, PER_RATE / fastest_rate(s)) : shortest;
    return true;
}
