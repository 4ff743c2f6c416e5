// The force with which a cell crawls at its motility, against the drag.
#include "base/simd.h"
#include "force/terms.h"

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->most.motility > 0;
}

// The integrator ignores what this leaves in the padding.
static void push_evenly(double *force, int n, double push) {
    for (int i = 0; i < n; i += LANES) v_store(force + i, v_load(force + i) + v_set(push));
}

static void add(const TileForces *f) {
    EACH_CELL (c, f) {
        const Material *m = &c->material;
        if (m->motility == 0) continue;
        Vec crawl = vec_scale(vec_polar(c->heading), m->motility);
        double friction = f->world->drag * m->mass;
        VecArray force = vecs_from(f->space->force, c->first - f->tile->first_vertex);
        push_evenly(force.x, c->n, crawl.x * friction);
        push_evenly(force.y, c->n, crawl.y * friction);
    }
}

const Term crawling_term = {"crawling", .only_in_steps = true, .account = WORK_MOTILITY,
                            .is_on = is_on, .add = add};
