#include "topology/succession.h"

#include "base/geometry.h"
#include "model/cell.h"
#include "model/local.h"
#include "model/nesting.h"

// Donors are copies, whose values are still in storage.
typedef struct {
    World *world;
    const Surgery *surgery;
    Cell donors[2];
    int donor_count, heir_count;
    const Heir *heirs;
    Cell **made;
} Estate;

double sum_along(const double *values, int n, double from, double length) {
    double sum = 0;
    if (from < 0) from += n;
    for (int k = (int)from; k < from + length; k++)
        sum += values[ring_ahead(0, k, n)] * (lesser(from + length, k + 1) - greater(from, k));
    return sum;
}

// The part of its donor that a vertex or an edge stands for, counted in the donor's own.
typedef struct {
    const Cell *donor;
    double from, length;
    int nearest;
} Source;

static Source source_of(const Estate *e, const Draft *d, Scope scope, int i) {
    Origin o = d->origins[i];
    Source s = {&e->donors[o.donor], o.place, o.span, 0};
    if (scope == PER_VERTEX) {
        double before = d->origins[ring_before(i, d->n)].span;
        s.from = o.place + 0.5 - before / 2, s.length = (before + o.span) / 2;
    }
    double middle = scope == PER_VERTEX ? o.place + 0.5 : o.place + o.span / 2;
    s.nearest = ring_ahead(0, (int)middle, s.donor->n);
    if (d->open && scope == PER_VERTEX && (i == 0 || i + 1 == d->n)) // a tip has all of the old
        s.from -= i == 0 ? 0.5 : 0, s.length += 0.5;
    return s;
}

static int element_count(const Cell *c, Scope scope) {
    return scope == PER_EDGE ? cell_edge_count(c) : c->n;
}

static double total_of(const World *w, const Cell *c, int row) {
    const Quantity *q = world_quantity(w, row);
    double sum = 0;
    for (int i = 0; quantity_length(q, c) > 0 && i < element_count(c, q->scope); i++)
        sum += cell_values(w, c, row)[i];
    return sum;
}

// A sliding outline's edges differ, and count by their lengths.
static double weight_of(const World *w, const Cell *c, Scope scope, int i) {
    if (!material_slides(&c->material)) return 1;
    Ring ring = world_ring(w, c);
    return vec_length(ring_edge(&ring, i)) +
           (scope == PER_VERTEX ? vec_length(ring_edge(&ring, ring_before(i, c->n))) : 0);
}

// A mean stays within the values that it is of, so one that was even stays so to the last bit.
// `cells` is NULL, or the constant that values below 0 stand for.
static double mean_over(const World *w, int row, Source s, const double *cells) {
    const double *values = cell_values(w, s.donor, row);
    int n = s.donor->n;
    double least = INFINITY, most = -INFINITY, from = s.from < 0 ? s.from + n : s.from, sum = 0,
           weights = 0;
    for (int k = (int)from; k < from + s.length; k++) {
        int i = ring_ahead(0, k, n);
        double value = cells && values[i] < 0 ? *cells : values[i],
               weight = weight_of(w, s.donor, world_quantity(w, row)->scope, i) *
                        (lesser(from + s.length, k + 1) - greater(from, k));
        least = lesser(least, value), most = greater(most, value);
        sum += weight * value, weights += weight;
    }
    return cells && least == most && values[s.nearest] < 0 ? FOLLOWS_CELL
                                                           : clamp(sum / weights, least, most);
}

// A donor's value at a point. Where two edges or vertices are as near, it is their mean.
static double value_at(const Estate *e, int row, int donor, double place) {
    const Cell *c = &e->donors[donor];
    const double *values = cell_values(e->world, c, row);
    place += c->n + (world_quantity(e->world, row)->scope == PER_VERTEX ? 0.5 : 0);
    return (values[ring_ahead(0, (int)(place - 1e-9), c->n)] +
            values[ring_ahead(0, (int)(place + 1e-9), c->n)]) /
           2;
}

