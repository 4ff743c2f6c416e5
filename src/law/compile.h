// Turns a law into programs: for its slopes, and for a bound on its stiffness.
#pragma once

#include "expr/program.h"
#include "model/variable.h"

// Where a program's outputs go. All but the first add up over the laws of a batch.
enum {
    SLOT_VALUE, // an energy, a rate, or a state that has been brought forward
    SLOT_STIFFNESS,
    SLOT_FORCE_X,
    SLOT_FORCE_Y,   // at a contact, the force along the surface
    SLOT_DAMPING,   // bounds the slope of a force against the velocities
    SLOT_PACE,      // one over the time in which a step can follow a state
    SLOT_ROUND_OFF, // of an energy
    SLOT_SLOPES,    // of an energy: see slope_slot. A pull along an element is such a slope too
    SLOTS = SLOT_SLOPES + 2 * WHATS
};

static inline int slope_slot(What what, int side) { return SLOT_SLOPES + side * WHATS + (int)what; }

enum {
    MAX_INPUTS = FIELD_PARTS * MAX_SYMBOLS + 2 * WHATS,
    MAX_MOVING = 16,
    MAX_OUTPUTS = MAX_MOVING + 4
};

typedef struct {
    const char *name;
    Site site;
    LawKind kind;
    int tag;
    double range;
    bool replaces;
    Site part_of; // the built-in term that it corrects, and is replaced with; or SITES
    bool adheres; // it is vertices' own adhesion, whose energy is for each length of outline
    bool walls;   // it acts on them too
    int energy;   // its number among the world's energies
    int row;      // of a rate's property, or its column if it is a state; or the index of its field

    // Parameters are constants here, and what follows from other variables is written out.
    Graph graph;
    ARRAY(Variable) inputs;
    int moving[MAX_MOVING], moving_count; // the inputs that change with the positions
    Expr slopes[MAX_MOVING];              // of an energy against each of those
    Expr fixed; // what a source or a reaction would take where there is nothing; not above 0
    Expr value; // of a rate, a source or a reaction

    int slots[MAX_OUTPUTS], output_count;
    Program step, measure; // the second adds what only a tally needs
} CompiledLaw;

static inline bool law_acts_on(const CompiledLaw *law, int kind) {
    return !law->tag || law->tag == kind;
}

// The world must be the law's own. Free the result after a failure too.
bool law_compile(CompiledLaw *out, const World *w, const Law *law, Error *err);

// The law for what single edges or vertices have of one constant beyond their cell's.
bool law_compile_local(CompiledLaw *out, const World *w, int local, Error *err);

// A program of the same inputs for an energy's second derivatives. Its outputs are those against
// moving[u] and moving[v], for each u and then each v <= u.
bool law_compile_curvature(CompiledLaw *law, Program *program);

bool law_refuse_size(const CompiledLaw *law, Error *err); // always fails
void compiled_law_free(CompiledLaw *law);
