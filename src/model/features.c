#include "model/features.h"

#include "model/local.h"

Features world_features(const World *w) {
    Features f = {.least_thickness = INFINITY};
    for (size_t i = 0; i < w->cells.count; i++) {
        const Material *m = &w->cells.at[i].material;
#define RAISE(name, ...) f.most.name = greater(f.most.name, m->name);
        MATERIAL_CONSTANTS(RAISE)
        f.least_damping = i == 0 ? m->damping : lesser(f.least_damping, m->damping);
        f.least_thickness = lesser(f.least_thickness, m->thickness);
        f.nesting |= w->cells.at[i].host != 0;
        f.growing |= m->growth != 0;
        f.deep_shells |= m->deep;
        f.sliding |= material_slides(m);
        f.sprung_drops |= m->drop && !material_slides(m);
        f.remeshing |= m->habits.longest > 0;
        f.coalescing |= m->habits.coalesces;
        f.pinching |= m->habits.pinches_off;
        double turning = m->motility > 0 && m->persistence > 0 ? 1 / m->persistence : 0;
        f.fastest_rate =
            greater(f.fastest_rate, greater(turning, greater(fabs(m->growth), m->plasticity)));
    }
    f.fibers = w->fiber_count > 0;
    f.friction = f.most.friction > 0;
    f.dashpots = material_has_dashpots(&f.most);
    f.adhesion = f.most.adhesion > 0 || w->holds.count > 0;
    for (size_t i = 0; i < w->walls.count; i++) {
        f.friction |= w->walls.at[i].friction > 0;
        f.adhesive_walls |= w->walls.at[i].adhesion > 0;
    }
    f.adhesion |= f.adhesive_walls;
    for (size_t i = 0; i < w->affinities.count; i++) f.adhesion |= w->affinities.at[i].adhesion > 0;
    f.adhesion |= f.local_adhesion = local_row(w, LOCAL_ADHESION) >= 0;
    for (size_t i = 0; i < w->laws.count; i++) {
        f.inner_forces |= w->laws.at[i].kind == LAW_FORCE && force_is_inner(w->laws.at[i].site);
        if (w->laws.at[i].site != ON_CONTACT) continue;
        f.contact_laws = true;
        f.contact_range = greater(f.contact_range, w->laws.at[i].range);
    }
    return f;
}

double tag_adhesion(const World *w, const Cell *c) {
    double most = 0;
    for (size_t i = 0; c->kind && i < w->affinities.count; i++) {
        const Affinity *a = &w->affinities.at[i];
        if (a->kinds[0] == c->kind || a->kinds[1] == c->kind) most = greater(most, a->adhesion);
    }
    return most;
}
