#include "step/sim.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/profile.h"
#include "collide/folds.h"
#include "collide/short_list.h"
#include "model/inertia.h"
#include "model/multistep.h"
#include "step/bodies.h"
#include "step/fix.h"

enum {
    SORT_ABOVE_VERTICES = 4096, // smaller worlds fit in cache in any order
    STEPS_BETWEEN_SORTS = 8192,
};

// Contacts that a cell may make at any moment: a vertex on a face, and a face under a vertex.
static const double CONTACT_ROW_SUM = 4;

// Of its margin. With less, a cell would be looked at too often.
static const double LEAST_SLACK = 0.01;

void sim_free(Sim *sim) {
    world_free(&sim->world);
    trial_free(&sim->trial);
    terms_free(&sim->terms);
    kinetics_free(sim->kinetics);
    implicit_free(sim->implicit);
    lattice_free(&sim->lattice);
    neighbours_free(&sim->neighbours);
    overlaps_free(&sim->overlap_search);
    bond_ends_free(&sim->bond_ends);
    for (size_t i = 0; i < sim->spaces.count; i++) workspace_free(&sim->spaces.at[i]);
    for (size_t i = 0; i < sim->logs.count; i++) {
        free(sim->logs.at[i].reactions.at);
        free(sim->logs.at[i].touches.at);
        free(sim->logs.at[i].claims.at);
    }
    sliding_free(&sim->sliding);
    free(sim->nests.at);
    free(sim->events.at);
    free(sim->spaces.at);
    free(sim->logs.at);
    free(sim->reports.at);
    free(sim->limits.at);
    free(sim->gains.at);
    free(sim->tally.sums.at);
    free(sim->pressed.at);
    free(sim->on_bodies.at);
    vecs_free(sim->force);
}

size_t sim_bytes(const Sim *sim) {
    size_t doubles =
        14 * (size_t)sim->world.capacity + sim->spaces.count * (RING_SCRATCH + 6) * MAX_VERTICES;
    for (size_t i = 0; i < sim->world.fields.list.count; i++)
        doubles += FIELD_DOUBLES * (size_t)mesh_count(&sim->world.fields.list.at[i].mesh);
    if (sim->world.fluid) doubles += FLUID_DOUBLES * fluid_nodes(sim->world.fluid);
    return sizeof *sim + doubles * sizeof(double) + sim->world.cells.capacity * 2 * sizeof(Cell);
}

bool sim_clear_trial(Sim *sim, Error *err) {
    if (!trial_fit(&sim->trial, &sim->world)) return FAIL_MEMORY(err);
    trial_clear(&sim->trial, &sim->world);
    return true;
}

static bool reserve_responses(Sim *sim) {
    int count = world_body_count(&sim->world);
    if (sim->pressed_bodies == sim->world.revision.bodies) return true;
    if (!ARRAY_RESERVE(sim->on_bodies, count) || !ARRAY_RESERVE(sim->pressed, count)) return false;
    for (int i = 0; i < count; i++) sim->on_bodies.at[i] = (Response){0};
    sim->pressed.count = 0;
    sim->pressed_bodies = sim->world.revision.bodies;
    return true;
}

static bool integrates(Evaluation asked) { return asked.motion && asked.motion->per_time == 0; }

