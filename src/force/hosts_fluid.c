// A drop within a drop is buoyed up by the weight of the fluid that it displaces, and the host
// bears that.
#include "force/terms.h"

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->nesting;
}

static void add(const TileForces *f) {
    const World *w = f->world;
    if (w->gravity.x == 0 && w->gravity.y == 0) return;
    EACH_CELL (c, f) {
        double lifted = f->nests[cell_index(f, c)].displaced_mass,
               borne = f->nests[cell_index(f, c)].borne_mass;
        Vec each = vec_scale(w->gravity, (borne - lifted) / c->n);
        for (int i = 0; borne != lifted && i < c->n; i++) add_force(f, c, i, each);
        if (!f->tally || lifted == 0) continue;
        Ring ring = world_ring(w, c), host = world_ring(w, world_cell(w, c->host));
        add_energy(f, c, 0,
                   lifted * vec_dot(w->gravity, vec_sub(ring_mean(&ring), ring_mean(&host))));
    }
}

const Term hosts_fluid_term = {"buoyancy",
                               {{"buoyancy", ENERGY_OTHER}},
                               .is_on = is_on,
                               .add = add,
                               .curvature = no_curvature};
