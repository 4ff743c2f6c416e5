// Forces balance at a saddle too, and a symmetric start leads straight to one. So the state is
// nudged and relaxed again. Round a minimum the energy is convex, and cannot fall by more than the
// work of the forces that were left.
#include <float.h>
#include <string.h>

#include "model/local.h"
#include "step/descent.h"

static const double NUDGE = 1e-5;         // of an edge
static const double SURELY = 4;           // times the round-off of the energy
static const double ROUND_OFF_FORCE = 16; // times what rounding a coordinate does
enum { LEAST_EVALUATIONS = 300 };

// It depends only on the ids, so that it is the same in any units and after a resume.
static void draw_nudge(const Landscape *land, double *nudge) {
    const World *w = &land->sim->world;
    VecArray vertices = landscape_vecs(land, nudge);
    memset(nudge, 0, land->length * sizeof *nudge);
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        Random random = random_seeded(0, (uint64_t)c->id);
        for (int i = c->first; !c->group && i < c->first + c->n; i++) {
            double x = random_next(&random) - 0.5;
            vecs_set(vertices, i,
                     vec_scale((Vec){x, random_next(&random) - 0.5}, NUDGE * cell_mean_edge(c)));
        }
    }
    pins_clear(w, vertices);
}

static double furthest(const World *w) {
    double most = 0;
    for (int i = 0; i < w->stored; i++)
        most = greater(most, greater(fabs(w->position.x[i]), fabs(w->position.y[i])));
    return most;
}

bool descent_has_escaped(const Descent *d) {
    const Landscape *land = &d->land;
    const Balanced *b = &d->balanced;
    double fall = b->energy - land->energy - SURELY * land->noise;
    if (!(fall > 0)) return false;
    landscape_mix(land, land->scratch, 1, land->here, -1, b->place);
    return fall > 2 * fabs(landscape_dot(land, b->force, land->scratch));
}

// The straight way back may be blocked. Then the place counts as left, and the descent goes on.
static bool go_back(Descent *d, double *way, bool *left, Error *err) {
    Landscape *land = &d->land;
    for (int64_t moves = 0; moves < d->def.max_steps; moves++) {
        landscape_mix(land, way, 1, d->balanced.place, -1, land->here);
        double reach = landscape_reach(land, way);
        if (!(reach < 1)) return landscape_move(land, d->balanced.place, 0, way, err);
        if (!landscape_move(land, land->here, reach, way, err)) return false;
    }
    *left = true;
    return true;
}

bool descent_leave_saddle(Descent *d, bool *left, Error *err) {
    Landscape *land = &d->land;
    Descent was = *d;
    double *place = landscape_vector(land), *force = landscape_vector(land),
           *way = landscape_vector(land);
    landscape_copy(land, place, land->here), landscape_copy(land, force, land->force);
    d->balanced = (Balanced){place, force, land->energy};
    draw_nudge(land, way);
    if (!landscape_move(land, place, lesser(landscape_reach(land, way), 1), way, err)) return false;
    d->def = (MinimizeDef){.force_tol = ROUND_OFF_FORCE * DBL_EPSILON * land->stiffness *
                                        furthest(&land->sim->world),
                           .max_steps = 2 * land->evaluations + LEAST_EVALUATIONS};
    d->least_force = d->least_energy = INFINITY;
    bool ok = descend_lbfgs(d, err);
    *left = ok && descent_has_escaped(d);
    ok = ok && (*left || go_back(d, way, left, err));
    if (!*left) land->evaluations = was.land.evaluations;
    land->vectors_used = was.land.vectors_used;
    d->def = was.def, d->balanced = (Balanced){0};
    d->least_force = d->least_energy = INFINITY;
    return ok;
}
