#include "model/conflicts.h"

#include "model/drives.h"
#include "model/local.h"

#define USE_WORDS(name, words) words,
const char *const use_names[] = {USES(USE_WORDS)};

#define SET_A_DRAG "; set the world's drag above 0"
#define OR_UNCOUPLE ", or give the fluid coupled = false"
#define HELD "the box could not carry it along; remove it, or call set_pressure(nil)"
#define OR_VERLET "; use \"verlet\""
#define OR_EXPLICIT OR_VERLET ", or \"overdamped\" with no contact_damping or contact_drag"

const Conflict conflicts[] = {
    {USE_OVERDAMPED, USE_COUPLED, "cells have the fluid's drag; use \"verlet\"" OR_UNCOUPLE},
    {USE_LANGEVIN, USE_COUPLED, "the fluid has no thermal noise; use \"verlet\"" OR_UNCOUPLE},
    {USE_MOTILITY, USE_COUPLED, "a cell has nothing to crawl on; use set_force" OR_UNCOUPLE},
    {USE_DEPTH, USE_COUPLED,
     "the fluid is one unit deep; leave out 'depth', and give the fluid a 'gap' for the chip's "
     "height"},
    {USE_OVERDAMPED, USE_NO_DRAG, "the drag sets every speed" SET_A_DRAG},
    {USE_LANGEVIN, USE_NO_LOSSES, "noise comes with a loss" SET_A_DRAG},
    {USE_FLOW, USE_NO_DRAG, "the flow acts through the drag" SET_A_DRAG},
    {USE_UNCOUPLED, USE_NO_DRAG, "the flow acts through the drag" SET_A_DRAG},
    {USE_MOTILITY, USE_NO_DRAG, "a cell crawls against the drag" SET_A_DRAG},
    {USE_GROWTH, USE_DRIVEN_AREA, "both would set the rest area; let the property drive growth"},
    {USE_UNCOUPLED, USE_LOADED_WALL,
     "the steady flow cannot hold it back; use coupled = true, or move it"},
    {USE_FLOW, USE_FLUID, "the fluid makes the flow; set one of them to nil"},
    {USE_BAROSTAT, USE_FLUID, "the fluid's grid is fixed; press with a loaded wall"},
    {USE_CHANGING_BOX, USE_FLUID, "the fluid's grid is fixed; move walls instead"},
    {USE_SHEARED_BOX, USE_FLUID, "the fluid's grid is square; shear it with walls"},
    {USE_BAROSTAT, USE_FIXED_BODY, HELD},
    {USE_BAROSTAT, USE_ANCHOR, HELD},
    {USE_BAROSTAT, USE_PIN, HELD},
    {USE_IMPLICIT, USE_FIXED_DT, "its steps follow their error; use dt = \"auto\", with max_dt"},
    {USE_IMPLICIT, USE_FLUID, "the fluid follows the cells in short steps" OR_VERLET},
    {USE_IMPLICIT, USE_BAROSTAT, "the box follows the pressure in short steps" OR_EXPLICIT},
    {USE_IMPLICIT, USE_FIELD, "fields follow the cells in short steps" OR_EXPLICIT},
    {USE_IMPLICIT, USE_RATE, "rates follow the cells in short steps" OR_EXPLICIT},
    {USE_IMPLICIT, USE_RESHAPING, "a step could not be taken back" OR_EXPLICIT},
};

const int CONFLICTS = sizeof conflicts / sizeof *conflicts;

// Each of these names what it finds.
static bool has_fixed_body(const World *w, Error *culprit) {
    for (int i = 0; i < world_body_count(w); i++) {
        const Wall *wall = world_body_wall(w, i);
        if (!wall || wall->side == SIDE_NONE ||
            (wall->side == SIDE_LEFT || wall->side == SIDE_RIGHT ? w->barostat.x : w->barostat.y))
            return !FAIL(culprit, "%s", world_body(w, i)->label);
    }
    return false;
}

static bool has_loaded_wall(const World *w, Error *culprit) {
    for (size_t i = 0; i < w->walls.count; i++) {
        const Body *b = &w->walls.at[i].body;
        if (b->load.slides || b->load.turns) return !FAIL(culprit, "%s", b->label);
    }
    return false;
}

static bool has_anchor(const World *w, Error *culprit) {
    for (size_t i = 0; i < w->bonds.count; i++) {
        const Bond *bond = &w->bonds.at[i];
        if (!bond->ends[1].cell && bond_is_alive(w, bond))
            return !FAIL(culprit, "on cell %d", bond->ends[0].cell);
    }
    return false;
}

