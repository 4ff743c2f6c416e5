#include "law/set.h"

#include <string.h>

#include "law/batch.h"
#include "model/local.h"

static void drop_laws(LawSet *set) {
    while (set->laws.count > 0) compiled_law_free(&set->laws.at[--set->laws.count]);
}

static void drop_spaces(LawSet *set) {
    while (set->spaces.count > 0) free(set->spaces.at[--set->spaces.count]);
}

void laws_free(LawSet *set) {
    drop_laws(set);
    drop_spaces(set);
    for (size_t i = 0; i < set->logs.count; i++) free(set->logs.at[i].broken.at);
    centers_free(&set->pairs);
    junctions_free(&set->junctions);
    contact_lists_free(&set->contacts);
    void *blocks[] = {set->laws.at,        set->logs.at,           set->spaces.at,
                      set->cells.at,       set->centers.at,        set->bonds.ends.at,
                      set->bonds.first.at, set->bonds.tensions.at, set->touching,
                      set->bonds.states.at};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

static bool gives(const CompiledLaw *law, int slot) {
    for (int k = 0; k < law->output_count; k++) {
        if (law->slots[k] == slot) return true;
    }
    return false;
}

static void note_contact_needs(LawSet *set, const CompiledLaw *law) {
    set->on_contacts = true;
    set->on_walls |= law->walls;
    set->tugs |= gives(law, SLOT_FORCE_Y) || gives(law, slope_slot(V_CONTACT_ALONG, 0));
    set->pulls_lengths |= gives(law, slope_slot(V_LENGTH, 0));
}

static void note_needs(LawSet *set, const CompiledLaw *law) {
    if (law->site == ON_CONTACT) note_contact_needs(set, law);
    if (law->kind == LAW_FORCE && force_is_inner(law->site))
        set->inner_forces = true, set->damps |= gives(law, SLOT_DAMPING);
    set->on_site[law->site][law->kind] = true;
    for (size_t k = 0; k < law->inputs.count; k++) set->reads[law->inputs.at[k].what] = true;
    set->reads[V_CELL_X] |= set->reads[V_CELL_FIELD];
    for (int u = 0; u < law->moving_count; u++)
        set->pulls_cells |= variable_sites[law->inputs.at[law->moving[u]].what] == ON_CELL;
    if (law->site != ON_PAIR) return;
    set->pair_range = greater(set->pair_range, law->range);
    set->reads[V_CELL_X] = set->pulls_cells = true;
}

static bool reads_touching(const Law *law) {
    for (int k = 0; k < law->symbol_count; k++) {
        if (!strcmp(law->symbols[k].name, variable_names[V_TOUCHING])) return true;
    }
    return false;
}

bool world_has_laws(const World *w) {
    for (Local local = 0; local < LOCAL_PIN; local++) {
        if (local_row(w, local) >= 0) return true;
    }
    for (size_t i = 0; i < w->laws.count; i++) {
        if (!law_is_kinetic(&w->laws.at[i]) || reads_touching(&w->laws.at[i])) return true;
    }
    return false;
}

static bool compile_all(LawSet *set, const World *w, Error *err) {
    drop_laws(set);
    if (!ARRAY_RESERVE(set->laws, w->laws.count + LOCALS)) return FAIL_MEMORY(err);
    for (size_t i = 0; i < w->laws.count; i++) {
        const Law *law = &w->laws.at[i];
        CompiledLaw *out = &set->laws.at[set->laws.count++];
        *out = (CompiledLaw){.name = law->name, .site = law->site, .kind = law->kind};
        // The others only keep their places here: see kinetics/plan.h.
        if (!law_is_kinetic(law) && !law_compile(out, w, law, err)) return false;
    }
    for (Local local = 0; local < LOCAL_PIN; local++) {
        if (local_row(w, local) >= 0 &&
            !law_compile_local(&set->laws.at[set->laws.count++], w, (int)local, err))
            return false;
    }
    memset(set->reads, 0, sizeof set->reads);
    memset(set->on_site, 0, sizeof set->on_site);
    set->pulls_cells = set->pulls_lengths = set->inner_forces = set->damps = false;
    set->on_contacts = set->on_walls = set->tugs = false;
    set->pair_range = set->state_range = 0;
    EACH_LAW (law, set) note_needs(set, law);
    for (size_t i = 0; i < w->laws.count; i++)
        set->reads[V_TOUCHING] |= reads_touching(&w->laws.at[i]);
    set->keeps_contacts = set->on_contacts && w->states.contact_count > 0;
    for (size_t i = 0; i < w->states.list.count; i++)
        set->state_range = greater(set->state_range, state_range(w, w->states.list.at[i].name));
    set->compiled = w->revision.laws;
    return true;
}

bool laws_update(LawSet *set, const World *w, Error *err) {
    set->on = false, set->layout = 0;
    set->all = (LawLog){0};
    if (set->compiled != w->revision.laws && !compile_all(set, w, err)) return false;
    set->on = world_has_laws(w) || w->bonds.count > 0;
    return true;
}

static bool fit(double **block, size_t *size, size_t wanted) {
    if (wanted <= *size) return true;
    if (!doubles_grow(block, 0, wanted + wanted / 4)) return false;
    *size = wanted + wanted / 4;
    return true;
}

static bool fit_layout(LawSet *set, const World *w) {
    int registers = 0;
    set->most_inputs = 0;
    EACH_LAW (law, set) {
        set->most_inputs = (int)greater(set->most_inputs, (double)law->inputs.count);
        registers = (int)greater(registers, greater(law->step.registers, law->measure.registers));
    }
    set->stride = batch_stride(w);
    size_t size = (size_t)(FIRST_INPUT_ARRAY + set->most_inputs) * (size_t)set->stride +
                  (size_t)registers * PROGRAM_BLOCK;
    if (size > set->space_size) drop_spaces(set), set->space_size = size;
    bool touching = set->reads[V_TOUCHING] || set->reads[V_EDGE_TOUCHING];
    return fit(&set->touching, &set->touching_size, touching ? (size_t)w->stored : 0) &&
           ARRAY_RESERVE(set->cells, w->cells.count) && ARRAY_RESERVE(set->centers, w->cells.count);
}

static bool fit_contacts(LawSet *set, World *w) {
    if (set->keeps_contacts)
        return contact_lists_fit(&set->contacts, w) && contact_lists_fit(&w->states.contacts, w);
    contact_lists_free(&set->contacts);
    return true;
}

static bool fit_threads(LawSet *set, const Neighbours *nb) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!ARRAY_RESERVE(set->spaces, nb->threads)) return false;
    for (; set->spaces.count < (size_t)nb->threads; set->spaces.count++) {
        if (!(set->spaces.at[set->spaces.count] = doubles_new(set->space_size))) return false;
    }
    while (set->logs.count < nb->tiles.count) {
        if (!ARRAY_PUSH(set->logs, (LawLog){0})) return false;
    }
    return true;
}

