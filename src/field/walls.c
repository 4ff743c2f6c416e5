#include "field/walls.h"

#include <stdlib.h>
#include <string.h>

// Of the way from a point to the box's edge. A wall on the edge itself leaves the edge open.
static const double TO_EDGE = 0.98;

static uint64_t mixed(uint64_t hash, Vec v) {
    uint64_t bits[2];
    memcpy(bits, &v, sizeof bits);
    for (int k = 0; k < 2; k++) {
        hash = (hash ^ bits[k]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    return hash;
}

// The wall of an enclosure does not keep a field from a side at which it is held.
static double skin_of(const Field *f, const Wall *wall) {
    bool held = wall->side != SIDE_NONE && f->held[EDGE_LEFT + wall->side - SIDE_LEFT] >= 0;
    return held ? 0 : wall->thickness / 2;
}

uint64_t walls_signature(const Field *f, const World *w) {
    uint64_t hash = mixed(mixed(1, w->box.origin), w->box.size);
    hash = mixed(hash, (Vec){w->box.shear, w->last_wall_id});
    for (size_t i = 0; i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        const Path *path = &wall->path;
        hash = mixed(mixed(hash, wall->frame.turn), wall->frame.shift);
        hash = mixed(mixed(hash, path->arc.center), (Vec){path->arc.sweep, wall->solid});
        hash = mixed(hash, (Vec){skin_of(f, wall), path->arc.radius});
        for (int k = 0; k <= path->pieces; k++) hash = mixed(hash, path->points[k]);
    }
    return hash | 1;
}

// One periodic image of a wall.
typedef struct {
    Mesh *mesh;
    const Path *path;
    Frame frame;
    double skin; // half of its thickness
} Cutter;

static bool crosses(const Cutter *c, Vec p, Vec arm, double skin) {
    Vec a = frame_in(c->frame, p), b = frame_in(c->frame, vec_add(p, arm));
    EACH_PIECE (piece, c->path, bounds_grow(bounds_of(a, b), skin)) {
        if (path_distance(c->path, piece, a, b) <= skin) return true;
    }
    return false;
}

static bool comes_within(const Cutter *c, Vec center, double reach) {
    Vec p = frame_in(c->frame, center);
    EACH_PIECE (piece, c->path, bounds_grow(bounds_of(p, p), reach)) {
        if (vec_distance(p, path_nearest(c->path, piece, p)) <= reach) return true;
    }
    return false;
}

static int open_edges(const Mesh *m, int column, int row) {
    int along_x = (column == 0) << EDGE_LEFT | (column + 1 == m->columns) << EDGE_RIGHT,
        along_y = (row == 0) << EDGE_BOTTOM | (row + 1 == m->rows) << EDGE_TOP;
    return (m->box.periodic_x ? 0 : along_x) | (m->box.periodic_y ? 0 : along_y);
}

static void cut_point(const Cutter *c, int column, int row) {
    Mesh *m = c->mesh;
    uint8_t *flags = &m->flags[row * m->columns + column];
    Vec p = vec_add(mesh_point(m, column, row), mesh_nudge(m)),
        h = vec_scale(mesh_spacing(m), TO_EDGE / 2);
    MeshLink links[MOST_MESH_LINKS];
    for (int k = mesh_links(m, column, row, links); k-- > 0;) {
        if (!crosses(c, p, links[k].arm, c->skin)) continue;
        *flags |= (uint8_t)(links[k].flag | BESIDE_WALL);
        m->flags[links[k].to] |= BESIDE_WALL;
    }
    const Vec arms[BOX_EDGES] = {{-h.x, 0}, {h.x, 0}, {0, -h.y}, {0, h.y}};
    for (int edge = 0, edges = open_edges(m, column, row); edges && edge < BOX_EDGES; edge++) {
        if (edges & 1 << edge && crosses(c, p, arms[edge], c->skin)) *flags |= (uint8_t)(1 << edge);
    }
    if (c->skin > 0 && comes_within(c, p, c->skin)) *flags |= IN_SOLID;
}

// The points [x0, x1) x [y0, y1).
typedef struct {
    int x0, y0, x1, y1;
} Block;

// Halves the mesh again and again, and drops each block that the wall does not come near.
static void cut(const Cutter *c) {
    const Mesh *m = c->mesh;
    Block pending[64] = {{0, 0, m->columns, m->rows}};
    double link = 1.01 * vec_length(mesh_spacing(m)) + c->skin;
    for (int count = 1; count > 0;) {
        Block b = pending[--count], rest = b;
        Vec first = mesh_point(m, b.x0, b.y0), last = mesh_point(m, b.x1 - 1, b.y1 - 1);
        if (!comes_within(c, vec_mix(first, last, 0.5), vec_distance(first, last) / 2 + link))
            continue;
        if (b.x1 - b.x0 > b.y1 - b.y0) {
            b.x1 = rest.x0 = (b.x0 + b.x1) / 2;
        } else if (b.y1 - b.y0 > 1) {
            b.y1 = rest.y0 = (b.y0 + b.y1) / 2;
        } else {
            cut_point(c, b.x0, b.y0);
            continue;
        }
        pending[count++] = b, pending[count++] = rest;
    }
}

static bool is_in_solid(const World *w, Vec p) {
    for (size_t i = 0; i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        if (!wall->solid) continue;
        EACH_IMAGE (walk, &w->box, wall_bounds(wall), bounds_of(p, p)) {
            if (path_encloses(&wall->path, frame_in(wall_frame_at(wall, walk.shift), p)))
                return true;
        }
    }
    return false;
}

// A compartment is wholly within a wall or not at all, so its first point tells. Each point in a
// skin is a compartment of its own.
static bool mark_solids(Mesh *m, const World *w) {
    bool *solid = calloc((size_t)m->compartment_count, sizeof *solid);
    for (int i = 0, seen = 0; solid && i < mesh_count(m); i++) {
        if (m->compartments[i] == seen)
            solid[seen++] =
                m->flags[i] & IN_SOLID || is_in_solid(w, vec_add(mesh_place(m, i), mesh_nudge(m)));
        if (!solid[m->compartments[i]]) continue;
        m->flags[i] |= (uint8_t)(IN_SOLID | open_edges(m, i % m->columns, i / m->columns));
        m->walled = true;
    }
    free(solid);
    return solid != NULL;
}

bool field_fit(Field *f, const World *w) {
    Mesh *m = &f->mesh;
    m->box = w->box, m->last_wall_id = w->last_wall_id, m->signature = walls_signature(f, w);
    if (w->walls.count == 0 && !m->walled) return true;
    memset(m->flags, 0, (size_t)mesh_count(m));
    Vec h = mesh_spacing(m);
    Bounds reached = {vec_sub(m->box.origin, h), vec_add(box_bounds(&m->box).hi, h)};
    for (size_t i = 0; i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        EACH_IMAGE (walk, &w->box, wall_bounds(wall), reached)
            cut(&(Cutter){m, &wall->path, wall_frame_at(wall, walk.shift), skin_of(f, wall)});
    }
    mesh_find_compartments(m);
    return mark_solids(m, w);
}
