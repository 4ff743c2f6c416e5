#include "fluid/advance.h"

#include <stdlib.h>
#include <string.h>

#include "base/profile.h"
#include "fluid/immersion.h"
#include "fluid/inlets.h"
#include "fluid/paint.h"
#include "fluid/shores.h"
#include "fluid/slack.h"
#include "fluid/stream.h"
#include "fluid/sweep.h"

// In lattice units. The step aims at these, and is changed once it is twice as long as they allow.
static const double NU = 1.0 / 6, SPEED = 0.05, DENSITY = 0.02, FORCE = 1e-3;
static const double MOST_REYNOLDS = 6;      // of the highest speed and one spacing
static const double LEAST_STEP = 1e-3;      // of that which the viscosity allows
static const double LEAST_FIRM_STEP = 0.02; // likewise, for the sake of fluid/slack.h
static const double PEAK_OVER_MEAN = 1.5;
enum { STEPS_BETWEEN_PAINTS = 8, STEPS_BETWEEN_LOOKS = 16, STEPS_BETWEEN_RISES = 1024 };
enum { STEPS_BETWEEN_SLACKS = 32 };

static double viscous_dt(const Fluid *f) { return NU * fluid_mass_unit(f) / f->viscosity; }

// What the fluid has, or is about to be given.
typedef struct {
    double speed, pressure;
} Demand;

static Demand demand_of(const Fluid *f, double wall_speed) {
    Demand d = {greater(wall_speed, greater(f->fastest, f->kicked / 2) * fluid_speed_unit(f)),
                f->squeezed * fluid_pressure_unit(f)};
    for (const FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++) {
        if (side->kind == SIDE_VELOCITY)
            d.speed = greater(d.speed, PEAK_OVER_MEAN * fabs(side->value));
        if (side->kind == SIDE_PRESSURE)
            d.pressure = greater(d.pressure, fabs(side->value - f->base_pressure));
    }
    return d;
}

static double allowed_dt(const Fluid *f, Demand d, double most_density) {
    double by_pressure = most_density * f->density / (3 * d.pressure),
           by_force = FORCE * f->density / (f->spacing * vec_length(f->force));
    return f->spacing * lesser(SPEED / d.speed, sqrt(lesser(by_pressure, by_force)));
}

static bool check_demand(const Fluid *f, Demand d, Error *err) {
    double finest = MOST_REYNOLDS * f->viscosity / (f->density * d.speed);
    if (!(f->spacing <= finest))
        return FAIL(err,
                    "the fluid moves at %.3g, which is too fast for its grid; make 'spacing' at "
                    "most %.2g, or the flow slower or more viscous",
                    d.speed, 0.9 * finest);
    return allowed_dt(f, d, DENSITY) >= LEAST_STEP * viscous_dt(f) ||
           FAIL(
               err,
               "the fluid would need a pressure of %.3g, or a force of %.3g, which is too much for "
               "its grid; if it is trapped, give it a way out, and else make 'spacing' smaller",
               d.pressure, vec_length(f->force));
}

bool fluid_begin(Fluid *f, const Box *box, Error *err) {
    double sum = 0, count = 0;
    for (const FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++) {
        if (side->kind == SIDE_PRESSURE) sum += side->value, count++;
    }
    f->base_pressure = count > 0 ? sum / count : 0;
    for (FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++)
        side->last = side->kind == SIDE_PRESSURE ? f->base_pressure : 0;
    fluid_lay_out(f, box);
    f->dt = viscous_dt(f);
    if (!(f->dt >= 1e-60 && f->dt <= 1e60 && fluid_pressure_unit(f) < 1e100 &&
          fluid_pressure_unit(f) > 1e-100))
        return FAIL(err, "the fluid's step would be %g; choose other units", f->dt);
    Demand d = demand_of(f, 0);
    if (!check_demand(f, d, err)) return false;
    f->dt = lesser(f->dt, allowed_dt(f, d, DENSITY));
    return true;
}

// A node's velocity is its momentum and half of the force, and that is to stay as it is.
void fluid_shift_force(Lattice *l, Fluid *f, Vec before) {
    Vec change =
        vec_scale(vec_sub(before, f->force), f->dt / (2 * f->density * fluid_speed_unit(f)));
    for (int i = EAST; i < DIRECTIONS && (change.x != 0 || change.y != 0); i++) {
        double *all = f->populations + (size_t)i * f->plane,
               more = 3 * WEIGHT[i] * vec_dot(step_of(i), change);
        for (size_t node = 0; node < fluid_nodes(f); node++) all[node] += more;
    }
    l->whole = false, l->layout = 0;
}

// `given` may be NULL for the walls' own.
static Pose velocity_of(const World *w, const Pose *given, size_t wall) {
    return given ? given[wall] : w->walls.at[wall].body.velocity;
}

