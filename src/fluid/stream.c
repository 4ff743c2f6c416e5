// The lattice never damps a momentum whose sign alternates from node to node and from step to step.
// So nothing is passed to it or from it that alternates: sides and walls give it the means of two
// steps, and its force on walls is smoothed.
#include "fluid/stream.h"

#include <omp.h>
#include <string.h>

#include "fluid/collide.h"
#include "fluid/inlets.h"
#include "fluid/leaks.h"

enum { NODES_PER_THREAD = 8192 };
enum { NEAR_ROWS = 2 }; // that a vertex cannot leave behind in one step

// Fluid.squeezed rises only so fast in a step, since the pressure of a sudden start does not last.
static const double SQUEEZING = 0.02;
static const double FORGETTING = 0.9997; // of Fluid.recent_speed, in a step

// The population of a node that is `steps` along a direction from a link's own.
static inline double *beside(const Fluid *f, const Cut *cut, int population, int direction,
                             int steps) {
    return fluid_row(f, population, wrapped(cut->row + steps * STEP_Y[direction], f->rows)) +
           wrapped(cut->column + steps * STEP_X[direction], f->columns);
}

// An outlet's link ends at a ghost node. That is a copy of the last node of its own row, but for
// its density, which makes the side's pressure halfway between the two. A developed flow goes on
// unchanged.
static bool has_twin(const Lattice *l, const Fluid *f, const Cut *cut, int *along) {
    bool upright = cut->owner <= EDGE_RIGHT;
    int step = (upright ? STEP_Y : STEP_X)[cut->direction];
    *along = step == 0 ? REST : upright ? (step > 0 ? NORTH : SOUTH) : (step > 0 ? EAST : WEST);
    return step == 0 || !lattice_is_closed(l, fluid_node(f, cut->column, cut->row), *along);
}

// At a low viscosity, a cut's bend would feed short waves. So it fades out between twice this and
// this. On the way to a steady flow it is kept whole instead, and only follows slowly.
static const double FADED_NU = 0.04;

static Vec momentum_inward(const Fluid *f, const Cut *cut, int steps, int aside) {
    return fluid_momentum_at(
        f, wrapped(cut->column + steps * STEP_X[cut->inward] + STEP_X[aside], f->columns),
        wrapped(cut->row + steps * STEP_Y[cut->inward] + STEP_Y[aside], f->rows));
}

static double bend_of(const Lattice *l, const Fluid *f, const Cut *cut, double kept) {
    Vec along = vec_add(step_of(cut->direction), step_of(cut->inward)),
        next = momentum_inward(f, cut, 1, REST);
    if (cut->inboard != REST) {
        Vec both =
            vec_add(vec_add(next, momentum_inward(f, cut, 1, cut->inboard)), fluid_body_force(f));
        return cut->bend * (kept * vec_dot(along, both) / 2 - wall_along(l, cut));
    }
    Vec ends = vec_add(momentum_inward(f, cut, 0, REST), momentum_inward(f, cut, 2, REST));
    return cut->bend * kept * vec_dot(along, vec_step(ends, -2, next));
}

// Before the collision, which keeps each node's density.
static void note_links(Lattice *l, const Fluid *f) {
    double kept = 1 / (1 + fluid_gap_drag(f) / 2), nu = fluid_nu(f),
           share = l->settling ? lesser(nu / 2, 1) : clamp(nu / FADED_NU - 1, 0, 1),
           last = l->settling && f->steps > 0 ? 1 - share : 0;
    for (Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        if (cut->bend != 0) cut->bent = last * cut->bent + share * bend_of(l, f, cut, kept);
        if (cut->slope > 0) cut->returned = *beside(f, cut, opposite_of(cut->direction), REST, 0);
        if (cut->kind != LINK_TO_OUTLET && cut->unpaired == REST) continue;
        int along;
        if (cut->unpaired != REST || !has_twin(l, f, cut, &along)) along = REST;
        cut->density = fluid_density_at(f, wrapped(cut->column + STEP_X[along], f->columns),
                                        wrapped(cut->row + STEP_Y[along], f->rows));
    }
}

