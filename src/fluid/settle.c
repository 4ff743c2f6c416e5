#include "fluid/settle.h"

#include <stdlib.h>
#include <string.h>

#include "fluid/boundary.h"
#include "fluid/inlets.h"
#include "fluid/pace.h"
#include "fluid/stream.h"
#include "fluid/sweep.h"

static const double SETTLED = 1e-6, ROUGHLY = 1e-4; // the change in a round, over the highest speed
enum { LEAST_ROUND = 64, MOST_ROUNDS = 3000, ROUGH_ROUNDS = 100 };

// A flow that is not coupled is found again when a wall has gone so many spacings, or its velocity
// has changed by this part of the flow's.
static const double MOST_TRAVEL = 0.125, MOST_CHANGE = 0.01;

static bool check_held_back(const Lattice *l, const Fluid *f, Error *err) {
    bool driven = f->force.x != 0 || f->force.y != 0;
    for (const FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++) {
        if (side->kind == SIDE_VELOCITY) return true;
        driven |= side->kind == SIDE_PRESSURE && side->value != f->base_pressure;
    }
    return !driven || l->wall_length > 0 || f->gap > 0 ||
           FAIL(err, "no wall holds the fluid back, so it has no steady flow");
}

// Returns the largest change since `last`, which it brings up to date.
static double note_change(const Lattice *l, const Fluid *f, Vec *last) {
    double most2 = 0, unit = fluid_speed_unit(f);
    for (size_t node = 0; node < fluid_nodes(f); node++) {
        if (!lattice_is_wet(l, (int)node)) continue;
        Vec now = vec_scale(l->velocities[node], unit), change = vec_sub(now, last[node]);
        most2 = greater(most2, vec_dot(change, change));
        last[node] = now;
    }
    return sqrt(most2);
}

static bool iterate(Lattice *l, World *w, const Pose *velocities, bool roughly, Vec *last,
                    int64_t *steps, Error *err) {
    Fluid *f = w->fluid;
    double peak = 0;
    int round = 2 * (int)greater(greater(f->columns, f->rows) / 2, LEAST_ROUND / 2.0);
    for (f->steps = 0; f->steps < (int64_t)MOST_ROUNDS * round;) {
        for (int k = 0; k < round; k++, f->steps++) {
            if (machine.signal) return FAIL(err, "interrupted");
            if (!pace_settling(l, w, velocities, err)) return false;
            lattice_step(l, w, false);
            peak = greater(peak, f->fastest * fluid_speed_unit(f));
        }
        if (!lattice_measure(l, w, err)) return false;
        *steps = f->steps;
        double change = note_change(l, f, last),
               scale = greater(f->fastest * fluid_speed_unit(f), 1e-3 * peak);
        if (roughly ? change <= ROUGHLY * scale || f->steps >= (int64_t)ROUGH_ROUNDS * round
                    : change <= SETTLED * scale) {
            pace_settled(l, w);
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
    Immersion *immersions = calloc(w->walls.count + 1, sizeof *immersions);
    f->populations = doubles_new_grid(DIRECTIONS * f->plane);
    f->impulses = (Vec *)doubles_new_grid(2 * fluid_nodes(f));
    f->fluidity = f->corrections = NULL, f->kicked = f->compressibility = f->yielding = 0;
    bool ok = (last && immersions && f->populations && f->impulses) || FAIL_MEMORY(err);
    if (ok) {
        memcpy(f->populations, before.populations, DIRECTIONS * f->plane * sizeof(double));
        for (size_t i = 0; i < w->walls.count; i++) immersions[i] = w->walls.at[i].body.immersion;
        l->settling = true;
        ok = iterate(l, w, wall_velocities, roughly, last, steps, err);
        l->settling = false;
        for (size_t i = 0; !ok && i < w->walls.count; i++)
            w->walls.at[i].body.immersion = immersions[i];
    }
    Fluid spare = ok ? before : *f;
    if (!ok) *f = before;
    if (ok)
        f->steps = 0, f->behind = 0, f->correcting = true, f->settled_walls = (int)w->walls.count,
        f->settled_last_wall = w->last_wall_id;
    void *blocks[] = {spare.populations, spare.impulses, spare.fluidity,
                      spare.corrections, last,           immersions};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    memset(l->stirred, 1, (size_t)f->rows);
    lattice_forget(l);
    w->revision.state++;
    return ok;
}

static bool has_strayed(const World *w, int wall) {
    const Fluid *f = w->fluid;
    return wall_wetted_travel(w, wall) > MOST_TRAVEL * f->spacing ||
           wall_velocity_change(w, wall, false) > MOST_CHANGE * f->fastest * fluid_speed_unit(f);
}

bool fluid_keep_steady(Lattice *l, World *w, Error *err) {
    size_t first = 0, count = w->walls.count;
    if (!lattice_fit(l, w, err)) return false;
    while (first < count && !has_strayed(w, (int)first)) first++;
    if (first == count) return true;
    Pose *velocities = malloc(count * sizeof *velocities);
    if (!velocities) return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++) velocities[i] = w->walls.at[i].body.velocity;
    int64_t steps;
    Error what;
    bool ok = fluid_settle(l, w, velocities, true, &steps, &what);
    free(velocities);
    return ok || FAIL(err, "at time %.9g the fluid, with coupled = false, cannot follow %s: %s",
                      w->time, w->walls.at[first].body.label, what.text);
}
