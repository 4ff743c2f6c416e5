#include "topology/evening.h"

#include "base/geometry.h"
#include "model/sliding.h"
#include "model/stretches.h"
#include "topology/resample.h"

// In units of sliding_detail. A contact of one vertex has no length and cannot grow, so it gets
// an edge of FLANK on each side.
static const double COLLAPSED = 0.1, FLANK = 0.5;

// The ratios of edges that are let be: within a stretch between two vertices that stay, and between
// two stretches. The vertices carry the drag, so a surface that flows must stay nearly even.
typedef struct {
    double within, between;
    double spared; // within a stretch that is not touched when others are resampled
} Tolerance;

// A spring would snap a stretch that was spared, unless it was even.
static Tolerance tolerance_of(const Material *m) {
    static const Tolerance FLOWING = {1.25, 1.1, 1.12}, STILL = {2, 1.25, 1.41},
                           SPRUNG = {2, 1.4, 1.05};
    return m->uneven ? FLOWING : m->tissue ? STILL : SPRUNG;
}

static double edge_length(const Draft *d, int i) {
    Ring ring = draft_ring(d);
    return vec_length(ring_edge(&ring, i));
}

bool cell_has_collapsed_edge(const Cell *c, VecArray position) {
    Ring ring = vecs_ring(position, c);
    double least = COLLAPSED * sliding_detail(c);
    for (int i = 0; i < c->n; i++) {
        if (vec_dot(ring_edge(&ring, i), ring_edge(&ring, i)) < least * least) return true;
    }
    return false;
}

// Of two vertices that stay and are about to meet, the one that turns less gives way.
static void release_collapsed(Draft *d, double least) {
    Ring ring = draft_ring(d);
    for (int i = 0; i < d->n; i++) {
        int next = ring_after(i, d->n), *a = &d->origins[i].marks, *b = &d->origins[next].marks;
        if (!*a || !*b || (*a & *b & MARK_TIED) || edge_length(d, i) >= least) continue;
        bool first = *b & MARK_TIED || (!(*a & MARK_TIED) &&
                                        fabs(ring_turn(&ring, i)) < fabs(ring_turn(&ring, next)));
        *(first ? a : b) = 0;
    }
}

static void append(Draft *to, Vec point, Origin origin) {
    vecs_set((VecArray){to->x, to->y}, to->n, point);
    if (to->n > 0) to->origins[to->n - 1].span = origin.place - to->origins[to->n - 1].place;
    origin.span = floor(origin.place) + 1 - origin.place;
    to->origins[to->n++] = origin;
}

// The cell's outline, with the vertices that are to stay. It has more than the cell if it needs
// flanks, for which `room` must be left.
static bool draft_with_ends(Draft *to, const Surgery *s, const Cell *c, const uint8_t *contacts) {
    Draft was;
    if (!draft_of_cell(&was, s, c, 0, (Vec){0, 0})) return false;
    Ring ring = draft_ring(&was);
    double flank = FLANK * sliding_detail(c);
    for (int i = 0; i < c->n; i++) {
        int prior = ring_before(i, c->n), next = ring_after(i, c->n);
        if (contacts[i] & CONTACT_ENDS ||
            (contacts[prior] & TOUCHES_ALONE && edge_length(&was, prior) < 2 * flank) ||
            (contacts[next] & TOUCHES_ALONE && edge_length(&was, i) < 2 * flank))
            was.origins[i].marks |= MARK_CORNER;
        was.origins[i].touches = contacts[i] & IN_CONTACT;
    }
    release_collapsed(&was, COLLAPSED * sliding_detail(c));
    int room = 3 * c->n / 4 - draft_least_vertices(&was);
    for (int i = 0; i < c->n; i++) room -= contacts[i] & TOUCHES_ALONE ? 2 : 0;
    to->n = 0, to->open = false, to->lead = 0;
    for (int i = 0; i < c->n; i++) {
        append(to, ring_point(&ring, i), was.origins[i]);
        double part = flank / edge_length(&was, i);
        for (int end = 0; end < 2 && room >= 0 && part <= 0.45; end++) {
            double t = end ? 1 - part : part;
            if (contacts[end ? ring_after(i, c->n) : i] & TOUCHES_ALONE)
                append(to, vec_step(ring_point(&ring, i), t, ring_edge(&ring, i)),
                       (Origin){.marks = MARK_CORNER, .place = i + t});
        }
    }
    return true;
}

// The edges from one vertex that stays to the next.
typedef struct {
    int count;
    double length, ratio; // the second is of the longest to the shortest
} Stretch;

static Stretch stretch_from(const Draft *d, int first) {
    Stretch s = {0};
    double least = INFINITY, most = 0;
    do {
        double length = edge_length(d, ring_ahead(first, s.count++, d->n));
        s.length += length, least = lesser(least, length), most = greater(most, length);
    } while (s.count < d->n && !d->origins[ring_ahead(first, s.count, d->n)].marks);
    s.ratio = most / least;
    return s;
}

static bool starts_stretch(const Draft *d, int i, bool any_marks) {
    return any_marks ? d->origins[i].marks : i == 0;
}

