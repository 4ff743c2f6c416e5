// Pinned vertices. The cells of a group are left to it.
#include "model/carrying.h"
#include "model/cell.h"
#include "model/local.h"
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return local_row(w, LOCAL_PIN) >= 0;
}

// Cancels the forces on them, which damping would share out.
static void bear(const TileForces *f) {
    EACH_CELL (c, f) {
        const double *pinned = cell_pins(f->world, c);
        for (int i = 0; i < c->n; i++) {
            if (pinned[i] > 0)
                vecs_set(f->space->force, c->first + i - f->tile->first_vertex,
                         vec_scale(cell_load(f->world, c, i), -1));
        }
    }
}

// Puts them back. A strain of the box still carries them with their cell.
static void hold(const TileForces *f) {
    const World *w = f->world;
    EACH_CELL (c, f) {
        const double *pinned = cell_pins(w, c);
        Vec shift = {0, 0};
        if (strain_size(f->motion->strain) > 0 && cell_is_carried(w, c))
            shift =
                strain_shift(f->motion->strain, vec_sub(carried_center(w, c), box_center(&w->box)));
        for (int i = c->first; !c->group && i < c->first + c->n; i++) {
            if (!(pinned[i - c->first] > 0)) continue;
            vecs_set(f->trial->position, i, vec_add(vecs_get(w->position, i), shift));
            vecs_set(f->trial->velocity, i, (Vec){0, 0});
        }
    }
}

const Fix pins_fix = {.is_on = is_on, .pre_integrate = bear, .post_integrate = hold};
