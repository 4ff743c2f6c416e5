#include "step/landscape.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "model/cell.h"
#include "model/local.h"
#include "step/bodies.h"
#include "step/reshaping.h"
#include "step/vectors.h"

// A tenth of the thickness, for a cell that is not hard pressed.
static const double ROOM_SHARE = 0.4;

enum { OWN_VECTORS = 5, BOX_VECTORS = 3 };

double landscape_dot(const Landscape *land, const double *a, const double *b) {
    return SIMD_CALL(vectors_dot)(a, b, land->length);
}

void landscape_mix(const Landscape *land, double *out, double p, const double *a, double q,
                   const double *b) {
    SIMD_CALL(vectors_mix)(out, p, a, q, b, land->length);
}

double landscape_mix_dot(const Landscape *land, double *out, double p, const double *a, double q,
                         const double *b, const double *c) {
    return SIMD_CALL(vectors_mix_dot)(out, p, a, q, b, c, land->length);
}

void landscape_copy(const Landscape *land, double *out, const double *from) {
    memcpy(out, from, land->length * sizeof(double));
}

double *landscape_vector(Landscape *land) {
    double *vector = land->block + land->length * (size_t)land->vectors_used++;
    if (land->vectors_used <= land->vectors_soiled)
        memset(vector, 0, land->length * sizeof *vector);
    else
        land->vectors_soiled = land->vectors_used;
    return vector;
}

static void copy_vecs(const Landscape *land, VecArray to, VecArray from) {
    size_t bytes = (size_t)land->sim->world.stored * sizeof(double);
    if (bytes == 0) return;
    memcpy(to.x, from.x, bytes);
    memcpy(to.y, from.y, bytes);
}

double landscape_longest(const Landscape *land, const double *vector, const Cell *c) {
    const double *x = vector + c->first;
    return sqrt(SIMD_CALL(vectors_longest2)(x, x + land->sim->world.stored, (size_t)padded(c->n)));
}

// Bounds how far a move brings a cell's outline toward any other.
static double travel_of(const Landscape *land, const double *move, const Cell *c) {
    return landscape_longest(land, move, c) +
           (land->box.on ? landscape_box_travel(land, move, c) : 0);
}

static size_t body_entry(const Landscape *land, size_t k) {
    return 2 * (size_t)land->sim->world.stored + 3 * k;
}

static Body *free_body(const Landscape *land, size_t k) {
    return world_body(&land->sim->world, land->bodies.at[k].index);
}

static Pose get_body_move(const Landscape *land, const double *vector, size_t k) {
    const double *q = vector + body_entry(land, k);
    return (Pose){vec_scale((Vec){q[0], q[1]}, land->body_scale),
                  q[2] * land->body_scale / free_body(land, k)->gyration};
}

static void set_body_force(const Landscape *land, double *vector, size_t k, Wrench wrench) {
    const Body *b = free_body(land, k);
    Pose part = load_free_part(&b->load, wrench.force, wrench.torque / b->gyration);
    double *q = vector + body_entry(land, k);
    q[0] = land->body_scale * part.shift.x;
    q[1] = land->body_scale * part.shift.y;
    q[2] = land->body_scale * part.angle;
}

// What acts on a held cell acts on its group instead.
static void set_forces(Landscape *land) {
    const Sim *sim = land->sim;
    const World *w = &sim->world;
    VecArray force = landscape_vecs(land, land->force);
    copy_vecs(land, force, sim->force);
    for (size_t i = 0; w->groups.count > 0 && i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        for (int k = 0; c->group && k < c->n; k++) vecs_set(force, c->first + k, (Vec){0, 0});
    }
    for (size_t k = 0; k < land->bodies.count; k++) {
        const Response *r = &sim->on_bodies.at[land->bodies.at[k].index];
        set_body_force(land, land->force, k,
                       wrench_step(r->wrench, 1, free_body(land, k)->varying));
        land->stiffness =
            greater(land->stiffness,
                    pow(land->body_scale, 2) *
                        greater(body_stiffness(free_body(land, k), r), sim->report.first_touch));
    }
    if (land->load) landscape_mix(land, land->force, 1, land->force, 1, land->load);
    pins_clear(w, force);
    land->max_force = sqrt(SIMD_CALL(vectors_longest2)(force.x, force.y, (size_t)w->stored));
    if (land->bodies.count > 0) land->max_force = greater(land->max_force, bodies_max_force(sim));
}