// On a new stretch of outline, values go evenly from one of its ends to the other. An own constant
// is kept only if both ends have it.
static double across_cut(const Estate *e, int row, const Draft *d, int i, bool is_constant) {
    double sum = 0;
    for (int end = 0; end < 2; end++) {
        Origin o =
            d->origins[end && world_quantity(e->world, row)->scope == PER_EDGE ? ring_after(i, d->n)
                                                                               : i];
        double near = value_at(e, row, o.donor, o.place),
               far = o.far_weight > 0 ? value_at(e, row, o.far_donor, o.far_place) : near;
        if (is_constant && (near != far || (end && near != sum))) return FOLLOWS_CELL;
        sum += near + o.far_weight * (far - near);
    }
    return sum / 2;
}

// What a cut took away is shared by all that is left. Values of one sign keep their proportions.
static void restore_total(const Estate *e, int row) {
    const World *w = e->world;
    Scope scope = world_quantity(w, row)->scope;
    double lack = 0, size = 0;
    int count = 0;
    for (int k = 0; k < e->donor_count; k++) lack += total_of(w, &e->donors[k], row);
    for (int k = 0; k < e->heir_count; k++) {
        for (int i = 0; i < element_count(e->made[k], scope); i++, count++) {
            double value = cell_values(w, e->made[k], row)[i];
            lack -= value, size += fabs(value);
        }
    }
    for (int k = 0; k < e->heir_count; k++) {
        double *values = cell_values(w, e->made[k], row);
        for (int i = 0; i < element_count(e->made[k], scope); i++)
            values[i] += size > 0 ? lack * fabs(values[i]) / size : lack / count;
    }
}

// The row of the cell's constant, if this one is of its edges' or vertices' own; else -1.
static int constant_row(const World *w, int row) {
    for (Local local = 0; local < LOCAL_PIN; local++) {
        if (local_row(w, local) == row) return local_constant_row(local);
    }
    return -1;
}

// Whether each donor's vertices all have one value. `total` gets the sum of them all.
static bool is_even(const Estate *e, int row, double *total) {
    *total = 0;
    for (const Cell *c = e->donors; c < e->donors + e->donor_count; c++) {
        const double *values = cell_values(e->world, c, row);
        for (int i = 1; i < quantity_length(world_quantity(e->world, row), c); i++) {
            if (values[i] != values[0]) return false;
        }
        *total += total_of(e->world, c, row);
    }
    return true;
}

static void pass_on_along(const Estate *e, int row) {
    const World *w = e->world;
    const Quantity *q = world_quantity(w, row);
    int constant = constant_row(w, row);
    bool is_amount = q->division != DIVIDE_COPY, is_constant = constant >= 0;
    if (quantity_length(q, e->made[0]) == 0) return;
    double total = 0;
    bool stays_even = q->division == DIVIDE_SPREAD && is_even(e, row, &total);
    for (int k = 0; k < e->heir_count; k++) {
        for (int i = 0; i < element_count(e->made[k], q->scope); i++) {
            Source s = source_of(e, e->heirs[k].draft, q->scope, i);
            const double *old = cell_values(w, s.donor, row);
            double *value = cell_values(w, e->made[k], row) + i;
            if (stays_even)
                *value = total * e->heirs[k].share / e->made[k]->n;
            else if (quantity_length(q, s.donor) == 0)
                *value = 0;
            else if (is_amount)
                *value = sum_along(old, s.donor->n, s.from, s.length);
            else if (s.length == 0)
                *value = across_cut(e, row, e->heirs[k].draft, i, is_constant);
            else if (is_constant && !material_slides(&s.donor->material))
                *value = old[s.nearest];
            else
                *value =
                    mean_over(w, row, s, is_constant ? cell_values(w, s.donor, constant) : NULL);
        }
    }
    if (is_amount && !stays_even) restore_total(e, row);
}

static void pass_on_whole(const Estate *e, int row) {
    const World *w = e->world;
    const Cell *a = e->donors, *b = a + e->donor_count - 1;
    bool copies = world_quantity(w, row)->division == DIVIDE_COPY;
    double value = *cell_values(w, a, row), other = *cell_values(w, b, row);
    if (a != b)
        value += copies ? (other - value) * b->rest_area / (a->rest_area + b->rest_area) : other;
    for (int k = 0; k < e->heir_count; k++)
        *cell_values(w, e->made[k], row) = copies ? value : value * e->heirs[k].share;
}

