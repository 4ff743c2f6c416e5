#include "force/hydrostatic.h"

#include "force/terms.h"
#include "model/cell.h"
#include "model/local.h"

void hydrostatic_carry(const TileForces *f, const Cell *c, Vec force) {
    if (force.x == 0 && force.y == 0) return;
    Ring ring = world_ring(f->world, c);
    double area;
    ring.shift = vec_scale(ring_centroid(&ring, &area), -1);
    Vec each = vec_scale(force, 1.0 / c->n), slope = vec_scale(force, 1 / (6 * area)),
        before = ring_previous(&ring, 0), here = ring_point(&ring, 0);
    for (int i = 0; i < c->n; i++) {
        Vec after = ring_end(&ring, i),
            pushed = vec_step(
                vec_scale(vec_sub(here, before), vec_dot(slope, vec_step(before, 2, here))),
                vec_dot(slope, vec_step(after, 2, here)), vec_sub(after, here));
        add_force(f, c, i, vec_add(each, vec_perp(pushed)));
        before = here, here = after;
    }
}

// Its weight, and the outside force that all of its vertices have, but for single ones.
static Vec even_load(const World *w, const Cell *c) {
    Vec a = cell_load(w, c, 0), b = cell_load(w, c, c->n / 3), z = cell_load(w, c, 2 * c->n / 3);
    return vec_scale(a.x == b.x && a.y == b.y ? a : z, c->n);
}

// Of what acts on the outline. An outside force on a single vertex does.
static Vec net_force(const TileForces *f, const Cell *c) {
    Vec sum = c->pushed ? vec_scale(even_load(f->world, c), -1) : (Vec){0, 0};
    for (int i = 0; i < c->n; i++) {
        sum = vec_add(sum, vecs_get(f->space->force, c->first - f->tile->first_vertex + i));
        if (c->pushed) sum = vec_add(sum, cell_load(f->world, c, i));
    }
    return sum;
}

// At rest the net force is the opposite of the loads. A minimiser takes those to act on the
// vertices, and is given the energy that they lack.
static void add(const TileForces *f) {
    const World *w = f->world;
    EACH_CELL (c, f) {
        if (!cell_centers_on_area(w, c)) continue;
        Vec load = vec_scale(w->gravity, c->material.mass * c->n);
        if (f->sliding->relaxing) {
            Ring ring = world_ring(w, c);
            load = f->sliding->loaded ? even_load(w, c) : (Vec){0, 0};
            add_energy(f, c, 0, -vec_dot(load, vec_sub(cell_center(w, c), ring_mean(&ring))));
        }
        hydrostatic_carry(
            f, c, f->motion && !cell_is_pinned(w, c) ? net_force(f, c) : vec_scale(load, -1));
    }
}

// The loads act on the centroid.
static void curvature(const TileForces *f) {
    EACH_CELL (c, f) {
        if (!cell_centers_on_area(f->world, c)) continue;
        Vec load = even_load(f->world, c);
        Coordinate q[2] = {hub_coordinate(f, c, HUB_CENTER, false),
                           hub_coordinate(f, c, HUB_CENTER, true)};
        add_jet(f, c, q, 2, (Jet){.slope = {-load.x, -load.y}});
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->sliding;
}

const Term hydrostatic_term = {"sliding outlines", {{"area", ENERGY_OTHER}},
                               .sums_up = true,    .is_on = is_on,
                               .add = add,         .curvature = curvature};
