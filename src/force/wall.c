// Finds the springs between cells and walls, in the wall's own frame. The sums of the smooth law
// are taken as written, cancelling terms included, so that seams need no agreement on ties.
#include "base/simd.h"
#include "force/rounding.h"
#include "force/terms.h"
#include "force/wall_springs.h"

// Of the range. A barrier that only keeps outlines from crossing is idle at ordinary overlaps.
static const double GUARD = 0.5;

INLINE void act(const Encounter *e, const WallSpring *spring) {
    if (e->visit)
        e->visit(e->forces, spring);
    else
        wall_spring_act(e, spring);
}

// The spring between the edge's first vertex and the point `at` of the wall. `focus` is the point
// about which the normal turns as the vertex moves, or NULL on a flat side.
INLINE void press_vertex(const Encounter *e, Vec at, double sign, const Vec *focus) {
    Vec gap = vec_sub(e->a, at);
    if (vec_dot(gap, gap) < e->reach * e->reach)
        act(e,
            &(WallSpring){e->candidate, e->frame, 0, at, gap, focus, e->range, sign, true, NULL});
}

// What a wall presses on besides vertices: the edge, or one chord of a drop's spline beside it.
typedef struct {
    Vec a, b;
    const Chord *chord;
    double range, sign;
    bool alone; // no edge comes before it, so nothing has counted its first vertex twice
    const Vec *before, *after; // the far ends of the chords beside it, along the same edge
} Target;

INLINE void press_target(const Encounter *e, const Target *t, double along, Vec at, double sign,
                         const Vec *focus) {
    Vec gap = vec_sub(vec_mix(t->a, t->b, along), at);
    double distance2 = vec_dot(gap, gap);
    if (distance2 < t->range * t->range)
        act(e, &(WallSpring){e->candidate, e->frame, along, at, gap, focus, t->range,
                             sign * t->sign, false, t->chord});
    else if (distance2 < e->range * e->range && !e->visit)
        narrow_room(e->forces, e->candidate->cell, sqrt(distance2));
}

// A corner or free end meets the cell as a vertex would: this edge, less its first vertex.
INLINE void point_on(const Encounter *e, const Target *t, const void *point) {
    const Vec *corner = point;
    double along = segment_nearest(*corner, t->a, t->b);
    if (along == 0 && !t->alone) return;
    // Terms that would cancel between two chords are left out, or friction would be tied by them.
    if (along < 1 || !t->after || segment_nearest(*corner, t->b, *t->after) == 0)
        press_target(e, t, along, *corner, 1, corner);
    if (!t->alone && (!t->before || segment_nearest(*corner, *t->before, t->a) < 1))
        press_target(e, t, 0, *corner, -1, corner);
}

// An arc presses on the part of the edge from a to `reach` along it: with both ends and, from its
// convex side, with its nearest point, which then stands in for the nearer end.
static void arc_on_part(const Encounter *e, const Target *t, const Path *path, double reach,
                        double sign) {
    Vec b = vec_mix(t->a, t->b, reach);
    double along = reach * segment_nearest(path->arc.center, t->a, b);
    Vec outward = vec_sub(vec_mix(t->a, t->b, along), path->arc.center);
    double distance = vec_length(outward);
    bool convex_side = distance > path->arc.radius && path_arc_covers(path, outward);
    if (convex_side)
        press_target(e, t, along, vec_step(path->arc.center, path->arc.radius / distance, outward),
                     sign, &path->arc.center);
    if (path->closed) return;
    const Vec *ends = path->points;
    int nearer = segment_distance(ends[1], t->a, b) < segment_distance(ends[0], t->a, b);
    for (int end = 0; end < 2; end++) {
        if (!convex_side || end != nearer)
            press_target(e, t, reach * segment_nearest(ends[end], t->a, b), ends[end], sign,
                         &ends[end]);
    }
}

INLINE void arc_on(const Encounter *e, const Target *t, const void *path) {
    arc_on_part(e, t, path, 1, 1);
    if (!t->alone) arc_on_part(e, t, path, 0, -1);
}

typedef void Presser(const Encounter *e, const Target *t, const void *what);

