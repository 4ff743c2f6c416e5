#include "collide/swept.h"

#include <stdlib.h>

#include "collide/grid.h"

// The distance between two things at the fraction s of the step.
typedef double Distance(const void *things, double s);

// Moves on by the time in which the gap could not close even at the full closing `speed`. A gap
// that closes makes these moves shrink without end; so does a graze too narrow to tell from one.
static bool gap_closes(Distance *distance, const void *things, double speed) {
    double s = 0;
    for (int moves = 0; moves < 10000; moves++) {
        double gap = distance(things, s);
        if (gap > speed * (1 - s)) return false;
        if (!(gap > 1e-9 * speed)) return true;
        s += gap / speed;
    }
    return true;
}

typedef struct {
    Vec from, by;
} Track;

static Track track(const Ring *r, int i) {
    return (Track){ring_point(r, i), vec_sub(ring_target(r, i), ring_point(r, i))};
}
static Vec track_at(Track t, double s) { return vec_step(t.from, s, t.by); }

typedef struct {
    Track point, a, b;
} PointAndEdge;

static double point_edge_distance(const void *things, double s) {
    const PointAndEdge *p = things;
    return segment_distance(track_at(p->point, s), track_at(p->a, s), track_at(p->b, s));
}

static PointAndEdge point_and_edge(const Ring *points, int i, const Ring *edges, int j) {
    return (PointAndEdge){track(points, i), track(edges, j), track(edges, ring_next(edges, j))};
}

static bool point_meets_edge(PointAndEdge p) {
    double speed = greater(vec_distance(p.point.by, p.a.by), vec_distance(p.point.by, p.b.by));
    return gap_closes(point_edge_distance, &p, speed);
}

// Two outlines that were apart can only meet where a vertex of one reaches an edge of the other.
static bool edges_meet(const Ring *a, int i, const Ring *b, int j, void *context) {
    (void)context;
    bool one_ring = a == b;
    return (!(one_ring && ring_next(b, j) == i) && point_meets_edge(point_and_edge(a, i, b, j))) ||
           (!(one_ring && ring_next(a, i) == j) && point_meets_edge(point_and_edge(b, j, a, i)));
}

bool swept_vertex_meets_edge(const Ring *ring, int vertex, int edge) {
    return point_meets_edge(point_and_edge(ring, vertex, ring, edge));
}

typedef struct {
    const Wall *wall;
    Vec shift; // of its image
    Pose change;
    double travel, morph;
    Track a, b;
    int piece;
} EdgeAndWall;

// The wall keeps its old shape here, and is taken to come as much closer as that changes.
static double edge_wall_distance(const void *things, double s) {
    const EdgeAndWall *e = things;
    Frame frame = body_frame(&e->wall->body, pose_step(NO_POSE, s, e->change));
    frame.shift = vec_add(frame.shift, e->shift);
    return path_distance(&e->wall->path, e->piece, frame_in(frame, track_at(e->a, s)),
                         frame_in(frame, track_at(e->b, s))) -
           s * e->morph;
}

static bool meets_wall(const Ring *ring, EdgeAndWall e) {
    for (int i = 0; i < ring->n; i++) {
        e.a = track(ring, i);
        e.b = track(ring, ring_next(ring, i));
        double speed = greater(vec_length(e.a.by), vec_length(e.b.by)) + e.travel;
        Bounds local = bounds_grow(
            frame_bounds_in(wall_frame_at(e.wall, e.shift), ring_edge_bounds(ring, i, i + 1)),
            e.travel);
        EACH_PIECE (piece, &e.wall->path, local) {
            e.piece = piece;
            if (gap_closes(edge_wall_distance, &e, speed)) return true;
        }
    }
    return false;
}

static bool check_wall(const World *w, const Trial *trial, size_t index, Error *err) {
    const Wall *wall = &w->walls.at[index];
    const Move *move = &trial->moves.at[index];
    EdgeAndWall e = {.wall = wall,
                     .change = move_change(&wall->body, move),
                     .travel = wall_travel(wall, move),
                     .morph = move->morph};
    Bounds swept = bounds_grow(wall_bounds(wall), e.travel);
    if (w->cells.count > 0 && !box_admits(&w->box, bounds_scaled(swept, 0.5)))
        return FAIL(err, "%s would cross the whole box at once", wall->body.label);
    for (size_t i = 0; i < w->cells.count; i++) {
        Ring ring = trial_ring(trial, w, &w->cells.at[i]);
        EACH_IMAGE (walk, &w->box, swept, ring_bounds(&ring)) {
            e.shift = walk.shift;
            if (meets_wall(&ring, e))
                return FAIL(err, "cell %d would pass through %s", w->cells.at[i].id,
                            wall->body.label);
        }
    }
    return true;
}

static bool check_cell(const World *w, const Trial *trial, const Grid *grid, int index,
                       FoundList *found, Error *err) {
    const Cell *c = &w->cells.at[index];
    Ring ring = trial_ring(trial, w, c);
    Bounds bounds = ring_bounds(&ring);
    if (!grid_query(grid, bounds, 0, index, found)) return FAIL_MEMORY(err);
    for (size_t i = 0; i < found->count; i++) {
        const Cell *other = &w->cells.at[found->at[i].item];
        if (other == c && image_is_home(found->at[i].image)) continue;
        Ring other_ring = trial_ring(trial, w, other);
        other_ring.shift = box_shift(&w->box, found->at[i].image);
        if (rings_search(&ring, &other_ring, 0, edges_meet, NULL))
            return FAIL(err, "cell %d would pass through cell %d", c->id, other->id);
    }
    return !ring_search_self(&ring, 0, edges_meet, NULL) ||
           FAIL(err, "cell %d would pass through itself", c->id);
}

static bool fill_grid(const World *w, const Trial *trial, Grid *grid, Error *err) {
    TypicalSize size = {0};
    for (size_t i = 0; i < w->cells.count; i++) {
        Ring ring = trial_ring(trial, w, &w->cells.at[i]);
        Bounds bounds = ring_bounds(&ring);
        if (!box_admits(&w->box, bounds))
            return FAIL(err, "cell %d would cross the whole box in one step", w->cells.at[i].id);
        typical_size_add(&size, bounds_span(bounds));
    }
    bool ok = grid_reset(grid, &w->box, typical_size(&size), w->cells.count);
    for (size_t i = 0; ok && i < w->cells.count; i++) {
        Ring ring = trial_ring(trial, w, &w->cells.at[i]);
        ok = grid_insert(grid, ring_bounds(&ring));
    }
    return ok || FAIL_MEMORY(err);
}

bool swept_check(const World *w, const Trial *trial, Error *err) {
    Grid grid = {0};
    FoundList found = {0};
    bool ok = fill_grid(w, trial, &grid, err);
    for (size_t i = 0; ok && i < w->walls.count; i++) ok = check_wall(w, trial, i, err);
    for (size_t i = 0; ok && i < w->cells.count; i++)
        ok = check_cell(w, trial, &grid, (int)i, &found, err);
    grid_free(&grid);
    free(found.at);
    return ok;
}
