// A periodic box that deforms carries the cells: see model/carrying.h.
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->box.periodic_x || w->box.periodic_y;
}

static void carry(const TileForces *f) {
    if (strain_size(f->motion->strain) > 0)
        SIMD_CALL(carry_cells)(f, f->motion->strain, f->motion->dt);
}

const Fix deform_fix = {.is_on = is_on, .post_integrate = carry};