// The vertices of a drop would catch on a corner, and climb round it one by one. So the corner
// presses on a spline through them, and only guards the edge itself. `away` is at most its distance
// from the edge.
INLINE void press_spline(const Encounter *e, Presser *press, const void *what, Target t,
                         double away) {
    if (away >= e->range + e->stray) return;
    t.range = e->range;
    const Cell *c = e->cell;
    VecArray points = vecs_from(e->forces->world->position, c->first);
    int edge = e->candidate->edge;
    Vec v[BLENDED] = {frame_in(e->frame, vecs_get(points, cell_prior(c, edge))), e->a, e->b,
                      frame_in(e->frame, vecs_get(points, cell_next(c, cell_next(c, edge))))};
    Vec ends[SPLINE_CHORDS + 1];
    spline_points(v, ends);
    for (int k = 0; k < SPLINE_CHORDS; k++) {
        Chord chord = {{ends[k], ends[k + 1]}, k};
        t.a = ends[k], t.b = ends[k + 1], t.chord = &chord;
        t.before = k > 0 ? &ends[k - 1] : NULL,
        t.after = k + 1 < SPLINE_CHORDS ? &ends[k + 2] : NULL;
        press(e, &t, what);
    }
}

INLINE Target edge_target(const Encounter *e, double sign) {
    return (Target){e->a, e->b,
                    NULL, e->cell->material.drop ? GUARD * e->range : e->range,
                    sign, .alone = e->cell->open && e->candidate->edge == 0};
}

static void press_corner(const Encounter *e, const Vec *corner, double sign) {
    if (e->survey) return;
    Target t = edge_target(e, sign);
    point_on(e, &t, corner);
    if (!e->cell->material.drop) return;
    press_spline(e, point_on, corner, t, segment_distance(*corner, e->a, e->b));
}

static void press_arc(const Encounter *e, const Path *path, double sign) {
    Vec a = vec_sub(e->a, path->arc.center), b = vec_sub(e->b, path->arc.center),
        at = path_nearest(path, 0, e->a);
    press_vertex(e, at, sign, path_arc_covers(path, a) ? &path->arc.center : &at);
    bool within = greater(vec_dot(a, a), vec_dot(b, b)) < path->arc.radius * path->arc.radius;
    if (e->survey || (path->closed && within) || e->index_a == e->index_b) return;
    Target t = edge_target(e, sign);
    arc_on(e, &t, path);
    if (!e->cell->material.drop) return;
    press_spline(e, arc_on, path, t, path_distance(path, 0, e->a, e->b));
}

INLINE double press_line(const Encounter *e, Vec start, Vec end, double sign, bool with_start) {
    double t = segment_nearest(e->a, start, end);
    if (t > 0 || with_start)
        press_vertex(e, t == 1 ? end : vec_mix(start, end, t), sign,
                     t == 0   ? &start
                     : t == 1 ? &end
                              : NULL);
    return t;
}

static bool is_covered(const Encounter *e, double place) {
    const Seams *seams = &e->wall->seams;
    const PieceSeams *own = &seams->pieces[e->candidate->piece];
    for (int k = own->first; k < own->first + own->count; k++) {
        Portion s = seams->covered.at[k];
        if ((place >= s.from && place <= s.to) || place - 1 >= s.from) return true;
    }
    return false;
}

// Whether the point `place` along the piece is nearer to the vertex than the body on both sides of
// it. A joint belongs to the piece before it.
static bool is_nearest(const Encounter *e, double place) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece, next = piece + 1;
    if (e->wall->seams.pieces) {
        if (is_covered(e, place)) return false;
        if (place > 0 && place < 1) return true;
        const PieceEnd *end = &e->wall->seams.pieces[piece].ends[place > 0];
        return !end->buried &&
               vec_dot(vec_sub(e->a, path_point(path, piece, place)), end->onward) <= 0;
    }
    bool loops = path->closed || path->endless;
    if (path->is_arc || place < 1) return path->is_arc || place > 0 || (piece == 0 && !loops);
    if (next == path->pieces && !loops) return true;
    const Vec *after = path->points + next % path->pieces;
    Vec onward = path->smooth ? curve_bow(path, next % path->pieces).tangents[0]
                              : vec_sub(after[1], after[0]);
    return vec_dot(vec_sub(e->a, path->points[next]), onward) <= 0;
}

INLINE void damp(const Encounter *e, Vec at, double place) {
    if (e->forces->dashpots && is_nearest(e, place)) wall_dashpot_act(e, at);
}

