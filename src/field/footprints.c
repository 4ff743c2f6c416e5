#include "field/footprints.h"

#include <stdlib.h>
#include <string.h>

#include "model/shape.h"

static const double SLIVER = 1e-9; // of a square, which is round-off

enum { MOST_SAMPLES = 64 }; // along one edge of a fibre

void footprints_free(Footprints *f) {
    free(f->list.at);
    free(f->shares.at);
    free(f->cover.at);
    *f = (Footprints){0};
}

// Makes a footprint of the shares since the last one.
static void close_footprint(Footprints *f, double inside) {
    size_t first = f->list.count ? f->list.at[f->list.count - 1].end : 0;
    double sum = 0;
    for (size_t k = first; k < f->shares.count; k++) sum += f->shares.at[k].weight;
    double scale = sum > 0 ? 1 / sum : 0;
    for (size_t k = first; k < f->shares.count; k++) f->shares.at[k].weight *= scale;
    f->list.at[f->list.count++] = (Footprint){first, f->shares.count, sum > 0 ? inside : 0};
}

static bool add_sample(Footprints *f, const Mesh *m, const World *w, Vec p, double weight) {
    if (!ARRAY_RESERVE(f->shares, f->shares.count + 4)) return false;
    Stencil s = mesh_stencil(m, w, p);
    for (int k = 0; k < 4; k++) {
        if (!(m->flags[s.points[k]] & IN_SOLID))
            f->shares.at[f->shares.count++] = (Share){s.points[k], weight * s.weights[k]};
    }
    return true;
}

static bool is_in_box(const Box *box, Vec p) {
    Vec from = vec_sub(p, box->origin);
    return (box->periodic_x || (from.x >= 0 && from.x <= box->size.x)) &&
           (box->periodic_y || (from.y >= 0 && from.y <= box->size.y));
}

// A fibre is sampled along its length, about twice in each spacing.
static bool add_fiber(Footprints *f, const Mesh *m, const World *w, const Ring *ring,
                      double *inside) {
    Vec h = mesh_spacing(m);
    double length = 0, outside = 0;
    for (int edge = 0; edge < ring_edge_count(ring); edge++) {
        Vec side = ring_edge(ring, edge);
        int count = (int)clamp(2 * vec_length(side) / lesser(h.x, h.y) + 0.5, 1, MOST_SAMPLES);
        double each = vec_length(side) / count;
        for (int k = 0; k < count; k++) {
            Vec p = vec_step(ring_point(ring, edge), (k + 0.5) / count, side);
            length += each;
            if (!is_in_box(&m->box, p))
                outside += each;
            else if (!add_sample(f, m, w, p, each))
                return false;
        }
    }
    *inside = 1 - outside / length;
    return true;
}

// The squares about an outline, which go on past a periodic edge. Each row holds how much more of
// each square the outline covers than of the one before, as in a rasteriser of fonts.
typedef struct {
    int left, bottom, columns, rows;
    double *steps; // rows of columns + 2
} Window;

// The mean of max(at - x, 0), for x from `low` to `high`.
static double mean_beyond(double at, double low, double high) {
    if (at >= high) return at - (low + high) / 2;
    return at <= low ? 0 : (at - low) * (at - low) / (2 * (high - low));
}

// A piece of an edge within one row, which covers `height` of all that is to its right.
static inline void add_piece(const Window *v, int row, double a, double b, double height) {
    double *steps = v->steps + (size_t)row * ((size_t)v->columns + 2), low = lesser(a, b),
           high = greater(a, b);
    int first = (int)clamp(low, 0, v->columns), last = (int)clamp(high, 0, v->columns);
    if (first == last && low >= 0) {
        double beyond = height * ((low + high) / 2 - first);
        steps[first] += height - beyond, steps[first + 1] += beyond;
        return;
    }
    double before = mean_beyond(first, low, high), covered = 0;
    for (int column = first; column <= last + 1; column++) {
        double after = mean_beyond(column + 1, low, high);
        steps[column] += height * (after - before - covered);
        covered = after - before, before = after;
    }
}