static double fastest_wall(const Lattice *l, const World *w, const Pose *given) {
    double most = 0;
    for (size_t i = 0; i < w->walls.count; i++) {
        Pose v = velocity_of(w, given, i);
        const Shores *shores = &l->by_wall.at[i];
        for (size_t k = 0;
             !pose_is_zero(v) && k < (v.angle == 0 ? shores->count > 0 : shores->count); k++) {
            Vec own = vec_step(v.shift, v.angle, vec_perp(shores->at[k].arm));
            most = greater(most, vec_dot(own, own));
        }
    }
    return sqrt(most);
}

// Checks that the next step can be taken, and shortens or lengthens it as need be.
static bool ready_step(Lattice *l, World *w, const Pose *given, double longest, double most_density,
                       Error *err) {
    Fluid *f = w->fluid;
    Demand d = demand_of(f, fastest_wall(l, w, given));
    if (!inlets_check(l, w, err) || !check_demand(f, d, err)) return false;
    double allowed = allowed_dt(f, d, most_density);
    if (f->firm_dt > 0) allowed = lesser(allowed, greater(f->firm_dt, LEAST_FIRM_STEP * longest));
    bool may_rise = f->steps % STEPS_BETWEEN_RISES == STEPS_BETWEEN_RISES - 1 && f->dt < longest;
    if (f->dt > 2 * allowed || f->dt > longest || (may_rise && allowed > 1.5 * f->dt))
        lattice_rescale(l, f, lesser(lesser(allowed, longest), 2 * f->dt));
    for (size_t i = 0; i < w->walls.count; i++) {
        Body *b = &w->walls.at[i].body;
        Pose now = velocity_of(w, given, i), last = body_is_loaded(b) ? now : b->wetting.velocity;
        l->wall_velocities.at[i] =
            pose_step(NO_POSE, 0.5 / fluid_speed_unit(f), pose_step(now, 1, last));
        b->wetting.velocity = now;
    }
    return true;
}

// Viscosities in series add as their inverses do, and an outline is mostly sheared along itself.
static double fluidity_within(const World *w, const Cell *c) {
    return w->fluid->viscosity / viscosity_within(w, c);
}

static bool paint_viscosity(World *w, bool varies, Error *err) {
    Fluid *f = w->fluid;
    if (!varies) free(f->fluidity), f->fluidity = NULL;
    if (!varies || (f->fluidity && f->steps % STEPS_BETWEEN_PAINTS != 0)) return true;
    if (!fluid_reserve_fluidity(f)) return FAIL_MEMORY(err);
    paint_cells(f->fluidity, w, fluidity_within);
    // Only cells that overlap, for the moment, could leave it below 0.
    for (size_t node = 0; node < fluid_nodes(f); node++)
        f->fluidity[node] = greater(f->fluidity[node], 1e-3);
    return true;
}

bool fluid_catch_up(Lattice *l, World *w, bool has_inner_viscosity, Error *err) {
    Fluid *f = w->fluid;
    bool looks = f->steps % STEPS_BETWEEN_LOOKS == 0;
    profile_lap(NULL);
    if ((looks && !immersion_check(w, err)) || !lattice_follow_walls(l, w, err) ||
        !paint_viscosity(w, has_inner_viscosity, err))
        return false;
    if (!ready_step(l, w, NULL, viscous_dt(f), DENSITY, err)) {
        Error what = *err;
        return FAIL(err, "at time %.9g %s", w->time, what.text);
    }
    profile_lap("the fluid's walls and viscosity");
    lattice_step(l, w, w->cells.count > 0);
    profile_lap("the fluid's step");
    if (f->steps % STEPS_BETWEEN_SLACKS == 0) slack_measure(l, w, STEPS_BETWEEN_SLACKS * f->dt);
    if (looks) immersion_measure_crowding(l, w);
    profile_lap("cells in the fluid");
    f->steps++, f->behind = 0, f->settled_walls = -1;
    w->revision.state++;
    return true;
}

static const double SETTLED = 1e-6, ROUGHLY = 1e-4; // the change in a round, over the highest speed
enum { LEAST_ROUND = 64, MOST_ROUNDS = 3000, ROUGH_ROUNDS = 100 };

// A steady flow does not depend on the step. The best one damps sound along the box critically, in
// channels as wide as the fluid's area and its shores suggest.
static double settling_dt(const Lattice *l, const Fluid *f) {
    double area = 0, shore = 0, length = greater(f->columns, f->rows);
    for (size_t i = 0; i < fluid_nodes(f) / 8; i++) area += __builtin_popcount(l->wet[i]);
    for (size_t i = 0; i < l->compartments.count; i++) shore += 6 * l->compartments.at[i].weight;
    double width = lesser(2 * area / shore, length);
    return viscous_dt(f) / NU * clamp(0.15 * width * width / length, 0.01, 10);
}