// The work of springs and pressures on the bodies so far, by the trapezoid rule. That is exact
// along each line that is searched, even if unequal pressures have no potential.
static double varying_work(Landscape *land) {
    double work = 0;
    for (size_t k = 0; k < land->bodies.count; k++) {
        FreeBody *own = &land->bodies.at[k];
        const Body *b = free_body(land, k);
        Pose move = pose_step(b->pose, -1, own->last);
        Wrench sum = wrench_step(b->varying, 1, own->varying);
        work += own->work += (vec_dot(sum.force, move.shift) + sum.torque * move.angle) / 2;
        own->last = b->pose, own->varying = b->varying;
    }
    return work;
}

// Each spring's length is off by a rounding of the coordinates, which its force turns into energy.
static void sum_energy(Landscape *land) {
    const Sim *sim = land->sim;
    double sums[ENERGY_OF_CONTACTS + 1] = {0}, size = sim_tallied(sim, ROUND_OFF), stiffness = 0;
    for (size_t k = 0; k < sim->terms.energies.count; k++) {
        double energy = sim_tallied(sim, FIRST_ENERGY + k);
        sums[sim->terms.energies.at[k].kind] += energy;
        size += fabs(energy);
    }
    land->stiffness = 0;
    for (size_t i = 0; i < sim->world.cells.count; i++) {
        const Cell *c = &sim->world.cells.at[i];
        double reach =
            vec_length(vecs_get(sim->world.position, c->first)) + c->scale * c->shape->radius;
        stiffness += sim->limits.at[i].stiffness * c->n * reach * reach;
        if (!c->group) land->stiffness = greater(land->stiffness, sim->limits.at[i].stiffness);
    }
    double work = varying_work(land);
    if (land->load) {
        landscape_mix(land, land->scratch, 1, land->here, -1, land->start);
        work += landscape_dot(land, land->load, land->scratch);
    }
    double elastic = sums[ENERGY_OF_SPRINGS] + sums[ENERGY_OF_CONTACTS];
    land->contact = sums[ENERGY_OF_CONTACTS];
    land->energy = elastic + sums[ENERGY_OTHER] - work;
    land->noise = 16 * DBL_EPSILON * (size + fabs(work) + sqrt(fabs(elastic) * stiffness));
}

static bool evaluate(Landscape *land, Error *err) {
    Sim *sim = land->sim;
    Evaluation asked = {.energies = true, .virial = land->box.on, .frictionless = true};
    if (!sim_evaluate(sim, asked, err)) return false;
    land->evaluations++;
    sum_energy(land);
    set_forces(land);
    if (!isfinite(land->energy + land->max_force))
        return FAIL(err, "the forces overflow; make the loads or the constants smaller");
    return !land->box.on || landscape_box_evaluate(land, err);
}

static void set_loads(Landscape *land) {
    const World *w = &land->sim->world;
    double *load = landscape_vector(land);
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        if (c->group || (!c->pushed && w->gravity.x == 0 && w->gravity.y == 0)) continue;
        for (int k = 0; k < c->n; k++)
            vecs_set(landscape_vecs(land, load), c->first + k, cell_load(w, c, k));
        land->load = load;
    }
    for (size_t k = 0; k < land->bodies.count; k++) {
        set_body_force(land, load, k, free_body(land, k)->load.wrench);
        land->load = load;
    }
}

static bool find_free_bodies(Landscape *land) {
    const World *w = &land->sim->world;
    land->body_scale = pow(w->vertex_count + 1, -0.25);
    for (int i = 0; i < world_body_count(w); i++) {
        const Body *b = world_body(w, i);
        if (body_is_loaded(b) &&
            !ARRAY_PUSH(land->bodies, (FreeBody){i, b->pose, body_arm(w, i), .last = b->pose}))
            return false;
    }
    return true;
}

