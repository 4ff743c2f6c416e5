#include "model/seams.h"

#include <stdlib.h>

#include "model/world.h"

// Of the shorter of two pieces: they meet if they come this close. A curve strays from its chords.
static const double TOUCH = 1e-4, CURVE_TOUCH = 0.02;

void seams_free(Seams *seams) {
    free(seams->pieces);
    free(seams->covered.at);
    *seams = (Seams){0};
}

static double length_of(const Path *p) {
    return p->is_arc ? p->arc.radius * p->arc.sweep : vec_distance(p->points[0], p->points[1]);
}

static double distance_to(const Path *p, Vec at) {
    return vec_distance(at, path_nearest(p, 0, at));
}

// Where the whole lines or circles of two pieces cross.
static int crossings(const Path *p, const Path *q, Vec found[2]) {
    if (p->is_arc && !q->is_arc) return crossings(q, p, found);
    Vec from = p->points[0], along = vec_sub(p->points[1], from);
    if (!q->is_arc) {
        Vec other = vec_sub(q->points[1], q->points[0]);
        if (vec_cross(along, other) == 0) return 0;
        found[0] = vec_step(
            from, vec_cross(vec_sub(q->points[0], from), other) / vec_cross(along, other), along);
        return 1;
    }
    if (p->is_arc) { // two circles cross on their radical axis
        Vec apart = vec_sub(q->arc.center, p->arc.center);
        if (vec_dot(apart, apart) == 0) return 0;
        double excess = pow(p->arc.radius, 2) - pow(q->arc.radius, 2);
        from = vec_step(p->arc.center, (1 + excess / vec_dot(apart, apart)) / 2, apart);
        along = vec_perp(apart);
    }
    along = vec_scale(along, 1 / vec_length(along));
    Vec foot = vec_step(from, vec_dot(vec_sub(q->arc.center, from), along), along);
    double half2 = pow(q->arc.radius, 2) - pow(vec_distance(foot, q->arc.center), 2);
    if (!(half2 >= 0)) return 0;
    for (int k = 0; k < 2; k++) found[k] = vec_step(foot, (2 * k - 1) * sqrt(half2), along);
    return 2;
}

int seams_between(const Path *p, const Path *q, double touch, Portion parts[MOST_COMMON_PARTS]) {
    Vec at[MOST_COMMON_PARTS] = {p->points[0], p->points[1], q->points[0], q->points[1]};
    int candidates = 4 + crossings(p, q, at + 4), count = 0, found = 0;
    double places[MOST_COMMON_PARTS], snap = touch / length_of(p);
    for (int k = 0; k < candidates; k++) {
        if (!(distance_to(p, at[k]) <= touch && distance_to(q, at[k]) <= touch)) continue;
        double u = k < 2 ? k : path_place(p, 0, at[k]);
        u = u <= snap ? 0 : u >= 1 - snap ? 1 : u;
        int i = count++;
        for (; i > 0 && places[i - 1] > u; i--) places[i] = places[i - 1];
        places[i] = u;
    }
    for (int i = 0; i < count; i++) {
        if (i > 0 && distance_to(q, path_point(p, 0, (places[i - 1] + places[i]) / 2)) <= touch)
            parts[found - 1].to = places[i];
        else
            parts[found++] = (Portion){places[i], places[i]};
    }
    return found;
}

typedef struct {
    const World *world;
    const Wall *wall;
    Seams seams;
    bool needed; // some meeting is more than a joint
    int piece;
    Path own; // that piece alone
} Search;

// Another piece, in the frame of the wall that is being searched.
typedef struct {
    const Wall *wall;
    Path path;
    bool earlier, neighbour;
} Other;

