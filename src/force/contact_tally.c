#include "force/spring_batch.h"

static Vec normal_of(const SpringBatch *s, int i) { return (Vec){s->normal_x[i], s->normal_y[i]}; }

static Vec force_of(const SpringBatch *s, int i, double sign, bool slides) {
    Vec force = vec_scale(normal_of(s, i), sign * s->push[i]);
    return slides ? vec_step(force, sign * s->slide[i], vec_perp(normal_of(s, i))) : force;
}

// A spring's energy counts for the cell of its vertex. Runs of one link are summed in a register.
static void tally_energy(const TileForces *f, const SpringBatch *s, double sign) {
    for (int i = 0; i < s->count;) {
        const Link *link = s->link[i];
        double unused = 0, *place = &unused;
        if (tile_owns(f->tile, link->vertex_cell))
            place = tally_of(f->tally, link->vertex_cell) + FIRST_ENERGY + f->first_energy;
        double sum = *place;
        for (; i < s->count && s->link[i] == link; i++) sum += sign * s->energy[i];
        *place = sum;
    }
}

// Each of the two cells gets half.
static void tally_virial(const TileForces *f, const SpringBatch *s, int i, double sign,
                         bool slides) {
    Vec half = vec_scale(force_of(s, i, sign, slides), 0.5);
    int cells[2] = {s->link[i]->vertex_cell, s->link[i]->outline_cell};
    for (int side = 0; side < 2; side++) {
        const Cell *c = &f->world->cells.at[cells[side]];
        if (!tile_owns(f->tile, cells[side])) continue;
        add_virial(f, c, vec_scale(normal_of(s, i), s->distance[i]), half);
        if (!slides || s->slide[i] == 0) continue;
        Vec edge = {s->edge_x[i], s->edge_y[i]};
        double twist = sign * s->slide[i] * s->distance[i] / vec_dot(edge, edge);
        add_virial(f, c, edge, vec_scale(vec_perp(edge), -twist / 2));
    }
}

// A spring is logged by the tile that owns its vertex, so once in the world.
static void log_touch(const TileForces *f, const SpringBatch *s, int i, double sign, bool slides) {
    const Link *link = s->link[i];
    Vec force = force_of(s, i, sign, slides);
    if (!tile_owns(f->tile, link->vertex_cell) || (force.x == 0 && force.y == 0)) return;
    Vec point = vec_step(spring_vertex(f->world, s, i), -s->distance[i] / 2, normal_of(s, i));
    Touch touch = {link->vertex_cell,
                   link->outline_cell,
                   false,
                   link->image,
                   point,
                   force,
                   sign * vec_length(force),
                   {0, 0}};
    if (!ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

void springs_tally(const TileForces *f, const SpringBatch *s, bool slides) {
    double sign = s->kind == SPRINGS_COUNTED_TWICE ? -1 : 1;
    tally_energy(f, s, sign);
    for (int i = 0; f->virial && i < s->count; i++) tally_virial(f, s, i, sign, slides);
    for (int i = 0; f->touches && i < s->count; i++) log_touch(f, s, i, sign, slides);
}

void springs_book_images(const TileForces *f, const SpringBatch *s, bool slides) {
    double sign = s->kind == SPRINGS_COUNTED_TWICE ? -1 : 1;
    for (int i = 0; i < s->count; i++) {
        const Link *link = s->link[i];
        if ((link->shift.x != 0 || link->shift.y != 0) && tile_owns(f->tile, link->vertex_cell))
            add_image_force(f, &f->world->cells.at[link->vertex_cell], link->shift,
                            force_of(s, i, sign, slides));
    }
}
