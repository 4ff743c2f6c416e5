// Properties follow their rates.
#include "step/fix.h"

static bool is_on(const World *w, const Features *features) {
    (void)features;
    for (size_t i = 0; i < w->laws.count; i++) {
        if (w->laws.at[i].kind == LAW_RATE) return true;
    }
    return false;
}

static void advance(Sim *sim) { laws_accept(&sim->terms.laws, &sim->world); }

const Fix rates_fix = {.is_on = is_on, .post_move = advance};
