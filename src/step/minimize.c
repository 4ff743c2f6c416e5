#include "step/minimize.h"

#include <string.h>

#include "force/spacing.h"
#include "model/group.h"
#include "step/descent.h"
#include "step/evening.h"
#include "step/wetting.h"

enum { MAX_FRUITLESS_STEPS = 20000, STEPS_BETWEEN_LOOKS = 100, MAX_FRUITLESS_ROUNDS = 3 };

static const double FRUITFUL = 1e-5; // of the energy of the outlines, by which a round lowers it

static bool has_converged(const Descent *d) {
    const Landscape *land = &d->land;
    return land->max_force <=
               greater(d->def.force_tol, d->def.contact_tol * sqrt(fabs(land->contact))) ||
           (d->def.energy_floor > 0 && fabs(land->energy) < d->def.energy_floor);
}

bool descent_goes_on(Descent *d) {
    const Landscape *land = &d->land;
    if (land->max_force < d->least_force || land->energy < d->least_energy - land->noise) {
        d->least_force = lesser(d->least_force, land->max_force);
        d->least_energy = lesser(d->least_energy, land->energy);
        d->improved_at = land->evaluations;
    }
    if (d->evens && !d->balanced.place &&
        (has_converged(d) || land->evaluations - d->looked_at >= STEPS_BETWEEN_LOOKS)) {
        Sim *sim = land->sim;
        d->uneven = sim_has_wetting_drop(sim) ||
                    (sim->neighbours.features.sliding &&
                     (sim_wants_evening(sim) || spacing_is_outdated(&sim->sliding, &sim->world)));
        d->looked_at = land->evaluations;
    }
    return !has_converged(d) && !d->uneven && land->evaluations <= d->def.max_steps &&
           land->evaluations - d->improved_at < MAX_FRUITLESS_STEPS && !machine.signal &&
           !(d->balanced.place && descent_has_escaped(d));
}

static bool descend_overdamped(Descent *d, Error *err) {
    Landscape *land = &d->land;
    while (descent_goes_on(d)) {
        double amount = lesser(1.5 / land->stiffness, landscape_reach(land, land->force));
        if (!landscape_move(land, land->here, amount, land->force, err)) return false;
    }
    return true;
}

// FIRE with unit masses: inertial descent that steers along the force and stops when it climbs.
static bool descend_fire(Descent *d, Error *err) {
    Landscape *land = &d->land;
    double *velocity = landscape_vector(land), dt = 0.5 / sqrt(land->stiffness), steering = 0.1;
    int downhill = 0;
    while (descent_goes_on(d)) {
        double longest = 1.6 / sqrt(land->stiffness);
        if (landscape_dot(land, land->force, velocity) < 0) {
            memset(velocity, 0, land->length * sizeof(double));
            dt = greater(dt / 2, longest / 50);
            steering = 0.1;
            downhill = 0;
        } else if (++downhill > 5) {
            dt *= 1.1;
            steering *= 0.99;
        }
        dt = lesser(dt, longest);
        landscape_mix(land, velocity, 1, velocity, dt, land->force);
        double speed_per_force = sqrt(landscape_dot(land, velocity, velocity) /
                                      landscape_dot(land, land->force, land->force));
        landscape_mix(land, velocity, 1 - steering, velocity, steering * speed_per_force,
                      land->force);
        double reach = landscape_reach(land, velocity);
        if (reach < dt) landscape_mix(land, velocity, reach / dt, velocity, 0, velocity);
        if (!landscape_move(land, land->here, dt, velocity, err)) return false;
    }
    return true;
}

// In a series of like descents, the last move is a good guess at the next.
static bool follow_trail(Descent *d, Error *err) {
    Landscape *land = &d->land;
    const Buffer *trail = d->def.trail;
    if (!trail || trail->count != land->length * sizeof(double) || d->def.lead == 0) return true;
    const double *move = (const void *)trail->at;
    double energy = land->energy,
           amount = copysign(lesser(fabs(d->def.lead), landscape_reach(land, move)), d->def.lead);
    return landscape_move(land, land->start, amount, move, err) &&
           (land->energy < energy || landscape_move(land, land->start, 0, move, err));
}

static bool leave_trail(Descent *d, Error *err) {
    Landscape *land = &d->land;
    if (!d->def.trail) return true;
    landscape_mix(land, land->scratch, 1, land->here, -1, land->start);
    d->def.trail->count = 0;
    return buffer_put(d->def.trail, land->scratch, land->length * sizeof(double)) ||
           FAIL_MEMORY(err);
}

