#include "fluid/boundary.h"

#include <stdlib.h>

#include "base/geometry.h"

static const double REACH = 2.2;    // in spacings: as far as a vertex's nodes are from it
static const double OVERLAP = 1e-9; // of two pieces, so that no link slips through their joint

// In the wall's own frame.
typedef struct {
    Vec from, along;
    double part;
} Ray;

static void meet_line(Ray *r, Vec a, Vec side) {
    double across = vec_cross(r->along, side);
    if (across == 0) return;
    Vec apart = vec_sub(a, r->from);
    double t = vec_cross(apart, side) / across, s = vec_cross(apart, r->along) / across;
    if (t >= 0 && s >= -OVERLAP && s <= 1 + OVERLAP) r->part = lesser(r->part, t);
}

// Only where `arc`, unless that is NULL, covers the circle.
static void meet_circle(Ray *r, Vec center, double radius, const Path *arc) {
    Vec p = vec_sub(r->from, center);
    double length2 = vec_dot(r->along, r->along), middle = -vec_dot(p, r->along) / length2;
    Vec nearest = vec_step(p, middle, r->along);
    double half2 = (radius * radius - vec_dot(nearest, nearest)) / length2;
    for (int sign = -1; radius > 0 && half2 >= 0 && sign <= 1; sign += 2) {
        double t = middle + sign * sqrt(half2);
        if (t >= 0 && (!arc || path_arc_covers(arc, vec_step(p, t, r->along))))
            r->part = lesser(r->part, t);
    }
}

// The ray starts outside the skin, which reaches `half` to each side.
static void meet_piece(Ray *r, const Path *path, int piece, double half) {
    Vec a = path->points[piece], side = vec_sub(path->points[piece + 1], a);
    for (int sign = half > 0 ? -1 : 1; sign <= 1; sign += 2) {
        if (path->is_arc)
            meet_circle(r, path->arc.center, path->arc.radius + sign * half, path);
        else
            meet_line(r, vec_step(a, sign * half / vec_length(side), vec_perp(side)), side);
    }
    if (half == 0) return;
    meet_circle(r, a, half, NULL);
    meet_circle(r, path->points[piece + 1], half, NULL);
}

// One periodic image of a wall.
typedef struct {
    const Fluid *fluid;
    const Wall *wall;
    int index;
    Frame frame;
} WallImage;

// Infinite if it is beyond `reach`.
static double find_nearest(const WallImage *c, Vec p, double reach, Vec *nearest, int *on) {
    double least = INFINITY;
    EACH_PIECE (piece, &c->wall->path, bounds_grow(bounds_of(p, p), reach)) {
        Vec own = path_nearest(&c->wall->path, piece, p);
        if (vec_distance(p, own) < lesser(least, reach))
            least = vec_distance(p, own), *nearest = own, *on = piece;
    }
    return least;
}

// A running surface does not run into the fluid, as it would at the end of a thick wall.
static Hit hit_along(const WallImage *c, Vec p, Vec along) {
    const Path *path = &c->wall->path;
    double half = c->wall->thickness / 2;
    Ray ray = {p, along, 2};
    int on = 0;
    EACH_PIECE (piece, path, bounds_grow(bounds_of(p, vec_add(p, along)), half)) {
        double before = ray.part;
        meet_piece(&ray, path, piece, half);
        if (ray.part < before) on = piece;
    }
    if (ray.part > 1) return (Hit){2, .wall = c->index};
    Vec at = vec_step(p, ray.part, along), way = path_direction(path, on, at);
    if (half > 0) {
        Vec out = vec_sub(at, path_nearest(path, on, at));
        way = vec_step(way, -vec_dot(way, out) / (half * half), out);
    }
    return (Hit){ray.part,
                 vec_cross(vec_sub(at, c->wall->body.pivot), along) / c->fluid->spacing,
                 c->index,
                 {on, (float)path_place(path, on, at)},
                 (float)(vec_dot(way, along) / c->fluid->spacing)};
}

static bool add_boundary(Boundaries *out, const WallImage *c, int column, int row) {
    const Fluid *f = c->fluid;
    const Path *path = &c->wall->path;
    double half = c->wall->thickness / 2;
    Vec p = frame_in(c->frame, nudged_point(f, column, row)), nearest = p,
        pivot = c->wall->body.pivot;
    int on = 0;
    double distance = find_nearest(c, p, half + REACH * f->spacing, &nearest, &on);
    if (!isfinite(distance)) return true;
    Boundary s = {column,
                  row,
                  c->index,
                  distance - half,
                  .to_wall = vec_turn(vec_sub(nearest, p), c->frame.turn),
                  .arm = vec_turn(vec_sub(nearest, pivot), c->frame.turn),
                  .spot = {on, (float)path_place(path, on, p)}};
    for (int i = EAST; i < DIRECTIONS; i++) {
        Vec along = vec_unturn((Vec){STEP_X[i] * f->h.x, STEP_Y[i] * f->h.y}, c->frame.turn);
        bool reaches = s.clearance >= 0 && s.clearance <= vec_length(along);
        s.hits[i - 1] = reaches ? hit_along(c, p, along) : (Hit){2, .wall = c->index};
    }
    return ARRAY_PUSH(*out, s);
}

// The nodes [x0, x1) x [y0, y1).
typedef struct {
    int x0, y0, x1, y1;
} Plot;