static bool reserve_caches(Sim *sim, Evaluation asked) {
    const World *w = &sim->world;
    const Neighbours *nb = &sim->neighbours;
    while (sim->spaces.count < (size_t)nb->threads)
        if (!ARRAY_PUSH(sim->spaces, (Workspace){0})) return false;
    while (sim->logs.count < nb->tiles.count)
        if (!ARRAY_PUSH(sim->logs, (TileLog){0})) return false;
    for (int i = 0; i < nb->threads; i++)
        if (!workspace_reserve(&sim->spaces.at[i], nb->largest_tile)) return false;
    if ((asked.energies || !integrates(asked)) && sim->force_capacity < w->capacity) {
        if (!vecs_grow(&sim->force, 0, (size_t)w->capacity)) return false;
        sim->force_capacity = w->capacity;
    }
    sim->tally.width = FIRST_ENERGY + sim->terms.energies.count;
    return ARRAY_RESERVE(sim->reports, nb->tiles.count) &&
           ARRAY_RESERVE(sim->limits, w->cells.count) && reserve_responses(sim) &&
           (!asked.booked || ARRAY_RESERVE(sim->gains, w->cells.count + 1)) &&
           (!asked.energies || ARRAY_RESERVE(sim->tally.sums, w->cells.count * sim->tally.width));
}

// Travel is an upper bound, since a vertex may go to and fro, so it only says when to look. The
// part of it that is the box's strain grows with the margin, and with the range of laws.
void sim_spend_margin(Sim *sim, int cell, double travel, Report *report) {
    const Cell *c = &sim->world.cells.at[cell];
    double *slack = &sim->neighbours.slack.at[cell].lists,
           range = sim->neighbours.features.contact_range;
    if (range > 0) travel *= 1 + range / cell_strained_gap(c);
    sim->neighbours.slack.at[cell].travel += travel;
    if ((*slack -= travel * sim->neighbours.widening.factor) > 0) return;
    double left = neighbours_slack(&sim->neighbours, c, sim->trial.position, &sim->trial.box);
    report->lists_spent |= !(left > LEAST_SLACK * cell_margin(c));
    *slack = left - travel; // since the move may yet be refused
}

void sim_spend_slack(Sim *sim, int cell, double travel, Report *report) {
    Slack *slack = &sim->neighbours.slack.at[cell];
    sim_spend_margin(sim, cell, travel, report);
    slack->left_out -= 2 * travel;
    if (slack->left_out > 0) return;
    FoldVerdict verdict =
        folds_judge(&sim->world, &sim->trial, &sim->world.cells.at[cell], travel, &slack->left_out);
    report->plunged |= verdict != FOLDS_CLEAR;
    if (verdict == FOLD_CROSSES && report->folded < 0) report->folded = cell;
}

bool sim_refuse(const Sim *sim, int cell, const char *trouble, const char *remedy, Error *err) {
    const World *w = &sim->world;
    const Body *body = bodies_pressing(sim);
    const Cell *c = &w->cells.at[cell];
    const char *more =
        sim->neighbours.features.adhesion ? "; too strong an adhesion also does this" : "";
    if (!body)
        return FAIL(err, "at time %.9g cell %d %s; %s%s", w->time, c->id, trouble, remedy, more);
    return FAIL(err,
                "at time %.9g cell %d %s, as %s presses on the cells; stop that sooner, or %s%s",
                w->time, c->id, trouble, body->label, remedy, more);
}

bool sim_refuse_fold(const Sim *sim, int cell, Error *err) {
    if (sim->world.self_contact && sim->world.cells.at[cell].material.growth > 0)
        return sim_refuse(sim, cell, "would pass through itself, having no room to grow",
                          "give it room, or lower its growth", err);
    if (!sim->world.self_contact)
        return sim_refuse(sim, cell, "would pass through itself", "set self_contact = true", err);
    return sim_refuse(sim, cell, "would pass through itself, being crushed or folded too sharply",
                      "make the cell stiffer or its load smaller", err);
}

