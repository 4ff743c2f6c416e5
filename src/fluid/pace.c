#include "fluid/pace.h"

#include "base/refinement.h"
#include "fluid/boundary.h"
#include "fluid/compressibility.h"
#include "fluid/creeping.h"
#include "fluid/inlets.h"
#include "fluid/leaks.h"
#include "fluid/stream.h"

// In lattice units. The step aims at these, and is changed once it is twice as long as they allow.
static const double NU = 1.0 / 6, SPEED = 0.05, FORCE = 1e-3;
// The excess of density likewise. Only fluid that has no way out is really squeezed by so much.
static const double TRAPPED_DENSITY = 0.02, DENSITY = 0.1, SETTLING_DENSITY = 0.2;
static const double MOST_REYNOLDS = 6;       // of the highest speed and one spacing
static const double LEAST_STEP = 1e-3;       // of that which the viscosity allows
static const double LEAST_QUICK_STEP = 0.02; // likewise, for a flow that changes quickly
static const double CREEPING_SPEED = 0.005;  // at most, until the walls are known
static const double ROUND_OFF = 1e-9;
static const double PEAK_OVER_MEAN = 1.5;
static const double JUMP = 0.01; // of the largest value of a side
enum { STEPS_BETWEEN_RISES = 1024 };

static double viscous_dt(const Fluid *f) { return NU * fluid_mass_unit(f) / f->viscosity; }

// Brackbill's limit resolves the shortest capillary wave. It is met by halving, so that a tension
// that changes does not change the step each time.
static double longest_dt(const World *w) {
    const Fluid *f = w->fluid;
    if (fluid_creeps(f)) return step_share * viscous_dt(f); // which follows the chosen density
    double dt = viscous_dt(f), tension = highest_tension(w);
    while (2 * PI * tension * dt * dt > fluid_mass_unit(f) * f->spacing) dt /= 2;
    return step_share * lesser(dt, w->integrator.max_dt);
}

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

static double usual_density(const Fluid *f) {
    return fluid_has_side(f, SIDE_PRESSURE) ? DENSITY : TRAPPED_DENSITY;
}

static double allowed_dt(const Fluid *f, Demand d, double most_density) {
    double by_pressure = most_density * f->density / (3 * d.pressure),
           by_force = FORCE * f->density / (f->spacing * vec_length(f->force));
    return f->spacing * lesser(SPEED / d.speed, sqrt(lesser(by_pressure, by_force)));
}

static double usual_dt(const Fluid *f, Demand d) {
    return lesser(viscous_dt(f), allowed_dt(f, d, usual_density(f)));
}

static bool check_demand(const Fluid *f, Demand d, Error *err) {
    double finest = MOST_REYNOLDS * f->viscosity / (f->density * d.speed);
    if (!(f->spacing <= finest))
        return FAIL(err,
                    "the fluid moves at %.3g, which is too fast for its grid; make 'spacing' at "
                    "most %.2g, or the flow slower or more viscous",
                    d.speed, 0.9 * finest);
    return allowed_dt(f, d, TRAPPED_DENSITY) >= LEAST_STEP * viscous_dt(f) ||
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
    if (fluid_creeps(f) && d.speed * f->dt > CREEPING_SPEED * f->spacing) {
        f->density *= CREEPING_SPEED * f->spacing / (d.speed * f->dt);
        f->dt = viscous_dt(f);
    }
    if (!check_demand(f, d, err)) return false;
    f->dt = step_share * usual_dt(f, d);
    return true;
}

double fluid_gain(const Fluid *f, double density) {
    Fluid other = *f;
    Demand d = demand_of(f, 0);
    other.density = density;
    return density > 0 ? usual_dt(&other, d) / usual_dt(f, d) : 0;
}

// `given` may be NULL for the walls' own.
static Pose velocity_of(const World *w, const Pose *given, size_t wall) {
    return given ? given[wall] : w->walls.at[wall].body.velocity;
}

