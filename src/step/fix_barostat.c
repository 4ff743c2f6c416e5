// A box that holds a pressure moves as a piston with a drag.
#include "step/bodies.h"
#include "step/fix.h"

static const double STIFFNESS_MARGIN = 4, DRAG_MARGIN = 2; // over their bounds
// The room that the pressure alone may use in a step. Cells with inertia keep the energy of a blow.
static const double ROOM_SHARE = 0.1, INERTIAL_ROOM_SHARE = 1.0 / 30;
static const double FORGETS = 1e-4; // of the least drag in a step
static const double MEMORY = 32;    // the steps for which the piston keeps its speed
static const double MOST_STRAIN = 0.5;

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return barostat_is_on(&w->barostat);
}

static Strain plus_swelling(Strain s, const Barostat *b, double rate) {
    Vec share = barostat_shares(b);
    return (Strain){s.xx + rate * share.x, s.xy, s.yy + rate * share.y};
}

// In the step's evaluation, damping also resists the box's last move.
static bool ask_for_virial(Sim *sim, Error *err) {
    const World *w = &sim->world;
    Motion *motion = sim->asked.motion;
    if (!motion || motion->dt == 0) return true;
    motion->shear_rate =
        strain_shearing(plus_swelling(motion->shear_rate, &w->barostat, w->barostat.rate));
    sim->asked.energies = sim->asked.virial = true;
    return barostat_check(w, err);
}

// Dashpots and damping resist this step's rate for the whole of the next. So if this one was cut
// short to land on a time, they get its thermal jump as if spread over a usual step.
static void accept(Sim *sim) {
    const Attempt *s = &sim->attempt;
    Integrator *in = &sim->world.integrator;
    Barostat *b = &sim->world.barostat;
    double less = s->box_jitter * (s->dt / s->wanted - 1);
    *b = s->barostat;
    b->rate += less;
    in->box_rate = plus_swelling(in->box_rate, b, less);
    in->shear_rate = strain_shearing(plus_swelling(in->shear_rate, b, less));
}

// The sum of what the cells do to the box, and of what bounds its drag.
typedef struct {
    double push, stiffness, drag;
    double slenderness; // the most radii that a cell has for each of its room
    double reach2;      // the sum over the vertices of the square of their cells' radii
    double swelling;    // the rate at which the box would keep its packing fraction
} Piston;

static double longest_bond2(const World *w) {
    double longest = 0;
    for (size_t i = 0; i < w->bonds.count; i++) {
        const Bond *bond = &w->bonds.at[i];
        if (!bond_is_alive(w, bond)) continue;
        Vec apart = vec_sub(bond_end(w, bond, 1), bond_end(w, bond, 0));
        longest = greater(longest, vec_dot(apart, apart));
    }
    return longest;
}

static Piston sum_piston(const Sim *sim) {
    const World *w = &sim->world;
    const LawSet *laws = &sim->terms.laws;
    double bond2 = longest_bond2(w);
    Piston p = {0};
    double area = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        const double *sums = tally_of(&sim->tally, (int)i);
        double radius = c->scale * c->shape->radius;
        p.push += sums[BOX_PUSH], p.stiffness += sums[BOX_STIFFNESS], p.drag += sums[BOX_DRAG];
        p.slenderness = greater(p.slenderness, 1 + 4 * radius / c->material.thickness);
        p.reach2 += c->n * radius * radius;
        if (!c->host && !c->open)
            area += c->rest_area, p.swelling += c->group ? 0 : c->material.growth * c->rest_area;
        // Bonds and laws on pairs reach further than contacts, so the box stretches them more.
        if (laws->on)
            p.stiffness += laws->cells.at[i].stiffness *
                           greater(bond2, c->n * laws->pair_range * laws->pair_range) / 2;
    }
    const Motion *m = &sim->attempt.motion;
    p.swelling = (area > 0 ? p.swelling / area : 0) - (m->strain.xx + m->strain.yy) / m->dt;
    return p;
}