static Report survey(Sim *sim, const Tile *tile, const Motion *motion, bool overflowed) {
    Report report = {.folded = -1, .least_room = INFINITY, .overflowed = overflowed};
    for (int i = tile->first_cell; i < tile->end_cell; i++) {
        const Material *m = &sim->world.cells.at[i].material;
        StepLimits limits = sim->limits.at[i];
        report.least_room = lesser(report.least_room, limits.room);
        report.first_touch = greater(report.first_touch, CONTACT_ROW_SUM * m->k_contact);
        if (sim->world.cells.at[i].group) continue;
        double per_mass = 1 / cell_inertia(&sim->world, &sim->world.cells.at[i]),
               touching = greater(limits.stiffness,
                                  limits.shape_stiffness + CONTACT_ROW_SUM * m->k_contact);
        extreme_raise(&report.rate, (Extreme){limits.stiffness * per_mass, i});
        extreme_raise(&report.touching_rate, (Extreme){touching * per_mass, i});
        report.damping =
            greater(report.damping, cell_damping_rate(&sim->world, &sim->world.cells.at[i]));
        if (!motion) continue;
        extreme_raise(&report.speed_per_room, (Extreme){limits.speed / limits.room, i});
        if (motion->dt > 0 && !overflowed)
            sim_spend_slack(sim, i, motion->dt * limits.speed, &report);
    }
    return report;
}

static void keep_forces(Sim *sim, const TileForces *f) {
    // Narrow vectors leave the padding unset.
    for (int i = f->tile->first_cell; i < f->tile->end_cell; i++) {
        const Cell *c = &sim->world.cells.at[i];
        for (int k = c->n; k < padded(c->n); k++)
            vecs_set(f->space->force, c->first + k - f->tile->first_vertex, (Vec){0, 0});
    }
    size_t bytes = (size_t)(f->tile->end_vertex - f->tile->first_vertex) * sizeof(double);
    memcpy(sim->force.x + f->tile->first_vertex, f->space->force.x, bytes);
    memcpy(sim->force.y + f->tile->first_vertex, f->space->force.y, bytes);
}

void sim_evaluate_tile(Sim *sim, Evaluation asked, Tile *tile, int thread) {
    int index = tile->index;
    const Features *features = &sim->neighbours.features;
    TileForces f = {.world = &sim->world,
                    .trial = &sim->trial,
                    .nests = features->nesting ? sim->nests.at : NULL,
                    .lattice = &sim->lattice,
                    .sliding = features->sliding ? &sim->sliding : NULL,
                    .attachments = features->sliding ? sim->sliding.tiles.at[index].list.at : NULL,
                    .tile = tile,
                    .space = &sim->spaces.at[thread],
                    .log = &sim->logs.at[index],
                    .limits = sim->limits.at,
                    .slack = sim->neighbours.slack.at,
                    .motion = asked.motion,
                    .tally = asked.energies ? &sim->tally : NULL,
                    .gains = asked.booked ? sim->gains.at : NULL,
                    .curvatures = asked.curvatures,
                    .virial = asked.virial,
                    .strained = asked.strained,
                    .touches = asked.touches,
                    .friction = features->friction && !asked.frictionless,
                    .dashpots = features->dashpots && !asked.frictionless,
                    .bond_damping = !asked.frictionless,
                    .inner_forces = features->inner_forces && !asked.frictionless,
                    .held_pressures =
                        !asked.motion && !asked.frictionless && world_is_immersed(&sim->world),
                    .adhesion = features->adhesion};
    tile_shift_links(tile, &sim->world.box);
    if (!sim->world.rough && tile != &sim->neighbours.single)
        SIMD_CALL(short_list_update)(&sim->neighbours, &sim->world, tile);
    terms_apply(&sim->terms, f);
    if (integrates(asked)) {
        FIXES_CALL(sim->fixes, pre_integrate, &f)
        SIMD_CALL(integrate)(&f, asked.motion);
        FIXES_CALL(sim->fixes, post_integrate, &f)
    } else {
        SIMD_CALL(note_stiffness)(&f);
        keep_forces(sim, &f);
        if (asked.booked) FIXES_CALL(sim->fixes, post_integrate, &f)
    }
    sim->reports.at[index] =
        survey(sim, f.tile, integrates(asked) ? asked.motion : NULL, f.log->overflowed);
    profile_lap("integration and guards");
}