static double side_value(const Fluid *f, int edge) {
    return (f->sides[edge].value + f->sides[edge].last) / 2;
}

static double from_outlet(const Lattice *l, const Fluid *f, const Cut *cut) {
    int back = opposite_of(cut->direction), along;
    double held = (side_value(f, cut->owner) - f->base_pressure) / fluid_pressure_unit(f),
           twin = has_twin(l, f, cut, &along) ? *beside(f, cut, back, OUTWARD[cut->owner], -1)
                                              : *beside(f, cut, back, back, 1);
    return twin + 2 * WEIGHT[back] * (held - cut->density);
}

// At a node that lies on a wall, interpolation leaves undamped a mode that alternates in time, and
// a cell can feed it. Keeping a part of the last value damps it, and changes no steady flow.
static const double LINGERING = 0.1;

static void find_return(const Lattice *l, const Fluid *f, Cut *cut) {
    int i = cut->direction, back = opposite_of(i);
    cut->sent = *beside(f, cut, i, i, 1);
    if (cut->kind == LINK_TO_OUTLET) {
        cut->returned = from_outlet(l, f, cut);
    } else if (cut->kind == LINK_TO_INLET) {
        cut->returned = cut->sent + cut->gain * side_value(f, cut->owner) / fluid_speed_unit(f);
    } else {
        double last = cut->returned;
        cut->returned = cut->sent - cut->gain * (wall_along(l, cut) + cut->bent);
        if (cut->slope != 0)
            cut->returned +=
                cut->slope * (*beside(f, cut, i, i, 0) - *beside(f, cut, back, back, 1));
        if (cut->slope > 0) cut->returned += LINGERING * cut->slope * (last - cut->returned);
    }
}

// The momentum that a link exchanges, as its wall sees it. The wall also bears the body force on
// the fluid that no node stands for.
static inline Wrench pressing(const Lattice *l, const Cut *cut, double base, Vec body) {
    double along = cut->sent + cut->returned + 2 * WEIGHT[cut->direction] * base;
    Wrench own = {vec_step(vec_scale(step_of(cut->direction), along), cut->returned - cut->sent,
                           l->wall_velocities.at[cut->owner].shift),
                  along * cut->lever};
    if (cut->unpaired == REST && (cut->sliver == 0 || (body.x == 0 && body.y == 0))) return own;
    Vec more =
        vec_step(vec_scale(body, cut->sliver), -2 * WEIGHT[cut->direction] * (cut->density + base),
                 step_of(cut->unpaired));
    return wrench_step(own, 1, (Wrench){more, vec_cross(cut->arm, more)});
}

// Adds up the links to one wall, from `cut` on, and returns the first that is to another.
static const Cut *press_wall(const Lattice *l, World *w, const Cut *cut, double base, Vec body) {
    int wall = cut->owner;
    double fx = 0, fy = 0, torque = 0, mass = 0, power = 0;
    for (; cut < l->cuts.at + l->cuts.count && cut->kind == LINK_TO_WALL && cut->owner == wall;
         cut++) {
        Wrench own = pressing(l, cut, base, body);
        fx += own.force.x, fy += own.force.y, torque += own.torque, mass += cut->gain;
        power += cut->own * (cut->sent + cut->returned + 2 * WEIGHT[cut->direction] * base);
    }
    Immersion *sum = &w->walls.at[wall].body.immersion;
    sum->wrench = wrench_step(sum->wrench, 1, (Wrench){{fx, fy}, torque}), sum->mass += mass,
    sum->power += power;
    return cut;
}

// These weights cancel what alternates, and add no delay, which would make a loaded wall swing.
static void smooth_wrench(Immersion *own, Wrench now) {
    own->wrench =
        wrench_step(wrench_step(wrench_step((Wrench){{0, 0}, 0}, 0.75, now), 0.5, own->raw[0]),
                    -0.25, own->raw[1]);
    own->raw[1] = own->raw[0], own->raw[0] = now;
}

