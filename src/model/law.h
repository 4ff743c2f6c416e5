// Users' own physics, as data: an expression, and the names of what it reads.
#pragma once

#include "expr/graph.h"
#include "model/quantity.h"

// What a law has one element for. Checkpoints hold these numbers.
typedef enum { ON_VERTEX, ON_EDGE, ON_ANGLE, ON_CELL, ON_CONTACT, ON_PAIR, ON_BOND, SITES } Site;
// The last two belong to a field: a source is on cells, and a reaction has its points for vertices.
typedef enum { LAW_ENERGY, LAW_FORCE, LAW_RATE, LAW_SOURCE, LAW_REACTION, LAW_KINDS } LawKind;

static inline bool law_is_of_field(LawKind kind) { return kind >= LAW_SOURCE; }

extern const char *const site_names[SITES + 1], *const law_kind_names[LAW_KINDS + 1];
extern const char *const law_titles[LAW_KINDS]; // what goes before the name of one in a message

enum { MAX_LAWS = 256, MAX_LAW_NODES = 2000, MAX_SYMBOLS = 128, SYMBOL_NAME_SIZE = 48 };

// An input as the user's function reads it: "length", "cell.area", "a.charge", or "p.k".
typedef struct {
    char name[SYMBOL_NAME_SIZE];
    double value; // of a parameter
} Symbol;

typedef struct {
    int id;
    char name[QUANTITY_NAME_SIZE]; // of its energy; or else that of its property or field
    Site site;
    LawKind kind;
    bool replaces; // the built-in term of its site
    bool walls;    // a law on contacts acts on walls too
    int tag;       // the kind of cell or bond that it is limited to, or 0
    double range;
    Expr results[2]; // a force has two
    Node *nodes;
    Symbol *symbols;
    int node_count, symbol_count;
} Law;

static inline bool site_has_sides(Site site) { return site >= ON_CONTACT; }

// Whether it is part of the system of equations in src/kinetics. The others run with the forces.
static inline bool law_is_kinetic(const Law *law) {
    return law->kind >= LAW_RATE && !site_has_sides(law->site);
}

// A force along an element has its opposite within the world, and so a stress.
static inline bool force_is_inner(Site site) {
    return site == ON_EDGE || site == ON_CONTACT || site == ON_BOND;
}

static inline bool symbol_is_parameter(const Symbol *s) {
    return s->name[0] == 'p' && s->name[1] == '.';
}

typedef struct World World;

// Checks a law, which may come from anywhere, and appends a copy of it with the next id.
Law *world_add_law(World *w, const Law *law, Error *err);
void world_remove_law(World *w, Law *law);
Law *world_law(const World *w, int id);  // NULL if there is none
bool law_copy(Law *to, const Law *from); // false if out of memory; free it in either case
void law_free(Law *law);

// A field's source and reaction have their parameters in common.
void law_set_parameter(World *w, Law *law, int symbol, double value);

// How far beyond the skins laws act on walls.
double world_wall_range(const World *w);

// Whether an energy stands in for the built-in term of a site, in cells of a kind.
bool world_replaces(const World *w, Site site, int kind);
