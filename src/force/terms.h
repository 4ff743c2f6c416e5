// The force terms. Energies, logs, stress, --profile, the automatic step and the minimisers all
// take them from this list.
#pragma once

#include "force/curvature.h"

// Each is the Term NAME_term, in a file of its own. The first sets what the others add to, and
// `dashpot` readies what `contact` needs. A new one can go anywhere between those and the last.
#define TERMS(TERM)                                                                                \
    TERM(shape)                                                                                    \
    TERM(dashpot)                                                                                  \
    TERM(contact)                                                                                  \
    TERM(fold)                                                                                     \
    TERM(wall)                                                                                     \
    TERM(adhesion)                                                                                 \
    TERM(edge_adhesion)                                                                            \
    TERM(cortex)                                                                                   \
    TERM(spacing)                                                                                  \
    TERM(touching)                                                                                 \
    TERM(bond)                                                                                     \
    TERM(hydrostatic)                                                                              \
    TERM(energy_laws)                                                                              \
    TERM(hosts_fluid)                                                                              \
    TERM(piston)                                                                                   \
    TERM(force_laws)                                                                               \
    TERM(flow)                                                                                     \
    TERM(crawling)                                                                                 \
    TERM(stilling)                                                                                 \
    TERM(noise)                                                                                    \
    TERM(immersed)

// The minimisers judge round-off by the energy in springs, and a jam by that in contacts.
typedef enum { ENERGY_OTHER, ENERGY_OF_SPRINGS, ENERGY_OF_CONTACTS } EnergyKind;

typedef struct {
    const char *name; // in world:energy() and in logs
    EnergyKind kind;
} EnergyPart;

enum { MAX_ENERGY_PARTS = 4 };

typedef struct {
    const char *name;                      // in --profile
    EnergyPart energies[MAX_ENERGY_PARTS]; // what add_energy numbers from 0
    // A force that has no energy. Only steps feel it, and it is no part of the stress.
    bool only_in_steps;
    Account account; // of such a force, in the budget
    // It reads the sum of the other terms' forces or virials, and so acts after them.
    bool sums_up;
    // Asked when revision.terms has changed. NULL for a term that is always on.
    bool (*is_on)(const World *w, const Features *features);
    // Acts on the cells of one tile, through the functions in forces.h. Tiles run in parallel.
    void (*add)(const TileForces *f);
    // Adds the second derivatives of its energy, through curvature.h, once all terms have acted on
    // the tile. Without it a world has no Hessian, unless the term acts only in steps.
    void (*curvature)(const TileForces *f);
} Term;

#define DECLARE_TERM(name) extern const Term name##_term;
TERMS(DECLARE_TERM)

typedef struct {
    const Term *term;
    int first_energy; // among those of the list
} ActiveTerm;

// The terms of one world.
typedef struct {
    uint64_t revision;
    ARRAY(ActiveTerm) active;
    ARRAY(EnergyPart) energies; // of all terms, on or off, and then of users' laws
    LawSet laws;
} TermList;

bool terms_update(TermList *list, const World *w, Error *err);
void terms_free(TermList *list);

// Leaves the sum of the terms in f.space->force.
void terms_apply(const TermList *list, TileForces f);
