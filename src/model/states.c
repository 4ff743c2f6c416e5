#include "model/states.h"

#include <stdlib.h>

#include "model/world.h"

void contact_list_free(ContactList *list) {
    if (list) free(list->words.at);
    free(list);
}

void contact_lists_free(ContactLists *lists) {
    for (size_t i = 0; i < lists->count; i++) contact_list_free(lists->at[i]);
    free((void *)lists->at);
    *lists = (ContactLists){0};
}

void states_free(States *states) {
    contact_lists_free(&states->contacts);
    for (int k = 0; k < MAX_STATES; k++) free(states->bonds[k].at);
    free(states->list.at);
}

const State *state_named(const World *w, const char *name) {
    for (size_t i = 0; i < w->states.list.count; i++) {
        if (!strcmp(w->states.list.at[i].name, name)) return &w->states.list.at[i];
    }
    return NULL;
}

const State *state_at(const World *w, Site site, int column) {
    const State *s = w->states.list.at;
    while (s->site != site || s->column != column) s++;
    return s;
}

double state_range(const World *w, const char *name) {
    double range = 0;
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        for (int k = 0; law->site == ON_CONTACT && k < law->symbol_count; k++) {
            if (!strcmp(law->symbols[k].name, name)) range = greater(range, law->range);
        }
    }
    return range;
}

bool contact_lists_renew(ContactLists *lists, int id, int vertices, ContactList **old) {
    *old = NULL;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!ARRAY_RESERVE(*lists, id)) return false;
    while (lists->count < (size_t)id) lists->at[lists->count++] = NULL;
    ContactList *list = calloc(1, sizeof *list + (size_t)vertices * sizeof *list->first);
    if (!list) return false;
    list->vertices = vertices;
    *old = lists->at[id - 1], lists->at[id - 1] = list;
    return true;
}

bool contact_lists_fit(ContactLists *lists, const World *w) {
    for (size_t i = 0; i < lists->count; i++) {
        if (!lists->at[i] || world_cell(w, (int64_t)i + 1)) continue;
        contact_list_free(lists->at[i]);
        lists->at[i] = NULL;
    }
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        ContactList *old = contact_list_of(lists, c->id);
        if (!c->shape || (old && old->vertices == c->n)) continue;
        if (!contact_lists_renew(lists, c->id, c->n, &old)) return false;
        contact_list_free(old);
    }
    return true;
}

bool contacts_copy(ContactList *to, int vertex, const ContactList *from, int source, int kept,
                   int count) {
    EACH_CONTACT (old, from, source) {
        ContactState *c = contact_add(to, vertex, old->touched, count);
        if (!c) return false;
        c->overlap = old->overlap;
        memcpy(c->values, old->values, (size_t)kept * sizeof(double));
    }
    return true;
}

// Contacts get one more value, which is `initial`, or lose their last.
static void set_contact_count(States *states, int count, double initial) {
    int kept = count < states->contact_count ? count : states->contact_count;
    for (size_t i = 0; i < states->contacts.count; i++) {
        ContactList *old = states->contacts.at[i], *same;
        if (!old) continue;
        if (!contact_lists_renew(&states->contacts, (int)i + 1, old->vertices, &same)) {
            contact_list_clear(old), states->lost = true;
            continue;
        }
        ContactList *list = states->contacts.at[i];
        bool ok = true;
        for (int v = 0; ok && v < list->vertices; v++) {
            ok = contacts_copy(list, v, old, v, kept, count);
            EACH_CONTACT (c, list, v) {
                if (count > kept) c->values[kept] = initial;
            }
        }
        if (!ok) contact_list_clear(list), states->lost = true;
        contact_list_free(old);
    }
    states->contact_count = count;
}

static void states_changed(World *w) {
    w->revision.laws++;
    world_restructured(w);
}

bool world_add_state(World *w, State state, Error *err) {
    States *states = &w->states;
    state.column = state.site == ON_BOND ? states->bond_count : states->contact_count;
    if (state_named(w, state.name)) return FAIL(err, "there is a '%s' already", state.name);
    if (state.column == MAX_STATES)
        return FAIL(err, "a world holds at most %d properties on \"%s\"", MAX_STATES,
                    site_names[state.site]);
    if (!ARRAY_PUSH(states->list, state)) return FAIL_MEMORY(err);
    if (state.site == ON_BOND)
        states->bond_count++;
    else
        set_contact_count(states, state.column + 1, state.initial);
    states_changed(w);
    return true;
}

void world_drop_newest_state(World *w) {
    State state = w->states.list.at[--w->states.list.count];
    if (state.site == ON_BOND)
        w->states.bonds[--w->states.bond_count].count = 0;
    else
        set_contact_count(&w->states, state.column, 0);
    states_changed(w);
}

bool states_reserve_bonds(States *states, int id) {
    for (size_t i = 0; i < states->list.count; i++) {
        const State *s = &states->list.at[i];
        while (s->site == ON_BOND && states->bonds[s->column].count < (size_t)id) {
            if (!ARRAY_PUSH(states->bonds[s->column], s->initial)) return false;
        }
    }
    return true;
}
