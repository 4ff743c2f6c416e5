#include "model/variable.h"

#include <string.h>

#include "model/storage.h"

#define NAME(what, name, site) name,
#define SITE(what, name, site) site,
const char *const variable_names[WHATS] = {VARIABLES(NAME)};
const Site variable_sites[WHATS] = {VARIABLES(SITE)};

static bool find_at(Site site, const char *name, Variable *found) {
    for (int what = 0; what < WHATS; what++) {
        if (variable_sites[what] != site || !variable_names[what] ||
            strcmp(variable_names[what], name) != 0)
            continue;
        found->what = (What)what;
        return true;
    }
    return false;
}

// A quantity of vertices or edges is read at the element if `local`, and else as the cell's mean.
static bool find_quantity(const World *w, const char *name, bool local, Variable *found) {
    int row = strchr(name, '.') ? -1 : world_find_quantity(w, name);
    if (row < 0) return false;
    found->what = local && world_quantity(w, row)->scope != PER_CELL ? V_QUANTITY : V_CELL_QUANTITY;
    found->row = row;
    return true;
}

// A field is read at the element if `local`, and else at the cell's centre.
static bool find_field(const World *w, const char *name, bool local, Variable *found) {
    int row = world_find_reading(w, name);
    if (row < 0) return false;
    found->what = local ? V_FIELD : V_CELL_FIELD;
    found->row = row;
    return true;
}

static bool find_state(const World *w, Site site, const char *name, Variable *found) {
    const State *state = state_named(w, name);
    if (!state || state->site != site) return false;
    found->what = V_STATE, found->row = state->column;
    return true;
}

// A user's property hides a built-in name.
static bool is_property(const World *w, const char *name) {
    return world_find_quantity(w, name) >= BUILT_IN_QUANTITIES;
}

// For a name such as "facing.delta", which starts with the prefix.
static bool find_signal(const World *w, const char *prefix, const char *name, What what,
                        Variable *found) {
    size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0 || !is_property(w, name + length) ||
        !find_quantity(w, name + length, false, found))
        return false;
    found->what = what;
    return true;
}

static bool find(const World *w, Site site, const char *name, Variable *found) {
    bool whole = strncmp(name, "cell.", 5) == 0,
         sided = site_has_sides(site) && (name[0] == 'a' || name[0] == 'b') && name[1] == '.';
    if (whole || sided) {
        found->side = name[0] == 'b';
        name += whole ? 5 : 2;
        bool local = sided && site != ON_PAIR;
        return (is_property(w, name) && find_quantity(w, name, local, found)) ||
               find_at(ON_CELL, name, found) || find_quantity(w, name, local, found) ||
               find_field(w, name, false, found) ||
               find_signal(w, "neighbours.", name, V_CELL_NEIGHBOURS, found);
    }
    if (site == ON_CELL
            ? find_signal(w, "neighbours.", name, V_CELL_NEIGHBOURS, found)
            : site_is_on_outline(site) && find_signal(w, "facing.", name, V_FACING, found))
        return true;
    if (!site_has_sides(site) && is_property(w, name))
        return find_quantity(w, name, site != ON_CELL, found);
    return find_state(w, site, name, found) ||
           (!site_has_sides(site) && find_field(w, name, site != ON_CELL, found)) ||
           find_at(SITES, name, found) ||
           find_at(site == ON_ANGLE ? ON_VERTEX : site, name, found) ||
           (!site_has_sides(site) && find_quantity(w, name, site != ON_CELL, found));
}

bool variable_find(const World *w, Site site, LawKind kind, const char *name, Variable *found) {
    *found = (Variable){0};
    if (!find(w, site, name, found)) return false;
    What what = found->what;
    if (kind == LAW_REACTION)
        return what == V_TIME || what == V_X || what == V_Y || what == V_FIELD;
    if (what == V_EDGE_RATE) return kind == LAW_FORCE;
    bool gradient = variable_is_field(what) && found->row % FIELD_PARTS != PART_VALUE;
    return kind != LAW_ENERGY ||
           !(variable_is_velocity(what) || gradient || variable_is_of_junctions(what));
}

bool law_reads_junctions(const World *w, const Law *law) {
    for (const Symbol *s = law->symbols; s < law->symbols + law->symbol_count; s++) {
        Variable v;
        if (variable_find(w, law->site, law->kind, s->name, &v) && variable_is_of_junctions(v.what))
            return true;
    }
    return false;
}

const Law *variable_reader(const World *w, const char *name) {
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        for (const Symbol *s = law->symbols; s < law->symbols + law->symbol_count; s++) {
            const char *dot = strchr(s->name, '.');
            if (dot ? !symbol_is_parameter(s) && !strcmp(dot + 1, name)
                    : !site_has_sides(law->site) && !strcmp(s->name, name))
                return law;
        }
    }
    return NULL;
}

bool variable_name_is_taken(const char *name) {
    Variable unused;
    for (int site = 0; site <= SITES; site++) {
        if (find_at((Site)site, name, &unused) && !site_has_sides((Site)site) &&
            unused.what != V_EDGE_RATE)
            return true;
    }
    return !strcmp(name, "cell") || !strcmp(name, "time");
}
