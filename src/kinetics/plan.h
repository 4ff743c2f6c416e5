// A world's rates, sources and reactions, compiled as systems of equations. All of it is a cache.
//
// One system trails the world. It has the fields; the properties that read junctions, diffuse, have
// noise or drive a constant; and whatever is coupled to those. The other properties make another,
// which keeps step with the world.
#pragma once

#include "law/compile.h"

// A field or a property, whose values are unknowns.
typedef struct {
    const char *name;
    int row;       // of a property
    Site site;     // of a property; SITES for a field
    bool felt;     // an energy or a force reads it
    bool touched;  // it is a field, which cells feed or read
    bool switches; // its rate can jump as the unknowns change
    int host;      // the field on whose mesh a field reacts: the finest of those that react with it
    double noise;  // of a property
    int noise_row; // see noise.h
    bool diffuses; // along outlines
} Species;

typedef enum {
    ROLE_UNKNOWN,  // a linear map of a species
    ROLE_TIME,     //
    ROLE_SCARCITY, // the value of a field below which a fixed uptake fades
    ROLE_PRESENT,  // it is measured on the cells as they are when the system catches up
    ROLE_FIXED,    // it changes only by a script
    ROLE_MOVING,   // it changes with the cells
} Role;

typedef struct {
    Variable variable;
    Role role;
    int species;
    bool local; // each element reads the same element of a species that is laid out as its own
} Input;

enum { MAX_WATCHED = MAX_LAW_NODES };

// One rate, source or reaction.
typedef struct {
    CompiledLaw law; // whose `step` gives its value
    Program slopes;  // the value, and then its slope against each unknown and the time
    Program fixed;   // see CompiledLaw
    Program noise;   // its round-off, in units of the machine's epsilon
    bool probed;     // it could rise and fall again within a step that is longer than the world's
    Program watch;   // its largest terms that change with the cells, and with nothing else
    int watched;     // how many those are
    int species;     // that it adds to
    int first, end;  // of its inputs in the plan
    int own, time;   // those that are the value of that species, and the time; or -1
    int scarcity;    // and that which is its own field's scarcity; or -1
} Equation;

typedef struct {
    ARRAY(Species) species; // the fields come first, in the world's order
    ARRAY(Equation) equations;
    ARRAY(Input) inputs;
    int fields;
    // By row and column of species: the number of an entry of the local matrix, with those that
    // elimination fills; or -1.
    int *entries, entry_count;
    int registers;
    bool reads[WHATS];
    bool all_local, has_sources, on_outlines, moves, felt, felt_property;
    bool trails;
    bool signals;      // some property trails of itself, and not for the sake of a field
    bool noisy, meets; // the second if a property reads another cell's unknowns
} Plan;

typedef struct {
    Plan prompt, trailing;
    uint64_t compiled; // the revision of the laws
} Plans;

bool world_trails(const World *w); // whether anything does

bool plans_update(Plans *plans, const World *w, Error *err);
void plans_free(Plans *plans);

int plan_find_property(const Plan *plan, int row); // its species, or -1

// Whether it reads, of other cells, a species that is laid out as the equation's own.
static inline bool input_is_alike(const Plan *plan, const Equation *e, const Input *in) {
    return in->species >= 0 && variable_is_signal(in->variable.what) && e->law.kind == LAW_RATE &&
           plan->species.at[in->species].site == e->law.site;
}

static inline int plan_entry(const Plan *plan, int row, int column) {
    return plan->entries[(size_t)row * plan->species.count + (size_t)column];
}

// NOLINTBEGIN(bugprone-macro-parentheses): `e` is a name being declared
#define EACH_EQUATION(e, plan)                                                                     \
    for (const Equation *e = (plan)->equations.at;                                                 \
         (e) && (e) < (plan)->equations.at + (plan)->equations.count; (e)++)
// NOLINTEND(bugprone-macro-parentheses)