static void come_to_rest(World *w) {
    world_forget_history(w);
    for (size_t i = 0; i < w->cells.count; i++) w->cells.at[i].held_pressure = 0;
    for (int i = 0; i < w->stored; i++) vecs_set(w->velocity, i, (Vec){0, 0});
    for (int i = 0; i < world_body_count(w); i++) {
        Body *b = world_body(w, i);
        if (body_is_loaded(b))
            b->velocity = pose_step(b->velocity, -1,
                                    load_free_part(&b->load, b->velocity.shift, b->velocity.angle));
        if ((size_t)i >= w->walls.count) group_spread_velocity(w, b);
    }
    w->integrator.next_dt = 0;
    w->barostat.rate = w->barostat.least_drag = 0;
    w->integrator.shear_rate = w->integrator.box_rate = (Strain){0};
    w->revision.state++;
}

// With *uneven, it stops when sliding outlines need resampling, and says whether it has.
static bool descend(Sim *sim, MinimizeDef def, bool *uneven, Minimum *result, Error *err) {
    static const struct {
        bool (*descend)(Descent *, Error *);
        int vectors;
    } methods[] = {
        [MINIMIZE_LBFGS] = {descend_lbfgs, LBFGS_VECTORS},
        [MINIMIZE_FIRE] = {descend_fire, 1},
        [MINIMIZE_OVERDAMPED] = {descend_overdamped, 0},
    };
    if (!sim_prepare(sim, err) || !sim_level(sim, err) || !sim_note_wetting(sim, err)) return false;
    sim->sliding.relaxing = true, sim->sliding.loaded = def.loads;
    Descent d = {.def = def, .evens = *uneven, .least_force = INFINITY, .least_energy = INFINITY};
    bool ok = landscape_open(&d.land, sim, (Freedom){def.loads, def.barostat},
                             def.to_minimum ? SADDLE_VECTORS : methods[def.method].vectors, err);
    double before = d.land.energy;
    if (ok && sim->neighbours.features.sliding) {
        attachments_mark(&sim->sliding, &sim->world, &sim->neighbours);
        ok = spacing_begin(&sim->sliding, &sim->world, !d.evens) || FAIL_MEMORY(err);
    }
    if (ok) come_to_rest(&sim->world);
    ok = ok && follow_trail(&d, err);
    bool again = true, tried = false;
    while (ok && again && (d.land.evaluations <= def.max_steps || !tried)) {
        int vectors = d.land.vectors_used;
        ok = methods[def.method].descend(&d, err);
        d.land.vectors_used = vectors;
        again = def.to_minimum && has_converged(&d) && !d.uneven &&
                d.land.sim->world.vertex_count > 0 && !(fabs(d.land.energy) < def.energy_floor);
        if (ok && again) ok = descent_leave_saddle(&d, &again, err), tried = true;
    }
    ok = ok && leave_trail(&d, err);
    *result = (Minimum){has_converged(&d) && !again && !machine.signal, d.land.evaluations,
                        d.land.max_force, d.land.energy, d.land.energy < before - d.land.noise};
    *uneven = d.uneven;
    sim->sliding.relaxing = false;
    if (sim->neighbours.features.sliding) sim->world.revision.state++;
    spacing_end(&sim->sliding);
    landscape_close(&d.land);
    return ok;
}

static double sliding_energy_scale(const World *w) {
    double sum = 0;
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        if (c->shape && material_slides(&c->material))
            sum += material_tension(&c->material) * cell_mean_edge(c) * c->n;
    }
    return sum;
}

// Sliding outlines are resampled between descents, for as long as that leads downhill.
bool sim_minimize(Sim *sim, MinimizeDef def, Minimum *result, Error *err) {
    Minimum all = {.energy = INFINITY};
    for (int fruitless = 0;;) {
        bool uneven = fruitless < MAX_FRUITLESS_ROUNDS;
        if (!descend(sim, def, &uneven, result, err)) return false;
        all.evaluations += result->evaluations, all.fell |= result->fell;
        def.max_steps -= result->evaluations, def.trail = NULL;
        if (!uneven || def.max_steps <= 0 || machine.signal) {
            result->converged &= !uneven, result->evaluations = all.evaluations,
                                          result->fell = all.fell;
            return true;
        }
        bool fell = result->energy < all.energy - FRUITFUL * sliding_energy_scale(&sim->world);
        fruitless = fell ? 0 : fruitless + 1, all.energy = fell ? result->energy : all.energy;
        if (sim->neighbours.features.sliding && !sim_even_out(sim, false, err)) return false;
    }
}

double world_force_scale(const World *w) {
    double scale = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        if (!c->shape) continue;
        const Material *m = &c->material;
        double edge = cell_mean_edge(c);
        scale = greater(scale, greater(m->k_edge, m->k_contact) * edge + m->k_bend / edge +
                                   m->k_area * edge * edge * edge + m->tension);
    }
    return scale;
}
