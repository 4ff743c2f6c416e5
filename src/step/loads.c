#include "step/loads.h"

static const double TOUCH = 1e-6;   // of a piece's length: a wall that comes this close meets it
static const double GRAZING = 0.01; // the sine of an angle at which a wall does not count

// A place across the axis, and how far the skin of the wall that crosses there reaches.
typedef struct {
    double at, skin;
} Crossing;

// What is known of the walls that cross a body, measured along `across`.
typedef struct {
    Vec across;
    double from, to;       // the ends of the body's walls
    double low, high;      // those of the cells
    Crossing first, last;  // the outermost crossings
    Crossing below, above; // the nearest on each side of the cells
} Stretch;

static void note_crossing(Stretch *s, Crossing c) {
    if (c.at < s->first.at) s->first = c;
    if (c.at > s->last.at) s->last = c;
    if (c.at <= s->low && c.at + c.skin > s->below.at + s->below.skin) s->below = c;
    if (c.at >= s->high && c.at - c.skin < s->above.at - s->above.skin) s->above = c;
}

// `own` is one piece of the body, in the world's frame.
static void cross_with(Stretch *s, const Path *own, const Wall *other, Frame frame) {
    double touch = TOUCH * bounds_span(own->bounds);
    Bounds near = frame_bounds_in(frame, bounds_grow(own->bounds, touch));
    EACH_PIECE (piece, &other->path, near) {
        Vec ends[2];
        Path part = path_part(&other->path, piece, (Portion){0, 1}, frame, ends);
        Portion common[MOST_COMMON_PARTS];
        for (int k = seams_between(own, &part, touch, common) - 1; k >= 0; k--) {
            Vec at = path_point(own, 0, common[k].from), along = path_direction(own, 0, at);
            double sine = fabs(vec_cross(along, path_direction(&part, 0, at)));
            if (sine < GRAZING) continue;
            note_crossing(
                s, (Crossing){vec_dot(at, s->across),
                              other->thickness / 2 * fabs(vec_dot(along, s->across)) / sine});
        }
    }
}

static void survey_wall(Stretch *s, const World *w, const Wall *wall) {
    const Body *body = world_wall_body(w, wall);
    Frame turned = {vec_unturn(wall->frame.turn, s->across),
                    vec_unturn(wall->frame.shift, s->across)};
    for (int piece = 0; piece < wall->path.pieces; piece++) {
        Vec ends[2];
        Bounds extent = path_part(&wall->path, piece, (Portion){0, 1}, turned, ends).bounds;
        s->from = lesser(s->from, extent.lo.x), s->to = greater(s->to, extent.hi.x);
        Path own = path_part(&wall->path, piece, (Portion){0, 1}, wall->frame, ends);
        Bounds near = bounds_grow(own.bounds, TOUCH * bounds_span(own.bounds));
        for (const Wall *other = w->walls.at; other < w->walls.at + w->walls.count; other++) {
            if (world_wall_body(w, other) == body) continue;
            EACH_IMAGE (walk, &w->box, wall_bounds(other), near)
                cross_with(s, &own, other, wall_frame_at(other, walk.shift));
        }
    }
}

// The clear width of a body across its axis, between the crossing walls that hold the cells.
static double pressed_width(const World *w, const Body *b) {
    const Crossing least = {-INFINITY, 0}, most = {INFINITY, 0};
    Stretch s = {
        vec_perp(b->load.axis), INFINITY, -INFINITY, INFINITY, -INFINITY, most, least, least, most};
    for (size_t i = 0; i < w->cells.count; i++) {
        double at = vec_dot(vecs_get(w->position, w->cells.at[i].first), s.across);
        s.low = lesser(s.low, at), s.high = greater(s.high, at);
    }
    bool has_cells = s.low <= s.high;
    if (!has_cells) s.low = -INFINITY, s.high = INFINITY;
    for (const Wall *wall = w->walls.at; wall < w->walls.at + w->walls.count; wall++) {
        if (world_wall_body(w, wall) == b) survey_wall(&s, w, wall);
    }
    if (!(s.from < s.to)) return 0;
    bool several = s.last.at - s.first.at > TOUCH * (s.to - s.from);
    Crossing below = isfinite(s.below.at) ? s.below
                     : several            ? s.first
                                          : (Crossing){s.from, 0},
             above = isfinite(s.above.at) ? s.above
                     : several            ? s.last
                                          : (Crossing){s.to, 0};
    return greater(above.at - above.skin - below.at - below.skin, 0);
}

Wrench load_varying(const World *w, int index) {
    const Body *b = world_body(w, index);
    Pose stretch = pose_step(b->tether.pose, -1, b->pose);
    Wrench load = {vec_scale(stretch.shift, b->load.spring), stretch.angle * b->load.torsion};
    if (b->load.pressure != 0)
        load.force = vec_step(load.force, b->load.pressure * pressed_width(w, b), b->load.axis);
    return load;
}