// Every other step goes backwards, and so starts with the tiles that are still in cache.
static void evaluate_share(Sim *sim, Evaluation asked, int thread, int threads) {
    int64_t tiles = (int64_t)sim->neighbours.tiles.count;
    int first = (int)(tiles * thread / threads), end = (int)(tiles * (thread + 1) / threads);
    for (int i = first; i < end; i++)
        sim_evaluate_tile(sim, asked,
                          &sim->neighbours.tiles.at[sim->world.steps % 2 ? first + end - 1 - i : i],
                          thread);
}

// The team is told how long the evaluation took since it `started`, and how much of that was
// waiting.
static void evaluate_tiles(Sim *sim, Evaluation asked, double started) {
    Team *team = &sim->neighbours.team;
    if (team->size == 1) {
        evaluate_share(sim, asked, 0, 1);
        if (team->most > 1) team_note(team, machine_clock() - started, 0);
        return;
    }
    double forked = machine_clock(), least_work = INFINITY;
#pragma omp parallel num_threads(team->size) reduction(min : least_work)
    {
        double began = machine_clock();
        evaluate_share(sim, asked, omp_get_thread_num(), omp_get_num_threads());
        least_work = machine_clock() - began;
    }
    double ended = machine_clock();
    team_note(team, ended - started, ended - forked - least_work);
}

void sim_react(Sim *sim, Reaction reaction) {
    Response *sum = &sim->on_bodies.at[reaction.body];
    if (!sum->listed) sim->pressed.at[sim->pressed.count++] = reaction.body;
    sum->listed = true;
    response_add(sum, reaction.response);
}

// Tiles are taken in storage order, so neither the sums nor the ties depend on how many there are.
static bool gather(Sim *sim) {
    Report all = {.folded = -1, .least_room = INFINITY};
    while (sim->pressed.count > 0)
        sim->on_bodies.at[sim->pressed.at[--sim->pressed.count]] = (Response){0};
    for (size_t i = 0; i < sim->neighbours.tiles.count; i++) {
        const Report *r = &sim->reports.at[i];
        const TileLog *log = &sim->logs.at[i];
        if (log->out_of_memory) return false;
        extreme_raise(&all.rate, r->rate);
        extreme_raise(&all.touching_rate, r->touching_rate);
        extreme_raise(&all.speed_per_room, r->speed_per_room);
        all.least_room = lesser(all.least_room, r->least_room);
        all.first_touch = greater(all.first_touch, r->first_touch);
        all.damping = greater(all.damping, r->damping);
        all.overflowed |= r->overflowed;
        all.plunged |= r->plunged;
        all.lists_spent |= r->lists_spent;
        if (all.folded < 0) all.folded = r->folded;
        for (size_t k = 0; k < log->reactions.count; k++) sim_react(sim, log->reactions.at[k]);
    }
    sim->report = all;
    sim->neighbours.cells_stale |= all.lists_spent;
    return true;
}

bool sim_evaluate(Sim *sim, Evaluation asked, Error *err) {
    world_compact(&sim->world);
    sim->asked = asked, sim->retuned = 0;
    if (!FIXES_RUN(sim, pre_force, err)) return false;
    asked = sim->asked;
    profile_lap(NULL);
    double started = machine.threads > 1 ? machine_clock() : 0;
    if (!trial_fit(&sim->trial, &sim->world) || !trial_fit_history(&sim->trial, &sim->world))
        return FAIL_MEMORY(err);
    LawSet *laws = &sim->terms.laws;
    if (!terms_update(&sim->terms, &sim->world, err) ||
        !neighbours_update(&sim->neighbours, &sim->world, &sim->overlap_search.walls, err) ||
        (laws->on && !laws_prepare(laws, &sim->world, &sim->neighbours, asked.frictionless, err)))
        return false;
    if (!reserve_caches(sim, asked) ||
        (sim->neighbours.features.nesting &&
         !nests_measure(&sim->nests, &sim->world, sim->neighbours.team.size)))
        return FAIL_MEMORY(err);
    profile_lap("neighbour lists");
    if (sim->neighbours.features.sliding) {
        if (!attachments_find(&sim->sliding, &sim->world, &sim->neighbours))
            return FAIL_MEMORY(err);
        profile_lap("attachments");
    }
    sim->measured = 0;
    if (!asked.motion) sim->trial.box = sim->world.box;
    evaluate_tiles(sim, asked, started);
    if (!gather(sim)) return FAIL_MEMORY(err);
    if (!FIXES_RUN(sim, post_force, err)) return false;
    return !laws->on || laws_gather(laws, &sim->world, err);
}

