// A junction keeps the tension that was set until its two cells part.
#include "collide/junctions.h"
#include "step/budget.h"
#include "step/fix.h"

enum { STEPS_BETWEEN_LOOKS = 16 };

static const double LAPSED = -2; // in place of a length

static bool is_on(const World *w, const Features *f) {
    (void)f;
    return w->holds.count > 0;
}

static void note_change(World *w, const Hold *h) {
    Cell *c = world_cell(w, h->cell);
    if (c) world_cell_changed(w, c);
}

static bool review(Sim *sim, Junctions *scratch, Hold *h) {
    World *w = &sim->world;
    double shared;
    if (h->length == LAPSED) return true;
    if (!junction_share(scratch, w, h->cell, h->other, &shared)) return false;
    if (scratch->list.count > 0 && h->length >= 0) return true;
    budget_before(sim, WORK_CHANGES);
    h->length = scratch->list.count > 0 ? shared : LAPSED;
    note_change(w, h);
    return true;
}

static bool look(Sim *sim, Error *err) {
    World *w = &sim->world;
    Junctions scratch = {0};
    bool ok = true;
    if (w->steps % STEPS_BETWEEN_LOOKS != 0) return true;
    for (size_t i = 0; ok && i < w->holds.count; i++) ok = review(sim, &scratch, &w->holds.at[i]);
    junctions_free(&scratch);
    size_t kept = 0;
    for (size_t i = 0; i < w->holds.count; i++) {
        if (w->holds.at[i].length != LAPSED) w->holds.at[kept++] = w->holds.at[i];
    }
    w->holds.count = kept;
    return ok || FAIL_MEMORY(err);
}

const Fix holds_fix = {.is_on = is_on, .end_of_step = look};
