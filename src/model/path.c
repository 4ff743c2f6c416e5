#include "model/path.h"

#include <stdlib.h>
#include <string.h>

#include "model/cuts.h"
#include "model/fillet.h"

static const double TOLERANCE = 1e-9; // relative: for directions that agree and ends that meet

static bool goes_straight(Vec in, Vec out) {
    return fabs(vec_cross(in, out)) < TOLERANCE * vec_dot(in, out);
}

static bool is_corner(Vec before, Vec here, Vec after) {
    return !goes_straight(vec_sub(here, before), vec_sub(after, here));
}

static bool same_point(Vec a, Vec b, double span) {
    return vec_dot(vec_sub(a, b), vec_sub(a, b)) <= 1e-24 * span * span;
}

// Fills path->points, which has room for one point more than were given.
static bool trace_polyline(Path *path, const PathDef *def, const char *label, Error *err) {
    const Vec *given = def->points;
    Bounds bounds = bounds_empty();
    for (int i = 0; i < def->point_count; i++) bounds = bounds_with(bounds, given[i]);
    double span = bounds_span(bounds);
    if (!(span > 1e-60)) return FAIL(err, "%s has no length; give it two different points", label);

    Vec *p = path->points;
    int count = 0;
    for (int i = 0; i < def->point_count + def->closed; i++) {
        Vec next = given[i == def->point_count ? 0 : i];
        if (count > 0 && same_point(p[count - 1], next, span)) {
            if (i == def->point_count) break;
            return FAIL(err, "points %d and %d of %s coincide", i, i + 1, label);
        }
        if (count >= 2 && !def->jointed && !is_corner(p[count - 2], p[count - 1], next)) count--;
        p[count++] = next;
    }
    path->closed = count > 2 && same_point(p[0], p[count - 1], span);
    if (path->closed && count < 4)
        return FAIL(err, "%s is closed, so it needs three points that are not in line", label);
    if (path->closed && !def->jointed && !is_corner(p[count - 2], p[0], p[1]))
        p[0] = p[--count - 1];
    if (path->closed) p[count - 1] = p[0];
    path->pieces = count - 1;
    for (int i = 0; def->earlier && i < count; i++)
        path->rates[i] = vec_sub(p[i], def->earlier[path->closed && i == count - 1 ? 0 : i]);
    return true;
}

static void trace_arc(Path *path, Circle arc) {
    path->is_arc = true;
    path->closed = arc.sweep >= 2 * PI * (1 - TOLERANCE);
    path->arc = arc;
    path->pieces = 1;
    path->points[0] = vec_step(arc.center, arc.radius, vec_polar(arc.start));
    path->points[1] = vec_step(arc.center, arc.radius, vec_polar(arc.start + arc.sweep));
}