static bool has_pin(const World *w, Error *culprit) {
    for (size_t i = 0; w->added.count > 0 && i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        const double *pinned = cell_pins(w, c);
        for (int k = 0; pinned && c->shape && k < c->n; k++) {
            if (pinned[k] > 0) return !FAIL(culprit, "of cell %d", c->id);
        }
    }
    return false;
}

static bool has_rate(const World *w, Error *culprit) {
    for (size_t i = 0; i < w->laws.count; i++) {
        if (law_is_kinetic(&w->laws.at[i])) return !FAIL(culprit, "'%s'", w->laws.at[i].name);
    }
    return false;
}

static bool has_reshaping(const World *w, Error *culprit) {
    for (const Wall *wall = w->walls.at; wall && wall < w->walls.at + w->walls.count; wall++) {
        if (wall->curve ? wall->curve->moves : wall->path.moving && wall->side == SIDE_NONE)
            return !FAIL(culprit, "%s", wall->body.label);
    }
    return false;
}

static bool has_losses(const World *w, const Features *f) {
    bool any = w->drag > 0 || f->dashpots || f->most.damping > 0;
    for (size_t i = 0; !any && i < w->bonds.count; i++) any = w->bonds.at[i].damping > 0;
    return any;
}

static bool uses(const World *w, const Features *f, Use use, Error *culprit) {
    switch (use) {
    case USE_OVERDAMPED: return w->integrator.method == METHOD_OVERDAMPED;
    case USE_LANGEVIN: return w->integrator.method == METHOD_LANGEVIN;
    case USE_NO_DRAG: return w->drag == 0;
    case USE_NO_LOSSES: return !has_losses(w, f);
    case USE_IMPLICIT:
        return w->integrator.method == METHOD_IMPLICIT ||
               (w->integrator.method == METHOD_OVERDAMPED && f->dashpots);
    case USE_FIXED_DT: return w->integrator.fixed_dt > 0;
    case USE_FIELD: return w->fields.list.count > 0;
    case USE_RATE: return has_rate(w, culprit);
    case USE_RESHAPING: return has_reshaping(w, culprit);
    case USE_MOTILITY: return f->most.motility > 0;
    case USE_GROWTH: return f->growing || world_driver(w, "growth") >= 0;
    case USE_DRIVEN_AREA: return world_driver(w, "rest_area") >= 0;
    case USE_DEPTH: return f->deep_shells;
    case USE_FLOW: return w->flow.on;
    case USE_FLUID: return w->fluid != NULL;
    case USE_COUPLED: return world_is_immersed(w);
    case USE_UNCOUPLED: return w->fluid && !world_is_immersed(w) && world_cell_count(w) > 0;
    case USE_BAROSTAT: return barostat_is_on(&w->barostat);
    case USE_SHEARED_BOX: return w->box.shear != 0;
    case USE_FIXED_BODY: return has_fixed_body(w, culprit);
    case USE_ANCHOR: return has_anchor(w, culprit);
    case USE_LOADED_WALL: return has_loaded_wall(w, culprit);
    case USE_PIN: return has_pin(w, culprit);
    default: return false; // it is a move, which is refused as it is made
    }
}

static bool refuse(const Conflict *row, const char *culprit, Error *err) {
    return FAIL(err, "%s cannot go with %s%s%s%s: %s", use_names[row->a], use_names[row->b],
                culprit ? " (" : "", culprit ? culprit : "", culprit ? ")" : "", row->why);
}

static bool check_row(const World *w, const Features *f, const Conflict *row, Error *err) {
    Error culprit;
    culprit.text[0] = '\0';
    return !uses(w, f, row->a, &culprit) || !uses(w, f, row->b, &culprit) ||
           refuse(row, culprit.text[0] ? culprit.text : NULL, err);
}

bool conflicts_check(const World *w, const Features *features, Error *err) {
    for (const Conflict *row = conflicts; row < conflicts + CONFLICTS; row++) {
        if (!check_row(w, features, row, err)) return false;
    }
    return true;
}

bool conflicts_check_use(const World *w, const Features *features, Use a, Error *err) {
    for (const Conflict *row = conflicts; row < conflicts + CONFLICTS; row++) {
        if (row->a == a && !check_row(w, features, row, err)) return false;
    }
    return true;
}

const char *conflicts_obstacle(const World *w, const Features *features, Use a) {
    Error unseen;
    for (const Conflict *row = conflicts; row < conflicts + CONFLICTS; row++) {
        if (row->a == a && uses(w, features, row->b, &unseen)) return use_names[row->b];
    }
    return NULL;
}

bool conflict_refuse(Use a, Use b, const char *culprit, Error *err) {
    const Conflict *row = conflicts;
    while (row + 1 < conflicts + CONFLICTS && (row->a != a || row->b != b)) row++;
    return refuse(row, culprit, err);
}
