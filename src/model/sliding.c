#include "model/sliding.h"

#include <string.h>

#include "model/cell.h"
#include "model/local.h"
#include "model/stretches.h"

Vec cell_center(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    double area;
    return cell_centers_on_area(w, c) ? ring_centroid(&ring, &area) : ring_mean(&ring);
}

// The change of the outline's moment about its centroid is a polynomial in dt, from which one
// factor of dt is taken.
Vec outline_drift(Ring ring, const Ring *speeds, double dt) {
    double area, swelling = 0;
    Vec moment = {0, 0};
    ring.shift = vec_sub(ring.shift, ring_centroid(&ring, &area));
    for (int i = 0; i < ring.n; i++) {
        Vec a = ring_point(&ring, i), b = ring_end(&ring, i), u = ring_point(speeds, i),
            v = ring_end(speeds, i), both = vec_add(u, v);
        double gain = vec_cross(u, b) + vec_cross(a, v) + dt * vec_cross(u, v);
        moment = vec_step(vec_step(moment, vec_cross(a, b), both), gain,
                          vec_step(vec_add(a, b), dt, both));
        swelling += gain / 2;
    }
    return vec_step(ring_mean(speeds), -1 / (6 * (area + dt * swelling)), moment);
}

Vec cell_drift(const World *w, const Cell *c) {
    Ring speeds = vecs_ring(w->velocity, c);
    return cell_drifts(w, c) ? outline_drift(world_ring(w, c), &speeds, 0) : (Vec){0, 0};
}

bool cell_drifts(const World *w, const Cell *c) {
    return cell_centers_on_area(w, c) && !cell_is_pinned(w, c);
}

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0) names++;
    return *names;
}

static bool law_reads(const Law *law, const char *const *names) {
    for (int k = 0; k < law->symbol_count; k++) {
        const char *name = law->symbols[k].name, *dot = strrchr(name, '.');
        if (!symbol_is_parameter(&law->symbols[k]) && is_one_of(dot ? dot + 1 : name, names))
            return true;
    }
    return false;
}

static bool pulls_along(const Law *law) {
    static const char *const lengths[] = {"length", "dx", "dy", NULL};
    return (law->site == ON_EDGE && law->kind == LAW_FORCE) ||
           (law->site <= ON_ANGLE && law->kind == LAW_ENERGY && law_reads(law, lengths));
}

// Whether it reads what belongs to a part of the outline, other than its shape.
static bool varies_along(const Law *law) {
    static const char *const alike[] = {"length",     "rest_length", "rate",   "time", "angle",
                                        "rest_angle", "k_edge",      "k_bend", NULL};
    for (int k = 0; k < law->symbol_count; k++) {
        const Symbol *s = &law->symbols[k];
        if (!symbol_is_parameter(s) && strncmp(s->name, "cell.", 5) != 0 &&
            !is_one_of(s->name, alike))
            return true;
    }
    return false;
}

static bool acts_on(const Law *law, const Cell *c) { return !law->tag || law->tag == c->kind; }

const Law *cell_pulling_law(const World *w, const Cell *c) {
    static const char *const wholes[] = {"perimeter", "asphericity", NULL}, *const own[] = {
                                                                                "length", NULL};
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        if (acts_on(law, c) &&
            (pulls_along(law) ||
             (law->kind == LAW_ENERGY &&
              (law_reads(law, wholes) ||
               (law->site == ON_CONTACT && (law->range > 0 || law_reads(law, own)))))))
            return law;
    }
    return NULL;
}

// A tissue cell's tensions are those of junctions, of which its own outline carries half.
double cell_edge_tension(const World *w, const Cell *c, int tension_row, int edge) {
    const Material *m = &c->material;
    double own = tension_row < 0 ? FOLLOWS_CELL : cell_values(w, c, tension_row)[edge];
    return material_tension(m) + (own < 0 ? 0 : (own - m->tension) * material_tension_share(m));
}

static bool has_uneven_edges(const World *w, const Cell *c, int row) {
    for (int i = 1; row >= 0 && i < c->n; i++) {
        if (cell_edge_tension(w, c, row, i) != cell_edge_tension(w, c, row, 0)) return true;
    }
    return false;
}

// A law that replaces the spring says for itself what holds the vertices apart.
static bool may_turn(const World *w, const Cell *c) {
    return c->shape && c->material.drop && !c->material.uneven &&
           !world_replaces(w, ON_EDGE, c->kind);
}

bool cell_turns_uneven(const World *w, const Cell *c) {
    return may_turn(w, c) && has_uneven_edges(w, c, local_row(w, LOCAL_TENSION));
}

static void note_turn(World *w, Cell *c) {
    cell_update_window(w, c);
    world_cell_changed(w, c);
}

static void turn(World *w, Cell *c) {
    c->material.uneven = true;
    note_turn(w, c);
}

void world_note_uneven_tensions(World *w) {
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        if (!pulls_along(law) || !varies_along(law)) continue;
        for (Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
            if (acts_on(law, c) && may_turn(w, c)) turn(w, c);
        }
    }
    if (local_row(w, LOCAL_TENSION) < 0) return;
    for (Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        if (cell_turns_uneven(w, c)) turn(w, c);
    }
}

bool cell_rubs(const World *w, const Cell *c) {
    static const char *const slips[] = {"slip", NULL};
    bool rubs = c->material.friction > 0 || c->material.contact_drag > 0;
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++)
        rubs |= law->site == ON_CONTACT && acts_on(law, c) && law_reads(law, slips);
    return rubs;
}

bool cell_may_turn_sticky(const World *w, const Cell *c) {
    return !material_slides(&c->material) && may_turn(w, c) && !cell_rubs(w, c);
}

// 1 - cos x, for the turn x at a vertex.
bool adhesion_makes_corner(const Cell *c, double adhesion) {
    return adhesion > c->material.tension * 2 * PI * PI / (c->n * c->n);
}

double cell_most_adhesion(const World *w, const Cell *c) {
    double most = greater(c->material.adhesion, tag_adhesion(w, c));
    Holds holds = holds_of(w, c->id);
    for (const Hold *h = holds.first; h != holds.end; h++)
        most = greater(most, 2 * c->material.tension - h->tension);
    int row = local_row(w, LOCAL_ADHESION);
    for (int i = 0; row >= 0 && i < c->n; i++) most = greater(most, cell_values(w, c, row)[i]);
    return most;
}

bool cell_set_sticky(World *w, Cell *c, bool sticky, Error *err) {
    if (!stretches_begin(w, err)) return false;
    c->material.sticky = sticky;
    note_turn(w, c);
    return true;
}
