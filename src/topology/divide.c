// All is planned first, down to the innermost cell, so that a refusal changes nothing.
#include "topology/divide.h"

#include <stdlib.h>

#include "base/geometry.h"
#include "model/cell.h"
#include "model/nesting.h"
#include "topology/cleave.h"
#include "topology/succession.h"

// A remeshing cell's daughters take the first of these that there is room for: see regrow. With the
// last they stay as they were cut.
static const double AS_CUT = -1, ROUNDNESSES[] = {1, 0.5, 0, -1};
static const double NO_NEARER = 0.98; // of the mother's narrowest gap
// Of the distance at which skins touch: the gap that a content is given if it can be, and must be.
static const double GOOD_GAP = 0.9, LEAST_GAP = 0.3;
static const double TIE = 1e-9; // so that round-off chooses between no two places
enum { SPOTS_ACROSS = 24 };     // that are tried for a content, along each axis of a daughter

// A content, or a daughter of the one that divides, and where it goes.
typedef struct {
    int id; // 0 for such a daughter
    Ring ring;
    double thickness;
    int side;
} Lodger;

typedef struct Plan {
    int id;
    Draft parts[2];
    double share;       // of the first
    struct Plan *inner; // of the content that divides too, whose daughters are the first lodgers
    ARRAY(Lodger) lodgers;
} Plan;

static void plan_free(Plan *p) {
    if (!p) return;
    plan_free(p->inner);
    free(p->lodgers.at);
    free(p);
}

static double lodger_gap(const Plan *p, const Lodger *l, double host_thickness) {
    Ring part = draft_ring(&p->parts[l->side]);
    double touching = (l->thickness + host_thickness) / 2;
    if (!ring_contains(&part, ring_point(&l->ring, 0))) return 0;
    double gap = rings_gap(&l->ring, &part, touching) / touching;
    for (const Lodger *other = p->lodgers.at; gap > 0 && other < l; other++) {
        if (other->side != l->side) continue;
        touching = (l->thickness + other->thickness) / 2;
        bool nested = ring_contains(&other->ring, ring_point(&l->ring, 0)) ||
                      ring_contains(&l->ring, ring_point(&other->ring, 0));
        gap = nested ? 0 : lesser(gap, rings_gap(&l->ring, &other->ring, touching) / touching);
    }
    return gap;
}

// It stays if it can. Else it goes to the nearest spot with a good gap, or to that with the widest.
static bool lodge(const Plan *p, Lodger *l, double host_thickness, bool may_move) {
    Ring part = draft_ring(&p->parts[l->side]);
    Bounds room = ring_bounds(&part);
    Vec center = ring_mean(&l->ring), best = {0, 0}, size = bounds_size(room);
    double widest = lesser(lodger_gap(p, l, host_thickness), GOOD_GAP);
    for (int k = 0; may_move && k < SPOTS_ACROSS * SPOTS_ACROSS; k++) {
        int column = k % SPOTS_ACROSS, row = k / SPOTS_ACROSS;
        Vec spot = {size.x * (column + 0.5) / SPOTS_ACROSS, size.y * (row + 0.5) / SPOTS_ACROSS};
        l->ring.shift = vec_sub(vec_add(room.lo, spot), center);
        bool nearer = vec_length(l->ring.shift) < (1 - TIE) * vec_length(best);
        if ((widest == GOOD_GAP && !nearer) || !bounds_contain(room, ring_bounds(&l->ring)))
            continue;
        double gap = lesser(lodger_gap(p, l, host_thickness), GOOD_GAP);
        if (gap > widest + TIE || (gap >= widest - TIE && nearer))
            widest = gap, best = l->ring.shift;
    }
    l->ring.shift = best;
    return widest >= LEAST_GAP;
}

// The host's only closed content, or else the largest that the cut meets; NULL if there is none.
static const Cell *content_to_divide(const World *w, const Cell *host, Vec normal) {
    Ring whole = world_ring(w, host);
    Vec center = ring_mean(&whole);
    const Cell *only = NULL, *met = NULL;
    int count = 0;
    EACH_CONTENT (c, w, host) {
        if (c->open) continue;
        Ring ring = world_ring(w, c);
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < c->n; i++) {
            double height = vec_dot(vec_sub(ring_point(&ring, i), center), normal);
            low = lesser(low, height), high = greater(high, height);
        }
        only = c, count++;
        if (low < 0 && high > 0 && (!met || c->rest_area >= met->rest_area)) met = c;
    }
    return count == 1 ? only : met;
}

static int compare_sizes(const void *first, const void *second) {
    const Lodger *a = first, *b = second;
    double apart = ring_perimeter(&b->ring) - ring_perimeter(&a->ring);
    return apart != 0 ? (apart > 0) - (apart < 0) : a->id - b->id;
}

