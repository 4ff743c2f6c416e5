// Drag pulls each vertex toward the velocity of a flow that the cells do not alter. The part of the
// drag that slows a vertex is the integrator's.
#include "fluid/probe.h"
#include "force/terms.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->flow.on || (w->fluid && !w->fluid->coupled);
}

static void add(const TileForces *f) {
    const World *w = f->world;
    EACH_CELL (c, f) {
        for (int i = 0; i < c->n; i++) {
            Vec p = vecs_get(w->position, c->first + i),
                flow = w->fluid ? fluid_velocity_roughly(f->lattice, w, p)
                                : flow_at(&w->flow, &w->box, p);
            add_force(f, c, i, vec_scale(flow, w->drag * c->material.mass));
        }
    }
}

const Term flow_term = {"flow", .only_in_steps = true, .account = WORK_FLUID, .is_on = is_on,
                        .add = add};