static void return_populations(Lattice *l, World *w) {
    const Fluid *f = w->fluid;
    double base = f->base_pressure / fluid_pressure_unit(f),
           unit = fluid_mass_unit(f) * fluid_speed_unit(f) / f->dt;
    Vec body = fluid_body_force(f);
    for (size_t i = 0; i < w->walls.count; i++) {
        Immersion *own = &w->walls.at[i].body.immersion;
        own->wrench = (Wrench){{0, 0}, 0}, own->mass = own->power = 0;
    }
    leaks_find(l, w);
    for (Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        if (cut->kind == LINK_TO_WALL)
            cut->returned -= WEIGHT[cut->direction] * l->compartments.at[cut->compartment].leak;
        *beside(f, cut, opposite_of(cut->direction), REST, 0) = cut->returned;
    }
    for (const Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count;)
        cut = cut->kind == LINK_TO_WALL && cut->owner != NO_WALL ? press_wall(l, w, cut, base, body)
                                                                 : cut + 1;
    for (size_t i = 0; i < w->walls.count; i++) {
        Immersion *own = &w->walls.at[i].body.immersion;
        smooth_wrench(own, wrench_step(wrench_step((Wrench){{0, 0}, 0}, unit, own->wrench),
                                       1 / f->dt, own->gathered));
        own->gathered = (Wrench){{0, 0}, 0}, own->mass *= 2 * fluid_mass_unit(f);
        own->power *= unit * fluid_speed_unit(f);
    }
}

// The rows that are near a stirred one. They are kept behind the flags of those.
static const uint8_t *rows_near_cells(Lattice *l, const Fluid *f) {
    uint8_t *wanted = memset(l->stirred + f->rows, 0, (size_t)f->rows);
    for (int row = 0; row < f->rows; row++) {
        for (int k = -NEAR_ROWS; l->stirred[row] && k <= NEAR_ROWS; k++)
            wanted[wrapped(row + k, f->rows)] = 1;
    }
    return wanted;
}

static void finish_velocities(Lattice *l, const Fluid *f, const uint8_t *wanted, int bands) {
    for (int band = 0; band < bands; band++) {
        int first = (int)((int64_t)f->rows * band / bands);
        SIMD_CALL(measure_velocities)(l, f, first);
        SIMD_CALL(measure_velocities)(l, f, wrapped(first - 1, f->rows));
    }
    Vec body = fluid_body_force(f);
    double drag = fluid_gap_drag(f);
    for (const Boundary *s = l->boundaries.at; s && s < l->boundaries.at + l->boundaries.count;
         s++) {
        int node = fluid_node(f, s->column, s->row);
        if (wanted[s->row] && l->closed[node])
            l->velocities[node] = fluid_lattice_velocity(f, s->column, s->row, body, drag);
    }
}

// Returns how long the first thread to finish had to wait.
static double collide_bands(Lattice *l, Fluid *f, const uint8_t *wanted, int bands) {
    double speed2 = 0, density2 = 0, least_work = INFINITY,
           forked = bands > 1 ? machine_clock() : 0;
    Fluid next = *f;
    next.turn = wrapped(f->turn + 1, f->rows);
#pragma omp parallel num_threads(bands) if (bands > 1) reduction(max                               \
                                                                 : speed2, density2)               \
    reduction(min                                                                                  \
              : least_work)
    {
        double began = bands > 1 ? machine_clock() : 0;
        for (int band = omp_get_thread_num(); band < bands; band += omp_get_num_threads()) {
            Extremes own =
                SIMD_CALL(collide_rows)(l, f, (int)((int64_t)f->rows * band / bands),
                                        (int)((int64_t)f->rows * (band + 1) / bands), wanted);
            speed2 = greater(speed2, own.speed2), density2 = greater(density2, own.density2);
        }
        least_work = bands > 1 ? machine_clock() - began : 0;
#pragma omp barrier
#pragma omp for nowait
        for (size_t k = 0; k < l->cuts.count; k++) find_return(l, &next, &l->cuts.at[k]);
    }
    f->turn = next.turn;
    f->fastest = sqrt(speed2), f->kicked = 0;
    f->squeezed = lesser(sqrt(density2), (1 + SQUEEZING) * f->squeezed + SQUEEZING / 100);
    f->recent_speed = greater(f->fastest * fluid_speed_unit(f), FORGETTING * f->recent_speed);
    return bands > 1 ? machine_clock() - forked - least_work : 0;
}

