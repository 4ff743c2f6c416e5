// Contact between cells and walls, worked out in the wall's own frame. The sums of the smooth law
// are taken as written, cancelling terms included, so that seams need no agreement on ties.
#include "base/simd.h"
#include "force/adhesion_law.h"
#include "force/contact_law.h"
#include "force/dashpot_law.h"
#include "force/friction_law.h"
#include "force/rounding.h"
#include "force/terms.h"
#include "force/wall_springs.h"

// A drop is hooked on a corner that turns by over 30 degrees, whose radius with both skins is under
// this many of its edges, and that presses with this part of its tension.
static const double HOOK_COSINE = 0.866, HOOK_RADIUS = 1.4, HOOK_FORCE = 0.3;

// One edge of a cell, from a to b, at one image of a wall.
typedef struct {
    const TileForces *forces;
    const WallCandidate *candidate;
    const Cell *cell;
    const Wall *wall;
    Frame frame;
    Vec a, b;
    int index_a, index_b; // in the workspace
    double range, stiffness;
    double sticky;      // how much further adhesion reaches
    bool survey;        // only the wetting is wanted
    WallVisitor *visit; // is shown the springs, in place of their acting
} Encounter;

static void record(const Encounter *e, Vec at, Vec gap, double sign, Spring spring, Vec force) {
    const TileForces *f = e->forces;
    add_energy(f, e->cell, 0, sign * spring.energy);
    add_virial(f, e->cell, vec_turn(gap, e->frame.turn), force);
    add_image_force(f, e->cell, box_shift(&f->world->box, e->candidate->image), force);
    if (!f->touches) return;
    Touch touch = {e->candidate->cell,
                   e->candidate->wall,
                   true,
                   e->candidate->image,
                   frame_out(e->frame, vec_step(at, 0.5, gap)),
                   force,
                   sign * vec_length(force)};
    if (!ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

static void react(const Encounter *e, Response response) {
    TileLog *log = e->forces->log;
    if (!ARRAY_PUSH(log->reactions, (Reaction){e->candidate->wall, response}))
        log->out_of_memory = true;
}

// How far a vertex of the cell, which is at `p`, is from its anchor. False if it has none.
static bool find_slid(const Encounter *e, int vertex, Vec p, Vec *slid) {
    const World *w = e->forces->world;
    const Anchor *last = anchors_find(e->cell->history, vertex, -e->wall->body.id, NO_DISK);
    if (!last || last->edge >= e->wall->path.pieces) return false;
    Vec start, edge;
    anchor_wall_edge(&e->wall->path, last->edge, &start, &edge);
    Vec far = vec_turn(vec_sub(vec_sub(p, start), anchor_offset(last->at, edge)), e->frame.turn);
    // Across a periodic side, the same wall is another image.
    if (4 * fabs(far.x) > w->box.size.x || 4 * fabs(far.y) > w->box.size.y) {
        Image home = box_homeward(&w->box, vec_add(box_center(&w->box), far));
        far = vec_add(far, box_shift(&w->box, home));
    }
    *slid = vec_unturn(far, e->frame.turn);
    return true;
}

// Friction, as the nearer end of the cell's edge has slid. Where a corner of the wall passes the
// middle of that edge, the other end hands its stretch over.
static Vec rub(const Encounter *e, double along, Vec normal, double load, double sign) {
    int ends[2] = {e->candidate->edge, cell_next(e->cell, e->candidate->edge)},
        nearer = along > 0.5;
    Vec points[2] = {e->a, e->b}, tangent = vec_perp(normal), slid = {0, 0}, start, edge;
    if (!find_slid(e, ends[nearer], points[nearer], &slid) && along > 0 && along < 1)
        find_slid(e, ends[!nearer], points[!nearer], &slid);
    double slip = friction_slip(vec_dot(tangent, slid), e->wall->friction, load, e->stiffness);
    anchor_wall_edge(&e->wall->path, e->candidate->piece, &start, &edge);
    Anchor anchor = {.at =
                         anchor_at(vec_step(vec_sub(points[nearer], start), -slip, tangent), edge),
                     .edge = e->candidate->piece,
                     .other = -e->wall->body.id,
                     .disk = NO_DISK,
                     .load = load};
    if (sign > 0 &&
        !anchors_put(e->forces->trial->history.at[e->candidate->cell], ends[nearer], anchor))
        e->forces->log->out_of_memory = true;
    return vec_scale(tangent, -sign * TANGENTIAL_STIFFNESS * e->stiffness * slip);
}

// Of a point that is fixed to the wall where the vertex is. A side of the box also stretches with
// it.
static Vec wall_velocity(const Encounter *e, Vec at) {
    const World *w = e->forces->world;
    const Body *b = &e->wall->body;
    Vec arm = vec_turn(vec_sub(e->a, b->pivot), e->frame.turn),
        v = vec_step(b->velocity.shift, b->velocity.angle, vec_perp(arm));
    if (e->wall->side != SIDE_NONE)
        v = vec_add(v, strain_shift(w->integrator.box_rate,
                                    vec_sub(frame_out(e->wall->frame, at), box_center(&w->box))));
    return vec_add(v, strain_shift(carrying_rate(w), box_shift(&w->box, e->candidate->image)));
}

// The dashpots of the edge's first vertex, which touches the wall at `at`. A vertex that the smooth
// law counts twice, and takes away once, must have only one.
static void damp(const Encounter *e, Vec at) {
    const TileForces *f = e->forces;
    const Cell *c = e->cell;
    Vec gap = vec_sub(e->a, at);
    if (e->survey || vec_dot(gap, gap) >= e->range * e->range) return;
    Ring ring = world_ring(f->world, c);
    int vertex = e->candidate->edge;
    double length = (vec_length(ring_edge(&ring, ring_before(vertex, c->n))) +
                     vec_distance(e->a, e->b)) /
                    2,
           damping = length * c->material.contact_damping, drag = length * c->material.contact_drag;
    Vec normal = vec_turn(vec_scale(gap, 1 / vec_length(gap)), e->frame.turn),
        v = vec_unturn(vec_sub(f->space->velocities[e->index_a], wall_velocity(e, at)), normal),
        force = {-damping * v.x, -drag * v.y};
    if (dashpot_heat(f) > 0) {
        Random random = dashpot_noise(f->world, c, vertex, -e->wall->body.id, e->candidate->piece,
                                      e->candidate->image);
        force.x += sqrt(dashpot_heat(f) * damping) * random_normal(&random);
        force.y += sqrt(dashpot_heat(f) * drag) * random_normal(&random);
    }
    force = vec_turn(force, normal);
    workspace_add(f->space, e->index_a, 1, force, 0);
    react(e, response_to(vec_turn(vec_sub(e->a, e->wall->body.pivot), e->frame.turn),
                         vec_scale(force, -1), dashpot_stiffness(f, 2 * greater(damping, drag))));
    if (f->tally || f->strained) record(e, at, gap, 1, (Spring){0, 0, 0}, force);
}

// What adhesion adds to the force on the first vertex of the edge. `bend` is the curvature there of
// the lines of equal distance from the wall.
static Vec adhere(const Encounter *e, Vec normal, double distance, double bend, double sign,
                  double *stiffness) {
    const TileForces *f = e->forces;
    const Cell *c = e->cell;
    int previous = cell_prior(c, e->candidate->edge);
    Vec before = frame_in(e->frame, vecs_get(f->world->position, c->first + previous));
    double length = (vec_distance(before, e->a) + vec_distance(e->a, e->b)) / 2;
    Attraction unit = adhesion_law(distance - e->range, 1 / e->sticky, e->wall->adhesion, 1);
    if (e->survey) {
        rounding_of(f, c)->wetted += sign * unit.wetting;
        return (Vec){0, 0};
    }
    Vec chord = vec_sub(e->b, before);
    double span = vec_length(chord), facing = vec_cross(chord, normal) / span;
    Exposure exposed = c->material.fluid ? adhesion_exposure(facing) : (Exposure){1, 0, 0};
    double effective = length * exposed.share - rounding_cost(f, c);
    f->space->wetting[e->index_a] += sign * unit.wetting * exposed.share;
    *stiffness = unit.stiffness * fabs(effective);
    Vec force = vec_scale(normal, sign * unit.force * effective);
    if (exposed.slope == 0) return force;

    double gain = sign * unit.wetting * length * exposed.slope / span; // for each span of `facing`
    Vec twist = vec_scale(vec_step(vec_perp(normal), facing / span, chord), -gain),
        turned = vec_turn(twist, e->frame.turn);
    workspace_add(f->space, e->index_b, 1, turned, 0);
    workspace_add(f->space, c->first + previous - f->tile->first_vertex, -1, turned, 0);
    add_virial(f, c, vec_turn(chord, e->frame.turn), turned);
    react(e, (Response){.wrench.torque = -vec_cross(chord, twist)});
    return vec_step(force, gain * bend * vec_dot(chord, normal), vec_perp(normal));
}

// The spring between the point `along` the edge and the point `at` of the wall. Only the cell's own
// vertices have a length of outline with which to adhere. For them, `focus` is the point about
// which the normal turns as they move, or NULL on a flat side.
INLINE void press(const Encounter *e, double along, Vec at, double sign, bool adheres,
                  const Vec *focus) {
    Vec point = vec_mix(e->a, e->b, along), gap = vec_sub(point, at);
    double reach = adheres ? e->range + e->sticky : e->range;
    if (vec_dot(gap, gap) >= reach * reach) return;
    const TileForces *f = e->forces;
    if (e->visit) {
        e->visit(f, &(WallSpring){e->candidate, e->frame, along, at, gap, focus, e->range, sign,
                                  adheres});
        return;
    }
    double distance = vec_length(gap), pull_stiffness = 0;
    Vec normal = vec_scale(gap, 1 / distance);
    Spring spring = contact_law(distance, e->range, e->stiffness);
    Vec local = vec_scale(normal, sign * spring.force);
    if (adheres && e->sticky > 0) {
        double bend = focus ? 1 / vec_dot(vec_sub(point, *focus), normal) : 0;
        local = vec_add(local, adhere(e, normal, distance, bend, sign, &pull_stiffness));
    }
    if (e->survey) return;
    if (f->friction && e->wall->friction > 0 && spring.force > 0)
        local = vec_add(local, rub(e, along, normal, spring.force, sign));
    Vec force = vec_turn(local, e->frame.turn);
    double row_sum =
        (body_is_loaded(&e->wall->body) ? 2 : 1) * (sign * spring.stiffness + pull_stiffness);
    workspace_add(f->space, e->index_a, 1 - along, force, row_sum);
    workspace_add(f->space, e->index_b, along, force, row_sum);
    if (distance < e->range) narrow_room(f, e->candidate->cell, distance);
    Vec arm = vec_sub(point, e->wall->body.pivot);
    Response response = response_to(arm, vec_scale(local, -1), row_sum);
    response.wrench.force = vec_scale(force, -1);
    react(e, response);
    if (f->tally || f->strained) record(e, at, gap, sign, spring, force);
}

static void press_vertex(const Encounter *e, Vec at, double sign, const Vec *focus) {
    press(e, 0, at, sign, true, focus);
}
static void press_edge(const Encounter *e, double along, Vec at, double sign) {
    if (!e->survey) press(e, along, at, sign, false, NULL);
}

// The vertices of a drop must climb round a corner one by one, unless it is blunt beside an edge.
static void note_hook(const Encounter *e, int point, double along) {
    const Path *path = &e->wall->path;
    const Vec *p = path->points;
    double needed = HOOK_RADIUS * cell_mean_edge(e->cell),
           distance = vec_distance(vec_mix(e->a, e->b, along), p[point]);
    if (e->range >= needed || contact_law(distance, e->range, e->stiffness).force <
                                  HOOK_FORCE * e->cell->material.tension)
        return;
    if (point < path->pieces && (point > 0 || path->closed)) {
        Vec in = vec_sub(p[point], p[point > 0 ? point - 1 : path->pieces - 1]),
            out = vec_sub(p[point + 1], p[point]);
        if (vec_dot(in, out) > HOOK_COSINE * vec_length(in) * vec_length(out)) return;
    }
    e->forces->log->hook = (Hook){e->cell->id, e->wall->body.id, needed};
}

// No edge comes before a fibre's first, so nothing has counted its first vertex twice.
static bool starts_fiber(const Encounter *e) { return e->cell->open && e->candidate->edge == 0; }

// A corner or free end meets the cell as a vertex would: this edge, less its first vertex.
static void press_corner(const Encounter *e, int point) {
    Vec corner = e->wall->path.points[point];
    double along = segment_nearest(corner, e->a, e->b);
    if (along == 0 && !starts_fiber(e)) return;
    if (e->cell->material.fluid && along < 1) note_hook(e, point, along);
    press_edge(e, along, corner, 1);
    if (!starts_fiber(e)) press_edge(e, 0, corner, -1);
}

// Whether the point `t` along a segment is nearer to the vertex than the wall on both sides of it.
// A joint belongs to the segment before it.
static bool is_nearest(const Encounter *e, double t, bool loops) {
    const Path *path = &e->wall->path;
    int next = e->candidate->piece + 1;
    if (t < 1) return t > 0 || (next == 1 && !loops);
    if (next == path->pieces && !loops) return true;
    const Vec *after = path->points + next % path->pieces;
    return vec_dot(vec_sub(e->a, path->points[next]), vec_sub(after[1], after[0])) <= 0;
}

static void press_segment(const Encounter *e) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece;
    Vec start = path->points[piece], end = path->points[piece + 1];
    bool loops = path->closed || path->endless, starts_at_joint = piece > 0 || loops;
    double t = segment_nearest(e->a, start, end);
    if (t > 0 || !starts_at_joint)
        press_vertex(e, vec_mix(start, end, t), 1, t == 0 ? &start : t == 1 ? &end : NULL);
    if (e->forces->dashpots && is_nearest(e, t, loops)) damp(e, vec_mix(start, end, t));
    if (!e->candidate->near_ends) return;
    if (t > 0 && starts_at_joint) press_vertex(e, start, -1, &start);
    if (piece > 0 || !path->straight_seam) press_corner(e, piece);
    if (piece == path->pieces - 1 && !loops) press_corner(e, piece + 1);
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
        press_edge(e, along, vec_step(path->arc.center, path->arc.radius / distance, outward),
                   sign);
    if (path->closed) return;
    int nearer =
        segment_distance(path->points[1], e->a, b) < segment_distance(path->points[0], e->a, b);
    for (int end = 0; end < 2; end++) {
        if (!convex_side || end != nearer)
            press_edge(e, reach * segment_nearest(path->points[end], e->a, b), path->points[end],
                       sign);
    }
}

// Most candidates touch nothing, and these two pass over them cheaply. They err toward a closer
// look, so they change no result.
static void meet_segment(const Encounter *e, double reach) {
    const Vec *p = e->wall->path.points + e->candidate->piece;
    Vec piece = vec_sub(p[1], p[0]);
    double a = vec_cross(piece, vec_sub(e->a, p[0])),
           b = e->candidate->near_ends ? vec_cross(piece, vec_sub(e->b, p[0])) : a;
    if (a * b <= 0 || lesser(a * a, b * b) < reach * reach * vec_dot(piece, piece))
        press_segment(e);
}

static void meet_arc(const Encounter *e, double reach) {
    const Path *path = &e->wall->path;
    Vec a = vec_sub(e->a, path->arc.center), b = vec_sub(e->b, path->arc.center);
    double furthest2 = greater(vec_dot(a, a), vec_dot(b, b)), radius = path->arc.radius;
    if (reach < radius && furthest2 < (radius - reach) * (radius - reach)) return;
    Vec at = path_nearest(path, 0, e->a);
    press_vertex(e, at, 1, path_arc_covers(path, a) ? &path->arc.center : &at);
    if (e->forces->dashpots) damp(e, at);
    if ((path->closed && furthest2 < radius * radius) || e->index_a == e->index_b) return;
    press_arc_on(e, 1, 1);
    if (!starts_fiber(e)) press_arc_on(e, 0, -1);
}

static bool same_bodies(const WallCandidate *a, const WallCandidate *b) {
    return (a->cell == b->cell) & (a->wall == b->wall) & (a->image.x == b->image.x) &
           (a->image.y == b->image.y);
}

// Takes the candidates of one cell at one image of a wall, and returns the one after them.
static const WallCandidate *meet_wall(Encounter *e, const WallCandidate *end) {
    const World *w = e->forces->world;
    const WallCandidate *first = e->candidate;
    const Cell *c = e->cell = &w->cells.at[first->cell];
    const Wall *wall = e->wall = &w->walls.at[first->wall];
    if (e->survey && !(c->material.fluid && wall->adhesion > 0)) return first + 1;
    e->frame = wall_frame_at(wall, box_shift(&w->box, first->image));
    e->range = (c->material.thickness + wall->thickness) / 2;
    e->stiffness = c->material.k_contact;
    e->sticky = wall->adhesion > 0 ? adhesion_width(c) : 0;
    double reach = 1.001 * (e->range + e->sticky);
    Ring ring = world_ring(w, c);
    int local = c->first - e->forces->tile->first_vertex;
    for (; e->candidate < end && same_bodies(e->candidate, first); e->candidate++) {
        int a = e->candidate->edge, b = ring_next(&ring, a);
        e->a = frame_in(e->frame, (Vec){ring.x[a], ring.y[a]});
        e->b = frame_in(e->frame, (Vec){ring.x[b], ring.y[b]});
        e->index_a = local + a, e->index_b = local + b;
        if (wall->path.is_arc)
            meet_arc(e, reach);
        else
            meet_segment(e, reach);
    }
    return e->candidate;
}

static void press_all(const TileForces *f, bool survey, WallVisitor *visit) {
    if (f->tile->walls.count == 0) return;
    const WallCandidate *end = f->tile->walls.at + f->tile->walls.count;
    Encounter e = {f, f->tile->walls.at, .survey = survey, .visit = visit};
    while (e.candidate < end) e.candidate = meet_wall(&e, end);
}

void wall_survey_wetting(const TileForces *f) {
    EACH_CELL (c, f) rounding_of(f, c)->wetted = 0;
    press_all(f, true, NULL);
}

void wall_springs_visit(const TileForces *f, WallVisitor *visit) { press_all(f, false, visit); }

static void add(const TileForces *f) { press_all(f, false, NULL); }

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->walls.count > 0;
}

const Term wall_term = {"wall forces",
                        {{"wall", ENERGY_OF_CONTACTS}},
                        .is_on = is_on,
                        .add = add,
                        .curvature = wall_curvature};
