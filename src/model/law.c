#include "model/law.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "model/storage.h"
#include "model/variable.h"

const char *const site_names[SITES + 1] = {"vertex",  "edge", "angle", "cell",
                                           "contact", "pair", "bond",  NULL};
const char *const law_kind_names[LAW_KINDS + 1] = {"energy", "force",    "rate",
                                                   "source", "reaction", NULL};
const char *const law_titles[LAW_KINDS] = {"law", "law", "rate of", "source of", "reaction of"};

static bool is_word(const char *name) {
    return name[0] &&
           strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") ==
               strlen(name);
}

static bool check_rate(const World *w, const Law *law, Error *err) {
    static const Site sites[] = {
        [PER_CELL] = ON_CELL, [PER_VERTEX] = ON_VERTEX, [PER_EDGE] = ON_EDGE};
    int row = world_find_quantity(w, law->name);
    const State *state = state_named(w, law->name);
    Site site = state                        ? state->site
                : row >= BUILT_IN_QUANTITIES ? sites[world_quantity(w, row)->scope]
                                             : SITES;
    return (site == law->site && law->tag == 0) ||
           FAIL(err, "the rate of '%s' has no such property", law->name);
}

static bool check_kind(const World *w, const Law *law, Error *err) {
    Site site = law->site;
    const char *on = site_names[site];
    if (law->kind == LAW_FORCE && site == ON_ANGLE)
        return FAIL(err,
                    "a force cannot be on \"angle\"; give an 'energy', or put it on \"vertex\"");
    if (law->walls && site != ON_CONTACT)
        return FAIL(err, "only a law on \"contact\" can act on 'walls'");
    if (law->replaces && law->kind != LAW_ENERGY && (law->kind != LAW_FORCE || site != ON_CONTACT))
        return FAIL(err, "only an energy, or a force on \"contact\", can replace a built-in term");
    if (law->replaces && (site == ON_VERTEX || site == ON_PAIR || site == ON_BOND))
        return FAIL(err, "a law on \"%s\" has no built-in term to replace", on);
    if (site == ON_PAIR && !(law->range > 0))
        return FAIL(err, "a law on \"pair\" needs a 'range' above 0");
    if (!box_admits(&w->box, (Bounds){{0, 0}, {law->range, law->range}}))
        return FAIL(err, "its 'range' spans more than %d periods of the box", MAX_PERIODS);
    if (site != ON_PAIR && site != ON_CONTACT && law->range != 0)
        return FAIL(err, "only a law on \"contact\" or \"pair\" has a 'range'");
    if (law_is_of_field(law->kind) && (world_find_field(w, law->name) < 0 || law->tag ||
                                       site != (law->kind == LAW_SOURCE ? ON_CELL : ON_VERTEX)))
        return FAIL(err, "the %s '%s' has no such field", law_titles[law->kind], law->name);
    return law->kind != LAW_RATE || check_rate(w, law, err);
}

static bool check_expression(const World *w, const Law *law, Error *err) {
    if (law->node_count > MAX_LAW_NODES)
        return FAIL(err, "the expression has %d distinct terms, and may have at most %d",
                    law->node_count, MAX_LAW_NODES);
    if (law->symbol_count > MAX_SYMBOLS)
        return FAIL(err, "a law has at most %d inputs and parameters", MAX_SYMBOLS);
    if (!nodes_are_sound(law->nodes, law->node_count, law->symbol_count) ||
        (unsigned)law->results[0] >= (unsigned)law->node_count ||
        (unsigned)law->results[1] >= (unsigned)law->node_count)
        return FAIL(err, "the expression is not well formed");
    for (const Symbol *s = law->symbols; s < law->symbols + law->symbol_count; s++) {
        Variable unused;
        if (symbol_is_parameter(s) ? !is_word(s->name + 2) || !(fabs(s->value) <= 1e60)
                                   : !variable_find(w, law->site, law->kind, s->name, &unused))
            return FAIL(err, "the law cannot read '%s'", s->name);
    }
    return true;
}