static bool list_lodgers(const World *w, Plan *p, const Cell *host, Vec normal) {
    Ring whole = world_ring(w, host);
    Vec center = ring_mean(&whole);
    for (int side = 0; p->inner && side < 2; side++) {
        Lodger l = {0, draft_ring(&p->inner->parts[side]),
                    world_cell(w, p->inner->id)->material.thickness, side};
        if (!ARRAY_PUSH(p->lodgers, l)) return false;
    }
    size_t first = p->lodgers.count;
    EACH_CONTENT (c, w, host) {
        Lodger l = {c->id, world_ring(w, c), c->material.thickness, 0};
        l.side = vec_dot(vec_sub(ring_mean(&l.ring), center), normal) < -TIE * l.thickness;
        if (!(p->inner && p->inner->id == c->id) && !ARRAY_PUSH(p->lodgers, l)) return false;
    }
    if (p->lodgers.count > first)
        qsort(p->lodgers.at + first, p->lodgers.count - first, sizeof(Lodger), compare_sizes);
    return true;
}

// Growth leaves the skin as it is, so it thins only as far as to the length of an edge.
static Cell daughter_of(Cell c, double share) {
    cell_resize(&c, share);
    if (c.material.habits.longest == 0)
        c.material.thickness *= clamp(cell_mean_edge(&c) / c.material.thickness, sqrt(share), 1);
    c.history = NULL, c.uprooted = true;
    return c;
}

static Outcome plan_cell(const Surgery *s, Plan **plan, int id, Vec normal, double roundness);

// A content that is too small to divide is dealt out like the others.
static Outcome plan_contents(const Surgery *s, Plan *p, Vec normal, double roundness) {
    const World *w = s->world;
    const Cell *host = world_cell(w, p->id), *divides = content_to_divide(w, host, normal);
    Outcome outcome =
        divides && !divides->group ? plan_cell(s, &p->inner, divides->id, normal, roundness) : DONE;
    if (outcome == FAILED) return FAILED;
    if (outcome == REFUSED) plan_free(p->inner), p->inner = NULL;
    if (!list_lodgers(w, p, host, normal)) return surgery_lacks_memory(s);
    for (Lodger *l = p->lodgers.at; l && l < p->lodgers.at + p->lodgers.count; l++) {
        bool may_move = !l->id || !world_cell(w, l->id)->group;
        if (lodge(p, l, host->material.thickness, may_move)) continue;
        l->side = 1 - l->side;
        if (!l->id || !lodge(p, l, host->material.thickness, may_move))
            return REFUSE(
                s,
                "cell %d cannot be divided: its daughters have no room for cell %d, which "
                "is inside it; choose another axis, or let it grow",
                p->id, l->id || !divides ? l->id : divides->id);
    }
    return DONE;
}

static Outcome plan_cell(const Surgery *s, Plan **plan, int id, Vec normal, double roundness) {
    const World *w = s->world;
    const Cell *mother = world_cell(w, id);
    Plan *p = *plan = calloc(1, sizeof *p);
    if (!p) return surgery_lacks_memory(s);
    Ring ring = world_ring(w, mother);
    Vec normals[2] = {normal, vec_scale(normal, -1)};
    double areas[2];
    for (int k = 0; k < 2; k++) {
        if (!cleave(w, mother, normals[k], &p->parts[k]))
            return REFUSE(s,
                          "cell %d cannot be divided: the cut does not give two simple outlines "
                          "with room for their skins; choose another axis, or let it grow",
                          id);
        Ring part = draft_ring(&p->parts[k]);
        areas[k] = ring_area(&part);
    }
    p->id = id, p->share = areas[0] / (areas[0] + areas[1]);
    for (int k = 0; k < 2; k++) {
        double share = k ? 1 - p->share : p->share;
        Cell daughter = daughter_of(*mother, share);
        if (!material_check(&daughter.material, s->err)) return REFUSED;
        if (mother->material.habits.longest == 0 || roundness == AS_CUT) continue;
        regrow(&p->parts[k], w, mother, normals[k], share * ring_area(&ring), roundness);
        Ring part = draft_ring(&p->parts[k]);
        if (!outline_check(&part, s->err)) return REFUSED;
    }
    return plan_contents(s, p, normal, roundness);
}

// Daughters that have regrown reach outside their mother.
static Outcome check_room(const Surgery *s, const Plan *p) {
    const Cell *mother = world_cell(s->world, p->id);
    Ring ring = world_ring(s->world, mother), parts[2];
    double before;
    if (!surgery_gap(s, &ring, mother, NULL, &before)) return FAILED;
    for (int k = 0; k < 2; k++) {
        parts[k] = draft_ring(&p->parts[k]);
        if (!cell_check_fits(&s->world->box, mother, ring_bounds(&parts[k]), s->err))
            return REFUSED;
        OverlapQuery query = {parts[k], mother->material.thickness, mother, .least = TOUCHING};
        if (!overlaps_find(s->search, s->world, &query, s->err)) return FAILED;
        for (size_t i = 0; i < s->search->overlaps.count; i++) {
            Overlap o = s->search->overlaps.at[i];
            if (o.cell && cell_holds(s->world, mother, o.cell)) continue; // it has been lodged
            if (o.relation != TOUCHING || o.gap < NO_NEARER * before) return REFUSED;
        }
    }
    double skin = mother->material.thickness;
    EACH_IMAGE (walk, &s->world->box, ring_bounds(&parts[1]),
                bounds_grow(ring_bounds(&parts[0]), skin)) {
        parts[1].shift = walk.shift;
        if (rings_gap(&parts[0], &parts[1], skin) < NO_NEARER * before * skin) return REFUSED;
    }
    return DONE;
}

