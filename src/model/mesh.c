#include "model/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "model/world.h"

bool mesh_open(Mesh *m) {
    m->flags = calloc((size_t)mesh_count(m), sizeof *m->flags);
    m->compartments = calloc((size_t)mesh_count(m), sizeof *m->compartments);
    m->compartment_count = 1, m->walled = false, m->signature = 0;
    return m->flags && m->compartments;
}

void mesh_free(Mesh *m) {
    free(m->flags);
    free(m->compartments);
    m->flags = NULL, m->compartments = NULL;
}

void mesh_copy(Mesh *to, const Mesh *from) {
    Mesh copy = *from;
    size_t count = (size_t)mesh_count(from);
    copy.flags = memcpy(to->flags, from->flags, count * sizeof *to->flags);
    copy.compartments = memcpy(to->compartments, from->compartments, count * sizeof(int));
    *to = copy;
}

// Two neighbours along an axis, and how far a place is from the first to the second.
typedef struct {
    int first, second;
    double part;
} Span;

// `at` counts points. Beyond the last one of an open axis, that one has all the weight.
static inline Span span_of(double at, int count, bool periodic) {
    if (periodic && (at < 0 || at >= count)) at -= floor(at / count) * count;
    at = clamp(at, 0, periodic ? count : count - 1);
    int first = (int)at < count ? (int)at : count - 1;
    return (Span){first, first + 1 < count ? first + 1 : periodic ? 0 : first, at - first};
}

int mesh_links(const Mesh *m, int column, int row, MeshLink links[MOST_MESH_LINKS]) {
    Vec h = mesh_spacing(m);
    int count = 0, point = row * m->columns + column;
    bool last = column + 1 == m->columns;
    if (!last || m->box.periodic_x)
        links[count++] = (MeshLink){last ? point - column : point + 1, CLOSED_RIGHT, 1, {h.x, 0}};
    if (row + 1 < m->rows) {
        links[count++] = (MeshLink){point + m->columns, CLOSED_ABOVE, 1, {0, h.y}};
        return count;
    }
    double facing = column - m->box.shear * m->box.size.y / h.x;
    if (!m->box.periodic_y || (!m->box.periodic_x && (facing < 0 || facing > m->columns - 1)))
        return count;
    Span s = span_of(facing, m->columns, m->box.periodic_x);
    links[count++] = (MeshLink){s.first, CLOSED_ABOVE, 1 - s.part, {-s.part * h.x, h.y}};
    if (s.part > 0)
        links[count++] = (MeshLink){s.second, CLOSED_ASLANT, s.part, {(1 - s.part) * h.x, h.y}};
    return count;
}

static int root_of(int *parents, int point) {
    while (parents[point] != point) point = parents[point] = parents[parents[point]];
    return point;
}

// A point's parent comes before it, so one pass then numbers the compartments by their first
// points.
void mesh_find_compartments(Mesh *m) {
    int count = mesh_count(m), *parents = m->compartments;
    uint8_t any = 0;
    for (int i = 0; i < count; i++) any |= m->flags[i];
    m->walled = any != 0;
    for (int i = 0; i < count; i++) parents[i] = m->walled ? i : 0;
    for (int i = 0; m->walled && i < count; i++) {
        MeshLink links[MOST_MESH_LINKS];
        for (int k = mesh_links(m, i % m->columns, i / m->columns, links); k-- > 0;) {
            if (m->flags[i] & links[k].flag) continue;
            int a = root_of(parents, i), b = root_of(parents, links[k].to);
            parents[a > b ? a : b] = a > b ? b : a;
        }
    }
    m->compartment_count = 0;
    for (int i = 0; i < count; i++)
        parents[i] = parents[i] == i ? m->compartment_count++ : parents[parents[i]];
}

bool walls_block(const World *w, Vec p, Vec arm) {
    Vec end = vec_add(p, arm);
    for (size_t i = 0; i < w->walls.count; i++) {
        const Wall *wall = &w->walls.at[i];
        EACH_IMAGE (walk, &w->box, wall_bounds(wall), bounds_of(p, end)) {
            Frame frame = wall_frame_at(wall, walk.shift);
            Vec a = frame_in(frame, p), b = frame_in(frame, end);
            EACH_PIECE (piece, &wall->path, bounds_of(a, b)) {
                if (path_distance(&wall->path, piece, a, b) == 0) return true;
            }
        }
    }
    return false;
}

// A place that sees none of its points, in a gap narrower than the mesh, keeps them all.
static void leave_out_hidden(Stencil *s, const Mesh *m, const World *w, Vec p, const Vec *arms) {
    double seen[4], sum = 0;
    for (int k = 0; k < 4; k++) {
        bool hidden =
            m->flags[s->points[k]] & IN_SOLID || walls_block(w, p, vec_add(arms[k], mesh_nudge(m)));
        sum += seen[k] = hidden ? 0 : greater(s->weights[k], 1e-30);
    }
    for (int k = 0; sum > 0 && k < 4; k++) s->weights[k] = seen[k] / sum;
}

Stencil mesh_stencil(const Mesh *m, const World *w, Vec p) {
    const Box *box = &w->box;
    Vec h = {box->size.x / m->columns, box->size.y / m->rows}, from = vec_sub(p, box->origin);
    double height = from.y / h.y - 0.5, periods = 0;
    if (box->periodic_y && (height < 0 || height >= m->rows)) periods = floor(height / m->rows);
    Span up = span_of(height - periods * m->rows, m->rows, false);
    if (box->periodic_y && up.first + 1 == m->rows)
        up = (Span){up.first, 0, clamp(height - periods * m->rows - up.first, 0, 1)};
    Stencil s;
    Vec arms[4];
    for (size_t k = 0; k < 2; k++) {
        int row = k ? up.second : up.first;
        double image = periods + (k && box->periodic_y && row == 0),
               at = (from.x - image * box->shear * box->size.y) / h.x - 0.5,
               weight = k ? up.part : 1 - up.part, dy = (row + image * m->rows - height) * h.y;
        Span along = span_of(at, m->columns, box->periodic_x);
        s.points[2 * k] = row * m->columns + along.first;
        s.points[2 * k + 1] = row * m->columns + along.second;
        s.weights[2 * k] = weight * (1 - along.part), s.weights[2 * k + 1] = weight * along.part;
        arms[2 * k] = (Vec){(box->periodic_x ? -along.part : along.first - at) * h.x, dy};
        arms[2 * k + 1] = (Vec){(box->periodic_x ? 1 - along.part : along.second - at) * h.x, dy};
    }
    s.beside_wall = false;
    for (int k = 0; m->walled && k < 4; k++) s.beside_wall |= m->flags[s.points[k]] & BESIDE_WALL;
    if (s.beside_wall) leave_out_hidden(&s, m, w, p, arms);
    return s;
}
