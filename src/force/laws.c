// Users' laws as force terms, and those on cells.
#include "force/laws.h"

#include "force/dashpot_law.h"
#include "force/terms.h"
#include "model/storage.h"

void add_law_stiffness(const TileForces *f, const Cell *c, double stiffness) {
    add_stiffness(f, c, stiffness);
    law_cell(f, c)->stiffness += stiffness;
    for (int i = 0; c->group && i < c->n; i++)
        f->space->stiffness[c->first - f->tile->first_vertex + i] += stiffness;
}

void note_damping(const Batch *b, const Cell *c, double damping) {
    double rate = damping / c->material.mass;
    if (c->group || rate <= b->log->damping) return;
    b->log->damping = rate;
    b->log->damped = (int)(c - b->world->cells.at);
}

void laws_open_tile(const TileForces *f) {
    size_t bytes = (size_t)f->tile->local_vertices * sizeof(double);
    laws_clear_tile(f->laws, f->tile);
    if (laws_damp(f)) memset(f->space->damping, 0, bytes);
    if (f->laws->pulls_lengths) memset(f->space->length_slopes, 0, bytes);
    if (!f->laws->keeps_contacts) return;
    EACH_CELL (c, f) contact_list_clear(f->laws->contacts.at[c->id - 1]);
}

void laws_sum_damping(const TileForces *f) {
    if (!laws_damp(f)) return;
    Batch b = batch_for(f);
    EACH_CELL (c, f) {
        int local = c->first - f->tile->first_vertex;
        const double *damping = f->space->damping + local;
        note_damping(&b, c, law_cell(f, c)->damping = SIMD_CALL(outline_most)(damping, c->n));
        for (int i = 0; c->group && i < c->n; i++)
            f->space->stiffness[local + i] += dashpot_stiffness(f, damping[i]);
    }
}

void recall_contact(Batch *b, int i, const ContactState *contact) {
    const States *states = &b->world->states;
    batch_values(b, V_ELAPSED)[i] = contact ? states->lag : 0;
    for (const State *s = states->list.at; s && s < states->list.at + states->list.count; s++) {
        if (s->site == ON_CONTACT)
            batch_states(b, s->column)[i] = contact ? contact->values[s->column] : s->initial;
    }
}

bool add_cell_slopes(const TileForces *f, const Batch *b, int i, int side, double weight) {
    double *slopes = f->laws->cells.at[b->elements->cells[side][i]].slopes;
    bool any = false;
    for (int k = 0; k < CELL_SLOPES; k++) {
        What what = (What)(V_CELL_AREA + k);
        slopes[k] += weight * batch_result(b, slope_slot(what, side), i);
        any |= b->written[slope_slot(what, 0)] || b->written[slope_slot(what, 1)];
    }
    return any;
}

static void run_on_cells(const TileForces *f, Batch *b, const CompiledLaw *law) {
    const Cell *cells = f->world->cells.at + b->elements->cells[0][0];
    double *keep = batch_array(b, KEEP_ARRAY);
    for (int i = 0; i < padded(b->count); i++)
        keep[i] = i < b->count && law_acts_on(law, cells[i].kind);
    batch_run(b, law);
    const double *values = batch_slot(b, SLOT_VALUE);
    for (int i = 0; f->tally && i < b->count; i++) add_law_energy(f, &cells[i], law, values[i]);
}

static void apply_to_cell(const TileForces *f, const Batch *b, int i, LawKind kind) {
    const Cell *c = &f->world->cells.at[b->elements->cells[0][i]];
    add_law_stiffness(f, c, batch_result(b, SLOT_STIFFNESS, i));
    if (kind == LAW_ENERGY) {
        add_cell_slopes(f, b, i, 0, 1);
        law_cell(f, c)->pressure = 0 - batch_result(b, slope_slot(V_CELL_AREA, 0), i);
        add_round_off(f, c, batch_result(b, SLOT_ROUND_OFF, i));
    } else {
        Vec force = {batch_result(b, SLOT_FORCE_X, i) / c->n,
                     batch_result(b, SLOT_FORCE_Y, i) / c->n};
        for (int k = 0; k < c->n; k++) add_force(f, c, k, force);
        note_damping(b, c, law_cell(f, c)->damping += batch_result(b, SLOT_DAMPING, i));
    }
}

void run_cell_laws(const TileForces *f, LawKind kind) {
    Elements elements;
    Batch b = batch_for(f);
    b.elements = &elements;
    for (int first = f->tile->first_cell; first < f->tile->end_cell; first += PROGRAM_BLOCK) {
        batch_reset(&b, (int)lesser(f->tile->end_cell - first, PROGRAM_BLOCK));
        for (int i = 0; i < b.count; i++) elements.cells[0][i] = elements.cells[1][i] = first + i;
        EACH_LAW (law, f->laws) {
            if (law->site == ON_CELL && law->kind == kind) run_on_cells(f, &b, law);
        }
        for (int i = 0; i < b.count; i++) apply_to_cell(f, &b, i, kind);
    }
}

static void run_laws(const TileForces *f, LawKind kind) {
    const LawSet *set = f->laws;
    if (set->on_site[ON_CELL][kind]) run_cell_laws(f, kind);
    if (set->on_site[ON_PAIR][kind]) run_pair_laws(f, kind);
    bool inner = set->on_site[ON_EDGE][LAW_ENERGY] || set->on_site[ON_EDGE][LAW_FORCE] ||
                 set->on_site[ON_ANGLE][LAW_ENERGY] || set->pulls_cells || set->pulls_lengths;
    if (set->on_site[ON_VERTEX][kind] || (kind == LAW_ENERGY && inner))
        SIMD_CALL(run_outline_laws)(f, kind);
}

// A vertex touches if a contact has given it some stiffness, so this follows the contact terms.
static void note_touching(const TileForces *f) {
    const LawSet *set = f->laws;
    if (!(set->reads[V_TOUCHING] || set->reads[V_EDGE_TOUCHING]) ||
        set->touching_mode >= TOUCHING_HELD)
        return;
    for (int i = f->tile->first_vertex; i < f->tile->end_vertex; i++)
        set->touching[i] = f->space->stiffness[i - f->tile->first_vertex] != 0;
}

static bool has_laws(const World *w, const Features *features) {
    (void)features;
    return world_has_laws(w);
}

static void add_energies(const TileForces *f) { run_laws(f, LAW_ENERGY); }
static void add_forces(const TileForces *f) { run_laws(f, LAW_FORCE); }

const Term touching_term = {"laws", .is_on = has_laws, .add = note_touching,
                            .curvature = no_curvature};
const Term energy_laws_term = {"laws", .is_on = has_laws, .add = add_energies,
                               .curvature = laws_curvature};
const Term force_laws_term = {"laws", .only_in_steps = true, .account = WORK_FORCES,
                              .is_on = has_laws, .add = add_forces};
