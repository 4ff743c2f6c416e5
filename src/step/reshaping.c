#include "step/reshaping.h"

#include "model/spline.h"
#include "step/bodies.h"
#include "step/budget.h"

static void retie(AnchorList *list, const Wall *wall, const Path *next) {
    for (int i = 0; list && i < list->vertices; i++) {
        Anchor *a = anchors_find(list, i, -wall->body.id, NO_DISK);
        if (!a || a->edge >= wall->path.pieces) continue;
        Vec start, edge;
        anchor_wall_edge(&wall->path, a->edge, &start, &edge);
        Vec point = vec_add(start, anchor_offset(a->at, edge));
        anchor_wall_edge(next, a->edge = path_nearest_piece(next, point), &start, &edge);
        a->at = anchor_at(vec_sub(point, start), edge);
    }
}

// A bond's end goes as the nearest point of the wall does.
static void carry_bonds(World *w, const Wall *wall, const Move *move, double dt) {
    const Path *now = &wall->path, *next = &move->path;
    for (Bond *bond = w->bonds.at; bond && bond < w->bonds.at + w->bonds.count; bond++) {
        if (bond->wall != wall->body.id) continue;
        if (move->renumbered) {
            bond->point =
                vec_step(bond->point, dt,
                         path_velocity(next, path_nearest_piece(next, bond->point), bond->point));
            continue;
        }
        int piece = path_nearest_piece(now, bond->point);
        double place = path_place(now, piece, bond->point);
        bond->point = vec_add(
            bond->point, vec_sub(path_point(next, piece, place), path_point(now, piece, place)));
    }
}

void wall_take_move(Sim *sim, int index, Move *move, bool new_box) {
    World *w = &sim->world;
    Wall *wall = &w->walls.at[index];
    // Whichever of the two histories is the one that is kept.
    for (size_t i = 0; move->renumbered && i < w->cells.count; i++) {
        retie(w->cells.at[i].history, wall, &move->path);
        if (i < sim->trial.history.count) retie(sim->trial.history.at[i], wall, &move->path);
    }
    if (move->morph > 0 && wall->side == SIDE_NONE) carry_bonds(w, wall, move, sim->attempt.dt);
    double morphed = wall->morphed;
    bool endless = wall->path.endless, turned = wall->body.pose.angle != wall->seat.angle;
    sim->neighbours.walls_stale |= wall_accept(wall, move, &w->box);
    if (move->listed) wall_index_note_move(&sim->overlap_search.walls, index);
    bool regrouped =
        wall->group && (new_box || turned != (wall->body.pose.angle != wall->seat.angle));
    if (wall->morphed != morphed || wall->path.endless != endless || regrouped)
        seams_find(w, index);
}

static bool refine(Sim *sim, int index, double tolerance, Error *err) {
    World *w = &sim->world;
    Wall *wall = &w->walls.at[index];
    Curve finer = *wall->curve;
    if (!curve_refine(&finer, w->time, tolerance, wall->morphed, wall->body.label, err))
        return false;
    Move move = move_nowhere(&wall->body);
    move.listed = true;
    if (finer.pieces != wall->curve->pieces && !wall_aim_curve(wall, &move, &finer, w->time, err))
        return false;
    *wall->curve = finer;
    if (!move.path.points) return true;
    budget_before(sim, WORK_CHANGES);
    w->revision.state++;
    wall_take_move(sim, index, &move, false);
    return true;
}

bool curves_refine(Sim *sim, Error *err) {
    const World *w = &sim->world;
    if (w->curve_count == 0) return true;
    double tolerance = CURVE_SAGITTA * lesser(sim_features(sim).least_thickness,
                                              w->fluid ? w->fluid->spacing : INFINITY);
    for (size_t i = 0; i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        if (wall->curve &&
            (tolerance < wall->curve->tolerance || wall->morphed > wall->curve->due) &&
            !refine(sim, (int)i, tolerance, err))
            return false;
    }
    return true;
}

bool wall_set_curve(Sim *sim, int index, Curve *curve, Error *err) {
    World *w = &sim->world;
    Wall *wall = &w->walls.at[index];
    if (!bodies_begin_jump(sim, err) ||
        !wall_aim_curve(wall, trial_move(&sim->trial, index), curve, w->time, err) ||
        !bodies_jump(sim, &wall->body,
                     "change its parameters in smaller steps, or several at once so that it stays "
                     "in place, as in wall.params = { c = 0.2, phase = 1.5 }",
                     err)) {
        curve_free(curve);
        return false;
    }
    curve_free(wall->curve);
    wall->curve = curve;
    trial_note_mover(&sim->trial, w, index);
    seams_find(w, index);
    return refine(sim, index, curve->tolerance, err);
}
