// The elasticity of a tissue cell's perimeter.
#include "force/terms.h"

static void add(const TileForces *f) {
    EACH_CELL (c, f) {
        if (c->material.k_perimeter == 0) continue;
        Cortex cortex = cell_cortex(c, f->sliding->cells.at[cell_index(f, c)].perimeter);
        Ring ring = world_ring(f->world, c);
        double shortest = INFINITY, turns = 0, sharpest = 0;
        Vec before = ring_edge(&ring, c->n - 1);
        before = vec_scale(before, 1 / vec_length(before));
        for (int i = 0; i < c->n; i++) {
            Vec edge = ring_edge(&ring, i);
            double length = vec_length(edge);
            Vec tangent = vec_scale(edge, 1 / length), turn = vec_sub(tangent, before);
            add_force(f, c, i, vec_scale(turn, cortex.pull));
            add_virial(f, c, edge, vec_scale(tangent, -cortex.pull));
            double size = fabs(turn.x) + fabs(turn.y);
            shortest = lesser(shortest, length), turns += size, sharpest = greater(sharpest, size);
            before = tangent;
        }
        add_energy(f, c, 0, cortex.energy);
        add_stiffness(f, c,
                      4 * greater(cortex.pull, 0) / shortest +
                          c->material.k_perimeter * sharpest * turns);
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->sliding && features->most.k_perimeter > 0;
}

const Term cortex_term = {"perimeters", {{"tension", ENERGY_OTHER}}, .is_on = is_on, .add = add};