static double fastest_wall(const Lattice *l, const World *w, const Pose *given) {
    double most = 0;
    for (size_t i = 0; i < w->walls.count; i++) {
        Pose v = velocity_of(w, given, i);
        const Boundaries *boundaries = &l->by_wall.at[i];
        for (size_t k = 0;
             !pose_is_zero(v) && k < (v.angle == 0 ? boundaries->count > 0 : boundaries->count);
             k++) {
            Vec own = vec_step(v.shift, v.angle, vec_perp(boundaries->at[k].arm));
            most = greater(most, vec_dot(own, own));
        }
        const Wall *wall = &w->walls.at[i];
        for (size_t k = 0; !wall_is_rigid(wall) && k < boundaries->count; k++) {
            if (fabs(boundaries->at[k].clearance) > w->fluid->spacing) continue;
            Vec own = vec_add(velocity_at(v, boundaries->at[k].arm),
                              spot_velocity(wall, boundaries->at[k].spot, wall_own_velocity));
            most = greater(most, vec_dot(own, own));
        }
    }
    return sqrt(most);
}

// The sides and the walls, before the next step. A change that displaces fluid is felt everywhere
// at once, and so needs the correction for compressibility.
static Drive drive_of(const Lattice *l, World *w, double wall_speed) {
    Fluid *f = w->fluid;
    double change = 0;
    for (FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++) {
        double rest = side->kind == SIDE_PRESSURE ? f->base_pressure : 0;
        side->most =
            greater(side->most, greater(fabs(side->value - rest), fabs(side->last - rest)));
        if (side->value == side->last) continue;
        change = greater(change, fabs(side->value - side->last) / side->most);
        f->correcting = true;
    }
    f->fastest_wall = greater(f->fastest_wall, wall_speed);
    for (size_t i = 0; f->fastest_wall > 0 && i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        Pose by = pose_step(wall->body.velocity, -1, wall->body.immersion.velocity);
        double most = wall_velocity_change(w, (int)i, false);
        if (!(most > ROUND_OFF * f->fastest_wall) || l->by_wall.at[i].count == 0) continue;
        if (!wall_is_loaded(w, wall)) change = greater(change, most / f->fastest_wall);
        f->correcting |= wall->path.moving || wall_outline_travel(wall, by) > 0;
    }
    return (Drive){demand_of(f, wall_speed).speed, change};
}

// The step follows the density.
static void set_density(Lattice *l, Fluid *f, double density) {
    lattice_rescale(l, f, f->dt * density / f->density, density);
}

// One that has only now begun to move gives half of its velocity, as rigid motions do.
static void move_surfaces(Lattice *l, const World *w) {
    bool any = false;
    for (size_t i = 0; i < w->walls.count; i++) any |= !wall_is_rigid(&w->walls.at[i]);
    double per_speed = 1 / fluid_speed_unit(w->fluid), share = 0;
    int last = NO_WALL;
    for (Cut *cut = l->cuts.at;
         (any || l->surfaces_move) && cut && cut < l->cuts.at + l->cuts.count; cut++) {
        if (cut->kind != LINK_TO_WALL || cut->owner == NO_WALL) continue;
        const Wall *wall = &w->walls.at[cut->owner];
        if (cut->owner != last)
            share = outline_was_moving(&w->fluid->outlines.at[last = cut->owner]) ? 1 : 0.5;
        double along = wall->surface_speed * cut->belt;
        if (wall->path.moving)
            along += vec_dot(step_of(cut->direction),
                             spot_velocity(wall, cut->spot, wall_morph_velocity));
        cut->own = share * per_speed * along;
    }
    l->surfaces_move = any;
}