static void note_end(Search *s, int end, const Other *o, double touch) {
    Vec at = s->own.points[end];
    if (s->own.closed || distance_to(&o->path, at) > touch) return;
    PieceEnd *own = &s->seams.pieces[s->piece].ends[end];
    bool covers = o->wall->thickness >= s->wall->thickness;
    int theirs = vec_distance(at, o->path.points[1]) < vec_distance(at, o->path.points[0]);
    if (o->path.closed || vec_distance(at, o->path.points[theirs]) > touch) {
        own->buried |= covers, own->hidden |= covers;
        return;
    }
    Vec outward = vec_scale(path_direction(&s->own, 0, at), end ? 1 : -1),
        onward = vec_scale(path_direction(&o->path, 0, at), theirs ? -1 : 1);
    bool straight = fabs(vec_cross(outward, onward)) < TOUCH * vec_dot(outward, onward);
    own->hidden |= covers && (o->earlier || straight);
    if (covers && vec_dot(outward, vec_sub(onward, own->onward)) >
                      (vec_dot(own->onward, own->onward) > 0 ? 0 : -1 + TOUCH))
        own->onward = onward;
}

static bool meet(Search *s, const Other *o) {
    double own = length_of(&s->own), other = length_of(&o->path),
           touch = TOUCH * lesser(own, other);
    if (s->wall->path.smooth) touch = greater(touch, CURVE_TOUCH * own);
    if (o->wall->path.smooth) touch = greater(touch, CURVE_TOUCH * other);
    Portion parts[MOST_COMMON_PARTS];
    int count = seams_between(&s->own, &o->path, touch, parts);
    for (int i = 0; i < count; i++) {
        s->needed |= !o->neighbour || parts[i].to > parts[i].from;
        if (o->earlier && !ARRAY_PUSH(s->seams.covered, parts[i])) return false;
    }
    for (int end = 0; count > 0 && end < 2; end++) note_end(s, end, o, touch);
    return true;
}

static int rank_of(const Wall *wall) { return wall->path.smooth ? 0 : wall->path.is_arc ? 1 : 2; }

static bool comes_before(const Wall *a, const Wall *b) {
    if (a->thickness != b->thickness) return a->thickness > b->thickness;
    return rank_of(a) != rank_of(b) ? rank_of(a) < rank_of(b) : a < b;
}

// `frame` leads from that of the other wall to that of the one being searched.
static bool meet_wall(Search *s, const Wall *other, Frame frame) {
    const Path *path = &other->path;
    Bounds near =
        frame_bounds_in(frame, bounds_grow(s->own.bounds, CURVE_TOUCH * length_of(&s->own)));
    if (path->smooth) near = bounds_grow(near, TOUCH * bounds_span(path->bounds));
    EACH_PIECE (piece, path, near) {
        int apart = abs(piece - s->piece);
        bool same = other == s->wall;
        if (same && apart == 0) continue;
        Vec ends[2];
        Other o = {other, path_part(path, piece, (Portion){0, 1}, frame, ends),
                   same ? piece < s->piece : comes_before(other, s->wall),
                   same && (apart == 1 || (path->closed && apart == path->pieces - 1))};
        if (!meet(s, &o)) return false;
    }
    return true;
}

// The last piece of an endless wall comes before the first of its next image.
static bool meet_own_images(Search *s) {
    const Path *path = &s->wall->path;
    Vec period = vec_sub(path->points[path->pieces], path->points[0]), ends[2];
    for (int end = 0; path->endless && end < 2; end++) {
        if (s->piece != (end ? path->pieces - 1 : 0)) continue;
        Frame image = {{1, 0}, vec_scale(period, end ? 1 : -1)};
        Path part = path_part(path, end ? 0 : path->pieces - 1, (Portion){0, 1}, image, ends);
        if (!meet(s, &(Other){s->wall, part, !end, true})) return false;
    }
    return true;
}

