// The heading of a crawling cell diffuses, so that it is forgotten as exp(-t / persistence).
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->most.motility > 0 && features->most.persistence > 0;
}

static void turn(Sim *sim) {
    World *w = &sim->world;
    for (Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (c->material.motility == 0 || c->material.persistence == 0) continue;
        Random random = world_noise(w, c, NOISE_HEADING);
        c->heading += sqrt(2 * sim->attempt.dt / c->material.persistence) * random_normal(&random);
    }
}

const Fix headings_fix = {.is_on = is_on, .post_move = turn};
