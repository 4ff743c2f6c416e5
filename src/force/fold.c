// The barrier between the parts of an outline that self-contact leaves out. It holds a hinge that
// folds shut, an edge that collapses and the two sides of a thin cell, and is idle otherwise.
#include "collide/folds.h"
#include "force/contact_law.h"
#include "force/terms.h"

typedef struct {
    const TileForces *forces;
    const Cell *cell;
} Folding;

// A barrier that a longer way round would widen pulls on the edges of that way.
static void shorten_way(const TileForces *f, const Cell *c, const Fold *fold, Spring spring) {
    Ring ring = world_ring(f->world, c);
    double pull = fold->widening * contact_range_slope(spring, fold->distance, fold->range);
    for (int k = 0; k < fold->between; k++) {
        int i = ring_ahead(fold->first_between, k, c->n);
        Vec edge = ring_edge(&ring, i), force = vec_scale(edge, pull / vec_length(edge));
        add_force(f, c, i, force);
        add_force(f, c, ring_after(i, c->n), vec_scale(force, -1));
        add_virial(f, c, edge, vec_scale(force, -1));
    }
}

static void press(const Fold *fold, void *context) {
    const TileForces *f = ((Folding *)context)->forces;
    const Cell *c = ((Folding *)context)->cell;
    if (fold->distance >= fold->range) return;
    Ring ring = world_ring(f->world, c);
    Vec gap = vec_step(vec_sub(ring_point(&ring, fold->vertex), ring_point(&ring, fold->edge)),
                       -fold->along, ring_edge(&ring, fold->edge));
    Spring spring = contact_law(fold->distance, fold->range, c->material.k_contact);
    Vec force = vec_scale(gap, spring.force / fold->distance), back = vec_scale(force, -1);
    int first = c->first - f->tile->first_vertex;
    workspace_add(f->space, first + fold->vertex, 1, force, 2 * spring.stiffness);
    workspace_add(f->space, first + fold->edge, 1 - fold->along, back, 2 * spring.stiffness);
    workspace_add(f->space, first + ring_next(&ring, fold->edge), fold->along, back,
                  2 * spring.stiffness);
    shorten_way(f, c, fold, spring);
    add_energy(f, c, 0, spring.energy);
    add_virial(f, c, gap, force);
    narrow_room(f, cell_index(f, c), fold->distance);
}

static void keep_apart(const Fold *fold, void *context) {
    const Folding *folding = context;
    narrow_room(folding->forces, cell_index(folding->forces, folding->cell), fold->distance);
}

// A sliding outline's barriers are so short that one move could pass them. A step is then taken
// again, but a minimiser must know beforehand.
static void add(const TileForces *f) {
    for (int i = f->tile->first_cell; i < f->tile->end_cell; i++) {
        const Cell *c = &f->world->cells.at[i];
        if (f->sliding && f->sliding->relaxing && material_slides(&c->material))
            folds_visit(f->world, c, c->material.thickness / 2, keep_apart, &(Folding){f, c});
        if (f->slack[i].left_out <= 0)
            f->slack[i].left_out = folds_visit(f->world, c, 0, press, &(Folding){f, c});
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->self_contact;
}

const Term fold_term = {"fold barriers",
                        {{"contact", ENERGY_OF_CONTACTS}},
                        .is_on = is_on,
                        .add = add,
                        .curvature = fold_curvature};
