#include "measure/diagnose.h"

#include "model/cell.h"
#include "step/step.h"

const Cell *find_odd_skin(const World *w, double least, double most, double *ratio) {
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        if (!c->shape) continue;
        *ratio = c->material.thickness / (c->scale * c->shape->radius);
        if (*ratio < least || *ratio > most) return c;
    }
    return NULL;
}

// Between cells the smaller adhesion counts, so it is at most the second largest of all.
static double second_adhesion(const World *w) {
    double first = 0, second = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        double own = w->cells.at[i].shape ? w->cells.at[i].material.adhesion : 0;
        second = greater(second, lesser(first, own));
        first = greater(first, own);
    }
    return second;
}

const Cell *find_spreading_drop(const World *w, double *adhesion) {
    double of_walls = 0, of_cells = second_adhesion(w);
    for (size_t i = 0; i < w->walls.count; i++)
        of_walls = greater(of_walls, w->walls.at[i].adhesion);
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        if (!c->shape || !c->material.drop || c->material.tissue) continue;
        *adhesion =
            greater(greater(of_walls, tag_adhesion(w, c)), lesser(of_cells, c->material.adhesion));
        if (*adhesion > 0 && *adhesion >= 2 * c->material.tension) return c;
    }
    return NULL;
}

const Cell *find_stiffest_cell(const World *w, double *dt, const char **constant) {
    const Cell *stiffest = NULL;
    double most = 0;
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        const char *largest = NULL;
        double rate = c->shape ? cell_resting_stiffness(c, &largest) / c->material.mass : 0;
        if (rate > most) most = rate, stiffest = c, *constant = largest;
    }
    *dt = w->integrator.safety * stability_limit(w, most);
    return stiffest;
}

const Cell *find_narrowest_gap(const Sim *sim, double *gap) {
    const World *w = &sim->world;
    const Cell *narrowest = NULL;
    *gap = INFINITY;
    for (size_t i = 0; sim->neighbours.layout == w->revision.layout && i < w->cells.count; i++) {
        double own = 2 * sim->limits.at[i].room / w->cells.at[i].material.thickness;
        if (own < *gap) *gap = own, narrowest = &w->cells.at[i];
    }
    return narrowest;
}