void lattice_step(Lattice *l, World *w, bool for_cells) {
    Fluid *f = w->fluid;
    double worth = lesser((double)f->columns * f->rows / NODES_PER_THREAD, f->rows / 2.0);
    team_limit(&l->team, (int)clamp(worth, 1, machine.threads));
    double started = l->team.most > 1 ? machine_clock() : 0;
    int bands = l->team.size;
    const uint8_t *wanted = for_cells ? rows_near_cells(l, f) : NULL;
    note_links(l, f);
    double waited = collide_bands(l, f, wanted, bands);
    return_populations(l, w);
    for (FluidSide *side = f->sides; side < f->sides + BOX_EDGES; side++) side->last = side->value;
    if (wanted) finish_velocities(l, f, wanted, bands);
    memset(l->stirred, 0, (size_t)f->rows);
    lattice_forget(l);
    l->layout = for_cells ? w->revision.layout : 0;
    if (l->team.most > 1) team_note(&l->team, machine_clock() - started, waited);
}

static double even_equilibrium(int i, double density, Vec u) {
    double along = vec_dot(step_of(i), u);
    return WEIGHT[i] * (density + 4.5 * along * along - 1.5 * vec_dot(u, u));
}

// What a collision changes in the even parts scales as a velocity, and in the odd parts as a
// pressure.
static void rescale_node(const Lattice *l, const Fluid *f, const Fluid *next, int column, int row) {
    int node = fluid_node(f, column, row);
    double by = next->dt / f->dt, by_pressure = by * by * (f->density / next->density),
           fluidity = (f->fluidity ? f->fluidity[node] : 1) / lattice_thickening(l, node),
           rate = even_rate(fluid_nu(f) / fluidity),
           next_rate = even_rate(fluid_nu(next) / fluidity),
           density = fluid_density_at(f, column, row), rest = by_pressure * density;
    Vec j = fluid_momentum_at(f, column, row),
        u = fluid_lattice_velocity(f, column, row, fluid_body_force(f), fluid_gap_drag(f)),
        next_u = vec_scale(u, by), next_j = vec_step(next_u, by_pressure, vec_sub(j, u));
    for (int i = EAST; i < WEST; i++) {
        double *out = fluid_row(f, i, row) + column,
               *back = fluid_row(f, opposite_of(i), row) + column,
               even = (*out + *back) / 2 - even_equilibrium(i, density, u),
               odd = (*out - *back) / 2 - 3 * WEIGHT[i] * vec_dot(step_of(i), j);
        even = even * by * rate / next_rate + even_equilibrium(i, by_pressure * density, next_u);
        odd = odd * by_pressure * (2 - rate) / (2 - next_rate) +
              3 * WEIGHT[i] * vec_dot(step_of(i), next_j);
        *out = even + odd, *back = even - odd;
        rest -= 2 * even;
    }
    fluid_row(f, REST, row)[column] = rest;
}

void lattice_rescale(Lattice *l, Fluid *f, double dt, double density) {
    Fluid next = *f;
    next.dt = dt, next.density = density;
    double by = dt / f->dt, by_pressure = by * by * (f->density / density);
    for (int row = 0; row < f->rows; row++) {
        for (int column = 0, node = fluid_node(f, 0, row); column < f->columns; column++, node++) {
            if (lattice_is_wet(l, node)) rescale_node(l, f, &next, column, row);
            f->impulses[node] = vec_scale(f->impulses[node], by);
            if (f->corrections) f->corrections[node] *= by * by_pressure;
        }
    }
    *f = next;
    f->fastest *= by, f->kicked *= by, f->squeezed *= by_pressure;
    lattice_forget(l);
}