static BondEnd nearest_vertex_of(const World *w, Cell *const *cells, int count, Vec p) {
    BondEnd best = {0};
    double least = INFINITY;
    for (int k = 0; k < count; k++) {
        Ring ring = world_ring(w, cells[k]);
        int vertex = ring_nearest_vertex(&ring, p);
        double distance = vec_distance(ring_point(&ring, vertex), p);
        if (distance < (1 - 1e-9) * least) least = distance, best = (BondEnd){cells[k]->id, vertex};
    }
    return best;
}

static BondEnd heir_of(const Estate *e, const Cell *donor, int vertex) {
    return nearest_vertex_of(e->world, e->made, e->heir_count,
                             vecs_get(e->world->position, donor->first + vertex));
}

static void pass_on_to_nearest(const Estate *e, int row) {
    const World *w = e->world;
    for (const Cell *donor = e->donors; donor < e->donors + e->donor_count; donor++) {
        for (int i = 0; i < donor->n; i++) {
            double value = cell_values(w, donor, row)[i];
            if (value == 0) continue;
            BondEnd heir = heir_of(e, donor, i);
            cell_values(w, world_cell(w, heir.cell), row)[heir.vertex] = value;
        }
    }
}

static const Cell *donor_of(const Estate *e, BondEnd end) {
    return end.cell == e->donors[0].id   ? e->donors
           : end.cell == e->donors[1].id ? e->donors + 1
                                         : NULL;
}

// Takes the donors' bonds out of their chains, and returns one chain that has an end of each.
static int unchain_bonds(const Estate *e) {
    BondEnds *ends = e->surgery->bond_ends;
    int chain = NO_END;
    for (const Cell *donor = e->donors; donor < e->donors + e->donor_count; donor++) {
        for (int end; (end = bond_ends_first(ends, donor->id)) != NO_END;) {
            const Bond *bond = &e->world->bonds.at[end / 2];
            ends->first.at[donor->id - 1] = ends->next.at[end];
            if (bond_is_alive(e->world, bond) && (end % 2 == 0 || !donor_of(e, bond->ends[0])))
                ends->next.at[end] = chain, chain = end;
        }
    }
    return chain;
}

// A bond keeps its stretch, and so its force. One whose two ends become one vertex is over.
static void pass_on_bond(const Estate *e, int index) {
    const World *w = e->world;
    Bond *bond = &w->bonds.at[index];
    Vec moved[2] = {{0, 0}, {0, 0}};
    for (int k = 0; k < 2; k++) {
        BondEnd *end = &bond->ends[k];
        const Cell *donor = donor_of(e, *end);
        if (!donor) continue;
        Vec was = vecs_get(w->position, donor->first + end->vertex);
        *end = heir_of(e, donor, end->vertex);
        bond_ends_chain(e->surgery->bond_ends, 2 * index + k, end->cell);
        moved[k] =
            vec_sub(vecs_get(w->position, world_cell(w, end->cell)->first + end->vertex), was);
    }
    bond_keep_stretch(w, bond, vec_sub(moved[1], moved[0]));
    bond->removed |= bond->ends[0].cell == bond->ends[1].cell &&
                     bond->ends[0].vertex == bond->ends[1].vertex && image_is_home(bond->image);
}

static void pass_on_bonds(const Estate *e) {
    for (int end = unchain_bonds(e), next; end != NO_END; end = next) {
        next = e->surgery->bond_ends->next.at[end];
        pass_on_bond(e, end / 2);
    }
    e->world->revision.bonds++;
}

// A contact with a donor becomes one with the heir that is nearest to it.
static void redirect_contact(const Estate *e, const Cell *c, int vertex, Touched *touched) {
    const World *w = e->world;
    const Cell *donor = donor_of(e, (BondEnd){touched->other, 0});
    if (!donor) return;
    if (touched->part != NO_DISK) {
        BondEnd heir = heir_of(e, donor, touched->part < donor->n ? touched->part : 0);
        *touched = (Touched){heir.cell, heir.vertex};
        return;
    }
    Ring ring = world_ring(w, donor);
    Vec p = vecs_get(w->position, c->first + vertex), apart = vec_sub(p, ring_mean(&ring));
    p = vec_add(p, box_shift(&w->box, box_homeward(&w->box, vec_add(box_center(&w->box), apart))));
    touched->other = nearest_vertex_of(w, e->made, e->heir_count, p).cell;
}