static int cell_of_end(const World *w, size_t end) {
    int id = w->bonds.at[end / 2].ends[end % 2].cell;
    return id ? w->slots.at[id - 1] : -1;
}

// A counting sort of the bonds' ends by their cells.
static bool index_bonds(BondIndex *index, World *w) {
    if (index->layout == w->revision.layout && index->bonds == w->revision.bonds) return true;
    world_drop_bonds(w);
    size_t ends = 2 * w->bonds.count, cells = w->cells.count;
    if (!ARRAY_RESERVE(index->ends, ends) || !ARRAY_RESERVE(index->first, cells + 2) ||
        !ARRAY_RESERVE(index->tensions, w->bonds.count))
        return false;
    int *first = memset(index->first.at, 0, (cells + 2) * sizeof(int));
    for (size_t end = 0; end < ends; end++)
        first[cell_of_end(w, end) + 2] += cell_of_end(w, end) >= 0;
    for (size_t i = 0; i < cells; i++) first[i + 2] += first[i + 1];
    for (size_t end = 0; end < ends; end++) {
        if (cell_of_end(w, end) >= 0) index->ends.at[first[cell_of_end(w, end) + 1]++] = (int)end;
    }
    index->damped = false;
    for (size_t i = 0; i < w->bonds.count; i++) index->damped |= w->bonds.at[i].damping > 0;
    if (!ARRAY_RESERVE(index->states, w->bonds.count * (size_t)w->states.bond_count) ||
        !states_reserve_bonds(&w->states, w->last_bond_id))
        return false;
    index->layout = w->revision.layout, index->bonds = w->revision.bonds;
    return true;
}