// A lodger without an id is a half of the content that was divided; those come first.
static Cell *lodger_cell(const World *w, const Plan *p, size_t i, const int halves[2]) {
    return world_cell(w, p->lodgers.at[i].id ? p->lodgers.at[i].id : halves[i == 1]);
}

static void shift_cell(const Surgery *s, Cell *c, Vec shift) {
    World *w = s->world;
    if (shift.x == 0 && shift.y == 0) return;
    for (int i = c->first; i < c->first + c->n; i++)
        vecs_set(w->position, i, vec_add(vecs_get(w->position, i), shift));
    c->uprooted = true;
    world_cell_changed(w, c);
    overlaps_note_move(s->search, w, c);
    for (int end = bond_ends_first(s->bond_ends, c->id); end != NO_END;
         end = s->bond_ends->next.at[end]) {
        Bond *bond = &w->bonds.at[end / 2];
        int sign = (bond->ends[1].cell == c->id) - (bond->ends[0].cell == c->id);
        if (sign != 0 && bond_is_alive(w, bond)) bond_keep_stretch(w, bond, vec_scale(shift, sign));
    }
    EACH_CONTENT (inner, w, c) shift_cell(s, inner, shift);
}

// Each daughter's fluid has made way for the contents that she gets, in the measure that the
// mother's had.
static void share_displaced(const World *w, const Cell *mother, const int halves[2], const Plan *p,
                            Heir heirs[2]) {
    double areas[2] = {0, 0};
    for (size_t i = 0; i < p->lodgers.count; i++)
        areas[p->lodgers.at[i].side] += lodger_cell(w, p, i, halves)->rest_area;
    for (int k = 0; k < 2; k++) {
        Cell was = heirs[k].cell;
        heirs[k].cell.displaced =
            areas[k] > 0 ? mother->displaced * areas[k] / (areas[0] + areas[1]) : 0;
        cell_keep_bulk(&heirs[k].cell, &was);
    }
}

static Cell *carry_out(const Surgery *s, const Plan *p) {
    World *w = s->world;
    Cell *mother = world_cell(w, p->id);
    int halves[2] = {0, 0};
    if (p->inner) halves[0] = p->inner->id, halves[1] = carry_out(s, p->inner)->id;
    Heir heirs[2];
    for (int k = 0; k < 2; k++) {
        double share = k ? 1 - p->share : p->share;
        heirs[k] = (Heir){daughter_of(*mother, share), &p->parts[k], share, false};
        shape_retain(mother->shape);
    }
    share_displaced(w, mother, halves, p, heirs);
    Cell *made[2];
    succeed(s, &mother, 1, heirs, 2, made);
    made[0]->unchecked = made[1]->unchecked = heirs[0].cell.unchecked; // they are known to fit
    Cell *second = made[1];
    mother = made[0];
    for (size_t i = 0; i < p->lodgers.count; i++) {
        const Lodger *l = &p->lodgers.at[i];
        Cell *c = lodger_cell(w, p, i, halves);
        shift_cell(s, c, l->ring.shift);
        nesting_unlink(w, c);
        nesting_link(w, c, l->side ? second : mother);
    }
    s->events->at[s->events->count++] = (Event){EVENT_DIVIDE, mother->id, second->id, .bond = {0}};
    return second;
}

static int most_vertices(const World *w, const Cell *c) {
    int most = c->n;
    EACH_CONTENT (inner, w, c) most = (int)greater(most, most_vertices(w, inner));
    return most;
}

Outcome cell_divide(const Surgery *s, int id, Vec axis) {
    World *w = s->world;
    const Cell *mother = world_cell(w, id);
    if (mother->open) return REFUSE(s, "cell %d is a fibre, which cannot be divided", id);
    if (!surgery_reserve(s, mother->first_content ? 2 * (MAX_NESTING + 1) : 2,
                         most_vertices(w, mother)))
        return FAILED;
    mother = world_cell(w, id);
    Ring ring = world_ring(w, mother);
    Vec normal = vec_perp(axis.x == 0 && axis.y == 0 ? ring_short_axis(&ring) : axis);
    bool remeshes = mother->material.habits.longest > 0, is_host = mother->first_content != 0;
    for (const double *roundness = ROUNDNESSES;; roundness++) {
        if (!remeshes && !is_host && *roundness != AS_CUT) continue;
        Plan *plan = NULL;
        Outcome outcome = plan_cell(s, &plan, id, normal, *roundness);
        if (outcome == DONE && remeshes && *roundness != AS_CUT) outcome = check_room(s, plan);
        if (outcome == DONE) carry_out(s, plan);
        plan_free(plan);
        if (outcome != REFUSED || *roundness == AS_CUT) return outcome;
    }
}