static bool check_held_back(const Lattice *l, const Fluid *f, Error *err) {
    bool driven = f->force.x != 0 || f->force.y != 0;
    for (const FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++) {
        if (side->kind == SIDE_VELOCITY) return true;
        driven |= side->kind == SIDE_PRESSURE && side->value != f->base_pressure;
    }
    for (size_t i = 0; i < l->compartments.count; i++) driven &= l->compartments.at[i].weight == 0;
    return !driven || FAIL(err, "no wall holds the fluid back, so it has no steady flow");
}

// Returns the largest change since `last`, which it brings up to date.
static double note_change(const Lattice *l, const Fluid *f, Vec *last) {
    double most2 = 0, unit = fluid_speed_unit(f);
    Vec half = vec_scale(fluid_body_force(f), 0.5);
    for (size_t node = 0; node < fluid_nodes(f); node++) {
        if (!lattice_is_wet(l, (int)node)) continue;
        Vec now = vec_scale(vec_add(l->momenta[node], half), unit),
            change = vec_sub(now, last[node]);
        most2 = greater(most2, vec_dot(change, change));
        last[node] = now;
    }
    return sqrt(most2);
}

static bool iterate(Lattice *l, World *w, const Pose *velocities, bool roughly, Vec *last,
                    int64_t *steps, Error *err) {
    Fluid *f = w->fluid;
    double longest = settling_dt(l, f), peak = 0;
    int round = 2 * (int)greater(greater(f->columns, f->rows) / 2, LEAST_ROUND / 2.0);
    Demand d = demand_of(f, fastest_wall(l, w, velocities));
    lattice_rescale(l, f, lesser(longest, allowed_dt(f, d, 10 * DENSITY)));
    for (f->steps = 0; f->steps < (int64_t)MOST_ROUNDS * round;) {
        for (int k = 0; k < round; k++, f->steps++) {
            if (machine.signal) return FAIL(err, "interrupted");
            if (!ready_step(l, w, velocities, longest, 10 * DENSITY, err)) return false;
            lattice_step(l, w, false);
            peak = greater(peak, f->fastest * fluid_speed_unit(f));
        }
        if (!lattice_measure(l, w, err)) return false;
        *steps = f->steps;
        double change = note_change(l, f, last),
               scale = greater(f->fastest * fluid_speed_unit(f), 1e-3 * peak);
        if (roughly ? change <= ROUGHLY * scale || f->steps >= (int64_t)ROUGH_ROUNDS * round
                    : change <= SETTLED * scale) {
            lattice_rescale(l, f, lesser(viscous_dt(f), allowed_dt(f, demand_of(f, 0), DENSITY)));
            return true;
        }
    }
    return FAIL(
        err,
        "the flow has not settled after %lld steps; it may have no steady state, so run it instead",
        (long long)f->steps);
}

bool fluid_needs_settling(const World *w) {
    const Fluid *f = w->fluid;
    bool fed = false;
    for (const FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++)
        fed |= side->kind == SIDE_VELOCITY && side->value != 0;
    return (!f->coupled || (fed && f->steps == 0 && f->behind == 0)) &&
           (f->settled_walls != (int)w->walls.count || f->settled_last_wall != w->last_wall_id);
}

bool fluid_settle(Lattice *l, World *w, const Pose *wall_velocities, bool roughly, int64_t *steps,
                  Error *err) {
    Fluid *f = w->fluid;
    if (!lattice_follow_walls(l, w, err) || !inlets_check(l, w, err) || !check_held_back(l, f, err))
        return false;
    Fluid before = *f;
    Vec *last = (Vec *)doubles_new(2 * fluid_nodes(f));
    Wetting *wettings = calloc(w->walls.count + 1, sizeof *wettings);
    f->populations = doubles_new_grid(DIRECTIONS * f->plane);
    f->impulses = (Vec *)doubles_new_grid(2 * fluid_nodes(f));
    f->fluidity = NULL, f->kicked = f->firm_dt = 0;
    bool ok = (last && wettings && f->populations && f->impulses) || FAIL_MEMORY(err);
    if (ok) {
        memcpy(f->populations, before.populations, DIRECTIONS * f->plane * sizeof(double));
        for (size_t i = 0; i < w->walls.count; i++) wettings[i] = w->walls.at[i].body.wetting;
        ok = iterate(l, w, wall_velocities, roughly, last, steps, err);
        for (size_t i = 0; !ok && i < w->walls.count; i++)
            w->walls.at[i].body.wetting = wettings[i];
    }
    Fluid spare = ok ? before : *f;
    if (!ok) *f = before;
    if (ok)
        f->steps = 0, f->behind = 0, f->settled_walls = (int)w->walls.count,
        f->settled_last_wall = w->last_wall_id;
    void *blocks[] = {spare.populations, spare.impulses, spare.fluidity, last, wettings};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    memset(l->stirred, 1, (size_t)f->rows);
    l->whole = false, l->layout = 0;
    w->revision.state++;
    return ok;
}
