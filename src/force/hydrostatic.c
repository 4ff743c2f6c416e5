#include "force/hydrostatic.h"

#include "force/terms.h"
#include "model/cell.h"
#include "model/local.h"

Vec hydrostatic_carry(const TileForces *f, const Cell *c, Vec force) {
    Ring ring = world_ring(f->world, c);
    ring.shift = vec_scale(ring_mean(&ring), -1);
    double twice_area = 0;
    Vec moment = {0, 0};
    for (int i = 0; i < c->n; i++) {
        Vec a = ring_point(&ring, i), b = ring_end(&ring, i);
        twice_area += vec_cross(a, b), moment = vec_step(moment, vec_cross(a, b), vec_add(a, b));
    }
    Vec centroid = vec_scale(moment, 1 / (3 * twice_area)), each = vec_scale(force, 1.0 / c->n),
        slope = vec_scale(force, 1 / (3 * twice_area));
    for (int i = 0; i < c->n; i++) {
        Vec a = vec_sub(ring_point(&ring, i), centroid), b = vec_sub(ring_end(&ring, i), centroid),
            inward = vec_perp(vec_sub(b, a));
        double at_a = vec_dot(slope, a), at_b = vec_dot(slope, b);
        add_force(f, c, i, vec_step(each, 2 * at_a + at_b, inward));
        add_force(f, c, ring_after(i, c->n), vec_scale(inward, at_a + 2 * at_b));
    }
    return centroid;
}

// Its weight, and the outside force that all of its vertices have, but for single ones.
static Vec even_load(const World *w, const Cell *c) {
    Vec a = cell_load(w, c, 0), b = cell_load(w, c, c->n / 3), z = cell_load(w, c, 2 * c->n / 3);
    return vec_scale(a.x == b.x && a.y == b.y ? a : z, c->n);
}

// Loads act at the centroid. That has an energy, and is all that a cell at rest needs.
static void carry_loads(const TileForces *f) {
    EACH_CELL (c, f) {
        if (!cell_is_hydrostatic(f->world, c)) continue;
        Vec load = even_load(f->world, c), *sum = &f->sliding->cells.at[cell_index(f, c)].pressed;
        *sum = (Vec){0, 0};
        for (int i = 0; i < c->n; i++)
            *sum = vec_add(
                *sum, vec_add(cell_load(f->world, c, i),
                              vecs_get(f->space->force, c->first - f->tile->first_vertex + i)));
        if (load.x != 0 || load.y != 0)
            add_energy(f, c, 0, -vec_dot(load, hydrostatic_carry(f, c, vec_scale(load, -1))));
    }
}

static bool is_pinned(const World *w, const Cell *c) {
    const double *pins = cell_pins(w, c);
    for (int i = 0; pins && i < c->n; i++) {
        if (pins[i] > 0) return true;
    }
    return false;
}

// What is out of balance moves the body against its inertia and its drag.
static void carry_motion(const TileForces *f) {
    EACH_CELL (c, f) {
        if (cell_is_hydrostatic(f->world, c) && !is_pinned(f->world, c))
            hydrostatic_carry(f, c, f->sliding->cells.at[cell_index(f, c)].pressed);
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->sliding;
}

const Term hydrostatic_term = {"hydrostatic pressure",
                               {{"gravity", ENERGY_OTHER}},
                               .is_on = is_on,
                               .add = carry_loads,
                               .curvature = no_curvature};
const Term hydrodynamic_term = {"hydrostatic pressure", .only_in_steps = true,
                                .account = WORK_CHANGES, .is_on = is_on, .add = carry_motion};
