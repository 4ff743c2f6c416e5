// What a spring between a cell and a wall does: contact, adhesion, friction and dashpots.
#include "force/wall_springs.h"

#include "force/adhesion_law.h"
#include "force/contact_law.h"
#include "force/dashpot_law.h"
#include "force/friction_law.h"
#include "force/rounding.h"
#include "force/wall_laws.h"

static void record(const Encounter *e, Vec at, Vec gap, double sign, Spring spring, Vec force) {
    const TileForces *f = e->forces;
    add_energy(f, e->cell, 0, sign * spring.energy);
    Vec way = vec_turn(gap, e->frame.turn);
    if (f->tally) add_virial(f, e->cell, way, force);
    add_image_force(f, e->cell, box_shift(&f->world->box, e->candidate->image), force);
    if (!f->touches) return;
    Touch touch = {e->candidate->cell,
                   e->candidate->wall,
                   true,
                   e->candidate->image,
                   frame_out(e->frame, vec_step(at, 0.5, gap)),
                   force,
                   sign * vec_length(force),
                   vec_scale(way, 1 / vec_length(way))};
    if (!ARRAY_PUSH(f->log->touches, touch)) f->log->out_of_memory = true;
}

static void react(const Encounter *e, Response response) {
    TileLog *log = e->forces->log;
    if (!ARRAY_PUSH(log->reactions, (Reaction){e->candidate->wall, response}))
        log->out_of_memory = true;
}

// A vertex has one anchor for each body, on whichever of its walls pressed hardest.
static Anchor *find_anchor(const Encounter *e, AnchorList *list, int vertex) {
    if (!e->wall->group) return anchors_find(list, vertex, -e->wall->body.id, NO_DISK);
    for (Anchor *a = &list->first[vertex]; a && a->other; a = anchor_after(list, a)) {
        const Wall *wall = a->other < 0 ? world_wall(e->forces->world, -a->other) : NULL;
        if (wall && wall->group == e->wall->group) return a;
    }
    return NULL;
}

static void put_anchor(const Encounter *e, int vertex, Anchor anchor) {
    AnchorList *list = e->forces->trial->history.at[e->candidate->cell];
    Anchor *rival = e->wall->group ? find_anchor(e, list, vertex) : NULL;
    if (rival && anchor.load > rival->load) anchor.next = rival->next, *rival = anchor;
    if (!rival && !anchors_put(list, vertex, anchor)) e->forces->log->out_of_memory = true;
}

// How far a vertex of the cell, which is at `p`, is from its anchor. False if it has none.
static bool find_slid(const Encounter *e, int vertex, Vec p, Vec *slid) {
    const World *w = e->forces->world;
    const Anchor *last = find_anchor(e, e->cell->history, vertex);
    const Wall *wall =
        last && last->other != -e->wall->body.id ? world_wall(w, -last->other) : e->wall;
    if (!last || last->edge >= wall->path.pieces) return false;
    if (wall != e->wall) p = frame_in(wall->frame, frame_out(e->wall->frame, p));
    Vec start, edge;
    anchor_wall_edge(&wall->path, last->edge, &start, &edge);
    Vec far = vec_turn(vec_sub(vec_sub(p, start), anchor_offset(last->at, edge)), wall->frame.turn);
    // Across a periodic side, the same wall is another image.
    if (4 * fabs(far.x) > w->box.size.x || 4 * fabs(far.y) > w->box.size.y) {
        Image home = box_homeward(&w->box, vec_add(box_center(&w->box), far));
        far = vec_add(far, box_shift(&w->box, home));
    }
    *slid = vec_unturn(far, e->frame.turn);
    return true;
}

// 1 if a tangent, which may be part of the way round a corner, points along the wall; else -1.
static double sense_of(const Encounter *e, Vec at, Vec tangent) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece, last = path->pieces - 1;
    Vec way = path_direction(path, piece, at);
    bool loops = path->closed || path->endless;
    if (!path->is_arc && (piece > 0 || loops) && vec_distance(at, path->points[piece]) == 0)
        way = vec_add(way, path_direction(path, piece > 0 ? piece - 1 : last, at));
    if (!path->is_arc && (piece < last || loops) && vec_distance(at, path->points[piece + 1]) == 0)
        way = vec_add(way, path_direction(path, piece < last ? piece + 1 : 0, at));
    return copysign(1, vec_dot(way, tangent));
}

// These two are in the wall's frame, for a point that is tied to the surface at `gap` from `at`.
static Vec morph_velocity(const Path *path, int piece, Vec at, Vec gap) {
    return velocity_at((Pose){path_velocity(path, piece, at), path_spin(path, piece, at)}, gap);
}

static Vec belt_velocity(const Encounter *e, Vec at, Vec gap) {
    if (e->wall->surface_speed == 0) return (Vec){0, 0};
    Vec across = vec_perp(gap);
    return vec_scale(across, e->wall->surface_speed * sense_of(e, at, across) / vec_length(gap));
}

