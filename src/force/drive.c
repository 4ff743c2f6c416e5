// Drag pulls each vertex toward the velocity of the flow, plus that of its cell's crawling. The
// part of the drag that slows a vertex is the integrator's.
#include "base/simd.h"
#include "fluid/probe.h"
#include "force/terms.h"

static bool has_flow(const World *w) { return w->flow.on || (w->fluid && !w->fluid->coupled); }

static bool is_on(const World *w, const Features *features) {
    return has_flow(w) || features->most.motility > 0;
}

// The integrator ignores what this leaves in the padding.
static void push_evenly(double *force, int n, double push) {
    for (int i = 0; i < n; i += LANES) v_store(force + i, v_load(force + i) + v_set(push));
}

static void add(const TileForces *f) {
    const World *w = f->world;
    EACH_CELL (c, f) {
        const Material *m = &c->material;
        Vec crawl = m->motility > 0 ? vec_scale(vec_polar(c->heading), m->motility) : (Vec){0, 0};
        double friction = w->drag * m->mass;
        for (int i = 0; has_flow(w) && i < c->n; i++) {
            Vec p = vecs_get(w->position, c->first + i),
                flow = w->fluid ? fluid_velocity_roughly(f->lattice, w, p)
                                : flow_at(&w->flow, &w->box, p);
            add_force(f, c, i, vec_scale(vec_add(crawl, flow), friction));
        }
        if (has_flow(w) || m->motility == 0) continue;
        VecArray force = vecs_from(f->space->force, c->first - f->tile->first_vertex);
        push_evenly(force.x, c->n, crawl.x * friction);
        push_evenly(force.y, c->n, crawl.y * friction);
    }
}

const Term drive_term = {"flow and crawling", .only_in_steps = true, .is_on = is_on, .add = add};
