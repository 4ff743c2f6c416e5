#include "model/wall.h"

double wall_length(const Wall *wall) {
    const Path *path = &wall->path;
    if (path->is_arc) return path->arc.radius * path->arc.sweep;
    double length = 0;
    for (int i = 0; i < path->pieces; i++)
        length += vec_distance(path->points[i], path->points[i + 1]);
    return length;
}

double wall_spread2(const Wall *wall, Vec about) {
    const Path *path = &wall->path;
    if (path->is_arc) return pow(hypot(path->arc.radius, vec_distance(path->arc.center, about)), 2);
    double moment = 0;
    for (int i = 0; i < path->pieces; i++) {
        Vec a = vec_sub(path->points[i], about), b = vec_sub(path->points[i + 1], about);
        moment += vec_distance(a, b) * (vec_dot(a, a) + vec_dot(a, b) + vec_dot(b, b)) / 3;
    }
    return moment / wall_length(wall);
}

static bool check_length(const Wall *wall, Bounds bounds, const Box *box, Error *err) {
    return box_admits(box, bounds) ||
           FAIL(err, "%s is longer than %d periods of the box", wall->body.label, MAX_PERIODS);
}

static bool check_solid(const Wall *wall, const Path *path, Error *err) {
    return !wall->solid || path->closed ||
           FAIL(err,
                "%s is solid, so it must be closed: a full circle, or points with closed = true",
                wall->body.label);
}

bool wall_init(Wall *wall, const PathDef *def, double time, const Box *box, Error *err) {
    const char *label = wall->body.label;
    if (wall->curve ? !curve_sample(wall->curve, time, &wall->path, label, err) ||
                          !(path_plant_tree(&wall->path) || FAIL_MEMORY(err))
                    : !path_init(&wall->path, def, label, err))
        return false;
    wall->frame = body_frame(&wall->body, NO_POSE);
    wall->body.gyration = sqrt(wall_spread2(wall, wall->body.pivot));
    path_fit_box(&wall->path, wall->frame.turn, box);
    return check_solid(wall, &wall->path, err) && check_length(wall, wall_bounds(wall), box, err);
}

void wall_free(Wall *wall) {
    path_free(&wall->path);
    curve_free(wall->curve);
    seams_free(&wall->seams);
    wall->curve = NULL;
}

// The greatest distance between like points of two paths, but for their last.
static double furthest_apart(const Path *a, const Path *b) {
    double most = 0;
    for (int i = 0; i < a->pieces; i++) {
        Vec apart = vec_sub(a->points[i], b->points[i]);
        most = greater(vec_dot(apart, apart), most);
    }
    return sqrt(most);
}

static void aim_arc(const Path *now, Move *move, double per_time) {
    Circle a = now->arc, b = move->path.arc;
    Circle by = {vec_sub(b.center, a.center), b.radius - a.radius, b.start - a.start,
                 b.sweep - a.sweep};
    double turned =
        now->closed && move->path.closed ? 0 : greater(fabs(by.start), fabs(by.start + by.sweep));
    move->morph = vec_length(by.center) + fabs(by.radius) + turned * greater(a.radius, b.radius);
    move->path.arc_rate = (Circle){vec_scale(by.center, per_time), by.radius * per_time,
                                   by.start * per_time, by.sweep * per_time};
    move->path.moving = per_time > 0 && (move->morph > 0 || by.start != 0);
}

static void aim_polyline(const Path *now, Move *move, double per_time) {
    Path *next = &move->path;
    double most = 0;
    for (int i = 0; i <= next->pieces; i++) {
        most = greater(vec_dot(next->rates[i], next->rates[i]), most);
        next->rates[i] = vec_scale(next->rates[i], per_time);
    }
    move->morph = sqrt(most);
    next->moving = per_time > 0 && most > 0;
    move->renumbered = now->pieces != next->pieces ||
                       furthest_apart(now, next) > move->morph + 1e-12 * bounds_span(now->bounds);
}

static bool check_aim(const Wall *wall, Move *move, Error *err) {
    if (check_solid(wall, &move->path, err)) return true;
    move_drop_shape(move);
    return false;
}

bool wall_aim_shape(const Wall *wall, Move *move, const PathDef *def, double dt, Error *err) {
    const Path *now = &wall->path;
    move_drop_shape(move);
    if (def->point_count != now->given_count)
        return FAIL(err, "%s must keep its %d points when it is reshaped, not have %d",
                    wall->body.label, now->given_count, def->point_count);
    PathDef next = *def;
    next.fillet = now->fillet, next.jointed = true, next.earlier = now->given;
    if (!path_init(&move->path, &next, wall->body.label, err)) return false;
    (now->is_arc ? aim_arc : aim_polyline)(now, move, dt > 0 ? 1 / dt : 0);
    return check_aim(wall, move, err);
}