// A span of a curve presses with each point that is nearer than those beside it, less each that is
// further. `ends` says whether its two ends are among them.
INLINE void press_bow(const Encounter *e, const Bow *bow, Portion span, double sign,
                      const bool ends[2]) {
    Vec at[2] = {bow->points[0], bow->points[1]},
        tangents[2] = {bow->tangents[0], bow->tangents[1]};
    double places[2] = {span.from, span.to}, ahead[2];
    for (int end = 0; end < 2; end++) {
        if (places[end] != end) {
            BowPoint inner = bow_at(bow, places[end]);
            at[end] = inner.point, tangents[end] = inner.tangent;
        }
        ahead[end] = vec_dot(vec_sub(e->a, at[end]), tangents[end]);
        if (!ends[end] || (ahead[end] > 0) != end) continue;
        press_vertex(e, at[end], sign, &at[end]);
        if (sign > 0) damp(e, at[end], end);
    }
    if ((ahead[0] > 0) == (ahead[1] > 0)) return;
    BowPoint foot = bow_at(bow, bow_foot(bow, e->a, span, ahead));
    double speed2 = vec_dot(foot.tangent, foot.tangent),
           turning = vec_cross(foot.tangent, foot.bend) / speed2;
    bool flat = fabs(turning) < 1e-7;
    Vec center = vec_step(foot.point, flat ? 0 : 1 / turning, vec_perp(foot.tangent));
    press_vertex(e, foot.point, ahead[0] > 0 ? sign : -sign, flat ? NULL : &center);
    if (sign > 0 && ahead[0] > 0) damp(e, foot.point, 0.5);
}

// A sample that is no corner still narrows the room of an edge that comes near it.
static void press_sample(const Encounter *e, const Bow *bow, int end) {
    const Vec *sample = &bow->points[end];
    double distance = segment_distance(*sample, e->a, e->b);
    if (distance >= e->range + e->stray) return;
    Encounter weighted = *e;
    double weight = curve_cornerness(&e->wall->path, e->candidate->piece, bow, end,
                                     cell_mean_edge(e->cell), &weighted.growth);
    if (weight > 0)
        press_corner(&weighted, sample, weight);
    else if (distance < e->range && !e->survey && !e->visit)
        narrow_room(e->forces, e->candidate->cell, distance);
}

// At a smooth joint, what the two pieces and the joint add and take away comes to nothing.
static void press_curve(const Encounter *e) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece;
    Bow bow = curve_bow(path, piece);
    bool loops = path->closed || path->endless, last = piece == path->pieces - 1;
    bool ends[2] = {!bow.smooth[0] || (piece == 0 && path->endless),
                    !bow.smooth[1] || (last && path->endless)};
    press_bow(e, &bow, (Portion){0, 1}, 1, ends);
    if (ends[0] && (piece > 0 || loops)) press_vertex(e, bow.points[0], -1, &bow.points[0]);
    if (!e->candidate->near_ends) return;
    press_sample(e, &bow, 0);
    if (last && !loops) press_sample(e, &bow, 1);
}

static void press_segment(const Encounter *e) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece;
    const Vec *p = path->points + piece;
    bool loops = path->closed || path->endless, starts_at_joint = piece > 0 || loops;
    double t = press_line(e, p[0], p[1], 1, !starts_at_joint);
    damp(e, t == 1 ? p[1] : vec_mix(p[0], p[1], t), t);
    if (!e->candidate->near_ends) return;
    if (t > 0 && starts_at_joint) press_vertex(e, p[0], -1, p);
    if (path->jointed ? path_has_corner(path, piece) : piece > 0 || !path->straight_seam)
        press_corner(e, p, 1);
    if (piece == path->pieces - 1 && !loops) press_corner(e, p + 1, 1);
}

static void press_part(const Encounter *e, Portion span, double sign) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece;
    Vec ends[2];
    if (path->smooth) {
        Bow bow = curve_bow(path, piece);
        press_bow(e, &bow, span, sign, (const bool[]){true, true});
    } else if (path->is_arc && span.to > span.from) {
        Path part = path_part(path, piece, span, NO_FRAME, ends);
        press_arc(e, &part, sign);
    } else {
        ends[0] = path_point(path, piece, span.from), ends[1] = path_point(path, piece, span.to);
        press_line(e, ends[0], ends[1], sign, true);
        if (path->is_arc && !path->closed && (span.from == 0 || span.from == 1))
            press_corner(e, ends, sign);
    }
}

// A piece that meets others of its body: see seams.h.
static void press_seamed(const Encounter *e) {
    const Path *path = &e->wall->path;
    int piece = e->candidate->piece;
    const PieceSeams *own = &e->wall->seams.pieces[piece];
    const Portion *covered = own->count > 0 ? e->wall->seams.covered.at + own->first : NULL;
    if (!covered || covered->to - covered->from < 1) {
        press_part(e, (Portion){0, 1}, 1);
        for (int k = 0; k < own->count; k++) press_part(e, covered[k], -1);
        if (!path->smooth) damp(e, path_nearest(path, piece, e->a), path_place(path, piece, e->a));
    }
    for (int end = 0; !path->is_arc && e->candidate->near_ends && end < 2; end++) {
        if (own->ends[end].hidden) continue;
        if (path->smooth) {
            Bow bow = curve_bow(path, piece);
            press_sample(e, &bow, end);
        } else {
            press_corner(e, &path->points[piece + end], 1);
        }
    }
}

