#include "model/group.h"

#include <stdio.h>
#include <string.h>

// A vertex counts for one, and so does each piece of wall as long as an edge of the group's cells.
static double weight_of(const World *w, const Members *m, const Wall *wall) {
    return wall_length(wall) / (m->cell_count > 0 ? cell_mean_edge(world_cell(w, m->cells[0])) : 1);
}

static void find_center(const World *w, const Members *m, Body *group) {
    double weight = 0;
    for (int k = 0; k < m->cell_count; k++) {
        Ring ring = world_ring(w, world_cell(w, m->cells[k]));
        weight += ring.n;
        group->pivot = vec_mix(group->pivot, ring_mean(&ring), ring.n / weight);
    }
    for (int k = 0; k < m->wall_count; k++) {
        const Wall *wall = world_wall(w, m->walls[k]);
        double own = weight_of(w, m, wall);
        group->pivot = vec_mix(group->pivot, body_pivot(&wall->body), own / (weight += own));
    }
}

static double gyration_of(const World *w, const Members *m, Vec pivot) {
    double weight = 0, moment = 0;
    for (int k = 0; k < m->cell_count; k++) {
        Ring ring = world_ring(w, world_cell(w, m->cells[k]));
        weight += ring.n;
        for (int i = 0; i < ring.n; i++)
            moment += pow(vec_distance(ring_point(&ring, i), pivot), 2);
    }
    for (int k = 0; k < m->wall_count; k++) {
        const Wall *wall = world_wall(w, m->walls[k]);
        weight += weight_of(w, m, wall);
        moment += weight_of(w, m, wall) * wall_spread2(wall, frame_in(wall->frame, pivot));
    }
    return sqrt(moment / weight);
}

static bool check_members(const World *w, const Members *m, Error *err) {
    for (int k = 0; k < m->cell_count; k++) {
        const Cell *cell = world_cell(w, m->cells[k]);
        if (!cell || cell->group)
            return FAIL(err, "cell %d %s", m->cells[k],
                        cell ? "is already in a group or being moved" : "has been removed");
    }
    for (int k = 0; k < m->wall_count; k++) {
        const Wall *wall = world_wall(w, m->walls[k]);
        if (!wall) return FAIL(err, "wall %d has been removed", m->walls[k]);
        const Body *b = &wall->body;
        if (wall->group) return FAIL(err, "%s is already in a group", b->label);
        if (b->load.slides || b->load.turns)
            return FAIL(err, "%s has a load of its own; drop that first, with set_load(nil)",
                        b->label);
    }
    return true;
}

// A wall in a group no longer follows the box.
Body *group_add(World *w, const Members *m, const char *label, Error *err) {
    if (!check_members(w, m, err)) return NULL;
    Body body = {.id = w->last_group_id + 1};
    (void)snprintf(body.label, sizeof body.label, "%s", label);
    if (m->pivot)
        body.pivot = *m->pivot;
    else
        find_center(w, m, &body);
    body.gyration = gyration_of(w, m, body.pivot);
    if (!ARRAY_PUSH(w->groups, body) && !FAIL_MEMORY(err)) return NULL;
    w->last_group_id++;
    w->revision.bodies++;
    w->revision.terms++;
    for (int k = 0; k < m->cell_count; k++) world_cell(w, m->cells[k])->group = body.id;
    for (int k = 0; k < m->wall_count; k++) {
        Wall *wall = world_wall(w, m->walls[k]);
        wall->group = body.id, wall->side = SIDE_NONE;
        wall->seat = pose_step(wall->body.pose, 1, (Pose){wall->body.offset, 0});
    }
    group_spread_velocity(w, &body);
    w->integrator.next_dt = 0;
    if (m->wall_count > 0) seams_find(w, (int)(world_wall(w, m->walls[0]) - w->walls.at));
    return &w->groups.at[w->groups.count - 1];
}

void group_remove(World *w, Body *group) {
    group->velocity = NO_POSE;
    group_spread_velocity(w, group);
    for (size_t i = 0; i < w->cells.count; i++) {
        if (w->cells.at[i].group == group->id) w->cells.at[i].group = 0;
    }
    for (size_t i = 0; i < w->walls.count; i++) {
        if (w->walls.at[i].group != group->id) continue;
        w->walls.at[i].group = 0;
        seams_find(w, (int)i);
    }
    w->groups.count--;
    w->revision.bodies++;
    w->revision.terms++;
    memmove(group, group + 1, (size_t)(w->groups.at + w->groups.count - group) * sizeof *group);
    w->integrator.next_dt = 0;
}

void group_seat_wall(const Body *group, const Move *of_group, const Wall *wall, Move *move) {
    Vec arm = vec_sub(vec_add(wall->body.pivot, wall->seat.shift), group->pivot),
        turned = vec_turn(arm, vec_polar(of_group->pose.angle));
    move->pose = pose_step(wall->seat, 1, of_group->pose);
    move->pose.shift = vec_add(move->pose.shift, vec_sub(vec_sub(turned, arm), wall->body.offset));
    move->velocity = (Pose){velocity_at(of_group->velocity, turned), of_group->velocity.angle};
}

void group_spread_velocity(World *w, const Body *group) {
    for (size_t k = 0; k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        for (int i = c->first; c->shape && c->group == group->id && i < c->first + c->n; i++)
            vecs_set(
                w->velocity, i,
                velocity_at(group->velocity, vec_sub(vecs_get(w->position, i), body_pivot(group))));
    }
    for (size_t i = 0; i < w->walls.count; i++) {
        Body *b = &w->walls.at[i].body;
        Vec arm = vec_sub(body_pivot(b), body_pivot(group));
        if (w->walls.at[i].group == group->id)
            b->velocity = (Pose){velocity_at(group->velocity, arm), group->velocity.angle};
    }
    w->revision.state++;
}

static double hold_still(const World *w, Trial *trial, const Cell *cell) {
    size_t bytes = (size_t)padded(cell->n) * sizeof(double);
    memcpy(trial->position.x + cell->first, w->position.x + cell->first, bytes);
    memcpy(trial->position.y + cell->first, w->position.y + cell->first, bytes);
    memset(trial->velocity.x + cell->first, 0, bytes);
    memset(trial->velocity.y + cell->first, 0, bytes);
    return 0;
}

double group_carry(const World *w, Trial *trial, const Cell *cell) {
    int index = world_group_index(w, cell->group);
    const Body *group = world_body(w, index);
    Pose move = move_change(group, &trial->moves.at[index]);
    if (pose_is_zero(move) && pose_is_zero(trial->moves.at[index].velocity))
        return hold_still(w, trial, cell);
    Vec pivot = body_pivot(group), turn = vec_polar(move.angle);
    double arm2 = 0;
    for (int i = cell->first + cell->n; i < cell->first + padded(cell->n); i++) {
        vecs_set(trial->position, i, (Vec){0, 0});
        vecs_set(trial->velocity, i, (Vec){0, 0});
    }
    for (int i = cell->first; i < cell->first + cell->n; i++) {
        Vec p = vecs_get(w->position, i), arm = vec_sub(p, pivot), turned = vec_turn(arm, turn);
        vecs_set(trial->position, i, vec_add(p, vec_add(move.shift, vec_sub(turned, arm))));
        vecs_set(trial->velocity, i, velocity_at(trial->moves.at[index].velocity, turned));
        arm2 = greater(arm2, vec_dot(arm, arm));
    }
    return vec_length(move.shift) + fabs(move.angle) * sqrt(arm2);
}