// Each new vertex has the contacts of the old one that it comes from. False if out of memory.
static bool inherit_contacts(const Estate *e) {
    States *states = &e->world->states;
    const ContactList *from[2] = {contact_list_of(&states->contacts, e->donors[0].id),
                                  contact_list_of(&states->contacts, e->donors[1].id)};
    ContactList *first_donors = NULL, *none;
    bool ok = true;
    for (int k = 0; ok && k < e->heir_count; k++) {
        const Cell *c = e->made[k];
        ok = contact_lists_renew(&states->contacts, c->id, c->n, k == 0 ? &first_donors : &none);
        for (int i = 0; ok && i < c->n; i++) {
            Source s = source_of(e, e->heirs[k].draft, PER_VERTEX, i);
            const ContactList *old = from[s.donor - e->donors];
            ok = !old || old->vertices != s.donor->n ||
                 contacts_copy(states->contacts.at[c->id - 1], i, old, s.nearest,
                               states->contact_count, states->contact_count);
        }
    }
    contact_list_free(first_donors);
    return ok;
}

// Finds the cells that may have contacts with the donors. False if out of memory.
static bool find_partners(const Estate *e) {
    const World *w = e->world;
    double range = 0;
    for (size_t i = 0; i < w->states.list.count; i++)
        range = greater(range, state_range(w, w->states.list.at[i].name));
    Bounds near = bounds_empty();
    for (const Cell *donor = e->donors; donor < e->donors + e->donor_count; donor++) {
        Ring ring = world_ring(w, donor); // the contacts are a step old, so a thickness is added
        near = bounds_join(
            near, bounds_grow(ring_bounds(&ring), range + 1.5 * donor->material.thickness));
    }
    for (int k = 0; k < e->heir_count; k++) {
        Ring ring = world_ring(w, e->made[k]);
        near = bounds_join(near, ring_bounds(&ring));
    }
    return overlaps_near(e->surgery->search, w, near);
}

static void pass_on_contacts(const Estate *e) {
    World *w = e->world;
    if (w->states.contacts.count == 0) return;
    w->states.lost |= !inherit_contacts(e);
    if (e->donor_count == 1 && e->heir_count == 1 && !w->rough) return;
    w->states.lost |= !find_partners(e);
    const FoundList *found = &e->surgery->search->found;
    for (size_t k = 0; !w->states.lost && k < found->count; k++) {
        const Cell *c = &w->cells.at[found->at[k].item];
        if (!c->shape || (k > 0 && found->at[k].item == found->at[k - 1].item)) continue;
        const ContactList *list = contact_list_of(&w->states.contacts, c->id);
        for (int i = 0; list && list->vertices == c->n && i < c->n; i++) {
            EACH_CONTACT (contact, list, i) redirect_contact(e, c, i, &contact->touched);
        }
    }
}

// Sums over vertices, with arms from one point.
typedef struct {
    double mass, inertia, turning;
    Vec moment, momentum;
} Moments;

static void add_moments(Moments *sum, const World *w, const Cell *c, Vec origin) {
    double m = c->material.mass;
    for (int i = c->first; i < c->first + c->n; i++) {
        Vec arm = vec_sub(vecs_get(w->position, i), origin), v = vecs_get(w->velocity, i);
        sum->mass += m, sum->inertia += m * vec_dot(arm, arm),
            sum->turning += m * vec_cross(arm, v);
        sum->moment = vec_step(sum->moment, m, arm), sum->momentum = vec_step(sum->momentum, m, v);
    }
}

static double own_turning(Moments m) {
    return m.turning - vec_cross(m.moment, m.momentum) / m.mass;
}

// A rigid motion makes up what interpolation missed.
static void restore_momenta(const Estate *e) {
    const World *w = e->world;
    Vec origin = vecs_get(w->position, e->donors[0].first);
    Moments old = {0}, now = {0};
    for (int k = 0; k < e->donor_count; k++) add_moments(&old, w, &e->donors[k], origin);
    for (int k = 0; k < e->heir_count; k++) add_moments(&now, w, e->made[k], origin);
    Vec center = vec_step(origin, 1 / now.mass, now.moment),
        shift = vec_scale(vec_sub(old.momentum, now.momentum), 1 / now.mass);
    double spin = (own_turning(old) - own_turning(now)) /
                  (now.inertia - vec_dot(now.moment, now.moment) / now.mass);
    for (int k = 0; k < e->heir_count; k++) {
        for (int i = e->made[k]->first; i < e->made[k]->first + e->made[k]->n; i++)
            vecs_set(w->velocity, i,
                     vec_step(vec_add(vecs_get(w->velocity, i), shift), spin,
                              vec_perp(vec_sub(vecs_get(w->position, i), center))));
    }
}