static bool has_marks(const Draft *d) {
    int i = 0;
    while (i < d->n && !d->origins[i].marks) i++;
    return i < d->n;
}

static bool is_uneven(const Draft *d, Tolerance tolerance) {
    double neediest = 0, richest = INFINITY;
    bool marked = has_marks(d);
    for (int i = 0; i < d->n; i++) {
        if (!starts_stretch(d, i, marked)) continue;
        Stretch s = stretch_from(d, i);
        if (s.ratio > tolerance.within) return true;
        neediest = greater(neediest, s.length / (s.count + 0.5));
        if (s.count > 1) richest = lesser(richest, s.length / (s.count - 0.5));
    }
    return neediest > tolerance.between * richest;
}

// Short edges at the ends of contacts are needed, so `remesh` goes by the mean edge.
static int vertices_wanted(const World *w, const Cell *c, const Draft *d) {
    const Habits *h = &c->material.habits;
    Ring ring = draft_ring(d);
    double edge = ring_perimeter(&ring) / c->n, margin = 1.12;
    bool fits = h->longest == 0 || (edge * margin <= h->longest && edge >= margin * h->shortest);
    int least = draft_least_vertices(d);
    return fits && least <= c->n ? c->n : remeshed_vertices(&ring, w, c, least);
}

// A contact that fades slowly needs no end, and an end that is no longer needed does no harm. To
// insist on either would move the end to and fro for ever.
static bool lacks_an_end(const Draft *d, const double *ends, const uint8_t *contacts) {
    for (int i = 0; i < d->n; i++) {
        int marks = d->origins[i].marks;
        if (ends[i] == 0 && (marks & MARK_TIED || (marks && contacts[i] & ENDS_SHARPLY)))
            return true;
    }
    return false;
}

bool cell_wants_evening(const Surgery *s, const Cell *c, const uint8_t *contacts) {
    const double *ends = cell_stretch_ends(s->world, c);
    Draft d;
    if (!draft_with_ends(&d, s, c, contacts) || d.n != c->n ||
        vertices_wanted(s->world, c, &d) != c->n)
        return true;
    if (ends) {
        if (lacks_an_end(&d, ends, contacts) || cell_has_collapsed_edge(c, s->world->position))
            return true;
        for (int i = 0; i < d.n; i++) d.origins[i].marks = ends[i] > 0 ? MARK_CORNER : 0;
    }
    return is_uneven(&d, tolerance_of(&c->material));
}

// A stretch that keeps its number of edges, and is even enough, is not touched.
static void spare_stretches(const Draft *d, Tolerance tolerance, double *places, int n) {
    for (int k = 0; k < n; k++) {
        int i = (int)places[k];
        if (i != places[k] || !d->origins[i].marks) continue;
        Stretch s = stretch_from(d, i);
        if (s.count > n - k || places[ring_ahead(k, s.count, n)] != ring_ahead(i, s.count, d->n) ||
            s.ratio > tolerance.spared)
            continue;
        for (int j = 1; j < s.count; j++) places[k + j] = ring_ahead(i, j, d->n);
    }
}

// Where even vertices start, so that on average they are where the old ones were. To keep one of
// those in place would keep a step in tension there from ever spreading.
static double mean_lead(const Draft *d) {
    double along = 0, sum = 0;
    for (int i = 0; i < d->n; i++) sum += along, along += edge_length(d, i);
    double lead = (sum - along * (d->n - 1) / 2) / d->n;
    return lead < 0 ? lead + along : lead;
}

// A vertex that halves an edge inherits from the nearer end. The sharper is made that, as in a
// mirror.
static void break_ties(const Draft *d, double *places, int n) {
    Ring ring = draft_ring(d);
    for (int k = 0; k < n; k++) {
        int i = (int)places[k];
        if (fabs(places[k] - i - 0.5) < 1e-9)
            places[k] += copysign(1e-6, fabs(ring_turn(&ring, ring_after(i, d->n))) -
                                            fabs(ring_turn(&ring, i)));
    }
}

Outcome cell_even_out(const Surgery *s, int id, const uint8_t *contacts) {
    const Cell *c = world_cell(s->world, id);
    Draft was, now;
    double chosen[MAX_VERTICES], places[MAX_VERTICES];
    if (!draft_with_ends(&was, s, c, contacts)) return FAILED;
    int n = vertices_wanted(s->world, c, &was), first = 0;
    was.lead = mean_lead(&was);
    draft_choose_places(&was, NULL, n, chosen);
    spare_stretches(&was, tolerance_of(&c->material), chosen, n);
    break_ties(&was, chosen, n);
    for (int k = 1; k < n; k++) { // the first vertex stays about where it was
        if (fabs(remainder(chosen[k], was.n)) < fabs(remainder(chosen[first], was.n))) first = k;
    }
    for (int k = 0; k < n; k++) places[k] = chosen[ring_ahead(first, k, n)];
    draft_follow(&now, &was, places, n);
    Outcome outcome = cell_take_outline(s, id, &was, places, &now);
    double *ends = outcome == DONE ? cell_stretch_ends(s->world, world_cell(s->world, id)) : NULL;
    for (int i = 0; ends && i < n; i++) ends[i] = now.origins[i].marks != 0;
    return outcome;
}
