#include "step/fix.h"

#define ADDRESS(name) &name##_fix,
static const Fix *const TABLE[] = {FIXES(ADDRESS)};

unsigned fixes_on(Sim *sim) {
    if (sim->fixes_revision == sim->world.revision.terms) return sim->fixes;
    Features features = sim_features(sim);
    sim->fixes = 0;
    for (unsigned i = 0; i < sizeof TABLE / sizeof(const Fix *); i++)
        sim->fixes |= (unsigned)TABLE[i]->is_on(&sim->world, &features) << i;
    sim->fixes_revision = sim->world.revision.terms;
    return sim->fixes;
}

const Fix *fixes_next(unsigned *left) {
    const Fix *first = TABLE[__builtin_ctz(*left)];
    *left &= *left - 1;
    return first;
}

bool fixes_run(Sim *sim, size_t stage, Error *err) {
    for (unsigned left = fixes_on(sim); left;) {
        Stage *run = *(Stage *const *)((const char *)fixes_next(&left) + stage);
        if (run && !run(sim, err)) return false;
    }
    return true;
}

bool fixes_ahead(Sim *sim, double dt) {
    bool any = false;
    for (unsigned left = fixes_on(sim); left;) {
        const Fix *fix = fixes_next(&left);
        if (fix->ahead && dt != 0) fix->ahead(&sim->world, dt);
        any |= fix->ahead != NULL;
    }
    return any;
}

bool fixes_before_change(Sim *sim, Error *err) {
    for (size_t i = 0; i < sizeof TABLE / sizeof(const Fix *); i++) {
        const Fix *fix = TABLE[i];
        if (fix->pre_change && fix->is_on(&sim->world, NULL) && !fix->pre_change(sim, err))
            return false;
    }
    return true;
}

Cadence fixes_cadence(Sim *sim) {
    Cadence all = {INFINITY, INFINITY};
    for (unsigned left = fixes_on(sim); left;) {
        const Fix *fix = fixes_next(&left);
        Cadence own = fix->cadence ? fix->cadence(&sim->world) : all;
        all = (Cadence){lesser(all.dt, own.dt), lesser(all.left, own.left)};
    }
    return all;
}

double fixes_longest_dt(Sim *sim) {
    double longest = INFINITY;
    for (unsigned left = fixes_on(sim); left;) {
        const Fix *fix = fixes_next(&left);
        if (fix->longest_dt) longest = lesser(longest, fix->longest_dt(sim));
    }
    return longest;
}