bool wall_aim_curve(const Wall *wall, Move *move, const Curve *curve, double time, Error *err) {
    const Path *now = &wall->path;
    Path *next = &move->path;
    move_drop_shape(move);
    if (!curve_sample(curve, time, next, wall->body.label, err)) return false;
    move->renumbered = next->pieces != now->pieces;
    // Either one may have a piece that closes it.
    if (curve->pieces == wall->curve->pieces)
        move->morph = greater(
            next->pieces < now->pieces ? furthest_apart(next, now) : furthest_apart(now, next),
            vec_distance(now->points[curve->pieces], next->points[curve->pieces]));
    if (!move->renumbered || path_plant_tree(next)) return check_aim(wall, move, err);
    move_drop_shape(move);
    return FAIL_MEMORY(err);
}

// The sides lean with the shear. The wall keeps its pivot at its middle, and is carried with that.
bool wall_aim_at_box(const Wall *wall, Move *move, const Box *box, Error *err) {
    Vec across = {box->size.x / 2, 0}, up = {box->shear * box->size.y / 2, box->size.y / 2};
    bool upright = wall->side == SIDE_LEFT || wall->side == SIDE_RIGHT;
    double outward = wall->side == SIDE_LEFT || wall->side == SIDE_BOTTOM ? -1 : 1;
    Vec half = upright ? up : across, pivot = wall->body.pivot;
    move->offset = vec_sub(vec_step(box_center(box), outward, upright ? across : up), pivot);
    Vec ends[2] = {vec_sub(pivot, half), vec_add(pivot, half)};
    return wall_aim_shape(wall, move, &(PathDef){.points = ends, .point_count = 2}, 0, err);
}

double wall_arm(const Wall *wall) {
    const Path *path = &wall->path;
    if (path->is_arc && path->closed) return vec_distance(path->arc.center, wall->body.pivot);
    return bounds_reach(path->bounds, wall->body.pivot);
}

double wall_travel(const Wall *wall, const Move *move) {
    Pose change = move_change(&wall->body, move);
    double morph = move->morph, travel = vec_length(change.shift) + morph;
    return change.angle == 0 ? travel : travel + fabs(change.angle) * (wall_arm(wall) + morph);
}

bool wall_check_move(const Wall *wall, const Move *move, const Box *box, Error *err) {
    if (!box->periodic_x && !box->periodic_y) return true;
    Bounds b = (move->path.points ? &move->path : &wall->path)->bounds;
    Vec turn =
        move->pose.angle == wall->body.pose.angle ? wall->frame.turn : vec_polar(move->pose.angle);
    return check_length(wall, bounds_turned(b, turn, (Vec){0, 0}), box, err);
}

bool wall_accept(Wall *wall, Move *move, const Box *box) {
    Path *path = &wall->path;
    bool renumbered = move->renumbered, was_endless = path->endless;
    if (move->path.points) {
        if (!move->path.tree) path_take_tree(&move->path, path, move->morph);
        if (move->morph > 0 || renumbered)
            wall->morphed = nextafter(wall->morphed + move->morph, INFINITY);
        path_free(path);
        *path = move->path;
        move->path = (Path){0};
        move_drop_shape(move);
    }
    wall->body.pose = move->pose;
    wall->body.offset = move->offset;
    wall->frame = body_frame(&wall->body, NO_POSE);
    path_fit_box(path, wall->frame.turn, box);
    return renumbered || path->endless != was_endless;
}

Vec wall_morph_velocity(const Wall *wall, int piece, Vec at) {
    return vec_turn(path_velocity(&wall->path, piece, at), wall->frame.turn);
}

Vec wall_own_velocity(const Wall *wall, int piece, Vec at) {
    Vec v = wall_morph_velocity(wall, piece, at);
    if (wall->surface_speed == 0) return v;
    return vec_step(v, wall->surface_speed,
                    vec_turn(path_direction(&wall->path, piece, at), wall->frame.turn));
}

Vec wall_velocity(const Wall *wall, int piece, Vec at) {
    Vec rigid =
        velocity_at(wall->body.velocity, vec_turn(vec_sub(at, wall->body.pivot), wall->frame.turn));
    return wall_is_rigid(wall) ? rigid : vec_add(rigid, wall_own_velocity(wall, piece, at));
}
