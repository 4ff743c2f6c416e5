#include "fluid/creeping.h"

static const double REYNOLDS = 0.4; // of the highest speed and the width
static const double LAG = 0.006;    // the viscous time, times the rate of change
// After a sudden change nothing is known of the new flow. The density drops to this part of what
// the Reynolds number allows, and then finds its level: in each window, which is half of a viscous
// time, it may halve or rise fourfold.
static const double STARTLED = 1.0 / 64, MOST_RISE = 4, LEEWAY = 1.25;
static const double LOWEST = 1e-4; // of the density at a sudden change, to which it may then fall
static const double FORGETTING = 0.998; // of the highest speeds, in each window
static const double STILL = 1e-11;      // a lattice speed that may be round-off
static const double MOST_FACTOR = 1e12; // of the working density over the true one
enum { LEAST_WINDOW = 64 };             // steps

double lattice_width(const Lattice *l, const Fluid *f) {
    double width = lesser(2 * l->wet_area / l->wall_length, greater(f->columns, f->rows));
    return f->gap > 0 ? 1 / hypot(1 / width, f->spacing / f->gap) : width;
}

double creeping_limit(const Lattice *l, const Fluid *f, double speed) {
    return REYNOLDS * f->viscosity / (speed * lattice_width(l, f) * f->spacing);
}

// For each unit of density.
static double viscous_time(const Lattice *l, const Fluid *f) {
    return pow(lattice_width(l, f) * f->spacing / PI, 2) / f->viscosity;
}

static double by_rate(const Lattice *l, const Fluid *f, double rate) {
    return LAG / (rate * viscous_time(l, f));
}

// The root of its mean square.
static double mean_speed(const Lattice *l, const Fluid *f) {
    double sum = 0;
    for (size_t node = 0; node < fluid_nodes(f); node++) {
        if (lattice_is_wet(l, (int)node)) sum += vec_dot(l->velocities[node], l->velocities[node]);
    }
    return sqrt(sum / greater(l->wet_area, 1)) * fluid_speed_unit(f);
}

// Where nothing flows, nothing is learnt.
static void close_window(const Lattice *l, Fluid *f, double speed) {
    Creep *c = &f->creep;
    double mean = mean_speed(l, f), highest = greater(mean, FORGETTING * c->highest_mean),
           rate = greater(c->rate, fabs(mean - c->mean) / (highest * c->elapsed));
    speed = greater(speed, FORGETTING * c->speed);
    bool flows = highest > STILL * fluid_speed_unit(f);
    *c = (Creep){.mean = mean,
                 .highest_mean = highest,
                 .speed = speed,
                 .allowed =
                     flows ? lesser(creeping_limit(l, f, speed), by_rate(l, f, rate)) : f->density,
                 .allowed_before = c->allowed};
}

double highest_tension(const World *w) {
    double tension = 0;
    for (size_t i = 0; i < w->cells.count; i++)
        tension = greater(tension, material_tension(&w->cells.at[i].material));
    return tension;
}

// A drop relaxes at the speed tension / viscosity, however little it is deformed.
double creeping_startled(const Lattice *l, const World *w, double speed) {
    const Fluid *f = w->fluid;
    return lesser(
        f->true_density,
        creeping_limit(l, f, greater(speed / STARTLED, highest_tension(w) / f->viscosity)));
}

bool creeping_density(Lattice *l, World *w, Drive drive, double *density, Error *err) {
    Fluid *f = w->fluid;
    Creep *c = &f->creep;
    double speed = drive.speed, rate = drive.change / f->dt, wanted = f->density;
    c->rate = greater(c->rate, rate), c->elapsed += f->dt;
    if (c->elapsed >= greater(f->density * viscous_time(l, f) / 2, (LEAST_WINDOW - 0.5) * f->dt)) {
        if (!lattice_measure(l, w, err)) return false;
        close_window(l, f, greater(speed, f->recent_speed));
        if (c->allowed > LEEWAY * LEEWAY * wanted || LEEWAY * c->allowed < wanted)
            wanted = clamp(c->allowed, wanted / 2,
                           lesser(MOST_RISE * wanted, MOST_FACTOR * f->true_density));
        if (fluid_creeps(f) &&
            wanted < lesser(f->density, LOWEST * creeping_startled(l, w, c->speed))) {
            if (l->wall_length == 0 && f->gap == 0)
                return FAIL(
                    err,
                    "the flow gets faster without end, so it needs its inertia; give the fluid a "
                    "wall or a 'gap' to hold it back, or inertia = true");
            wanted = f->density;
        }
    }
    *density = f->density;
    if (!fluid_creeps(f)) return true;
    double least = creeping_limit(l, f, speed);
    if (speed > 2 * c->speed + STILL * fluid_speed_unit(f))
        least = creeping_startled(l, w, speed);
    else if (2 * by_rate(l, f, rate) < wanted)
        least = lesser(
            least, greater(by_rate(l, f, rate), creeping_startled(l, w, greater(speed, c->speed))));
    *density = LEEWAY * least < wanted ? least : wanted;
    return true;
}

double creeping_start(const Lattice *l, World *w, double speed) {
    Fluid *f = w->fluid;
    double mean = mean_speed(l, f),
           allowed = speed > STILL * fluid_speed_unit(f) ? creeping_limit(l, f, speed) : f->density;
    f->creep = (Creep){.mean = mean, .highest_mean = mean, .speed = speed, .allowed = allowed};
    return fluid_creeps(f) ? lesser(allowed, MOST_FACTOR * f->true_density) : f->density;
}
