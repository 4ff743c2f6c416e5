// The vertex model has no inertia, and a sheet that rang would be kept ringing by its resampling.
// So a tissue cell's wobbling is damped at least at the rate of its slowest vibration.
#include "force/terms.h"
#include "model/damper.h"

// That of a string as long as the outline, with two waves on it.
static double slowest_vibration(const Cell *c) {
    return 4 * PI * sqrt(material_tension(&c->material) / (c->material.mass * cell_mean_edge(c))) /
           c->n;
}

static void add(const TileForces *f) {
    const World *w = f->world;
    EACH_CELL (c, f) {
        if (!c->material.tissue || !cell_centers_on_area(w, c)) continue;
        double rate = slowest_vibration(c) - w->drag - c->material.damping;
        if (!(rate > 0)) continue;
        Damper damper = damper_with(w, c, w->velocity, rate, (Strain){0});
        for (int i = 0; i < c->n; i++) add_force(f, c, i, damper_force(&damper, c->first + i));
    }
}

// Noise brings its own balance with the drag.
static bool is_on(const World *w, const Features *features) {
    return features->sliding && w->integrator.method != METHOD_OVERDAMPED &&
           w->integrator.method != METHOD_LANGEVIN;
}

const Term stilling_term = {"sliding outlines", .only_in_steps = true, .account = HEAT_DAMPING,
                            .is_on = is_on, .add = add};
