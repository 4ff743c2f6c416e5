#include "measure/contacts.h"

#include "model/sliding.h"

#include <stdlib.h>

// A spring as the earlier of its two bodies feels it.
typedef struct {
    Touch touch;
    int a, b; // ids
    size_t order;
} Entry;

typedef ARRAY(Entry) Entries;

static Entry entry_for(const World *w, Touch t, size_t order) {
    int a = w->cells.at[t.cell].id,
        b = t.wall ? w->walls.at[t.other].body.id : w->cells.at[t.other].id;
    if (t.wall) t.image = (Image){0, 0};
    if (t.wall || a < b || (a == b && image_compare(t.image, (Image){0, 0}) > 0))
        return (Entry){t, a, b, order};
    Touch mirrored = {t.other,
                      t.cell,
                      false,
                      image_opposite(t.image),
                      vec_sub(t.point, box_shift(&w->box, t.image)),
                      vec_scale(t.force, -1),
                      t.size,
                      {0, 0}};
    return (Entry){mirrored, b, a, order};
}

static int compare_bodies(const Entry *p, const Entry *q) {
    if (p->a != q->a) return p->a - q->a;
    if (p->touch.wall != q->touch.wall) return p->touch.wall - q->touch.wall;
    return p->b != q->b ? p->b - q->b : image_compare(p->touch.image, q->touch.image);
}

// Springs are summed by the cell that logged them, then as logged, which no tiling changes.
static int compare_entries(const void *a, const void *b) {
    const Entry *p = a, *q = b;
    int bodies = compare_bodies(p, q);
    return bodies != 0 ? bodies : (p->order > q->order) - (p->order < q->order);
}

static bool collect(const Sim *sim, Entries *entries) {
    for (size_t i = 0; i < sim->neighbours.tiles.count; i++) {
        const TileLog *log = &sim->logs.at[i];
        for (size_t k = 0; k < log->touches.count; k++) {
            Touch t = log->touches.at[k];
            if (!t.wall && t.cell == t.other && image_is_home(t.image)) continue;
            if (!ARRAY_PUSH(*entries, entry_for(&sim->world, t, (size_t)t.cell << 32 | k)))
                return false;
        }
    }
    if (entries->count > 1) qsort(entries->at, entries->count, sizeof(Entry), compare_entries);
    return true;
}

// A wall's normal is the direction in which it would push or pull without friction and drag.
static void resolve_at_wall(Contact *c, const Entry *first, const Entry *end) {
    Vec pressing = {0, 0}, outward = {0, 0};
    for (const Entry *e = first; e < end; e++) {
        pressing = vec_step(pressing, vec_dot(e->touch.force, e->touch.normal), e->touch.normal);
        outward = vec_step(outward, e->touch.size, e->touch.normal);
    }
    // Where adhesion all but cancels the pushing, that direction is round-off.
    Vec normal = vec_length(pressing) > 1e-3 * vec_length(outward) ? pressing : outward;
    double length = copysign(vec_length(normal), vec_dot(normal, outward));
    c->normal = length != 0 ? vec_dot(normal, c->force) / length : 0;
    c->tangential = length != 0 ? vec_cross(normal, c->force) / length : 0;
}

// With friction, two disks have a spring from each side. Both act at the same point.
static double steepest_force(const Entry *first, const Entry *end, Vec line) {
    double most = 0, near2 = 1e-18 * vec_dot(line, line);
    for (const Entry *e = first; e < end; e++) {
        Vec force = {0, 0};
        for (const Entry *other = first; other < end; other++) {
            Vec apart = vec_sub(other->touch.point, e->touch.point);
            if (vec_dot(apart, apart) <= near2) force = vec_add(force, other->touch.force);
        }
        double along = vec_dot(line, force);
        if (along != 0) most = greater(most, fabs(vec_cross(line, force) / along));
    }
    return most;
}

static Contact merge(const World *w, const Entry *first, const Entry *end) {
    Contact c = {.a = first->a, .b = first->b, .wall = first->touch.wall};
    Vec origin = first->touch.point, moment = {0, 0};
    double weight = 0;
    for (const Entry *e = first; e < end; e++) {
        c.force = vec_add(c.force, e->touch.force);
        moment = vec_step(moment, e->touch.size, vec_sub(e->touch.point, origin));
        weight += e->touch.size;
    }
    c.point = weight > 0 ? vec_step(origin, 1 / weight, moment) : origin;
    c.normal = vec_length(c.force);
    c.from = cell_center(w, &w->cells.at[first->touch.cell]);
    c.to = c.point;
    if (c.wall) {
        resolve_at_wall(&c, first, end);
        return c;
    }
    c.to = vec_add(cell_center(w, &w->cells.at[first->touch.other]),
                   box_shift(&w->box, first->touch.image));
    Vec line = vec_sub(c.from, c.to);
    double length = vec_length(line);
    if (length == 0) return c;
    c.normal = vec_dot(line, c.force) / length;
    c.tangential = vec_cross(line, c.force) / length;
    if (w->rough) c.steepest = steepest_force(first, end, line);
    return c;
}

bool measure_contacts(Sim *sim, Contacts *contacts, Error *err) {
    if (!sim_measure(sim, err) ||
        !sim_evaluate(sim, (Evaluation){.energies = true, .touches = true}, err))
        return false;
    Entries entries = {0};
    bool ok = collect(sim, &entries);
    contacts->count = 0;
    for (size_t first = 0, end = 0; ok && first < entries.count; first = end) {
        while (end < entries.count && compare_bodies(&entries.at[first], &entries.at[end]) == 0)
            end++;
        ok = ARRAY_PUSH(*contacts, merge(&sim->world, entries.at + first, entries.at + end));
    }
    free(entries.at);
    return ok || FAIL_MEMORY(err);
}
