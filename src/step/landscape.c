#include "step/landscape.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "model/cell.h"
#include "step/vectors.h"

static const double ROOM_SHARE =
    0.4; // a tenth of the thickness, for a cell that is not hard pressed

enum { OWN_VECTORS = 5 };

double landscape_dot(const Landscape *land, const double *a, const double *b) {
    return SIMD_CALL(vectors_dot)(a, b, land->length);
}

void landscape_mix(const Landscape *land, double *out, double p, const double *a, double q,
                   const double *b) {
    SIMD_CALL(vectors_mix)(out, p, a, q, b, land->length);
}

void landscape_copy(const Landscape *land, double *out, const double *from) {
    memcpy(out, from, land->length * sizeof(double));
}

double *landscape_vector(Landscape *land) {
    return land->block + land->length * (size_t)land->vectors_used++;
}

static Field as_field(const Landscape *land, double *vector) {
    return (Field){vector, vector + land->sim->world.stored};
}

static void copy_field(const Landscape *land, Field to, Field from) {
    size_t bytes = (size_t)land->sim->world.stored * sizeof(double);
    if (bytes == 0) return;
    memcpy(to.x, from.x, bytes);
    memcpy(to.y, from.y, bytes);
}

static double longest_in_cell(const Landscape *land, const double *vector, const Cell *c) {
    const double *x = vector + c->first;
    return sqrt(SIMD_CALL(vectors_longest2)(x, x + land->sim->world.stored, (size_t)padded(c->n)));
}

// Each spring's length is off by a rounding of the coordinates, which its force turns into energy.
static void sum_energy(Landscape *land) {
    const Sim *sim = land->sim;
    double elastic = 0, tension = 0, stiffness = 0;
    land->stiffness = 0;
    for (size_t i = 0; i < sim->world.cells.count; i++) {
        const Tally *t = &sim->tally.at[i];
        const Cell *c = &sim->world.cells.at[i];
        double reach =
            vec_length(field_get(sim->world.position, c->first)) + c->scale * c->shape->radius;
        elastic += t->edge + t->bend + t->area + t->contact + t->wall;
        tension += t->tension;
        stiffness += sim->watch.at[i].stiffness * c->n * reach * reach;
        land->stiffness = greater(land->stiffness, sim->watch.at[i].stiffness);
    }
    double work = 0;
    if (land->load) {
        landscape_mix(land, land->scratch, 1, land->here, -1, land->start);
        work = landscape_dot(land, land->load, land->scratch);
    }
    land->energy = elastic + tension - work;
    land->noise =
        16 * DBL_EPSILON * (fabs(elastic) + tension + fabs(work) + sqrt(fabs(elastic) * stiffness));
}

static bool evaluate(Landscape *land, Error *err) {
    Sim *sim = land->sim;
    if (!sim_sweep(sim, (Sweep){.energies = true}, err)) return false;
    land->evaluations++;
    Field force = as_field(land, land->force);
    copy_field(land, force, sim->force);
    if (land->load) landscape_mix(land, land->force, 1, land->force, 1, land->load);
    land->max_force =
        sqrt(SIMD_CALL(vectors_longest2)(force.x, force.y, (size_t)sim->world.stored));
    sum_energy(land);
    return isfinite(land->energy + land->max_force) ||
           FAIL(err, "the forces overflow; make the loads or the constants smaller");
}

static void set_loads(Landscape *land) {
    const World *w = &land->sim->world;
    double *load = landscape_vector(land);
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        if (!c->push && w->gravity.x == 0 && w->gravity.y == 0) continue;
        for (int k = 0; k < c->n; k++)
            field_set(as_field(land, load), c->first + k, cell_load(w, c, k));
        land->load = load;
    }
}

bool landscape_open(Landscape *land, Sim *sim, bool loads, int vectors, Error *err) {
    size_t length = 2 * (size_t)sim->world.stored, all = length * (size_t)(vectors + OWN_VECTORS);
    *land = (Landscape){.sim = sim, .length = length};
    if ((double)all * sizeof(double) + (double)sim_bytes(sim) < memory_installed())
        land->block = doubles_new(all);
    if (!land->block) return FAIL_MEMORY(err);
    land->here = landscape_vector(land);
    land->force = landscape_vector(land);
    land->start = landscape_vector(land);
    land->scratch = landscape_vector(land);
    copy_field(land, as_field(land, land->here), sim->world.position);
    landscape_copy(land, land->start, land->here);
    if (loads) set_loads(land);
    return evaluate(land, err);
}

void landscape_close(Landscape *land) { free(land->block); }

double landscape_reach(const Landscape *land, const double *direction) {
    const Sim *sim = land->sim;
    double most = 0;
    for (size_t i = 0; i < sim->world.cells.count; i++)
        most = greater(most, longest_in_cell(land, direction, &sim->world.cells.at[i]) /
                                 sim->watch.at[i].room);
    return ROOM_SHARE / most;
}

bool landscape_move(Landscape *land, const double *from, double amount, const double *direction,
                    Error *err) {
    Sim *sim = land->sim;
    World *w = &sim->world;
    double *target = land->scratch, *travel = land->here;
    landscape_mix(land, target, 1, from, amount, direction);
    landscape_mix(land, travel, -1, land->here, 1, target);
    copy_field(land, w->next_position, as_field(land, target));
    Report report = {.folded = -1};
    for (size_t i = 0; i < w->cells.count; i++)
        sim_spend_slack(sim, (int)i, longest_in_cell(land, travel, &w->cells.at[i]), &report);
    sim->neighbours.cells_stale |= report.lists_spent;
    if (report.folded >= 0) return sim_refuse_fold(sim, report.folded, err);
    landscape_copy(land, land->here, target);
    field_swap(&w->position, &w->next_position);
    w->revision.state++;
    w->revision.places++;
    return evaluate(land, err);
}
