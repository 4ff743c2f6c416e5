// Contact between cells and walls, worked out in the wall's own frame. The sums of the smooth law
// are taken as written, cancelling terms included, so that seams need no agreement on ties.
#include "force/forces.h"
#include "force/law.h"

// One edge of a cell, from a to b, at one image of a wall.
typedef struct {
    const TileForces *forces;
    const WallProbe *probe;
    const Wall *wall;
    Frame frame;
    Vec a, b;
    int index_a, index_b; // in the workspace
    double range, stiffness;
} Encounter;

static void record(const Encounter *e, Vec at, Vec gap, double sign, Spring spring, Vec force) {
    const TileForces *f = e->forces;
    Tally *tally = &f->tally[e->probe->cell];
    tally->wall += sign * spring.energy;
    if (f->virial) tally_virial(tally, vec_turn(gap, e->frame.turn), force);
    if (!f->touches) return;
    Touch touch = {e->probe->cell,
                   e->probe->wall,
                   true,
                   e->probe->image,
                   frame_out(e->frame, vec_step(at, 0.5, gap)),
                   force,
                   sign * spring.force};
    if (!ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

// The spring between the point `along` the edge and the point `at` of the wall.
static void press(const Encounter *e, double along, Vec at, double sign) {
    Vec gap = vec_sub(vec_mix(e->a, e->b, along), at);
    if (vec_dot(gap, gap) >= e->range * e->range) return;
    const TileForces *f = e->forces;
    double distance = vec_length(gap);
    Spring spring = contact_law(distance, e->range, e->stiffness);
    Vec local = vec_scale(gap, sign * spring.force / distance),
        force = vec_turn(local, e->frame.turn);
    double row_sum = (body_is_loaded(&e->wall->body) ? 2 : 1) * sign * spring.stiffness;
    workspace_add(f->space, e->index_a, 1 - along, force, row_sum);
    workspace_add(f->space, e->index_b, along, force, row_sum);
    Watch *watch = &f->watch[e->probe->cell];
    watch->room = lesser(watch->room, distance / 2);
    Vec arm = vec_sub(at, e->wall->body.pivot);
    Reaction reaction = {
        e->probe->wall,
        {{vec_scale(force, -1), -vec_cross(arm, local)}, row_sum, row_sum * vec_dot(arm, arm)}};
    if (!ARRAY_PUSH(f->log->reactions, reaction)) f->log->out_of_memory = true;
    if (f->tally) record(e, at, gap, sign, spring, force);
}

// A corner or free end meets the cell as a vertex would: this edge, less its first vertex.
static void press_corner(const Encounter *e, Vec corner) {
    double along = segment_nearest(corner, e->a, e->b);
    if (along == 0) return;
    press(e, along, corner, 1);
    press(e, 0, corner, -1);
}

static void press_segment(const Encounter *e) {
    const Path *path = &e->wall->path;
    int piece = e->probe->piece;
    Vec start = path->points[piece], end = path->points[piece + 1];
    bool loops = path->closed || path->endless, starts_at_joint = piece > 0 || loops;
    double t = segment_nearest(e->a, start, end);
    if (t > 0 || !starts_at_joint) press(e, 0, vec_mix(start, end, t), 1);
    if (t > 0 && starts_at_joint) press(e, 0, start, -1);
    if (piece > 0 || !path->straight_seam) press_corner(e, start);
    if (piece == path->pieces - 1 && !loops) press_corner(e, end);
}

// An arc presses on the part of the edge from a to `reach` along it: with both ends and, from its
// convex side, with its nearest point, which then stands in for the nearer end.
static void press_arc_on(const Encounter *e, double reach, double sign) {
    const Path *path = &e->wall->path;
    Vec b = vec_mix(e->a, e->b, reach);
    double along = reach * segment_nearest(path->arc.center, e->a, b);
    Vec outward = vec_sub(vec_mix(e->a, e->b, along), path->arc.center);
    double distance = vec_length(outward);
    bool convex_side = distance > path->arc.radius && path_arc_covers(path, outward);
    if (convex_side)
        press(e, along, vec_step(path->arc.center, path->arc.radius / distance, outward), sign);
    if (path->closed) return;
    int nearer =
        segment_distance(path->points[1], e->a, b) < segment_distance(path->points[0], e->a, b);
    for (int end = 0; end < 2; end++) {
        if (!convex_side || end != nearer)
            press(e, reach * segment_nearest(path->points[end], e->a, b), path->points[end], sign);
    }
}

static void press_arc(const Encounter *e) {
    press(e, 0, path_nearest(&e->wall->path, 0, e->a), 1);
    press_arc_on(e, 1, 1);
    press_arc_on(e, 0, -1);
}

void wall_forces(const TileForces *f) {
    const World *w = f->world;
    for (size_t i = 0; i < f->tile->walls.count; i++) {
        const WallProbe *probe = &f->tile->walls.at[i];
        const Cell *c = &w->cells.at[probe->cell];
        const Wall *wall = &w->walls.at[probe->wall];
        Frame frame = wall_frame_at(wall, box_shift(&w->box, probe->image));
        int a = c->first + probe->edge, b = c->first + ring_after(probe->edge, c->n);
        Encounter e = {f,
                       probe,
                       wall,
                       frame,
                       frame_in(frame, field_get(w->position, a)),
                       frame_in(frame, field_get(w->position, b)),
                       a - f->tile->first_vertex,
                       b - f->tile->first_vertex,
                       (c->material.thickness + wall->thickness) / 2,
                       c->material.k_contact};
        if (wall->path.is_arc)
            press_arc(&e);
        else
            press_segment(&e);
    }
}
