#include "fluid/compressibility.h"

#include <string.h>

#include "fluid/collide.h"

// The density gains NOW times this step's solution, less BEFORE times the last one's. A long wave
// of sound then changes by a factor z in each step, where z (z - 1)^2 + (z + 1) (NOW z - BEFORE) =
// 0. These make all three roots 4^(1/3) - 1 = 0.587, which is the fastest decay.
static const double NOW = 0.2378, BEFORE = 0.2027;
// The compressible part of the velocity over the mean speed, above which the correction starts.
// It ends below the second.
static const double NOTICED = 4e-3, FORGOTTEN = 3e-3;
static const double LEAST_MEAN = 1.0 / 16; // of the highest speed
static const double STILL = 1e-11;         // a lattice speed that may be round-off
// Fluid.compressibility is a running mean over this many looks, to which each adds no more than
// MOST_SEEN. So a single jump, which no step could follow, does not shorten the step.
static const double LOOKS_IN_MEAN = 16, MOST_SEEN = 0.03;
static const double LAYER = 0.3; // of an element
enum { STEPS_BETWEEN_LOOKS = 16 };

static bool looks(const Fluid *f) {
    return f->steps % STEPS_BETWEEN_LOOKS == STEPS_BETWEEN_LOOKS - 1;
}

bool compressibility_is_watched(const Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    if (f->correcting || !looks(f)) return f->correcting;
    // By itself, between still walls, a flow changes only slowly.
    return w->cells.count > 0 || f->fastest_wall > 0 ||
           (l->cuts.count > 0 && f->steps / STEPS_BETWEEN_LOOKS % 8 == 0);
}

static void weigh(Lattice *l, const Fluid *f) {
#pragma omp parallel for num_threads(lattice_threads(l)) if (l->team.size > 1)
    for (int row = 0; row < f->rows; row++) SIMD_CALL(weigh_strips)(l, f, row);
}

static double *vector_of(const Coarse *c, int which) {
    return c->values.at + (size_t)which * c->unknowns.count;
}

enum { STORED, SOLUTION, UNCORRECTED };

bool compressibility_prepare(Lattice *l, World *w) {
    Coarse *c = &l->coarse;
    if (!coarse_fit(l, w) || (w->fluid->correcting && !fluid_reserve_corrections(w->fluid)))
        return false;
    if (!l->weighed) weigh(l, w->fluid);
    double *stored = memset(vector_of(c, STORED), 0, c->unknowns.count * sizeof(double));
    coarse_restrict(c, stored);
    for (size_t i = 0; i < c->unknowns.count; i++) stored[i] = -stored[i];
    return true;
}

static double speed_of_late(const Fluid *f) {
    return greater(greater(f->fastest, f->recent_speed / fluid_speed_unit(f)), STILL);
}

// The fastest flow that a solution stands for, over that speed.
static double share_of(const Coarse *c, const Fluid *f, const double *solution) {
    return coarse_steepest(c, solution) / 6 / speed_of_late(f);
}

// The correction leaves out a layer beside a loaded wall, which yields as the pressure on it
// changes. The mean keeps its sign, so that the noise of a moving wall cancels.
static void watch_loaded_walls(const World *w) {
    Fluid *f = w->fluid;
    double most = 0;
    for (const Wall *wall = w->walls.at; wall && wall < w->walls.at + w->walls.count; wall++) {
        const Body *b = &wall->body;
        if (!wall_is_loaded(w, wall) || !(b->immersion.mass > 0)) continue;
        Wrench on = b->immersion.wrench;
        double push = vec_length(on.force) +
                      fabs(on.torque) * wall_arm(wall) / (b->gyration * b->gyration),
               length = b->immersion.mass / (2 * f->density * f->spacing);
        most = greater(most, push / length);
    }
    double rate = (most - f->face_pressure) / fluid_pressure_unit(f) / STEPS_BETWEEN_LOOKS;
    f->yielding +=
        (clamp(LAYER * coarse_element(f) * rate / speed_of_late(f), -4 * MOST_SEEN, 4 * MOST_SEEN) -
         f->yielding) /
        LOOKS_IN_MEAN;
    f->face_pressure = most;
}

// The mean over some of the nodes. The fastest are in some neck, where few of them are.
static double typical_speed(const Lattice *l, const Fluid *f) {
    double sum = 0, count = 0;
    int rows = 1 + f->rows / 32, columns = 1 + f->columns / 32;
    for (int row = rows / 2; row < f->rows; row += rows) {
        for (int column = columns / 2; column < f->columns; column += columns) {
            if (lattice_is_wet(l, fluid_node(f, column, row)))
                sum += vec_length(fluid_momentum_at(f, column, row)), count++;
        }
    }
    return sum / greater(count, 1);
}

// Without the correction, the fluid would have had to store the pressure that that adds.
static bool is_needed(Lattice *l, const Fluid *f) {
    Coarse *c = &l->coarse;
    const double *solution = vector_of(c, SOLUTION), *stored = vector_of(c, STORED);
    double strictness = 1 / clamp(typical_speed(l, f) / speed_of_late(f), LEAST_MEAN, 1);
    if (!f->correcting) return strictness * share_of(c, f, solution) > NOTICED;
    double *all = vector_of(c, UNCORRECTED);
    for (size_t i = 0; i < c->unknowns.count; i++)
        all[i] = stored[i] + (NOW - BEFORE) * c->unknowns.at[i].area * solution[i];
    coarse_solve(c, all);
    return strictness * share_of(c, f, all) > FORGOTTEN;
}

void compressibility_correct(Lattice *l, World *w, bool for_cells) {
    Fluid *f = w->fluid;
    Coarse *c = &l->coarse;
    double *solution = vector_of(c, SOLUTION);
    weigh(l, f);
    coarse_restrict(c, vector_of(c, STORED));
    memcpy(solution, vector_of(c, STORED), c->unknowns.count * sizeof(double));
    coarse_solve(c, solution);
    if (f->correcting) {
#pragma omp parallel for num_threads(lattice_threads(l)) if (l->team.size > 1)
        for (int row = 0; row < f->rows; row++) {
            SIMD_CALL(correct_strips)(l, f, row, solution, NOW, BEFORE);
            if (for_cells) SIMD_CALL(measure_velocities)(l, f, row);
        }
        l->whole = for_cells;
    }
    l->weighed = true;
    if (!looks(f)) return;
    double seen = f->correcting ? lesser(share_of(c, f, solution), MOST_SEEN) : 0;
    f->compressibility += (seen - f->compressibility) / LOOKS_IN_MEAN;
    watch_loaded_walls(w);
    if (!(f->correcting = is_needed(l, f))) fluid_drop_corrections(f);
}
