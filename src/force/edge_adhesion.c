// The adhesion of sliding outlines, from what attachments.h and the walls have found.
#include "force/terms.h"

static void relieve_edges(const TileForces *f, const Cell *c, const SlidingVertex *v) {
    Ring ring = world_ring(f->world, c);
    for (int i = 0; i < c->n; i++) {
        int next = ring_after(i, c->n);
        double of_walls = sliding_wall_gain(&v[i], &v[next]), relief = v[i].relief + of_walls;
        if (relief == 0 && v[i].gain == 0) continue;
        Vec edge = ring_edge(&ring, i);
        double length = vec_length(edge);
        Vec push = vec_scale(edge, relief / length);
        add_force(f, c, next, push);
        add_force(f, c, i, vec_scale(push, -1));
        add_energy(f, c, 0, -(v[i].gain + of_walls) * length);
        add_virial(f, c, edge, push);
        if (relief < 0) { // more tension than the shape's bound has counted
            f->space->stiffness[c->first - f->tile->first_vertex + i] -= 2 * relief / length;
            f->space->stiffness[c->first - f->tile->first_vertex + next] -= 2 * relief / length;
        }
    }
}

static void record(const TileForces *f, const Cell *c, const Attachment *a) {
    Vec force = attachment_force(f->world, a);
    if (force.x == 0 && force.y == 0) return;
    add_image_force(f, c, a->link->shift, force);
    Vec point = vecs_get(f->world->position, c->first + a->vertex);
    Touch touch = {a->link->vertex_cell,
                   a->link->outline_cell,
                   false,
                   a->link->image,
                   vec_step(point, -a->distance / 2, a->normal),
                   force,
                   vec_length(force),
                   {0, 0}};
    if (f->touches && !ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

static void add(const TileForces *f) {
    EACH_CELL (c, f) {
        const SlidingCell *own = &f->sliding->cells.at[cell_index(f, c)];
        const SlidingVertex *v = f->sliding->vertices.at + c->first;
        for (int i = 0; i < c->n; i++)
            workspace_add(f->space, c->first - f->tile->first_vertex + i, 1, v[i].force,
                          v[i].stiffness);
        if (material_slides(&c->material)) relieve_edges(f, c, v);
        add_virial(f, c, (Vec){-1, 0}, (Vec){own->virial.xx, 2 * own->virial.xy});
        add_virial(f, c, (Vec){0, -1}, (Vec){0, own->virial.yy});
        for (int k = own->first; (f->touches || f->strained) && k < own->end; k++)
            record(f, c, &f->attachments[k]);
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->sliding && features->adhesion;
}

const Term edge_adhesion_term = {"adhesion of drops and tissue cells",
                                 {{"adhesion", ENERGY_OTHER}},
                                 .is_on = is_on,
                                 .add = add,
                                 .curvature = edge_adhesion_curvature};
