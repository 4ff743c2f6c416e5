#include "fluid/boundary.h"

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
static double find_nearest(const WallImage *c, Vec p, double reach, Vec *nearest) {
    double least = INFINITY;
    EACH_PIECE (piece, &c->wall->path, bounds_grow(bounds_of(p, p), reach)) {
        Vec own = path_nearest(&c->wall->path, piece, p);
        if (vec_distance(p, own) < lesser(least, reach))
            least = vec_distance(p, own), *nearest = own;
    }
    return least;
}

static bool add_boundary(Boundaries *out, const WallImage *c, int column, int row) {
    const Fluid *f = c->fluid;
    const Path *path = &c->wall->path;
    double half = c->wall->thickness / 2;
    Vec p = frame_in(c->frame, nudged_point(f, column, row)), nearest = p,
        pivot = c->wall->body.pivot;
    double distance = find_nearest(c, p, half + REACH * f->spacing, &nearest);
    if (!isfinite(distance)) return true;
    Boundary s = {column,
               row,
               c->index,
               distance - half,
               .to_wall = vec_turn(vec_sub(nearest, p), c->frame.turn),
               .arm = vec_turn(vec_sub(nearest, pivot), c->frame.turn)};
    for (int i = EAST; i < DIRECTIONS; i++) {
        Ray ray = {p, vec_unturn((Vec){STEP_X[i] * f->h.x, STEP_Y[i] * f->h.y}, c->frame.turn), 2};
        if (s.clearance >= 0 && s.clearance <= vec_length(ray.along)) {
            EACH_PIECE (piece, path, bounds_grow(bounds_of(p, vec_add(p, ray.along)), half))
                meet_piece(&ray, path, piece, half);
        }
        Vec arm = vec_sub(vec_step(p, ray.part, ray.along), pivot);
        s.hits[i - 1] = (Hit){ray.part, vec_cross(arm, ray.along) / f->spacing, c->index};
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

bool boundary_find(Boundaries *out, const World *w, int wall) {
    Wall wetted = w->walls.at[wall];
    wetted.frame = wetted_frame(&wetted);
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

double wall_wetted_travel(const Wall *wall) {
    Pose change = pose_step(wall->body.pose, -1, wall->body.wetting.pose);
    return pose_is_zero(change) ? 0 : wall_outline_travel(wall, change);
}
