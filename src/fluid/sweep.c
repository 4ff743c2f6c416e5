#include "fluid/sweep.h"

#include <stdlib.h>

#include "fluid/boundary.h"

static const double NOTICED = 1.0 / 32; // of a spacing

typedef struct {
    int column, row;
    Vec velocity; // of the wall, in lattice units
} Swept;

typedef ARRAY(Swept) SweptList;

// The boundary's arm and its way to the wall tell where the node is, whichever image that is of.
static bool was_swept(const Wall *wall, const Boundary *s, Frame before) {
    Vec now = vec_add(wall->body.pivot, vec_unturn(vec_sub(s->arm, s->to_wall), wall->frame.turn)),
        then = frame_in(before, frame_out(wall->frame, now));
    double half = wall->thickness / 2;
    EACH_PIECE (piece, &wall->path, bounds_grow(bounds_of(now, then), half)) {
        if (path_distance(&wall->path, piece, now, then) <= half) return true;
    }
    return false;
}

// The same for a change of shape, by what the lattice knew of the node before.
static bool was_overrun(const Lattice *l, const Fluid *f, const Boundary *s) {
    int node = fluid_node(f, s->column, s->row);
    const Boundary *was = lattice_boundary(l, node);
    return !lattice_is_wet(l, node) ||
           (was && was->wall == s->wall && was->clearance < f->spacing &&
            s->clearance < f->spacing && vec_dot(was->to_wall, s->to_wall) < 0);
}

static bool move_wall(Lattice *l, World *w, int index, SweptList *swept) {
    Wall *wall = &w->walls.at[index];
    Frame before = wetted_frame(wall);
    Boundaries *boundaries = &l->by_wall.at[index];
    wall->body.immersion.pose = wall->body.pose;
    bool morphs = w->fluid->outlines.at[index].morphed != wall->morphed;
    l->stale = true;
    if (!outline_follow(w, index) || !boundary_find(boundaries, w, index)) return false;
    for (const Boundary *s = boundaries->at; s && s < boundaries->at + boundaries->count; s++) {
        Swept node = {s->column, s->row,
                      vec_scale(boundary_velocity(w, s), 1 / fluid_speed_unit(w->fluid))};
        if (s->clearance >= 0 &&
            (morphs ? was_overrun(l, w->fluid, s) : was_swept(wall, s, before)) &&
            !ARRAY_PUSH(*swept, node))
            return false;
    }
    return true;
}

// A node takes the mean of its neighbours, but moves with the wall. Those that are waiting for that
// themselves have their bits in `wet` cleared meanwhile.
static void refill(const Lattice *l, const Fluid *f, Swept node) {
    double sum[DIRECTIONS] = {0}, count = 0, correction = 0;
    for (int k = EAST; k < DIRECTIONS; k++) {
        int column = wrapped(node.column + STEP_X[k], f->columns),
            row = wrapped(node.row + STEP_Y[k], f->rows);
        if (lattice_is_closed(l, fluid_node(f, node.column, node.row), k) ||
            !lattice_is_wet(l, fluid_node(f, column, row)))
            continue;
        for (int i = 0; i < DIRECTIONS; i++) sum[i] += fluid_row(f, i, row)[column];
        correction += f->corrections ? f->corrections[fluid_node(f, column, row)] : 0;
        count++;
    }
    int own = fluid_node(f, node.column, node.row);
    if (f->corrections) f->corrections[own] = correction / greater(count, 1);
    for (int i = 0; i < DIRECTIONS; i++)
        fluid_row(f, i, node.row)[node.column] = sum[i] / greater(count, 1);
    Vec lack = vec_sub(vec_scale(node.velocity, 1 / fluid_kept_at(f, own, fluid_gap_drag(f))),
                       fluid_momentum_at(f, node.column, node.row));
    for (int i = EAST; i < DIRECTIONS; i++)
        fluid_row(f, i, node.row)[node.column] += 3 * WEIGHT[i] * vec_dot(step_of(i), lack);
}

static void refill_all(Lattice *l, const Fluid *f, SweptList *swept) {
    size_t count = 0;
    for (size_t k = 0; k < swept->count; k++) {
        int node = fluid_node(f, swept->at[k].column, swept->at[k].row);
        if (!lattice_is_wet(l, node)) continue;
        l->wet[node / 8] ^= (uint8_t)(1 << node % 8);
        swept->at[count++] = swept->at[k];
    }
    for (size_t k = 0; k < count; k++) refill(l, f, swept->at[k]);
    for (size_t k = 0; k < count; k++) {
        int node = fluid_node(f, swept->at[k].column, swept->at[k].row);
        l->wet[node / 8] ^= (uint8_t)(1 << node % 8);
    }
    if (count > 0) lattice_forget(l);
}

// A wall that has stopped is brought level at once.
static bool is_behind(const World *w, int index) {
    const Wall *wall = &w->walls.at[index];
    bool stopped = pose_is_zero(wall->body.velocity) && !wall->path.moving;
    return wall_wetted_travel(w, index) > (stopped ? 0 : NOTICED * w->fluid->spacing);
}

// All the walls are moved together, since the lattice is then built anew only once.
bool lattice_follow_walls(Lattice *l, World *w, Error *err) {
    if (!lattice_fit(l, w, err)) return false;
    bool due = false, ok = true;
    for (size_t i = 0; !due && i < w->walls.count; i++) due = is_behind(w, (int)i);
    if (!due) return true;
    SweptList swept = {0};
    for (size_t i = 0; ok && i < w->walls.count; i++) {
        if (wall_wetted_travel(w, (int)i) > 0) ok = move_wall(l, w, (int)i, &swept);
    }
    if (!ok) l->bodies = 0;
    ok = (ok || FAIL_MEMORY(err)) && lattice_fit(l, w, err);
    if (ok) refill_all(l, w->fluid, &swept);
    free(swept.at);
    return ok;
}
