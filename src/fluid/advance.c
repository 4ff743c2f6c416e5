#include "fluid/advance.h"

#include <stdlib.h>

#include "base/profile.h"
#include "fluid/compressibility.h"
#include "fluid/immersion.h"
#include "fluid/pace.h"
#include "fluid/paint.h"
#include "fluid/stream.h"
#include "fluid/sweep.h"

enum { STEPS_BETWEEN_PAINTS = 8, STEPS_BETWEEN_LOOKS = 16 };

// A node's velocity is its momentum and half of the force, and that is to stay as it is.
void fluid_shift_force(Lattice *l, Fluid *f, Vec before) {
    Vec change =
        vec_scale(vec_sub(before, f->force), f->dt / (2 * f->density * fluid_speed_unit(f)));
    for (int i = EAST; i < DIRECTIONS && (change.x != 0 || change.y != 0); i++) {
        double *all = f->populations + (size_t)i * f->plane,
               more = 3 * WEIGHT[i] * vec_dot(step_of(i), change);
        for (size_t node = 0; node < fluid_nodes(f); node++) all[node] += more;
    }
    f->correcting |= change.x != 0 || change.y != 0;
    lattice_forget(l);
}

// Viscosities in series add as their inverses do, and an outline is mostly sheared along itself.
static double fluidity_within(const World *w, const Cell *c) {
    return w->fluid->viscosity / viscosity_within(w, c);
}

static bool paint_viscosity(Lattice *l, World *w, bool varies, Error *err) {
    Fluid *f = w->fluid;
    if (f->gap > 0 && (varies || f->fluidity)) l->whole = false; // its drag is in the velocities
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
        !paint_viscosity(l, w, has_inner_viscosity, err))
        return false;
    if (!pace_step(l, w, err)) {
        Error what = *err;
        return FAIL(err, "at time %.9g %s", w->time, what.text);
    }
    profile_lap("the fluid's walls and viscosity");
    bool watched = compressibility_is_watched(l, w), for_cells = w->cells.count > 0;
    if (watched && !compressibility_prepare(l, w)) return FAIL_MEMORY(err);
    profile_lap("the fluid's pressure correction");
    lattice_step(l, w, for_cells && !f->correcting);
    profile_lap("the fluid's step");
    if (watched) compressibility_correct(l, w, for_cells);
    if (for_cells) l->layout = w->revision.layout;
    profile_lap("the fluid's pressure correction");
    if (looks) immersion_measure_crowding(l, w);
    profile_lap("cells in the fluid");
    f->steps++, f->behind = 0, f->settled_walls = -1;
    w->revision.state++;
    return true;
}
