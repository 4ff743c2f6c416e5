#include "model/fillet.h"

#include <stdlib.h>

static const double LARGEST_TURN = PI / 18; // from one segment to the next
static const double ROUND_OFF = 1e-9;

typedef struct {
    int number; // among the given points
    Vec at, in; // `in` is the direction in which the wall arrives
    double turn, cut;
} Corner;

typedef ARRAY(Corner) Corners;

static Corner corner_at(const Vec *points, int count, int i, bool closed, double radius) {
    Corner c = {i, points[i], {0, 0}, 0, 0};
    if (!closed && (i == 0 || i == count - 1)) return c;
    Vec in = vec_sub(c.at, points[(i + count - 1) % count]),
        out = vec_sub(points[(i + 1) % count], c.at);
    c.in = vec_scale(in, 1 / vec_length(in));
    c.turn = atan2(vec_cross(in, out), vec_dot(in, out));
    c.cut = radius * tan(fabs(c.turn) / 2);
    return c;
}

// The point a part of the way round a corner.
static Vec point_on(const Corner *c, double radius, double part) {
    double angle = fabs(c->turn) * part;
    Vec local = {radius * sin(angle) - c->cut, copysign(radius * (1 - cos(angle)), c->turn)};
    return vec_add(c->at, vec_turn(local, c->in));
}

// The ends count as corners, but straight joints do not.
static bool find_corners(const PathDef *def, int count, bool closed, Corners *corners,
                         const char *label, Error *err) {
    for (int i = 0; i < count; i++) {
        if ((closed || i + 1 < count) &&
            vec_distance(def->points[i], def->points[(i + 1) % count]) == 0)
            return FAIL(err, "point %d of %s coincides with the next", i + 1, label);
        Corner c = corner_at(def->points, count, i, closed, def->fillet);
        bool is_end = !closed && (i == 0 || i == count - 1);
        if ((is_end || fabs(c.turn) > ROUND_OFF) && !ARRAY_PUSH(*corners, c))
            return FAIL_MEMORY(err);
    }
    return true;
}

static bool round_corners(const PathDef *def, int count, const Corners *corners, Rounded *out,
                          const char *label, Error *err) {
    double apart = 0;
    for (size_t i = 0; i < corners->count; i++) {
        const Corner *c = &corners->at[i], *before = &corners->at[(i ? i : corners->count) - 1];
        double side = vec_distance(before->at, c->at), cuts = before->cut + c->cut;
        if ((i > 0 || out->closed) && cuts > side * (1 + ROUND_OFF))
            return FAIL(err,
                        "a fillet of %g does not fit between points %d and %d of %s; it can be at "
                        "most %.4g there",
                        def->fillet, before->number + 1, c->number + 1, label,
                        def->fillet * side / cuts);
        apart = greater(apart, 2 * ROUND_OFF * side);
        Corner was =
            def->earlier ? corner_at(def->earlier, count, c->number, out->closed, def->fillet) : *c;
        int pieces = (int)ceil(fabs(c->turn) / LARGEST_TURN * (1 - ROUND_OFF));
        for (int k = 0; k <= pieces; k++) {
            double part = pieces > 0 ? (double)k / pieces : 0;
            Vec p = point_on(c, def->fillet, part);
            size_t last = out->points.count - 1;
            if (out->points.count > 0 && vec_distance(p, out->points.at[last]) <= apart) continue;
            if (out->points.count == MAX_WALL_POINTS)
                return FAIL(err, "with its fillets, %s has over %d points", label, MAX_WALL_POINTS);
            if (!ARRAY_PUSH(out->points, p) ||
                (def->earlier && !ARRAY_PUSH(out->earlier, point_on(&was, def->fillet, part))))
                return FAIL_MEMORY(err);
        }
    }
    if (out->closed && out->points.count > 1 &&
        vec_distance(out->points.at[0], out->points.at[out->points.count - 1]) <= apart)
        out->points.count--;
    return true;
}

bool fillet_round(const PathDef *def, Rounded *out, const char *label, Error *err) {
    bool repeats = vec_distance(def->points[0], def->points[def->point_count - 1]) == 0;
    int count = def->point_count - repeats;
    Corners corners = {0};
    *out = (Rounded){.closed = def->closed || repeats};
    bool ok = find_corners(def, count, out->closed, &corners, label, err) &&
              round_corners(def, count, &corners, out, label, err);
    free(corners.at);
    return ok;
}
