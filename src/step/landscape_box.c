// The box's entry of a landscape. The sides that move are 1 + strain times as long as at the
// start, and each cell is shifted as a whole by strain times `sweep`. So positions stay linear in
// the vector, and the entries of vertices keep their forces.
#include <float.h>
#include <string.h>

#include "model/carrying.h"
#include "model/conflicts.h"
#include "step/landscape.h"

static const double UNBALANCED = 1e-9; // of a typical force: less is round-off

static Vec axes_of(const World *w) { return (Vec){w->barostat.x, w->barostat.y}; }

static Vec along_axes(Vec axes, Vec v) { return (Vec){axes.x * v.x, axes.y * v.y}; }

bool landscape_box_open(Landscape *land, Error *err) {
    const World *w = &land->sim->world;
    FreeBox *box = &land->box;
    box->start = w->box, box->start_skew = w->barostat.skew;
    box->sweep = landscape_vector(land), box->lag = landscape_vector(land);
    box->yield = landscape_vector(land);
    double reach2 = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        Vec arm = along_axes(axes_of(w), vec_sub(carried_center(w, c), box_center(&w->box)));
        for (int k = 0; k < c->n; k++)
            vecs_set(landscape_vecs(land, box->sweep), c->first + k, arm);
        reach2 += c->n * pow(c->scale * c->shape->radius + c->material.thickness, 2);
    }
    box->scale = 1 / sqrt(reach2);
    Features features = world_features(w);
    return barostat_check(w, err) && conflicts_check_use(w, &features, USE_BAROSTAT, err);
}

static double strain_at(const Landscape *land, const double *vector) {
    return land->box.scale * vector[land->box.entry];
}

double landscape_box_travel(const Landscape *land, const double *move, const Cell *c) {
    double gap = cell_strained_gap(c) / land->box.stretch;
    return fabs(strain_at(land, move)) * (landscape_longest(land, land->box.lag, c) + gap);
}

void landscape_box_aim(Landscape *land, const double *target) {
    Sim *sim = land->sim;
    const double strain = strain_at(land, target), *sweep = land->box.sweep;
    for (int i = 0; i < sim->world.stored; i++) {
        sim->trial.position.x[i] += strain * sweep[i];
        sim->trial.position.y[i] += strain * sweep[sim->world.stored + i];
    }
    sim->trial.box = barostat_stretch(&sim->world.barostat, &land->box.start, 1 + strain);
}

// A force from outside would do work as the box carries the cells, which no stress accounts for.
static bool check_balance(const Landscape *land, Error *err) {
    const Sim *sim = land->sim;
    const World *w = &sim->world;
    Vec net = {0, 0};
    for (int i = 0; i < w->stored; i++)
        net = vec_add(net, vecs_get(landscape_vecs(land, land->force), i));
    double typical = land->stiffness / land->box.scale;
    return vec_length(along_axes(axes_of(w), net)) <= UNBALANCED * typical ||
           FAIL(err, "set_pressure cannot find a minimum while gravity, an outside force or a law "
                     "of position pushes the cells along an axis that it moves; use run");
}

bool landscape_box_evaluate(Landscape *land, Error *err) {
    Sim *sim = land->sim;
    World *w = &sim->world;
    FreeBox *box = &land->box;
    w->barostat.skew = box->start_skew + (w->box.shear - box->start.shear);
    double strain = strain_at(land, land->here), per_stretch = 1 / (1 + strain);
    box->stretch = 1 + strain;
    Vec axes = axes_of(w), center = box_center(&box->start);
    VecArray lag = landscape_vecs(land, box->lag), sweep = landscape_vecs(land, box->sweep);
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        for (int i = c->first; i < c->first + c->n; i++) {
            Vec affine = along_axes(axes, vec_sub(vecs_get(w->position, i), center));
            vecs_set(lag, i, vec_sub(vec_scale(affine, per_stretch), vecs_get(sweep, i)));
        }
    }
    double load = w->barostat.pressure * box->start.size.x * box->start.size.y,
           both = axes.x * axes.y, growth = strain * (1 + both * (1 + strain)),
           virial = axes.x * sim_tallied(sim, VIRIAL_XX) + axes.y * sim_tallied(sim, VIRIAL_YY),
           slope = virial * per_stretch + landscape_dot(land, land->force, box->lag) +
                   load * (1 + both * (1 + 2 * strain));
    if (land->load) slope -= landscape_dot(land, land->load, box->lag);
    land->energy += load * growth;
    land->noise += 16 * DBL_EPSILON * fabs(load) * (1 + fabs(growth));
    land->force[box->entry] = -box->scale * slope;
    land->max_force = greater(land->max_force, fabs(land->force[box->entry]));
    return (w->barostat.pressure >= 0 || barostat_check(w, err)) &&
           (!(land->load || sim->terms.laws.on) || check_balance(land, err));
}

// The box borders the matrix with one row, which is eliminated.
void landscape_box_factor(Landscape *land, double shift) {
    FreeBox *box = &land->box;
    double *column = land->scratch;
    memset(column, 0, land->length * sizeof *column);
    double corner = stiffness_of_move(&land->factors, landscape_vecs(land, box->lag),
                                      landscape_vecs(land, column));
    landscape_mix(land, box->yield, box->scale, column, 0, column);
    stiffness_solve(&land->factors, land->sim, landscape_vecs(land, box->yield));
    double relaxed = box->scale * (box->scale * corner - landscape_dot(land, column, box->yield));
    box->softness = 1 / (greater(relaxed, 0) + shift);
    box->yield[box->entry] = 1;
}
