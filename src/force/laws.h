// How the results of users' laws reach the cells. Each site has a file of its own.
#pragma once

#include "force/forces.h"
#include "law/batch.h"

static inline Batch batch_for(const TileForces *f) {
    return batch_open(f->laws, f->world, f->tile, f->tally != NULL);
}

static inline LawCell *law_cell(const TileForces *f, const Cell *c) {
    return &f->laws->cells.at[cell_index(f, c)];
}

static inline void add_law_energy(const TileForces *f, const Cell *c, const CompiledLaw *law,
                                  double energy) {
    add_energy(f, c, law->energy - f->first_energy, energy);
}

static inline void add_round_off(const TileForces *f, const Cell *c, double size) {
    if (f->tally) tally_of(f->tally, cell_index(f, c))[ROUND_OFF] += size;
}

static inline bool within_one_outline(const Link *link) {
    return link->vertex_cell == link->outline_cell && image_is_home(link->image);
}

// Two tags with an adhesion of their own keep it, and a sliding outline has its attachments.
static inline bool law_suits_link(const World *w, const CompiledLaw *law, const Link *link) {
    const Cell *a = &w->cells.at[link->vertex_cell], *b = &w->cells.at[link->outline_cell];
    if (!law->adheres) return law_acts_on(law, a->kind) && law_acts_on(law, b->kind);
    return !within_one_outline(link) && !material_slides(&a->material) &&
           2 * adhesion_of_side(w, a, b) == lesser(a->material.adhesion, b->material.adhesion);
}

// Whether it is an energy, or a force along its elements that is in play.
static inline bool law_presses(const TileForces *f, const CompiledLaw *law) {
    return law->kind == LAW_ENERGY ||
           (law->kind == LAW_FORCE && f->inner_forces && force_is_inner(law->site));
}

static inline bool laws_damp(const TileForces *f) {
    return f->laws && (f->laws->damps || f->laws->bonds.damped);
}

static inline bool laws_read_contact_velocities(const TileForces *f) {
    return f->laws && (f->laws->reads[V_CONTACT_RATE] || f->laws->reads[V_CONTACT_SLIP]);
}

// Gives element i of a batch the states of a contact. Without one it starts afresh.
void recall_contact(Batch *b, int i, const ContactState *contact);

// Keeps the states of element i. Several springs may join a vertex to one body, and the deepest
// speaks for them.
static inline void remember_contact(const TileForces *f, const Batch *b, int i, ContactList *list,
                                    int vertex, Touched touched, double overlap) {
    int count = f->world->states.contact_count;
    ContactState *c = contact_find(list, vertex, touched);
    if (!c && !(c = contact_add(list, vertex, touched, count))) f->log->out_of_memory = true;
    if (!c || overlap <= c->overlap) return;
    c->overlap = overlap;
    for (int k = 0; k < count; k++) c->values[k] = batch_states(b, k)[i];
}

// Before and after the terms that have a stress. The second bounds the step by their damping.
void laws_open_tile(const TileForces *f);
void laws_sum_damping(const TileForces *f);

// As add_stiffness, and for the group that holds the cell too.
void add_law_stiffness(const TileForces *f, const Cell *c, double stiffness);

// Notes how fast the force on one vertex changes with the velocities.
void note_damping(const Batch *b, const Cell *c, double damping);

// Adds the slopes against one side of an element to its cell. True if a law has any such slope.
bool add_cell_slopes(const TileForces *f, const Batch *b, int i, int side, double weight);

// Each runs the laws of one kind. Outlines go last, as they spread the slopes against whole cells.
// Forces on edges go with the energies.
void run_cell_laws(const TileForces *f, LawKind kind);
void run_pair_laws(const TileForces *f, LawKind kind);
SIMD_DECLARE(void, run_outline_laws, (const TileForces *f, LawKind kind));

// The largest of values that are not below 0, with zeros for padding.
SIMD_DECLARE(double, outline_most, (const double *values, int n));
