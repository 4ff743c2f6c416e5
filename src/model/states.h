// The properties of contacts and of bonds, which are called states here.
//
// What is stored is their value at the last step's evaluation. Each evaluation brings them forward
// from there, so a state that sums a velocity keeps up with the positions, as friction's does.
#pragma once

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "model/law.h"

enum { MAX_STATES = 8 }; // of contacts, and as many of bonds

typedef struct {
    char name[QUANTITY_NAME_SIZE];
    Site site;
    int column; // among those of its site
    double initial;
} State;

// What a vertex touches: the id of a cell, with one of its disks or NO_DISK; or a number below 0
// for a wall, as in force/wall_laws.c.
typedef struct {
    int other, part;
} Touched;

typedef struct {
    Touched touched;
    size_t next;    // the vertex's next, as in ContactList.first
    double overlap; // of the spring that set it
    double values[];
} ContactState;

// Those of one cell.
typedef struct {
    ARRAY(double) words; // the contacts, one after another
    int vertices;
    unsigned first[]; // by vertex: the word at which its first contact starts, from 1; or 0
} ContactList;

typedef ARRAY(ContactList *) ContactLists; // by cell's id - 1; an entry may be NULL

typedef struct {
    ARRAY(State) list;
    int contact_count, bond_count;
    ContactLists contacts;
    ARRAY(double) bonds[MAX_STATES]; // by bond's id - 1; those past the end have the initial value
    double lag;                      // by which all these trail the world
    bool lost;                       // memory ran out where nothing could fail
} States;

void states_free(States *states);
const State *state_named(const World *w, const char *name); // NULL if there is none
const State *state_at(const World *w, Site site, int column);
// How far beyond the skins a contact keeps a state: as far as the laws that read it act.
double state_range(const World *w, const char *name);
bool world_add_state(World *w, State state, Error *err);
void world_drop_newest_state(World *w);

static inline double bond_state(const States *states, const State *s, int id) {
    return (size_t)id <= states->bonds[s->column].count ? states->bonds[s->column].at[id - 1]
                                                        : s->initial;
}
// Makes room for the values of the bonds up to an id. False if out of memory.
bool states_reserve_bonds(States *states, int id);

// Gives each cell a list of its size, and frees those of the dead. False if out of memory.
bool contact_lists_fit(ContactLists *lists, const World *w);
void contact_lists_free(ContactLists *lists);

// Puts an empty list in a cell's place, and hands over the one that was there.
bool contact_lists_renew(ContactLists *lists, int id, int vertices, ContactList **old);
void contact_list_free(ContactList *list);

static inline ContactList *contact_list_of(const ContactLists *lists, int id) {
    return (size_t)id <= lists->count ? lists->at[id - 1] : NULL;
}

static inline void contact_list_clear(ContactList *list) {
    if (list->words.count > 0) memset(list->first, 0, (size_t)list->vertices * sizeof *list->first);
    list->words.count = 0;
}

static inline ContactState *contact_at(const ContactList *list, size_t word) {
    return word ? (ContactState *)(void *)(list->words.at + word - 1) : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `c` is a name being declared
#define EACH_CONTACT(c, list, vertex)                                                              \
    for (ContactState *c = contact_at(list, (list)->first[vertex]); (c);                           \
         (c) = contact_at(list, (c)->next))
// NOLINTEND(bugprone-macro-parentheses)

static inline ContactState *contact_find(const ContactList *list, int vertex, Touched touched) {
    EACH_CONTACT (c, list, vertex) {
        if (c->touched.other == touched.other && c->touched.part == touched.part) return c;
    }
    return NULL;
}

// A new first contact of a vertex, whose `count` values the caller sets. NULL if out of memory.
static inline ContactState *contact_add(ContactList *list, int vertex, Touched touched, int count) {
    size_t at = list->words.count, end = at + sizeof(ContactState) / sizeof(double) + (size_t)count;
    if (end > list->words.capacity && !ARRAY_RESERVE(list->words, 2 * end)) return NULL;
    ContactState *c = contact_at(list, at + 1);
    c->touched = touched, c->next = list->first[vertex], c->overlap = -INFINITY;
    list->first[vertex] = (unsigned)at + 1, list->words.count = end;
    return c;
}

// Gives a vertex the first `kept` values of another's contacts, with room for `count`.
bool contacts_copy(ContactList *to, int vertex, const ContactList *from, int source, int kept,
                   int count);