static inline void add_edge(const Window *v, Vec a, Vec b) {
    double low = clamp(lesser(a.y, b.y), 0, v->rows), high = clamp(greater(a.y, b.y), 0, v->rows);
    int row = (int)low;
    if (!(high > low)) return;
    if (high <= row + 1 && high - low == fabs(a.y - b.y)) {
        add_piece(v, row, a.x, b.x, a.y - b.y);
        return;
    }
    double slope = (b.x - a.x) / (b.y - a.y);
    for (; row < high; row++) {
        double bottom = greater(row, low), top = lesser(row + 1, high);
        add_piece(v, row, a.x + slope * (bottom - a.y), a.x + slope * (top - a.y),
                  copysign(top - bottom, a.y - b.y));
    }
}

// Whether a wall lies between a place and a cell that covers part of its square.
static bool is_hidden(const Mesh *m, const World *w, const Ring *ring, int point, Vec p) {
    if (m->flags[point] & IN_SOLID) return true;
    if (!(m->flags[point] & BESIDE_WALL)) return false;
    p = vec_add(p, mesh_nudge(m));
    return !ring_contains(ring, p) &&
           walls_block(w, p, vec_sub(ring_point(ring, ring_nearest_vertex(ring, p)), p));
}

static int wrap(int at, int count) {
    return at >= 0 && at < count ? at : (at % count + count) % count;
}

// A row beyond a sheared seam is out of line with the mesh, so each square falls on two. Returns
// the squares that it covers within the box.
static double share_row(Footprints *f, const Mesh *m, const World *w, const Ring *ring,
                        const Window *v, int row) {
    int own = wrap(v->bottom + row, m->rows), image = (v->bottom + row - own) / m->rows;
    double slid = -image * m->box.shear * m->box.size.y / mesh_spacing(m).x,
           whole = image ? floor(slid) : 0, part = slid - whole, cover = 0, sum = 0;
    const double *steps = v->steps + (size_t)row * ((size_t)v->columns + 2);
    for (int k = 0; k < v->columns + (part > 0); k++) {
        double before = cover;
        cover = k < v->columns ? cover + steps[k] : 0;
        double weight = cover + part * (before - cover), column = v->left + k + whole;
        if (weight < SLIVER || (!m->box.periodic_x && (column < 0 || column >= m->columns)))
            continue;
        int point = own * m->columns + wrap((int)column, m->columns);
        sum += weight;
        if (!m->walled || !is_hidden(m, w, ring, point,
                                     vec_step(mesh_point(m, v->left + k, v->bottom + row), -part,
                                              (Vec){mesh_spacing(m).x, 0})))
            f->shares.at[f->shares.count++] = (Share){point, weight};
    }
    return sum;
}