// Checks that the next step can be taken, and shortens or lengthens it as need be. `given` is NULL
// in a run.
static bool ready_step(Lattice *l, World *w, const Pose *given, double wall_speed, double longest,
                       Error *err) {
    Fluid *f = w->fluid;
    Demand d = demand_of(f, wall_speed);
    if (!inlets_check(l, w, err) || !leaks_check(f, err) || !check_demand(f, d, err)) return false;
    double allowed = given ? allowed_dt(f, d, SETTLING_DENSITY)
                           : step_share * allowed_dt(f, d, usual_density(f)),
           dt = f->dt;
    bool may_rise = f->steps % STEPS_BETWEEN_RISES == STEPS_BETWEEN_RISES - 1 && dt < longest &&
                    compressibility_is_low(f);
    if (dt > 2 * allowed || dt > (1 + ROUND_OFF) * longest || (may_rise && allowed > 1.5 * dt))
        dt = lesser(lesser(allowed, longest), 2 * dt);
    else if (compressibility_is_high(f) && dt > LEAST_QUICK_STEP * longest)
        dt /= 2, f->compressibility /= 4, f->yielding /= 4;
    if (dt != f->dt) lattice_rescale(l, f, dt, f->density);
    move_surfaces(l, w);
    for (size_t i = 0; i < w->walls.count; i++) {
        wall_velocity_change(w, (int)i, true);
        Body *b = &w->walls.at[i].body;
        Pose now = velocity_of(w, given, i),
             last = wall_is_loaded(w, &w->walls.at[i]) ? now : b->immersion.velocity;
        l->wall_velocities.at[i] =
            pose_step(NO_POSE, 0.5 / fluid_speed_unit(f), pose_step(now, 1, last));
        b->immersion.velocity = now;
    }
    return true;
}

bool pace_step(Lattice *l, World *w, Error *err) {
    Fluid *f = w->fluid;
    double density, wall_speed = fastest_wall(l, w, NULL);
    if (!creeping_density(l, w, drive_of(l, w, wall_speed), &density, err)) return false;
    if (density != f->density) set_density(l, f, density);
    return ready_step(l, w, NULL, wall_speed, longest_dt(w), err);
}

void pace_allow(Lattice *l, Fluid *f, double speed) {
    double allowed = greater(step_share * SPEED * f->spacing / speed, LEAST_STEP * viscous_dt(f));
    if (f->dt > 2 * allowed) lattice_rescale(l, f, allowed, f->density);
    f->behind = lesser(f->behind, f->dt);
}

bool pace_anticipate(Lattice *l, World *w, Error *err) {
    Fluid *f = w->fluid;
    if (!lattice_fit(l, w, err)) return false;
    if (f->behind == 0 && f->dt > (1 + ROUND_OFF) * longest_dt(w))
        lattice_rescale(l, f, longest_dt(w), f->density);
    if (!fluid_creeps(f)) return true;
    double speed = demand_of(f, fastest_wall(l, w, NULL)).speed;
    bool sudden = f->creep.speed == 0 || speed > 2 * f->creep.speed;
    for (const FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++)
        sudden |= fabs(side->value - side->last) > JUMP * side->most;
    double density = sudden ? creeping_startled(l, w, greater(speed, f->creep.speed)) : INFINITY;
    if (density < f->density / 2) set_density(l, f, density);
    return true;
}

// A steady flow does not depend on the step. The best one damps sound along the box critically.
static double settling_dt(const Lattice *l, const Fluid *f) {
    double width = lattice_width(l, f), nu = 0.15 * width * width / greater(f->columns, f->rows);
    return viscous_dt(f) / NU * clamp(nu, lesser(0.01, 1e-3 * width * width), 10);
}

bool pace_settling(Lattice *l, World *w, const Pose *wall_velocities, Error *err) {
    Fluid *f = w->fluid;
    double wall_speed = fastest_wall(l, w, wall_velocities);
    Demand d = demand_of(f, wall_speed);
    if (fluid_creeps(f) && creeping_limit(l, f, d.speed) < f->density / 2)
        set_density(l, f, creeping_limit(l, f, d.speed));
    if (f->steps == 0)
        lattice_rescale(l, f, lesser(settling_dt(l, f), allowed_dt(f, d, SETTLING_DENSITY)),
                        f->density);
    return ready_step(l, w, wall_velocities, wall_speed, settling_dt(l, f), err);
}

void pace_settled(Lattice *l, World *w) {
    Fluid *f = w->fluid, next = *f;
    Demand d = demand_of(f, 0);
    f->recent_speed = d.speed;
    next.density = creeping_start(l, w, d.speed);
    lattice_rescale(l, f, step_share * usual_dt(&next, d), next.density);
}