static Vec point_along(VecArray values, const Cell *c, double place) {
    Ring ring = vecs_ring(values, c);
    int edge = ring_ahead(0, (int)place, c->n);
    return vec_mix(ring_point(&ring, edge), ring_end(&ring, edge), place - floor(place));
}

// A point moves as its origin did, and turns with the donor about that.
static Vec velocity_from(const World *w, const Cell *donor, double spin, double place, Vec p) {
    return vec_step(point_along(w->velocity, donor, place), spin,
                    vec_perp(vec_sub(p, point_along(w->position, donor, place))));
}

// Pins hold the cell to the
// world, which takes any momentum.
static void pass_on_motion(const Estate *e) {
    const World *w = e->world;
    bool pinned = false;
    double spins[2] = {cell_rigid_motion(w, &e->donors[0], w->velocity).spin,
                       cell_rigid_motion(w, &e->donors[1], w->velocity).spin};
    for (int k = 0; k < e->heir_count; k++) {
        const Cell *c = e->made[k];
        const double *pins = cell_pins(w, c);
        for (int i = 0; i < c->n; i++) {
            Origin o = e->heirs[k].draft->origins[i];
            Vec p = vecs_get(w->position, c->first + i),
                v = velocity_from(w, &e->donors[o.donor], spins[o.donor], o.place, p);
            if (o.far_weight > 0)
                v = vec_mix(
                    v,
                    velocity_from(w, &e->donors[o.far_donor], spins[o.far_donor], o.far_place, p),
                    o.far_weight);
            vecs_set(w->velocity, c->first + i, pins && pins[i] > 0 ? (Vec){0, 0} : v);
            pinned |= pins && pins[i] > 0;
        }
    }
    if (!pinned) restore_momenta(e);
}

static void enter_heirs(Estate *e, Cell *first_donor) {
    World *w = e->world;
    for (int k = 0; k < e->heir_count; k++) {
        Cell cell = e->heirs[k].cell;
        const Draft *d = e->heirs[k].draft;
        cell.pushed = e->donors[0].pushed || e->donors[e->donor_count - 1].pushed;
        cell.cramped_at = 0;
        if (k > 0) cell.host = cell.first_content = cell.next_content = 0;
        cell_update_window(w, &cell);
        e->made[k] = k == 0 ? world_replace(w, first_donor, cell) : world_append(w, cell);
        if (k > 0) cell_draw_heading(w, e->made[k]);
        if (k > 0 && e->donors[0].host)
            nesting_link(w, e->made[k], world_cell(w, e->donors[0].host));
        for (int i = 0; i < d->n; i++)
            vecs_set(w->position, e->made[k]->first + i, (Vec){d->x[i], d->y[i]});
    }
}

void succeed(const Surgery *s, Cell *const *donors, int donor_count, const Heir *heirs,
             int heir_count, Cell **made) {
    World *w = s->world;
    Estate e = {w, s, {*donors[0], *donors[donor_count - 1]}, donor_count, heir_count, heirs, made};
    enter_heirs(&e, donors[0]);
    for (int row = 0; row < world_quantity_count(w); row++) {
        const Quantity *q = world_quantity(w, row);
        if (q->scope == PER_CELL) {
            if (row >= BUILT_IN_QUANTITIES) pass_on_whole(&e, row);
        } else if (q->division == DIVIDE_TO_NEAREST) {
            pass_on_to_nearest(&e, row);
        } else if (q->division != DIVIDE_BY_GEOMETRY) {
            pass_on_along(&e, row);
        }
    }
    for (int k = 0; k < heir_count; k++) {
        if (heirs[k].respaced)
            locals_scale(w, made[k], 1, cell_mean_edge(made[k]) / cell_mean_edge(e.donors));
    }
    if (heir_count > 1) w->states.lost |= !holds_inherit(w, made[0]->id, made[1]->id);
    pass_on_bonds(&e);
    pass_on_contacts(&e);
    pass_on_motion(&e);
    shape_release(e.donors[0].shape);
    anchors_free(e.donors[0].history);
}
