#include "force/terms.h"

#include <string.h>

#include "base/profile.h"
#include "force/laws.h"
#include "force/ledger.h"

static bool list_term(TermList *list, const Term *term, bool on) {
    if (on && !ARRAY_PUSH(list->active, (ActiveTerm){term, (int)list->energies.count}))
        return false;
    for (int part = 0; part < MAX_ENERGY_PARTS && term->energies[part].name; part++) {
        if (!ARRAY_PUSH(list->energies, term->energies[part])) return false;
    }
    return true;
}

// A user's law has an energy of its own, and that of a local constant joins a built-in one.
static bool list_laws(TermList *list, const World *w) {
    size_t built_in = list->energies.count;
    for (size_t i = 0; i < list->laws.laws.count; i++) {
        CompiledLaw *law = &list->laws.laws.at[i];
        if (law->kind != LAW_ENERGY) continue;
        law->energy = (int)list->energies.count;
        for (size_t k = 0; i >= w->laws.count && k < built_in; k++) {
            if (strcmp(list->energies.at[k].name, law->name) == 0) law->energy = (int)k;
        }
        EnergyPart part = {law->name, law->site == ON_CONTACT && law->replaces ? ENERGY_OF_CONTACTS
                                                                               : ENERGY_OF_SPRINGS};
        if (i < w->laws.count && !ARRAY_PUSH(list->energies, part)) return false;
    }
    return true;
}

bool terms_update(TermList *list, const World *w, Error *err) {
#define ADDRESS(name) &name##_term,
    static const Term *const terms[] = {TERMS(ADDRESS) NULL};
    if (list->revision == w->revision.terms) return true;
    Features features = world_features(w);
    list->active.count = list->energies.count = 0;
    for (const Term *const *term = terms; *term; term++) {
        if (!list_term(list, *term, !(*term)->is_on || (*term)->is_on(w, &features)))
            return FAIL_MEMORY(err);
    }
    if (!laws_update(&list->laws, w, err)) return false;
    if (!list_laws(list, w)) return FAIL_MEMORY(err);
    list->revision = w->revision.terms;
    return true;
}

void terms_free(TermList *list) {
    laws_free(&list->laws);
    free(list->active.at);
    free(list->energies.at);
}

typedef enum { ACTS_FIRST, ACTS_ON_SUMS, ACTS_IN_STEPS } Turn;

static Turn turn_of(const Term *term) {
    return term->only_in_steps ? ACTS_IN_STEPS : term->sums_up ? ACTS_ON_SUMS : ACTS_FIRST;
}

static void apply(const TermList *list, TileForces *f, Turn turn) {
    for (const ActiveTerm *a = list->active.at; a < list->active.at + list->active.count; a++) {
        if (turn_of(a->term) != turn) continue;
        f->first_energy = a->first_energy;
        if (f->gains && turn == ACTS_IN_STEPS) ledger_open(f, a->term->account);
        a->term->add(f);
        profile_lap(a->term->name);
    }
}

// The terms that have a stress.
static void apply_inner(const TermList *list, TileForces f) {
    f.log->reactions.count = f.log->touches.count = 0;
    if (f.laws) laws_open_tile(&f);
    if (f.tally)
        memset(tally_of(f.tally, f.tile->first_cell), 0,
               (size_t)(f.tile->end_cell - f.tile->first_cell) * f.tally->width * sizeof(double));
    apply(list, &f, ACTS_FIRST);
    if (f.laws) laws_sum_damping(&f);
    apply(list, &f, ACTS_ON_SUMS);
    react_on_groups(&f);
}

// For the ledger: they act once before each loss is turned on.
static void apply_without_losses(const TermList *list, const TileForces *all) {
    TileForces f = *all;
    Motion motion = *all->motion;
    f.motion = &motion, motion.dashpot_heat = 0;
    f.friction = f.dashpots = f.bond_damping = f.inner_forces = false;
    if (all->inner_forces) apply_inner(list, f), ledger_pass(&f, WORK_FORCES);
    f.inner_forces = all->inner_forces;
    if (all->dashpots) apply_inner(list, f), ledger_pass(&f, HEAT_CONTACTS);
    f.dashpots = all->dashpots;
    if (all->bond_damping) apply_inner(list, f), ledger_pass(&f, HEAT_BONDS);
    f.bond_damping = all->bond_damping;
    if (all->motion->dashpot_heat > 0 && (f.dashpots || f.bond_damping))
        apply_inner(list, f), ledger_pass(&f, WORK_NOISE);
    f.motion = all->motion;
    if (all->friction) apply_inner(list, f), ledger_pass(&f, HEAT_FRICTION);
}

void terms_apply(const TermList *list, TileForces f) {
    f.laws = list->laws.on ? &list->laws : NULL;
    f.bond_damping &= f.laws && f.laws->bonds.damped;
    f.log->out_of_memory = f.log->overflowed = false;
    if (f.gains) ledger_begin(&f), apply_without_losses(list, &f);
    apply_inner(list, f);
    if (f.gains) ledger_pass(&f, NO_ACCOUNT);
    for (size_t i = 0; f.curvatures && i < list->active.count; i++) {
        if (list->active.at[i].term->curvature) list->active.at[i].term->curvature(&f);
    }
    f.tally = NULL, f.virial = false;
    if (f.motion) apply(list, &f, ACTS_IN_STEPS);
}