bool sim_is_finite(const Sim *sim, int cell) {
    double sum = 0;
    for (size_t k = 0; k < sim->tally.width; k++) sum += tally_of(&sim->tally, cell)[k];
    return isfinite(sum) && sim->limits.at[cell].room != 0;
}

bool sim_measure(Sim *sim, Error *err) {
    const World *w = &sim->world;
    if (sim->measured == w->revision.state) return true;
    if (!sim_evaluate(sim, (Evaluation){.energies = true, .virial = true}, err)) return false;
    for (size_t i = 0; i < w->cells.count; i++) {
        if (!sim_is_finite(sim, (int)i))
            return FAIL(err,
                        "the force on cell %d is infinite: one of its vertices lies right on "
                        "another outline",
                        w->cells.at[i].id);
    }
    sim->measured = w->revision.state;
    return true;
}

double sim_tallied(const Sim *sim, size_t which) {
    double sum = 0;
    for (size_t i = 0; i < sim->world.cells.count; i++) sum += tally_of(&sim->tally, (int)i)[which];
    return sum;
}

bool sim_dry_step(Sim *sim, bool booked, Error *err) {
    Motion level = motion_for(&sim->world, world_drag(&sim->world), 0);
    if (!sim_evaluate(sim, (Evaluation){.motion = &level, .booked = booked}, err)) return false;
    trial_stay(&sim->trial, &sim->world);
    bodies_respond(sim, &level);
    return true;
}

bool sim_velocities(Sim *sim, VecArray *velocity, Error *err) {
    World *w = &sim->world;
    bool trails = w->integrator.lag != 0;
    if (trails && sim->levelled != w->revision.state) {
        if (!sim_dry_step(sim, false, err) &&
            !(sim->report.overflowed = sim->terms.laws.all.failed))
            return false;
        // If nothing finite can close the step, keep the velocities of its middle.
        trails = !sim->report.overflowed;
        sim->levelled = trails ? w->revision.state : 0;
    }
    *velocity = trails ? sim->trial.velocity : w->velocity;
    return true;
}

bool sim_level(Sim *sim, Error *err) {
    World *w = &sim->world;
    VecArray velocity;
    if (!fixes_before_change(sim, err)) return false;
    // Dashpots make forces depend on velocities and noise, so no measurement may stand in or stay.
    if (sim->neighbours.features.dashpots || sim->terms.laws.on) sim->levelled = 0;
    if (!sim_velocities(sim, &velocity, err)) return false;
    if (velocity.x != w->velocity.x) vecs_swap(&w->velocity, &sim->trial.velocity);
    if (w->integrator.lag > 0 && !sim->report.overflowed) bodies_level(sim);
    w->integrator.lag = 0;
    if (w->multistep && w->multistep->known) w->integrator.next_dt = 0;
    return true;
}

bool sim_prepare(Sim *sim, Error *err) {
    World *w = &sim->world;
    world_compact(w);
    if (!overlaps_check(&sim->overlap_search, w, err)) return false;
    bool mixed =
        w->unsorted > (int)w->cells.count / 8 || w->steps - w->sorted_at >= STEPS_BETWEEN_SORTS;
    return !mixed || w->vertex_count <= SORT_ABOVE_VERTICES || world_sort(w, err);
}