// The walls are taken where they were seated, which no round-off changes. Images count until the
// group turns.
static bool meet_group(Search *s) {
    const World *w = s->world;
    Frame own = wall_seat_frame(s->wall);
    Box box = w->box;
    if (s->wall->body.pose.angle != s->wall->seat.angle) box.periodic_x = box.periodic_y = false;
    Bounds near =
        bounds_grow(frame_bounds_out(own, s->own.bounds), CURVE_TOUCH * length_of(&s->own));
    for (const Wall *other = w->walls.at; other < w->walls.at + w->walls.count; other++) {
        if (other->group != s->wall->group || other == s->wall) continue;
        Frame seat = wall_seat_frame(other);
        Bounds whole = bounds_grow(other->path.bounds, TOUCH * bounds_span(other->path.bounds));
        EACH_IMAGE (walk, &box, frame_bounds_out(seat, whole), near) {
            Frame between = {vec_unturn(seat.turn, own.turn),
                             frame_in(own, vec_add(seat.shift, walk.shift))};
            if (!meet_wall(s, other, between)) return false;
        }
    }
    return true;
}

static int compare_spans(const void *first, const void *second) {
    const Portion *a = first, *b = second;
    return (a->from > b->from) - (a->from < b->from);
}

// Joins those of a piece's covered parts that overlap.
static void unite(Search *s, PieceSeams *piece) {
    size_t count = s->seams.covered.count - (size_t)piece->first;
    if (count == 0 || !s->seams.covered.at) return;
    Portion *parts = s->seams.covered.at + piece->first, *last = parts;
    qsort(parts, count, sizeof *parts, compare_spans);
    for (size_t i = 1; i < count; i++) {
        if (parts[i].from <= last->to + TOUCH)
            last->to = greater(last->to, parts[i].to);
        else
            *++last = parts[i];
    }
    if (s->own.closed && last > parts && parts->from == 0 && last->to == 1)
        parts->from = last--->from - 1;
    piece->count = (int)(last - parts) + 1;
    s->seams.covered.count = (size_t)piece->first + (size_t)piece->count;
}

// One that only advances along an axis cannot come back to itself, and nor can one that is convex.
static bool is_plain(const Path *path) {
    const Vec *p = path->points;
    Vec way = vec_sub(p[path->pieces], p[0]), last = vec_sub(p[1], p[0]);
    bool along_x = true, along_y = true, convex = true;
    double first_turn = 0;
    int reversals = 0;
    for (int i = 0; i < path->pieces && (along_x || along_y || convex); i++) {
        Vec piece = vec_sub(p[i + 1], p[i]);
        double turn = vec_cross(last, piece);
        if (first_turn == 0) first_turn = turn;
        along_x &= piece.x * way.x > 0, along_y &= piece.y * way.y > 0;
        reversals += (piece.x > 0) != (last.x > 0);
        convex &=
            path->closed && turn * first_turn >= 0 && vec_dot(last, piece) >= 0 && reversals <= 2;
        last = piece;
    }
    return path->is_arc || along_x || along_y || convex;
}

static void find_for(const World *w, Wall *wall) {
    const Path *path = &wall->path;
    seams_free(&wall->seams);
    if (!wall->group && ((wall->curve && wall->curve->moves) || is_plain(path))) return;
    Search s = {w, wall, .seams = {.pieces = calloc((size_t)path->pieces, sizeof(PieceSeams))}};
    bool ok = s.seams.pieces != NULL;
    for (; ok && s.piece < path->pieces; s.piece++) {
        Vec ends[2];
        s.own = path_part(path, s.piece, (Portion){0, 1}, NO_FRAME, ends);
        s.seams.pieces[s.piece].first = (int)s.seams.covered.count;
        ok = meet_wall(&s, wall, NO_FRAME) && meet_own_images(&s) &&
             (!wall->group || meet_group(&s));
        if (ok) unite(&s, &s.seams.pieces[s.piece]);
    }
    if (ok && s.needed)
        wall->seams = s.seams;
    else
        seams_free(&s.seams);
    wall->seams.lost = !ok;
}

void seams_find(World *w, int wall) {
    int group = w->walls.at[wall].group;
    if (!group) find_for(w, &w->walls.at[wall]);
    for (size_t i = 0; group && i < w->walls.count; i++) {
        if (w->walls.at[i].group == group) find_for(w, &w->walls.at[i]);
    }
}
