// A point that a wall has passed hands its volume, with what that holds, to the side that it has
// left, and borrows some from the side that it has joined. A flow then evens the volumes.
#include "field/sweep.h"

#include <stdlib.h>

#include "field/advect.h"

static const double BORROWED = 0.125; // of the volume of a neighbour

enum { NEARBY = 2 }; // in spacings

// What has happened to a point. LENT is added for each neighbour that has borrowed from it.
enum { GAINED_LINK = 1, LOST_LINK = 2, SWEPT = 4, EMPTY = 8, LENT = 16 };

// A compartment of one mesh, and that of the other which has most of its points.
typedef struct {
    int match, lead;
} Match;

// A compartment of the new mesh, which gives and takes for points that have no neighbour to do so.
typedef struct {
    double amount, volume; // of its points that are not empty
    double spilt, gained;  // the amount and the volume that those are to share
    int points, empty;     // those that no wall has passed, and those that it is to fill
} Pool;

typedef struct {
    const Mesh *old, *now;
    double *amounts, *volumes;
    uint8_t *marks;
    Match *heirs, *origins; // by old compartment, and by present one
    Pool *pools;
} Sweep;

static bool is_solid(const Mesh *m, int point) { return m->flags[point] & IN_SOLID; }

// Boyer and Moore's majority vote.
static void vote(Match *m, int candidate) {
    if (m->lead == 0) m->match = candidate;
    m->lead += m->match == candidate ? 1 : -1;
}

static void mark_links(const Sweep *s, int point) {
    int was = s->old->flags[point], is = s->now->flags[point], columns = s->now->columns;
    MeshLink links[MOST_MESH_LINKS];
    for (int k = mesh_links(s->now, point % columns, point / columns, links); k-- > 0;) {
        if (!((was ^ is) & links[k].flag)) continue;
        uint8_t mark = is & links[k].flag ? LOST_LINK : GAINED_LINK;
        s->marks[point] |= mark, s->marks[links[k].to] |= mark;
    }
}

// A thin wall that passes a point opens a link behind it and closes one ahead. One that jumps is
// known by the compartments, unless they only split or merge.
static void mark_swept(const Sweep *s) {
    int count = mesh_count(s->now);
    for (int k = 0; k < s->old->compartment_count; k++) s->heirs[k].match = -1;
    for (int i = 0; i < count; i++) {
        if (s->old->flags[i] != s->now->flags[i]) mark_links(s, i);
        if (is_solid(s->old, i) || is_solid(s->now, i)) continue;
        vote(&s->heirs[s->old->compartments[i]], s->now->compartments[i]);
        vote(&s->origins[s->now->compartments[i]], s->old->compartments[i]);
    }
    for (int i = 0; i < count; i++) {
        int was = s->old->compartments[i], is = s->now->compartments[i];
        bool swept = is_solid(s->old, i) || is_solid(s->now, i) ||
                     s->marks[i] == (GAINED_LINK | LOST_LINK) ||
                     (s->heirs[was].match != is && s->origins[is].match != was);
        s->marks[i] = swept ? SWEPT | EMPTY : 0;
        s->volumes[i] = 1;
        s->pools[is].points += !swept;
    }
}

// Those that open links of a mesh join to a point, and that no wall has passed.
static int find_neighbours(const Sweep *s, const Mesh *m, int point, int found[4]) {
    int count = 0, columns = m->columns, column = point % columns, row = point / columns;
    bool wraps_x = m->box.periodic_x, wraps_y = m->box.periodic_y && m->box.shear == 0;
    const int around[4] = {column > 0 ? point - 1
                           : wraps_x  ? point + columns - 1
                                      : -1,
                           column + 1 < columns ? point + 1
                           : wraps_x            ? point - column
                                                : -1,
                           row > 0   ? point - columns
                           : wraps_y ? mesh_count(m) - columns + column
                                     : -1,
                           row + 1 < m->rows ? point + columns
                           : wraps_y         ? column
                                             : -1};
    for (int k = 0; k < 4; k++) {
        if (around[k] >= 0 && !(s->marks[around[k]] & SWEPT) &&
            !(m->flags[k % 2 ? point : around[k]] & (k < 2 ? CLOSED_RIGHT : CLOSED_ABOVE)))
            found[count++] = around[k];
    }
    return count;
}