// Each square has the area that it shares with the outline. A cell that is smaller than a square
// counts as one, so that what it reads does not jump as it moves.
static bool add_outline(Footprints *f, const Mesh *m, const World *w, Ring ring, double *inside) {
    double x[MAX_VERTICES], y[MAX_VERTICES];
    const Box *box = &m->box;
    Vec h = mesh_spacing(m), per = {1 / h.x, 1 / h.y},
        shift = box_shift(box, box_homeward(box, ring_point(&ring, 0)));
    Bounds b = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int i = 0; i < ring.n; i++) {
        x[i] = ring.x[i] + shift.x, y[i] = ring.y[i] + shift.y;
        b.lo.x = lesser(b.lo.x, x[i]), b.hi.x = greater(b.hi.x, x[i]);
        b.lo.y = lesser(b.lo.y, y[i]), b.hi.y = greater(b.hi.y, y[i]);
    }
    ring.x = x, ring.y = y;
    if (b.hi.x - b.lo.x < h.x && b.hi.y - b.lo.y < h.y) {
        *inside = is_in_box(box, ring_mean(&ring));
        return true;
    }
    Vec far = {box->periodic_x ? 1e9 : 0, box->periodic_y ? 1e9 : 0};
    Window v = {.left =
                    (int)floor(clamp((b.lo.x - box->origin.x) * per.x, -far.x, m->columns + far.x)),
                (int)floor(clamp((b.lo.y - box->origin.y) * per.y, -far.y, m->rows + far.y))};
    v.columns =
        (int)ceil(clamp((b.hi.x - box->origin.x) * per.x, -far.x, m->columns + far.x)) - v.left;
    v.rows = (int)ceil(clamp((b.hi.y - box->origin.y) * per.y, -far.y, m->rows + far.y)) - v.bottom;
    size_t size = ((size_t)v.columns + 2) * (size_t)v.rows + 1;
    if (!ARRAY_RESERVE(f->cover, size) || !ARRAY_RESERVE(f->shares, f->shares.count + size))
        return false;
    v.steps = memset(f->cover.at, 0, size * sizeof(double));
    Vec corner = {box->origin.x + v.left * h.x, box->origin.y + v.bottom * h.y},
        from = {(x[ring.n - 1] - corner.x) * per.x, (y[ring.n - 1] - corner.y) * per.y};
    double area = 0, covered = 0;
    for (int i = 0; i < ring.n; i++) {
        Vec to = {(x[i] - corner.x) * per.x, (y[i] - corner.y) * per.y};
        add_edge(&v, from, to);
        area += vec_cross(from, to) / 2, from = to;
    }
    for (int row = 0; row < v.rows; row++) covered += share_row(f, m, w, &ring, &v, row);
    *inside = covered > (1 - 1e3 * SLIVER) * area ? 1 : covered / area;
    return true;
}

bool footprints_of_cells(Footprints *f, const Mesh *m, const World *w) {
    f->list.count = f->shares.count = 0;
    if (!ARRAY_RESERVE(f->list, w->cells.count)) return false;
    for (size_t i = 0; i < w->cells.count; i++) {
        Ring ring = world_ring(w, &w->cells.at[i]);
        size_t first = f->shares.count;
        double inside;
        if (!(ring.open ? add_fiber(f, m, w, &ring, &inside)
                        : add_outline(f, m, w, ring, &inside)) ||
            (f->shares.count == first && !add_sample(f, m, w, ring_mean(&ring), 1)))
            return false;
        close_footprint(f, inside);
    }
    return true;
}

// How much of square `index` of `count` along an axis lies in square `other` of `others`.
static double overlap(int index, int count, int other, int others) {
    double low = greater((double)index * others, (double)other * count),
           high = lesser((index + 1.0) * others, (other + 1.0) * count);
    return greater(high - low, 0) / others;
}

static bool add_square(Footprints *f, const Mesh *m, const Mesh *fine, const World *w, int point) {
    int column = point % fine->columns, row = point / fine->columns;
    Vec p = vec_add(mesh_place(fine, point), mesh_nudge(fine));
    for (int up = (int)((double)row * m->rows / fine->rows);
         overlap(row, fine->rows, up, m->rows) > 0; up++) {
        for (int right = (int)((double)column * m->columns / fine->columns);
             overlap(column, fine->columns, right, m->columns) > 0; right++) {
            Share share = {up * m->columns + right,
                           overlap(row, fine->rows, up, m->rows) *
                               overlap(column, fine->columns, right, m->columns)};
            Vec arm = vec_sub(vec_add(mesh_place(m, share.point), mesh_nudge(m)), p);
            bool hidden = m->flags[share.point] & IN_SOLID ||
                          (m->flags[share.point] & BESIDE_WALL && walls_block(w, p, arm));
            if (!hidden && !ARRAY_PUSH(f->shares, share)) return false;
        }
    }
    return true;
}

bool footprints_of_squares(Footprints *f, const Mesh *m, const Mesh *fine, const World *w) {
    f->list.count = f->shares.count = 0;
    if (!ARRAY_RESERVE(f->list, mesh_count(fine))) return false;
    for (int i = 0; i < mesh_count(fine); i++) {
        size_t first = f->shares.count;
        if (!add_square(f, m, fine, w, i) ||
            (f->shares.count == first && !add_sample(f, m, w, mesh_place(fine, i), 1)))
            return false;
        close_footprint(f, 1);
    }
    return true;
}