static Bounds piece_bounds(const Path *path, int piece) {
    Bounds b = bounds_of(path->points[piece], path->points[piece + 1]);
    static const Vec compass[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (int k = 0; path->is_arc && k < 4; k++) {
        if (path_arc_covers(path, compass[k]))
            b = bounds_with(b, vec_step(path->arc.center, path->arc.radius, compass[k]));
    }
    return b;
}

static void fill_branches(Path *path) {
    for (size_t i = (size_t)path->leaves - 1; i >= 1; i--)
        path->tree[i] = bounds_join(path->tree[2 * i], path->tree[2 * i + 1]);
    path->drift = 0;
}

static void fill_leaves(Path *path) {
    for (int i = 0; i < path->leaves; i++)
        path->tree[path->leaves + i] = i < path->pieces ? piece_bounds(path, i) : bounds_empty();
}

bool path_plant_tree(Path *path) {
    for (path->leaves = 1; path->leaves < path->pieces;) path->leaves *= 2;
    path->tree = malloc(2 * (size_t)path->leaves * sizeof(Bounds));
    if (!path->tree) return false;
    fill_leaves(path);
    if (path->closed && !path->smooth &&
        !cuts_hide(path->points, path->pieces, path->tree + path->leaves))
        return false;
    fill_branches(path);
    path->bounds = path->tree[1];
    return true;
}

void path_take_tree(Path *path, Path *from, double moved) {
    path->tree = from->tree, path->leaves = from->leaves, path->drift = from->drift + moved;
    from->tree = NULL;
    if (path->drift * path->pieces <= bounds_span(path->bounds)) return;
    fill_leaves(path);
    fill_branches(path);
}

// `traced` is the definition with its corners rounded.
static bool trace(Path *path, const PathDef *def, const PathDef *traced, const char *label,
                  Error *err) {
    size_t room = (size_t)traced->point_count + 2, given = (size_t)def->point_count;
    *path = (Path){.points = malloc((room + given) * sizeof(Vec)),
                   .given_count = def->point_count,
                   .fillet = def->fillet,
                   .jointed = def->jointed,
                   .rates = def->jointed && def->points ? calloc(room, sizeof(Vec)) : NULL};
    if (!path->points || (def->jointed && def->points && !path->rates)) return FAIL_MEMORY(err);
    path->given = path->points + room;
    if (def->points)
        memcpy(path->given, def->points, given * sizeof(Vec));
    else
        trace_arc(path, def->arc);
    if (def->points && !trace_polyline(path, traced, label, err)) return false;
    path->last = path->points[path->pieces];
    return path_plant_tree(path) || FAIL_MEMORY(err);
}

bool path_init(Path *path, const PathDef *def, const char *label, Error *err) {
    *path = (Path){0};
    PathDef traced = *def;
    Rounded rounded = {0};
    bool ok = true;
    if (def->fillet > 0 && def->point_count > 2) {
        ok = fillet_round(def, &rounded, label, err);
        traced.points = rounded.points.at, traced.point_count = (int)rounded.points.count;
        traced.earlier = rounded.earlier.at, traced.closed = rounded.closed;
    }
    ok = ok && trace(path, def, &traced, label, err);
    free(rounded.points.at);
    free(rounded.earlier.at);
    if (!ok) path_free(path);
    return ok;
}

bool path_copy(Path *to, const Path *from) {
    size_t count = (size_t)from->pieces + 1, given = (size_t)from->given_count,
           tree = 2 * (size_t)from->leaves * sizeof(Bounds);
    *to = *from;
    to->points = malloc((count + given) * sizeof(Vec));
    to->rates = from->rates ? malloc(count * sizeof(Vec)) : NULL;
    to->tree = malloc(tree);
    if (!to->points || !to->tree || (from->rates && !to->rates)) {
        path_free(to);
        return false;
    }
    to->given = to->points + count;
    memcpy(to->points, from->points, count * sizeof(Vec));
    if (given > 0) memcpy(to->given, from->given, given * sizeof(Vec));
    if (from->rates) memcpy(to->rates, from->rates, count * sizeof(Vec));
    memcpy(to->tree, from->tree, tree);
    return true;
}

void path_free(Path *path) {
    free(path->points);
    free(path->rates);
    free(path->tree);
    *path = (Path){0};
}

Path path_part(const Path *path, int piece, Portion span, Frame frame, Vec ends[2]) {
    Path part = {.points = ends, .pieces = 1};
    if (path->is_arc) {
        Circle arc = path->arc;
        double start = arc.start + span.from * arc.sweep + atan2(frame.turn.y, frame.turn.x);
        trace_arc(&part, (Circle){frame_out(frame, arc.center), arc.radius, start,
                                  (span.to - span.from) * arc.sweep});
    } else {
        ends[0] = frame_out(frame, path_point(path, piece, span.from));
        ends[1] = frame_out(frame, path_point(path, piece, span.to));
    }
    part.bounds = piece_bounds(&part, 0);
    return part;
}

// The period that a wall with this reach from start to end spans, or a zero vector. A straight
// wall along an axis may be longer than its period.
static Vec spanned_period(const Box *box, Vec reach, bool straight) {
    Image image = {0, 0};
    double error = TOLERANCE * vec_length(reach);
    if (box->periodic_y) image.y = round(reach.y / box->size.y);
    if (box->periodic_x) image.x = round((reach.x - box_shift(box, image).x) / box->size.x);
    Vec period = box_shift(box, image);
    if (straight && box->periodic_x && fabs(reach.y) <= error && fabs(reach.x) >= box->size.x)
        return (Vec){copysign(box->size.x, reach.x), 0};
    if (straight && box->periodic_y && box->shear == 0 && fabs(reach.x) <= error &&
        fabs(reach.y) >= box->size.y)
        return (Vec){0, copysign(box->size.y, reach.y)};
    return vec_distance(period, reach) <= error ? period : (Vec){0, 0};
}

void path_fit_box(Path *path, Vec turn, const Box *box) {
    if (path->is_arc || path->closed) return;
    Vec *p = path->points;
    int end = path->pieces;
    Vec period = spanned_period(box, vec_turn(vec_sub(path->last, p[0]), turn), end == 1);
    path->endless = period.x != 0 || period.y != 0;
    p[end] = path->endless ? vec_add(p[0], vec_unturn(period, turn)) : path->last;
    path->straight_seam =
        path->endless && goes_straight(vec_sub(p[end], p[end - 1]), vec_sub(p[1], p[0]));
    if (end == 1) path->bounds = path->tree[1] = piece_bounds(path, 0);
}

int path_next_piece(const Path *path, Bounds local, int from) {
    if (from >= path->pieces) return -1;
    local = bounds_grow(local, path->drift);
    int node = from == 0 ? 1 : path->leaves + from;
    for (;;) {
        if (bounds_overlap(path->tree[node], local)) {
            if (node >= path->leaves) return node - path->leaves;
            node *= 2;
            continue;
        }
        while (node % 2 == 1) node /= 2; // climb out of finished subtrees, then go right
        if (node == 0) return -1;
        node++;
    }
}

bool path_arc_covers(const Path *path, Vec outward) {
    if (path->closed) return true;
    Vec first = vec_sub(path->points[0], path->arc.center),
        last = vec_sub(path->points[1], path->arc.center);
    bool after_start = vec_cross(first, outward) >= 0, before_end = vec_cross(outward, last) >= 0;
    return path->arc.sweep > PI ? after_start || before_end : after_start && before_end;
}

Vec path_nearest(const Path *path, int piece, Vec p) {
    Vec a = path->points[piece], b = path->points[piece + 1];
    if (!path->is_arc) return vec_mix(a, b, segment_nearest(p, a, b));
    Vec outward = vec_sub(p, path->arc.center);
    double distance = vec_length(outward);
    if (distance > 0 && path_arc_covers(path, outward))
        return vec_step(path->arc.center, path->arc.radius / distance, outward);
    return vec_distance(p, a) <= vec_distance(p, b) ? a : b;
}

// The search widens until it holds the nearest piece that it has found.
int path_nearest_piece(const Path *path, Vec p) {
    int nearest = 0;
    double least = INFINITY, reach = bounds_span(path->bounds) / path->pieces / 2;
    while (least > reach && (reach *= 2) < INFINITY) {
        least = INFINITY;
        EACH_PIECE (piece, path, bounds_grow(bounds_of(p, p), reach)) {
            double distance = vec_distance(p, path_nearest(path, piece, p));
            if (distance < least) least = distance, nearest = piece;
        }
    }
    return nearest;
}

double path_place(const Path *path, int piece, Vec p) {
    if (!path->is_arc) return segment_nearest(p, path->points[piece], path->points[piece + 1]);
    Vec middle =
        vec_unturn(vec_sub(p, path->arc.center), vec_polar(path->arc.start + path->arc.sweep / 2));
    return clamp(0.5 + atan2(middle.y, middle.x) / path->arc.sweep, 0, 1);
}

Vec path_point(const Path *path, int piece, double place) {
    if (path->is_arc)
        return vec_step(path->arc.center, path->arc.radius,
                        vec_polar(path->arc.start + place * path->arc.sweep));
    return place == 1 ? path->points[piece + 1]
                      : vec_mix(path->points[piece], path->points[piece + 1], place);
}

Vec path_direction(const Path *path, int piece, Vec p) {
    Vec along = path->is_arc ? vec_perp(vec_sub(p, path->arc.center))
                             : vec_sub(path->points[piece + 1], path->points[piece]);
    double length = vec_length(along);
    return length > 0 ? vec_scale(along, 1 / length) : along;
}

Vec path_velocity(const Path *path, int piece, Vec p) {
    if (!path->moving) return (Vec){0, 0};
    double place = path_place(path, piece, p);
    if (!path->is_arc) return vec_mix(path->rates[piece], path->rates[piece + 1], place);
    Circle arc = path->arc, rate = path->arc_rate;
    Vec polar = {rate.radius, arc.radius * (rate.start + place * rate.sweep)};
    return vec_add(rate.center, vec_turn(polar, vec_polar(arc.start + place * arc.sweep)));
}

double path_spin(const Path *path, int piece, Vec p) {
    if (!path->moving) return 0;
    if (path->is_arc) return path->arc_rate.start + path_place(path, 0, p) * path->arc_rate.sweep;
    Vec own = vec_sub(path->points[piece + 1], path->points[piece]);
    return vec_cross(own, vec_sub(path->rates[piece + 1], path->rates[piece])) / vec_dot(own, own);
}

bool path_has_corner(const Path *path, int point) {
    const Vec *p = path->points;
    if (point > 0 && point < path->pieces) return is_corner(p[point - 1], p[point], p[point + 1]);
    return path->closed ? is_corner(p[path->pieces - 1], p[0], p[1]) : !path->straight_seam;
}

bool path_encloses(const Path *path, Vec p) {
    if (!path->closed) return false;
    if (path->is_arc) return vec_distance(p, path->arc.center) < path->arc.radius;
    bool inside = false;
    Bounds ray = {p, {INFINITY, p.y}};
    EACH_PIECE (piece, path, ray)
        inside ^= segment_passes_right_of(p, path->points[piece], path->points[piece + 1]);
    return inside;
}

static bool crosses_arc(const Path *path, Vec a, Vec b) {
    Vec e = vec_sub(b, a), from = vec_sub(a, path->arc.center);
    double length2 = vec_dot(e, e), foot = -vec_dot(from, e) / length2;
    double height = vec_length(vec_step(from, foot, e)), radius = path->arc.radius;
    if (!(height <= radius)) return false;
    double half_chord = sqrt((radius - height) * (radius + height) / length2);
    for (int side = -1; side <= 1; side += 2) {
        double t = foot + side * half_chord;
        if (t >= 0 && t <= 1 && path_arc_covers(path, vec_step(from, t, e))) return true;
    }
    return false;
}

double path_distance(const Path *path, int piece, Vec a, Vec b) {
    Vec start = path->points[piece], end = path->points[piece + 1];
    if (!path->is_arc) return segments_distance(a, b, start, end);
    if (crosses_arc(path, a, b)) return 0;
    Vec candidates[3] = {a, b, vec_mix(a, b, segment_nearest(path->arc.center, a, b))};
    double least = lesser(segment_distance(start, a, b), segment_distance(end, a, b));
    for (int k = 0; k < 3; k++)
        least = lesser(least, vec_distance(candidates[k], path_nearest(path, 0, candidates[k])));
    return least;
}
