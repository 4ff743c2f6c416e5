#include "model/wall.h"

static double gyration_about(const Path *path, Vec pivot) {
    if (path->is_arc) return hypot(path->arc.radius, vec_distance(path->arc.center, pivot));
    double length = 0, moment = 0;
    for (int i = 0; i < path->pieces; i++) {
        Vec a = vec_sub(path->points[i], pivot), b = vec_sub(path->points[i + 1], pivot);
        length += vec_distance(a, b);
        moment += vec_distance(a, b) * (vec_dot(a, a) + vec_dot(a, b) + vec_dot(b, b)) / 3;
    }
    return sqrt(moment / length);
}

static bool check_length(const Wall *wall, Bounds bounds, const Box *box, Error *err) {
    return box_admits(box, bounds) ||
           FAIL(err, "%s is longer than %d periods of the box", wall->body.label, MAX_PERIODS);
}

bool wall_init(Wall *wall, const PathDef *def, const Box *box, Error *err) {
    if (!path_init(&wall->path, def, wall->body.label, err)) return false;
    wall->frame = body_frame(&wall->body, 0);
    wall->body.gyration = gyration_about(&wall->path, wall->body.pivot);
    path_fit_box(&wall->path, wall->frame.turn, box);
    return check_length(wall, wall_bounds(wall), box, err);
}

void wall_free(Wall *wall) {
    path_free(&wall->path);
    path_free(&wall->next_path);
}

bool wall_aim_shape(Wall *wall, const PathDef *def, Error *err) {
    path_free(&wall->next_path);
    if (def->point_count != wall->path.given_count)
        return FAIL(err, "%s must keep its %d points when it is reshaped, not have %d",
                    wall->body.label, wall->path.given_count, def->point_count);
    return path_init(&wall->next_path, def, wall->body.label, err);
}

// The sides lean with the shear. The wall keeps its pivot at its middle, and is carried with that.
bool wall_aim_at_box(Wall *wall, const Box *box, Error *err) {
    Vec across = {box->size.x / 2, 0}, up = {box->shear * box->size.y / 2, box->size.y / 2};
    bool upright = wall->side == SIDE_LEFT || wall->side == SIDE_RIGHT;
    double outward = wall->side == SIDE_LEFT || wall->side == SIDE_BOTTOM ? -1 : 1;
    Vec half = upright ? up : across, pivot = wall->body.pivot;
    wall->body.next_offset =
        vec_sub(vec_step(box_center(box), outward, upright ? across : up), pivot);
    Vec ends[2] = {vec_sub(pivot, half), vec_add(pivot, half)};
    return wall_aim_shape(wall, &(PathDef){.points = ends, .point_count = 2}, err);
}

double wall_morph(const Wall *wall) {
    const Path *now = &wall->path, *next = &wall->next_path;
    if (!next->points) return 0;
    double most = 0;
    for (int i = 0; i < now->given_count; i++)
        most = greater(most, vec_distance(now->given[i], next->given[i]));
    if (!now->is_arc) return most;
    Circle a = now->arc, b = next->arc;
    double turned =
        now->closed && next->closed
            ? 0
            : greater(fabs(b.start - a.start), fabs(b.start + b.sweep - a.start - a.sweep));
    return vec_distance(a.center, b.center) + fabs(b.radius - a.radius) +
           turned * greater(a.radius, b.radius);
}

double wall_arm(const Wall *wall) {
    const Path *path = &wall->path;
    if (path->is_arc && path->closed) return vec_distance(path->arc.center, wall->body.pivot);
    return bounds_reach(path->tree[1], wall->body.pivot);
}

double wall_travel(const Wall *wall) {
    Pose move = body_move(&wall->body);
    double morph = wall_morph(wall), travel = vec_length(move.shift) + morph;
    return move.angle == 0 ? travel : travel + fabs(move.angle) * (wall_arm(wall) + morph);
}

bool wall_check_move(const Wall *wall, const Box *box, Error *err) {
    if (!box->periodic_x && !box->periodic_y) return true;
    Bounds b = (wall->next_path.points ? &wall->next_path : &wall->path)->tree[1];
    Vec turn = wall->body.next.angle == wall->body.pose.angle ? wall->frame.turn
                                                              : vec_polar(wall->body.next.angle);
    return check_length(wall, bounds_turned(b, turn, (Vec){0, 0}), box, err);
}

static bool kept_every_joint(const Path *p) {
    return p->is_arc || p->pieces == p->given_count - !p->closed;
}

bool wall_accept(Wall *wall, const Box *box) {
    Path *path = &wall->path;
    bool renumbered = false, was_endless = path->endless;
    if (wall->next_path.points) {
        renumbered = !kept_every_joint(path) || !kept_every_joint(&wall->next_path) ||
                     path->pieces != wall->next_path.pieces;
        path_free(path);
        *path = wall->next_path;
        wall->next_path = (Path){0};
    }
    wall->body.pose = wall->body.next;
    wall->body.offset = wall->body.next_offset;
    wall->frame = body_frame(&wall->body, 0);
    path_fit_box(path, wall->frame.turn, box);
    return renumbered || path->endless != was_endless;
}