// That of a compartment; or, for a pocket that has closed or is new, that of a point nearby.
static Pool *pool_for(const Sweep *s, int compartment, int point) {
    if (compartment >= 0 && s->pools[compartment].points > 0) return &s->pools[compartment];
    const Mesh *m = s->now;
    int least = 2 * NEARBY * NEARBY + 1, column = point % m->columns, row = point / m->columns;
    Pool *nearest = NULL;
    for (int up = -NEARBY; up <= NEARBY; up++) {
        for (int right = -NEARBY; right <= NEARBY; right++) {
            int other = (int)clamp(row + up, 0, m->rows - 1) * m->columns +
                        (int)clamp(column + right, 0, m->columns - 1);
            if (s->marks[other] & SWEPT || up * up + right * right >= least) continue;
            least = up * up + right * right, nearest = &s->pools[m->compartments[other]];
        }
    }
    return nearest;
}

static void hand_back(const Sweep *s, int point) {
    int takers[4], count = find_neighbours(s, s->old, point, takers);
    for (int k = 0; k < count; k++)
        s->amounts[takers[k]] += s->amounts[point] / count, s->volumes[takers[k]] += 1.0 / count;
    Pool *pool = count ? NULL : pool_for(s, s->heirs[s->old->compartments[point]].match, point);
    if (pool) pool->spilt += s->amounts[point], pool->gained++;
    s->amounts[point] = 0;
}

// The givers pay afterwards, so that the order of the points does not matter.
static void borrow(const Sweep *s, int point) {
    int givers[4], count = find_neighbours(s, s->now, point, givers);
    if (count > 0) s->volumes[point] = 0, s->marks[point] = SWEPT;
    for (int k = 0; k < count; k++) {
        s->amounts[point] += BORROWED * s->amounts[givers[k]];
        s->volumes[point] += BORROWED * s->volumes[givers[k]];
        s->marks[givers[k]] += LENT;
    }
}

static Pool *pool_of(const Sweep *s, int point) {
    return is_solid(s->now, point) ? NULL : pool_for(s, s->now->compartments[point], point);
}

// Points that are still empty count as full, and the whole pool then shrinks to the volume it has.
static void settle_pools(const Sweep *s) {
    int count = mesh_count(s->now);
    for (int i = 0; i < count; i++) {
        Pool *pool = pool_of(s, i);
        if (!pool) continue;
        if (s->marks[i] & EMPTY)
            pool->empty++;
        else
            pool->amount += s->amounts[i], pool->volume += s->volumes[i];
    }
    for (int i = 0; i < count; i++) {
        const Pool *pool = pool_of(s, i);
        if (!pool) continue;
        double volume = pool->volume + pool->gained, kept = volume / (volume + pool->empty),
               share = s->volumes[i] / pool->volume;
        bool is_empty = s->marks[i] & EMPTY;
        s->amounts[i] = kept * (is_empty ? (pool->amount + pool->spilt) / volume
                                         : s->amounts[i] + share * pool->spilt);
        s->volumes[i] = kept * (is_empty ? 1 : s->volumes[i] + share * pool->gained);
    }
}

static void displace(const Sweep *s) {
    int count = mesh_count(s->now);
    mark_swept(s);
    for (int i = 0; i < count; i++) {
        if (s->marks[i] & SWEPT && !is_solid(s->old, i)) hand_back(s, i);
    }
    for (int i = 0; i < count; i++) {
        if (s->marks[i] & SWEPT && !is_solid(s->now, i)) borrow(s, i);
    }
    for (int i = 0; i < count; i++) {
        int takers = s->marks[i] / LENT;
        s->amounts[i] *= 1 - BORROWED * takers, s->volumes[i] *= 1 - BORROWED * takers;
    }
    settle_pools(s);
}

bool field_sweep(Field *f, const Mesh *old, Currents *c, const World *w) {
    const Mesh *now = &f->mesh;
    size_t count = (size_t)mesh_count(now), compartments = (size_t)now->compartment_count;
    Sweep s = {old,
               now,
               f->values,
               c->volumes,
               calloc(count, 1),
               calloc((size_t)old->compartment_count, sizeof(Match)),
               calloc(compartments, sizeof(Match)),
               calloc(compartments, sizeof(Pool))};
    bool ok = s.marks && s.heirs && s.origins && s.pools;
    if (ok) displace(&s);
    void *blocks[] = {s.marks, s.heirs, s.origins, s.pools};
    for (int k = 0; k < 4; k++) free(blocks[k]);
    if (!ok || !currents_to_even(c, f, w)) return false;
    advect_to_even(f, c);
    for (size_t i = 0; i < count; i++) f->values[i] = lesser(f->values[i], MOST_CONCENTRATION);
    return true;
}