// Most candidates touch nothing, and these two pass over them cheaply. They err toward a closer
// look, so they change no result.
INLINE bool is_near_line(const Encounter *e, double reach) {
    const Vec *p = e->wall->path.points + e->candidate->piece;
    Vec piece = vec_sub(p[1], p[0]);
    double a = vec_cross(piece, vec_sub(e->a, p[0])),
           b = e->candidate->near_ends ? vec_cross(piece, vec_sub(e->b, p[0])) : a;
    return a * b <= 0 || lesser(a * a, b * b) < reach * reach * vec_dot(piece, piece);
}

INLINE bool is_near_arc(const Encounter *e, double reach) {
    const Circle *arc = &e->wall->path.arc;
    Vec a = vec_sub(e->a, arc->center), b = vec_sub(e->b, arc->center);
    return reach >= arc->radius ||
           greater(vec_dot(a, a), vec_dot(b, b)) >= (arc->radius - reach) * (arc->radius - reach);
}

INLINE void meet_piece(const Encounter *e, double reach) {
    const Path *path = &e->wall->path;
    if (!(path->is_arc ? is_near_arc(e, reach) : is_near_line(e, reach))) return;
    if (e->wall->seams.pieces) {
        press_seamed(e);
    } else if (path->is_arc) {
        press_arc(e, path, 1);
        damp(e, path_nearest(path, 0, e->a), 0.5);
    } else if (path->smooth) {
        press_curve(e);
    } else {
        press_segment(e);
    }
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
    if (e->survey && !(c->material.drop && wall->adhesion > 0)) return first + 1;
    e->frame = wall_frame_at(wall, box_shift(&w->box, first->image));
    e->range = (c->material.thickness + wall->thickness) / 2;
    e->stiffness = c->material.k_contact;
    e->sticky = wall->adhesion > 0 ? adhesion_width_at_walls(c) : 0;
    e->reach = e->range + greater(e->sticky, world_wall_range(w));
    if (e->ahead > 0) e->reach += e->ahead * cell_margin(c);
    e->forces->log->out_of_memory |= wall->seams.lost;
    e->loaded = body_is_loaded(world_wall_body(w, wall));
    double reach = 1.001 * e->reach + (wall->path.smooth ? CURVE_STRAY * c->material.thickness : 0);
    Ring ring = world_ring(w, c);
    int local = c->first - e->forces->tile->first_vertex;
    for (; e->candidate < end && same_bodies(e->candidate, first); e->candidate++) {
        int a = e->candidate->edge, b = ring_next(&ring, a);
        e->a = frame_in(e->frame, (Vec){ring.x[a], ring.y[a]});
        e->b = frame_in(e->frame, (Vec){ring.x[b], ring.y[b]});
        e->index_a = local + a, e->index_b = local + b;
        e->stray = c->material.drop && e->candidate->near_ends ? spline_stray(&ring, a) : 0;
        meet_piece(e, reach + e->stray);
    }
    return e->candidate;
}

static void press_all(const TileForces *f, bool survey, WallVisitor *visit, double ahead) {
    if (f->tile->walls.count == 0) return;
    const WallCandidate *end = f->tile->walls.at + f->tile->walls.count;
    Encounter e = {f, f->tile->walls.at, .ahead = ahead, .survey = survey, .visit = visit};
    while (e.candidate < end) e.candidate = meet_wall(&e, end);
}

void wall_survey_wetting(const TileForces *f) {
    EACH_CELL (c, f) rounding_of(f, c)->wetted = 0;
    for (int i = f->tile->first_vertex; f->sliding && i < f->tile->end_vertex; i++)
        f->sliding->vertices.at[i].wall_cover = f->sliding->vertices.at[i].wall_wetting = 0;
    press_all(f, true, NULL, 0);
}

void wall_springs_visit(const TileForces *f, WallVisitor *visit) { press_all(f, false, visit, 0); }

void wall_springs_foresee(const TileForces *f, WallVisitor *visit, double ahead) {
    press_all(f, false, visit, ahead);
}

static void add(const TileForces *f) { press_all(f, false, NULL, 0); }

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->walls.count > 0;
}

const Term wall_term = {"wall forces",
                        {{"wall", ENERGY_OF_CONTACTS}},
                        .is_on = is_on,
                        .add = add,
                        .curvature = wall_curvature};