// A field has a gradient, but no second derivatives, and its value is not smooth enough to descend.
static bool check_relaxable(const LawSet *set, const World *w, Error *err) {
    EACH_LAW (law, set) {
        for (size_t k = 0; law->kind == LAW_ENERGY && k < law->inputs.count; k++) {
            Variable v = law->inputs.at[k];
            if (variable_is_field(v.what))
                return FAIL(err,
                            "the energy of the law '%s' reads the field '%s', which minimisers and "
                            "the Hessian cannot follow; use world:run, or let the law read a "
                            "property whose rate follows the field",
                            law->name, w->fields.list.at[v.row / FIELD_PARTS].name);
        }
    }
    return true;
}

// A host's pressure depends on its contents, on which such an energy would put no force.
static bool check_pressures(const LawSet *set, const World *w, Error *err) {
    EACH_LAW (law, set) {
        bool reads = false;
        for (size_t k = 0; law->kind == LAW_ENERGY && k < law->inputs.count; k++)
            reads |= law->inputs.at[k].what == V_CELL_OVERFILL;
        for (size_t i = 0; reads && i < w->cells.count; i++) {
            const Cell *c = &w->cells.at[i];
            if (c->first_content && (law->site == ON_BOND || law_acts_on(law, c->kind)))
                return FAIL(err,
                            "the energy of the law '%s' reads the pressure of cell %d, which has "
                            "cells inside it; write it in terms of the area",
                            law->name, c->id);
        }
    }
    return true;
}

bool laws_prepare(LawSet *set, World *w, const Neighbours *nb, bool relaxing, Error *err) {
    set->all.failed = false;
    if (relaxing && w->fields.list.count > 0 && !check_relaxable(set, w, err)) return false;
    if (set->layout != w->revision.layout && !check_pressures(set, w, err)) return false;
    if (w->states.lost ||
        (set->layout != w->revision.layout && !(fit_layout(set, w) && fit_contacts(set, w))) ||
        !fit_threads(set, nb) || !index_bonds(&set->bonds, w) ||
        (reads_junctions(set->reads) && !junctions_find(&set->junctions, w)))
        return FAIL_MEMORY(err);
    set->layout = w->revision.layout;
    for (LawLog *log = set->logs.at; log && log < set->logs.at + set->logs.count; log++) {
        log->failed = false;
        log->damping = log->pace = 0;
        log->broken.count = 0;
    }
    int tiles = (int)nb->tiles.count;
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1)
    for (int i = 0; i < tiles; i++) SIMD_CALL(law_cells_measure)(set, w, &nb->tiles.at[i]);
    return set->pair_range == 0 ||
           centers_update(&set->pairs, w, set->centers.at, set->pair_range, err);
}

bool laws_gather(LawSet *set, World *w, Error *err) {
    LawLog *all = &set->all;
    all->damping = all->pace = 0;
    all->failed = true;
    for (const LawLog *log = set->logs.at; log && log < set->logs.at + set->logs.count; log++) {
        if (log->failed) return FAIL(err, "%s", log->fault.text);
        all->pace = greater(all->pace, log->pace);
        if (log->damping > all->damping) all->damping = log->damping, all->damped = log->damped;
    }
    all->failed = false;
    for (size_t i = 0; set->on_site[ON_CELL][LAW_ENERGY] && i < w->cells.count; i++)
        w->cells.at[i].law_pressure = set->cells.at[i].pressure;
    if (set->touching_mode == TOUCHING_TO_HOLD) set->touching_mode = TOUCHING_HELD;
    return true;
}