// What the cell gives to a surface that does not move rigidly, from the force on it and the part of
// that which is `dragging`. A reshaped wall's velocity is that of the last step, so the trapezoid
// rule takes half of the next.
static double surface_power(const Encounter *e, Vec at, Vec gap, Vec force, Vec dragging) {
    if (wall_is_rigid(e->wall)) return 0;
    const Path *now = &e->wall->path;
    const Move *move = &e->forces->trial->moves.at[e->candidate->wall];
    const Motion *motion = e->forces->motion;
    Vec v = morph_velocity(now, e->candidate->piece, at, gap);
    if (motion && motion->dt > 0 && move->path.moving && !now->smooth && !move->renumbered)
        v = vec_mix(v, morph_velocity(&move->path, e->candidate->piece, at, gap),
                    motion->dt / 2 / motion->kick_time);
    return -vec_dot(force, v) - vec_dot(dragging, belt_velocity(e, at, gap));
}

// Friction, as the nearer end of the cell's edge has slid. Where a corner of the wall passes the
// middle of that edge, the other end hands its stretch over.
static Vec rub(const Encounter *e, double along, Vec at, Vec normal, double load, double sign) {
    int ends[2] = {e->candidate->edge, cell_next(e->cell, e->candidate->edge)},
        nearer = along > 0.5;
    Vec points[2] = {e->a, e->b}, tangent = vec_perp(normal), slid = {0, 0}, start, edge;
    bool held = find_slid(e, ends[nearer], points[nearer], &slid) ||
                (along > 0 && along < 1 && find_slid(e, ends[!nearer], points[!nearer], &slid));
    // A surface that runs along the wall takes the anchor with it: since an implicit step began, or
    // else before the next evaluation.
    const Motion *motion = e->forces->motion;
    double carried = 0;
    if (e->wall->surface_speed != 0 && motion) {
        double speed = e->wall->surface_speed * sense_of(e, at, tangent);
        carried = speed * motion->dt;
        if (held) slid = vec_step(slid, -speed * motion->elapsed, tangent);
    }
    double slip = friction_slip(vec_dot(tangent, slid), e->wall->friction, load, e->stiffness);
    anchor_wall_edge(&e->wall->path, e->candidate->piece, &start, &edge);
    Anchor anchor = {
        .at = anchor_at(vec_step(vec_sub(points[nearer], start), carried - slip, tangent), edge),
        .edge = e->candidate->piece,
        .other = -e->wall->body.id,
        .disk = NO_DISK,
        .load = load};
    if (sign > 0) put_anchor(e, ends[nearer], anchor);
    return vec_scale(tangent, -sign * TANGENTIAL_STIFFNESS * e->stiffness * slip);
}

// Of a point that is fixed to the wall, and is at `point`. A side of the box also stretches with
// it.
static Vec carried_velocity(const Encounter *e, Vec point, Vec at) {
    const World *w = e->forces->world;
    const Body *b = &e->wall->body;
    Vec v = velocity_at(b->velocity, vec_turn(vec_sub(point, b->pivot), e->frame.turn));
    if (e->wall->side != SIDE_NONE)
        v = vec_add(v, strain_shift(w->integrator.box_rate,
                                    vec_sub(frame_out(e->wall->frame, at), box_center(&w->box))));
    return vec_add(v, strain_shift(carrying_rate(w), box_shift(&w->box, e->candidate->image)));
}

void wall_dashpot_act(const Encounter *e, Vec at) {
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
    Vec away = vec_scale(gap, 1 / vec_length(gap)), normal = vec_turn(away, e->frame.turn),
        own = vec_turn(vec_add(morph_velocity(&e->wall->path, e->candidate->piece, at, gap),
                               belt_velocity(e, at, gap)),
                       e->frame.turn),
        v = vec_unturn(
            vec_sub(f->space->velocities[e->index_a], vec_add(carried_velocity(e, e->a, at), own)),
            normal),
        force = {-damping * v.x, -drag * v.y};
    if (dashpot_heat(f) > 0) {
        Random random = dashpot_noise(f->world, c, vertex, -e->wall->body.id, e->candidate->piece,
                                      e->candidate->image);
        force.x += sqrt(dashpot_heat(f) * damping) * random_normal(&random);
        force.y += sqrt(dashpot_heat(f) * drag) * random_normal(&random);
    }
    force = vec_turn(force, normal);
    workspace_add(f->space, e->index_a, 1, force, 0);
    Response response =
        response_to(vec_turn(vec_sub(e->a, e->wall->body.pivot), e->frame.turn),
                    vec_scale(force, -1), dashpot_stiffness(f, 2 * greater(damping, drag)));
    Vec local = vec_unturn(force, e->frame.turn);
    response.power = surface_power(e, at, gap, local, local);
    react(e, response);
    if (f->tally || f->strained) record(e, at, gap, 1, (Spring){0, 0, 0}, force);
}