static bool check_name(const World *w, const Law *law, Error *err) {
    if (!is_word(law->name)) return FAIL(err, "a name holds only letters, digits and '_'");
    if (w->laws.count == MAX_LAWS || w->last_law_id == INT_MAX - 1)
        return FAIL(err, "a world holds at most %d laws and rates, with two for each field",
                    MAX_LAWS);
    for (const Law *other = w->laws.at; other && other < w->laws.at + w->laws.count; other++) {
        bool alike = other->kind == law->kind || (other->kind < LAW_RATE && law->kind < LAW_RATE);
        if (alike && !strcmp(other->name, law->name))
            return FAIL(err, "the world has a law named '%s' already", law->name);
        if (other->replaces && law->replaces && other->site == law->site &&
            (!other->tag || !law->tag || other->tag == law->tag))
            return FAIL(err, "the law '%s' replaces that term already; add to it without 'replace'",
                        other->name);
    }
    return true;
}

static void *duplicate(const void *items, int count, size_t size) {
    void *copy = calloc((size_t)count + 1, size);
    return copy && count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

bool law_copy(Law *to, const Law *from) {
    *to = *from;
    to->nodes = duplicate(from->nodes, from->node_count, sizeof(Node));
    to->symbols = duplicate(from->symbols, from->symbol_count, sizeof(Symbol));
    return to->nodes && to->symbols;
}

Law *world_add_law(World *w, const Law *law, Error *err) {
    if (!check_name(w, law, err) || !check_kind(w, law, err) || !check_expression(w, law, err))
        return NULL;
    Law copy;
    bool copied = law_copy(&copy, law);
    copy.id = w->last_law_id + 1;
    if (!copied || !ARRAY_PUSH(w->laws, copy)) {
        law_free(&copy);
        (void)FAIL_MEMORY(err);
        return NULL;
    }
    w->last_law_id++;
    w->revision.laws++;
    world_restructured(w);
    return &w->laws.at[w->laws.count - 1];
}

void law_free(Law *law) {
    free(law->nodes);
    free(law->symbols);
}

void world_remove_law(World *w, Law *law) {
    for (size_t i = 0; i < w->cells.count; i++) w->cells.at[i].law_pressure = 0;
    law_free(law);
    w->laws.count--;
    memmove(law, law + 1, (size_t)(w->laws.at + w->laws.count - law) * sizeof *law);
    w->revision.laws++;
    world_restructured(w);
}

Law *world_law(const World *w, int id) {
    for (size_t i = 0; i < w->laws.count; i++) {
        if (w->laws.at[i].id == id) return &w->laws.at[i];
    }
    return NULL;
}

void law_set_parameter(World *w, Law *law, int symbol, double value) {
    law->symbols[symbol].value = value;
    if (law_is_of_field(law->kind)) {
        Law *twin = field_law(w, law->name, law->kind == LAW_SOURCE ? LAW_REACTION : LAW_SOURCE);
        for (int k = 0; twin && k < twin->symbol_count; k++) {
            if (!strcmp(twin->symbols[k].name, law->symbols[symbol].name))
                twin->symbols[k].value = value;
        }
        world_field_changed(w);
    }
    w->revision.laws++;
    world_terms_changed(w);
}

double world_wall_range(const World *w) {
    double range = 0;
    for (size_t i = 0; i < w->laws.count; i++) {
        if (w->laws.at[i].walls) range = greater(range, w->laws.at[i].range);
    }
    return range;
}

bool world_replaces(const World *w, Site site, int kind) {
    for (size_t i = 0; i < w->laws.count; i++) {
        const Law *law = &w->laws.at[i];
        if (law->replaces && law->kind == LAW_ENERGY && law->site == site &&
            (!law->tag || law->tag == kind))
            return true;
    }
    return false;
}