// Halves the lattice again and again, and drops each plot that the wall does not come near.
static bool survey(Boundaries *out, const WallImage *c) {
    const Fluid *f = c->fluid;
    Plot pending[64] = {{0, 0, f->columns, f->rows}};
    for (int count = 1; count > 0;) {
        Plot b = pending[--count], rest = b;
        Vec first = fluid_point(f, b.x0, b.y0), last = fluid_point(f, b.x1 - 1, b.y1 - 1),
            p = frame_in(c->frame, vec_mix(first, last, 0.5));
        double reach = vec_distance(first, last) / 2 + c->wall->thickness / 2 + REACH * f->spacing;
        bool near = false;
        for (int piece = -1;
             !near && (piece = path_next_piece(&c->wall->path, bounds_grow(bounds_of(p, p), reach),
                                               piece + 1)) >= 0;)
            near = vec_distance(p, path_nearest(&c->wall->path, piece, p)) <= reach;
        if (!near) continue;
        if (b.x1 - b.x0 > b.y1 - b.y0) {
            b.x1 = rest.x0 = (b.x0 + b.x1) / 2;
        } else if (b.y1 - b.y0 > 1) {
            b.y1 = rest.y0 = (b.y0 + b.y1) / 2;
        } else {
            if (!add_boundary(out, c, b.x0, b.y0)) return false;
            continue;
        }
        pending[count++] = rest, pending[count++] = b;
    }
    return true;
}

bool outline_follow(const World *w, int wall) {
    const Wall *own = &w->walls.at[wall];
    WettedOutline *outline = &w->fluid->outlines.at[wall];
    if (outline->path.points && outline->morphed == own->morphed) return true;
    Path copy;
    if (!path_copy(&copy, &own->path)) return false;
    path_free(&outline->path);
    outline->path = copy, outline->morphed = own->morphed;
    return true;
}

bool outlines_fit(const World *w) {
    Fluid *f = w->fluid;
    size_t kept = 0;
    for (size_t i = 0; i < f->outlines.count; i++) {
        if (world_wall(w, f->outlines.at[i].wall))
            f->outlines.at[kept++] = f->outlines.at[i];
        else
            path_free(&f->outlines.at[i].path);
    }
    f->outlines.count = kept;
    if (!ARRAY_RESERVE(f->outlines, w->walls.count)) return false;
    for (size_t i = f->outlines.count = w->walls.count; i-- > 0;) {
        int id = w->walls.at[i].body.id;
        f->outlines.at[i] = kept > 0 && f->outlines.at[kept - 1].wall == id
                                ? f->outlines.at[--kept]
                                : (WettedOutline){.wall = id, .morphed = w->walls.at[i].morphed};
    }
    for (int i = 0; i < (int)w->walls.count; i++) {
        if (!f->outlines.at[i].path.points && !outline_follow(w, i)) return false;
    }
    return true;
}

// It shares the memory of the wall and of the fluid.
static Wall wetted_wall(const World *w, int wall) {
    Wall wetted = w->walls.at[wall];
    const WettedOutline *outline = &w->fluid->outlines.at[wall];
    if (outline->morphed != wetted.morphed) wetted.path = outline->path;
    wetted.frame = wetted_frame(&wetted);
    return wetted;
}

bool wetted_wall_holds(const World *w, int wall, Vec p) {
    if (!w->walls.at[wall].solid) return false;
    Wall wetted = wetted_wall(w, wall);
    EACH_IMAGE (walk, &w->box, wall_bounds(&wetted), bounds_of(p, p)) {
        if (path_encloses(&wetted.path, frame_in(wall_frame_at(&wetted, walk.shift), p)))
            return true;
    }
    return false;
}

bool boundary_find(Boundaries *out, const World *w, int wall) {
    Wall wetted = wetted_wall(w, wall);
    out->count = 0;
    EACH_IMAGE (walk, &w->box, wall_bounds(&wetted),
                bounds_grow(box_bounds(&w->box), REACH * w->fluid->spacing)) {
        if (!survey(out, &(WallImage){w->fluid, &wetted, wall, wall_frame_at(&wetted, walk.shift)}))
            return false;
    }
    return true;
}

double wall_outline_travel(const Wall *wall, Pose change) {
    const Path *path = &wall->path;
    double shift = vec_length(change.shift);
    if (path->endless && path->pieces == 1) {
        Vec side = vec_turn(vec_sub(path->points[1], path->points[0]), wall->frame.turn);
        shift = fabs(vec_cross(side, change.shift)) / vec_length(side);
    }
    return change.angle == 0 ? shift : shift + fabs(change.angle) * wall_arm(wall);
}

double wall_wetted_travel(const World *w, int wall) {
    const Wall *own = &w->walls.at[wall];
    const WettedOutline *outline = &w->fluid->outlines.at[wall];
    if (outline->path.pieces != own->path.pieces) return INFINITY;
    Pose change = pose_step(own->body.pose, -1, own->body.immersion.pose);
    return fabs(own->morphed - outline->morphed) +
           (pose_is_zero(change) ? 0 : wall_outline_travel(own, change));
}

double wall_velocity_change(const World *w, int wall, bool note) {
    const Wall *own = &w->walls.at[wall];
    WettedOutline *outline = &w->fluid->outlines.at[wall];
    Pose by = pose_step(own->body.velocity, -1, own->body.immersion.velocity);
    double most = 0;
    bool probes = !wall_is_rigid(own) || outline_was_moving(outline);
    for (int k = 0; probes && k < WALL_PROBES; k++) {
        double at = own->path.pieces * (k + 0.5) / WALL_PROBES;
        Vec now = vec_unturn(
            spot_velocity(own, (Spot){(int)at, (float)(at - floor(at))}, wall_own_velocity),
            own->frame.turn);
        most = greater(most, vec_distance(now, outline->probes[k]));
        if (note) outline->probes[k] = now;
    }
    return pose_is_zero(by) ? most
                            : most + vec_length(by.shift) + fabs(by.angle) * own->body.gyration;
}