// The least drag falls only slowly. One that followed the contacts would weigh high and low
// pressures unequally, and so shift the mean.
//
// That drag is there only for the step's sake, so it should bear no steady load. Most of it acts on
// the change of the rate, as a slight inertia; and the rest spares what growth and `deform` call
// for. Dashpots resist the last step's rate, and more inertia keeps that stable.
static double find_rate(const World *w, Attempt *s, Piston p) {
    Barostat *next = &s->barostat;
    bool inertial = w->integrator.method != METHOD_OVERDAMPED;
    double load = next->pressure * w->box.size.x * w->box.size.y, memory = inertial ? MEMORY : 1,
           room = inertial ? INERTIAL_ROOM_SHARE : ROOM_SHARE,
           steps_lacking = greater(p.slenderness / room - next->time / s->wanted, 0),
           stiffness = STIFFNESS_MARGIN * p.stiffness + memory * fabs(load) * steps_lacking,
           last = (1 - FORGETS) * next->least_drag;
    next->least_drag = greater(last, s->wanted * stiffness);
    double least = next->least_drag / memory, drag = fabs(load) * next->time + least,
           push = p.push - load + least * p.swelling, per_step = greater(s->wanted / s->dt, 1),
           inertia = (DRAG_MARGIN * p.drag + next->least_drag - least) * per_step,
           momentum = (DRAG_MARGIN * p.drag + last - last / memory) * per_step * w->barostat.rate;
    s->box_jitter = 0;
    if (w->integrator.method == METHOD_LANGEVIN) {
        // Areas then have the weight exp(-PA/kT) dA, though part of the drag grows with the area.
        // Without inertia that part gives the factor dA by itself, and with much it gives none.
        double heat = w->integrator.temperature, kept = 2 * inertia / (drag + 2 * inertia);
        Random random = random_seeded(w->noise_key + (uint64_t)w->steps, 0); // no cell has the id 0
        s->box_jitter = sqrt(2 * heat * drag / s->dt) * random_normal(&random) / (drag + inertia);
        push += heat * (least + kept * (drag - least)) / drag;
    }
    return (push + momentum) / (drag + inertia) + s->box_jitter;
}

static void carry_tile(Sim *sim, int index, Strain strain, double dt) {
    const Tile *tile = &sim->neighbours.tiles.at[index];
    TileForces f = {
        .world = &sim->world, .trial = &sim->trial, .tile = tile, .limits = sim->limits.at};
    Report *report = &sim->reports.at[index];
    SIMD_CALL(carry_cells)(&f, strain, dt);
    for (int i = tile->first_cell; i < tile->end_cell; i++) {
        StepLimits limits = sim->limits.at[i];
        extreme_raise(&report->speed_per_room, (Extreme){limits.speed / limits.room, i});
        sim_spend_slack(sim, i, dt * limits.speed, report);
    }
}

static void carry_all(Sim *sim, Strain strain, double dt) {
    int tiles = (int)sim->neighbours.tiles.count, threads = sim->neighbours.threads;
#pragma omp parallel for num_threads(threads) if (threads > 1) schedule(static)
    for (int i = 0; i < tiles; i++) carry_tile(sim, i, strain, dt);
    Report *all = &sim->report;
    for (int i = 0; i < tiles; i++) {
        const Report *r = &sim->reports.at[i];
        extreme_raise(&all->speed_per_room, r->speed_per_room);
        all->plunged |= r->plunged, all->lists_spent |= r->lists_spent;
        if (all->folded < 0) all->folded = r->folded;
    }
    sim->neighbours.cells_stale |= all->lists_spent;
}

// The forces are this step's, since a piston that lagged would feed vibrations.
static bool move_box(Sim *sim, Error *err) {
    const World *w = &sim->world;
    Attempt *s = &sim->attempt;
    Motion *motion = &s->motion;
    Barostat *next = &s->barostat;
    *next = w->barostat;
    Piston p = sum_piston(sim);
    double rate = find_rate(w, s, p);
    sim->report.overflowed |= !isfinite(rate + next->least_drag);
    if (sim->report.overflowed) return true;
    // It stays if the step is refused, or a shorter one would strain the box just as much.
    sim->world.barostat.least_drag = next->least_drag;
    // A stretched step mixes in the last rate, as it does each vertex's last velocity.
    if (w->integrator.method == METHOD_OVERDAMPED)
        rate += motion->close.keep * (w->barostat.rate - rate);
    next->rate = clamp(rate, -MOST_STRAIN / s->dt, MOST_STRAIN / s->dt);
    Vec share = barostat_shares(next);
    s->box_speeds2 = next->rate * next->rate * vec_dot(share, share) * p.reach2 / 2;

    Box *box = &sim->trial.box;
    double shear = box->shear;
    *box = barostat_stretch(next, box, exp(next->rate * s->dt * greater(share.x, share.y)));
    next->skew += box->shear - shear;
    Strain before = motion->strain;
    if (!bodies_follow_box(sim, motion, err)) return false;
    Strain all = motion->strain;
    carry_all(sim, (Strain){all.xx - before.xx, all.xy - before.xy, all.yy - before.yy}, s->dt);
    return true;
}

const Fix barostat_fix = {
    .is_on = is_on, .pre_force = ask_for_virial, .adjust = move_box, .accept = accept};
