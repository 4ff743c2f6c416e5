// A wall that is a curve is sampled more finely as its shape, or the cells, call for.
#include "step/fix.h"
#include "step/reshaping.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->curve_count > 0;
}

const Fix curves_fix = {.is_on = is_on, .pre_step = curves_refine};
