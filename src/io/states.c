#include "io/states.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>

#include "io/records.h"

// One for each value, in order of column.
typedef struct {
    int id, vertex; // of a cell; or the id of a bond, and 0
    Touched touched;
    double value, overlap;
} Entry;

typedef ARRAY(Entry) Entries;

static const Attribute STATE[] = {{"site", offsetof(State, site), AS_INT, ON_CONTACT, ON_BOND},
                                  {"initial", offsetof(State, initial), AS_DOUBLE, -1e60, 1e60},
                                  {0}};

static const Attribute ENTRY[] = {
    {"id", offsetof(Entry, id), AS_INT, 1, INT_MAX},
    {"vertex", offsetof(Entry, vertex), AS_INT, 0, MAX_VERTICES},
    {"other", offsetof(Entry, touched.other), AS_INT, -INT_MAX, INT_MAX},
    {"part", offsetof(Entry, touched.part), AS_INT, NO_DISK, MAX_VERTICES},
    {"value", offsetof(Entry, value), AS_DOUBLE, -DBL_MAX, DBL_MAX},
    {"overlap", offsetof(Entry, overlap), AS_DOUBLE, -DBL_MAX, DBL_MAX},
    {0}};

static bool list_contacts(const World *w, const Cell *cell, Entries *out) {
    const ContactList *list = contact_list_of(&w->states.contacts, cell->id);
    for (int i = 0; list && list->vertices == cell->n && i < cell->n; i++) {
        EACH_CONTACT (c, list, i) {
            for (int k = 0; k < w->states.contact_count; k++) {
                Entry entry = {cell->id, i, c->touched, c->values[k], c->overlap};
                if (!ARRAY_PUSH(*out, entry)) return false;
            }
        }
    }
    return true;
}

static bool list_bond(const World *w, const Bond *bond, Entries *out) {
    for (int k = 0; bond_is_alive(w, bond) && k < w->states.bond_count; k++) {
        double value = bond_state(&w->states, state_at(w, ON_BOND, k), bond->id);
        if (!ARRAY_PUSH(*out, (Entry){bond->id, .value = value})) return false;
    }
    return true;
}

void states_save(ArchiveWriter *out, const World *w) {
    const States *states = &w->states;
    if (states->list.count == 0) return;
    char names[2 * MAX_STATES][QUANTITY_NAME_SIZE] = {0};
    for (size_t i = 0; i < states->list.count; i++)
        memcpy(names[i], states->list.at[i].name, strlen(states->list.at[i].name));
    archive_put_bytes(out, "state.names",
                      (Bytes){(uint8_t *)names, states->list.count * sizeof *names});
    records_save(out, RECORDS("state", states->list), STATE);
    Entries contacts = {0}, bonds = {0};
    for (size_t i = 0; i < w->cells.count; i++)
        out->failed |= !list_contacts(w, &w->cells.at[i], &contacts);
    for (size_t i = 0; i < w->bonds.count; i++)
        out->failed |= !list_bond(w, &w->bonds.at[i], &bonds);
    records_save(out, RECORDS("contact_state", contacts), ENTRY);
    records_save(out, RECORDS("bond_state", bonds), ENTRY);
    free(contacts.at);
    free(bonds.at);
}

static bool damaged(Error *err) {
    return FAIL_DAMAGED(err, "the properties of its contacts and bonds do not add up");
}

// From the last, since each contact goes in front of its vertex's others.
static bool add_contacts(World *w, const Entries *entries, Error *err) {
    size_t count = (size_t)w->states.contact_count;
    if (!contact_lists_fit(&w->states.contacts, w)) return FAIL_MEMORY(err);
    for (size_t end = entries->count; end > 0; end -= count) {
        const Entry *e = entries->at + end - count;
        const Cell *cell = world_cell(w, e->id);
        if (!cell || e->vertex >= cell->n) return damaged(err);
        ContactState *c =
            contact_add(w->states.contacts.at[e->id - 1], e->vertex, e->touched, (int)count);
        if (!c) return FAIL_MEMORY(err);
        c->overlap = e->overlap;
        for (size_t k = 0; k < count; k++) c->values[k] = e[k].value;
    }
    return true;
}

static bool add_bonds(World *w, const Entries *entries, Error *err) {
    size_t count = (size_t)w->states.bond_count;
    if ((double)w->last_bond_id * (double)count * sizeof(double) > memory_installed() / 4 ||
        !states_reserve_bonds(&w->states, w->last_bond_id))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->at[i].id > w->last_bond_id) return damaged(err);
        w->states.bonds[i % count].at[entries->at[i].id - 1] = entries->at[i].value;
    }
    return true;
}

static bool load_entries(Archive *archive, World *w, Site site, Error *err) {
    const char *prefix = site == ON_BOND ? "bond_state" : "contact_state";
    size_t count = records_count(archive, prefix, ENTRY),
           columns = (size_t)(site == ON_BOND ? w->states.bond_count : w->states.contact_count);
    if (count > 0 && (columns == 0 || count % columns != 0)) return damaged(err);
    Entries entries = {calloc(count + 1, sizeof(Entry)), count, count};
    bool ok = (entries.at || FAIL_MEMORY(err)) &&
              records_load(archive, RECORDS(prefix, entries), ENTRY, err) &&
              (count == 0 || (site == ON_BOND ? add_bonds : add_contacts)(w, &entries, err));
    free(entries.at);
    return ok;
}

bool states_load(Archive *archive, World *w, Error *err) {
    const Column *names = archive_take(archive, "state.names", COLUMN_BYTES);
    if (!names) return true;
    State list[2 * MAX_STATES] = {0};
    size_t count = records_count(archive, "state", STATE);
    if (count > sizeof list / sizeof *list || names->count != count * QUANTITY_NAME_SIZE)
        return damaged(err);
    if (!records_load(archive, (Records){"state", list, count, sizeof *list}, STATE, err))
        return false;
    Integrator integrator = w->integrator; // which a new state would start afresh
    for (size_t i = 0; i < count; i++) {
        memcpy(list[i].name, (const char *)names->data + i * QUANTITY_NAME_SIZE,
               QUANTITY_NAME_SIZE - 1);
        Error unseen;
        if (list[i].site == ON_PAIR || !world_add_state(w, list[i], &unseen)) return damaged(err);
    }
    w->integrator = integrator;
    return load_entries(archive, w, ON_CONTACT, err) && load_entries(archive, w, ON_BOND, err);
}