bool landscape_open(Landscape *land, Sim *sim, Freedom freedom, int vectors, Error *err) {
    *land = (Landscape){.sim = sim};
    laws_hold_touching(&sim->terms.laws, true);
    if (!curves_refine(sim, err)) return false;
    if (freedom.loads && !find_free_bodies(land)) return FAIL_MEMORY(err);
    land->box.on = freedom.box && barostat_is_on(&sim->world.barostat);
    land->box.entry = body_entry(land, land->bodies.count);
    land->length = body_entry(land, 0) + (size_t)padded(3 * (int)land->bodies.count + land->box.on);
    size_t all = land->length * (size_t)(vectors + OWN_VECTORS + land->box.on * BOX_VECTORS);
    if ((double)all * sizeof(double) + (double)sim_bytes(sim) < memory_installed())
        land->block = doubles_new(all);
    if (!land->block) return FAIL_MEMORY(err);
    land->here = landscape_vector(land);
    land->force = landscape_vector(land);
    land->start = landscape_vector(land);
    land->scratch = landscape_vector(land);
    copy_vecs(land, landscape_vecs(land, land->here), sim->world.position);
    landscape_copy(land, land->start, land->here);
    if (freedom.loads) set_loads(land);
    return (!land->box.on || landscape_box_open(land, err)) && evaluate(land, err);
}

void landscape_close(Landscape *land) {
    laws_hold_touching(&land->sim->terms.laws, false);
    free(land->block);
    free(land->bodies.at);
    stiffness_free(&land->factors);
}

bool landscape_factor(Landscape *land, Likeness likeness, Error *err) {
    Sim *sim = land->sim;
    for (size_t k = 0; k < land->bodies.count; k++) {
        FreeBody *b = &land->bodies.at[k];
        double stiffness = body_stiffness(free_body(land, k), &sim->on_bodies.at[b->index]);
        b->softness = 1 / (pow(land->body_scale, 2) * stiffness + likeness.shift);
    }
    if (!stiffness_factor(&land->factors, sim, likeness, err)) return false;
    if (land->box.on) landscape_box_factor(land, likeness.shift);
    return true;
}

void landscape_solve(const Landscape *land, double *vector) {
    const FreeBox *box = &land->box;
    double yielding = box->on ? box->softness * landscape_dot(land, box->yield, vector) : 0;
    stiffness_solve(&land->factors, land->sim, landscape_vecs(land, vector));
    pins_clear(&land->sim->world, landscape_vecs(land, vector));
    for (size_t k = 0; k < 3 * land->bodies.count; k++)
        vector[body_entry(land, 0) + k] *= land->bodies.at[k / 3].softness;
    if (!box->on) return;
    vector[box->entry] = 0;
    landscape_mix(land, vector, 1, vector, yielding, box->yield);
}

double landscape_reach(const Landscape *land, const double *direction) {
    const Sim *sim = land->sim;
    double most = 0;
    for (size_t i = 0; i < sim->world.cells.count; i++)
        most = greater(most, travel_of(land, direction, &sim->world.cells.at[i]) /
                                 sim->limits.at[i].room);
    for (size_t k = 0; k < land->bodies.count; k++) {
        Pose move = get_body_move(land, direction, k);
        most = greater(most, (vec_length(move.shift) + fabs(move.angle) * land->bodies.at[k].arm) /
                                 sim->report.least_room);
    }
    return ROOM_SHARE / most;
}

bool landscape_move(Landscape *land, const double *from, double amount, const double *direction,
                    Error *err) {
    Sim *sim = land->sim;
    World *w = &sim->world;
    double *target = land->scratch, *travel = land->here;
    landscape_mix(land, target, 1, from, amount, direction);
    landscape_mix(land, travel, -1, land->here, 1, target);
    trial_clear(&sim->trial, w);
    copy_vecs(land, sim->trial.position, landscape_vecs(land, target));
    Motion carried = {.dt = 1};
    if (land->box.on) landscape_box_aim(land, target);
    if (land->box.on && !bodies_follow_box(sim, &carried, err)) return false;
    Report report = {.folded = -1};
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        if (!c->group) sim_spend_slack(sim, (int)i, travel_of(land, travel, c), &report);
    }
    for (size_t k = 0; k < land->bodies.count; k++)
        trial_move(&sim->trial, land->bodies.at[k].index)->pose =
            pose_step(land->bodies.at[k].start, 1, get_body_move(land, target, k));
    bodies_carry(sim, carried.strain, &report);
    if (report.folded >= 0) return sim_refuse_fold(sim, report.folded, err);
    land->here = target, land->scratch = travel;
    vecs_swap(&w->position, &sim->trial.position);
    bodies_accept(sim, 0);
    w->revision.state++;
    w->revision.places++;
    return evaluate(land, err);
}