// The same for a sliding outline, whose edges gain what edge_adhesion.c says.
static Vec adhere_sliding(const Encounter *e, Vec normal, double distance, double sign,
                          double *stiffness) {
    const TileForces *f = e->forces;
    double adhesion = e->wall->adhesion;
    Attraction unit = adhesion_law(distance - e->range, 1 / e->sticky, adhesion, 1);
    if (e->survey) {
        SlidingVertex *v = &f->sliding->vertices.at[e->cell->first + e->candidate->edge];
        v->wall_cover += sign * unit.wetting / adhesion, v->wall_wetting += sign * unit.wetting;
        return (Vec){0, 0};
    }
    double length =
        sliding_wall_length(f->sliding, f->world, e->cell, e->candidate->edge, adhesion);
    *stiffness = unit.stiffness * fabs(length);
    return vec_scale(normal, sign * unit.force * length);
}

// What adhesion adds to the force on the first vertex of the edge. `bend` is the curvature there of
// the lines of equal distance from the wall.
static Vec adhere(const Encounter *e, Vec normal, double distance, double bend, double sign,
                  double *stiffness) {
    const TileForces *f = e->forces;
    const Cell *c = e->cell;
    if (material_slides(&c->material)) return adhere_sliding(e, normal, distance, sign, stiffness);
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
    Exposure exposed = c->material.drop ? adhesion_exposure(facing) : (Exposure){1, 0, 0};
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
    double torque = -vec_cross(chord, twist);
    react(e, (Response){.wrench.torque = torque,
                        .power = torque * path_spin(&e->wall->path, e->candidate->piece, e->a)});
    return vec_step(force, gain * bend * vec_dot(chord, normal), vec_perp(normal));
}

static void push_cell(const Encounter *e, const WallSpring *s, Vec force, double row_sum) {
    const TileForces *f = e->forces;
    if (!s->chord) {
        workspace_add(f->space, e->index_a, 1 - s->along, force, row_sum);
        workspace_add(f->space, e->index_b, s->along, force, row_sum);
        return;
    }
    double weights[2][BLENDED];
    for (int end = 0; end < 2; end++) spline_weights(s->chord->index + end, weights[end]);
    int vertex = cell_prior(e->cell, e->candidate->edge);
    for (int k = 0; k < BLENDED; k++, vertex = cell_next(e->cell, vertex)) {
        double share = (1 - s->along) * weights[0][k] + s->along * weights[1][k];
        workspace_add(f->space, e->cell->first + vertex - f->tile->first_vertex, share, force,
                      row_sum);
    }
}

// Of the cell against the wall: along the normal, and to its left.
static Vec spring_velocity(const Encounter *e, const WallSpring *s, Vec normal) {
    if (!laws_read_contact_velocities(e->forces)) return (Vec){0, 0};
    const Vec *velocities = e->forces->space->velocities;
    Vec own = vec_mix(velocities[e->index_a], velocities[e->index_b], wall_spring_place(s)),
        v = vec_sub(own, carried_velocity(e, vec_add(s->at, s->gap), s->at));
    Vec surface = vec_add(morph_velocity(&e->wall->path, e->candidate->piece, s->at, s->gap),
                          belt_velocity(e, s->at, s->gap));
    return vec_unturn(vec_sub(vec_unturn(v, e->frame.turn), surface), normal);
}

// Only the cell's own vertices have a length of outline with which to adhere.
void wall_spring_act(const Encounter *e, const WallSpring *s) {
    const TileForces *f = e->forces;
    Vec point = vec_add(s->at, s->gap);
    double distance = vec_length(s->gap), pull_stiffness = 0;
    Vec normal = vec_scale(s->gap, 1 / distance);
    Spring spring = contact_law(distance, s->range, e->stiffness);
    WallTug tug = {0};
    if (f->laws && f->laws->on_walls && !e->survey)
        tug = wall_laws_act(e, s, spring_velocity(e, s, normal), &spring);
    Vec dragging = vec_scale(vec_perp(normal), s->sign * tug.slide),
        local = vec_add(vec_scale(normal, s->sign * spring.force), dragging);
    if (s->of_vertex && e->sticky > 0) {
        double bend = s->focus ? 1 / vec_dot(vec_sub(point, *s->focus), normal) : 0;
        local = vec_add(local, adhere(e, normal, distance, bend, s->sign, &pull_stiffness));
    }
    if (e->survey) return;
    if (f->friction && e->wall->friction > 0 && spring.force > 0) {
        Vec friction = rub(e, wall_spring_place(s), s->at, normal, spring.force, s->sign);
        local = vec_add(local, friction), dragging = vec_add(dragging, friction);
    }
    Vec force = vec_turn(local, e->frame.turn);
    double row_sum = (e->loaded ? 2 : 1) * (s->sign * spring.stiffness + pull_stiffness);
    push_cell(e, s, force, row_sum);
    if (distance < e->range) narrow_room(f, e->candidate->cell, distance);
    Response response = response_to(vec_sub(point, e->wall->body.pivot), vec_scale(local, -1),
                                    row_sum + dashpot_stiffness(f, tug.damping));
    response.wrench.force = vec_scale(force, -1);
    response.power = surface_power(e, s->at, s->gap, local, dragging) -
                     e->growth * s->sign * (spring.energy + tug.energy);
    react(e, response);
    if (f->tally || f->strained) record(e, s->at, s->gap, s->sign, spring, force);
}
