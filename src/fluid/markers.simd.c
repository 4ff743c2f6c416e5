#include "fluid/markers.h"

#include "base/ring_lanes.h"
#include "base/shuffle.h"

enum { BATCH = 64 };

typedef double Duo __attribute__((vector_size(16), aligned(8), may_alias));

// Along one axis: the nearest node, which may be just outside an open side, how far beyond it the
// marker is, and the weights of the node before, itself and the node after.
typedef struct {
    _Alignas(64) double nearest[BATCH], beyond[BATCH], weights[3][BATCH];
} Axis;

typedef struct {
    Axis x, y;
    _Alignas(64) double node[BATCH]; // the nearest that there is
} Stencils;

INLINE Lanes v_round(Lanes a) { return (a + v_set(0x1.8p52)) - v_set(0x1.8p52); }

INLINE Lanes locate(Axis *axis, int i, Lanes place, double corner, double h, int count,
                    bool periodic) {
    Lanes at = v_fma(place - v_set(corner), v_set(1 / h), v_set(-0.5));
    if (!periodic) at = v_min(v_max(at, v_set(-2)), v_set(count + 1));
    Lanes nearest = v_round(at), r = at - nearest, root2 = v_fnma(v_set(3) * r, r, v_set(1)),
          middle = v_fma(root2 * v_rsqrt(root2), v_set(1.0 / 3), v_set(1.0 / 3)),
          rest = v_set(1) - middle;
    if (periodic)
        nearest = v_fnma(v_round(v_fma(nearest + v_set(0.5), v_set(1.0 / count), v_set(-0.5))),
                         v_set(count), nearest);
    nearest =
        v_min(v_max(nearest, v_set(periodic ? 0 : -2)), v_set(periodic ? count - 1 : count + 1));
    v_store(axis->nearest + i, nearest), v_store(axis->beyond + i, r);
    v_store(axis->weights[0] + i, v_set(0.5) * (rest - r));
    v_store(axis->weights[1] + i, middle);
    v_store(axis->weights[2] + i, v_set(0.5) * (rest + r));
    return v_min(v_max(nearest, v_zero()), v_set(count - 1));
}

INLINE void find_stencils(Stencils *s, const World *w, Markers at, int first, int count) {
    const Fluid *f = w->fluid;
    for (int i = 0; i < count; i += LANES) {
        Lanes column = locate(&s->x, i, v_load(at.x + first + i), f->corner.x, f->h.x, f->columns,
                              w->box.periodic_x),
              row = locate(&s->y, i, v_load(at.y + first + i), f->corner.y, f->h.y, f->rows,
                           w->box.periodic_y);
        v_store(s->node + i, v_fma(row, v_set(f->stride), column));
    }
}

// One of a marker's nine nodes, where not all of them are plain.
typedef struct {
    int node, row;
    double weight;
    bool outside; // beyond an open side, so that `node` is the nearest within
    bool hidden;
    const Boundary *boundary; // of what hides it; NULL deep inside a solid
} Share;

INLINE int index_along(int index, int count, bool periodic, SideKind low, SideKind high,
                       Share *share) {
    if (index >= 0 && index < count) return index;
    if (periodic) return wrapped(index, count);
    *((index < 0 ? low : high) == SIDE_STILL ? &share->hidden : &share->outside) = true;
    return index < 0 ? 0 : count - 1;
}

static Share share_of(const Lattice *l, const World *w, const Stencils *s, int i, int k) {
    const Fluid *f = w->fluid;
    int dx = k % 3 - 1, dy = k / 3 - 1;
    Share share = {.weight = s->x.weights[dx + 1][i] * s->y.weights[dy + 1][i]};
    int column = index_along((int)s->x.nearest[i] + dx, f->columns, w->box.periodic_x,
                             f->sides[EDGE_LEFT].kind, f->sides[EDGE_RIGHT].kind, &share);
    share.row = index_along((int)s->y.nearest[i] + dy, f->rows, w->box.periodic_y,
                            f->sides[EDGE_BOTTOM].kind, f->sides[EDGE_TOP].kind, &share);
    share.node = fluid_node(f, column, share.row);
    share.boundary = lattice_boundary(l, share.node);
    Vec apart = {(s->x.beyond[i] - dx) * f->h.x, (s->y.beyond[i] - dy) * f->h.y};
    share.hidden |= !lattice_is_wet(l, share.node) || boundary_hides(share.boundary, apart);
    return share;
}

static Vec read_slowly(const Lattice *l, const World *w, const Vec *grid, bool walls,
                       const Stencils *s, int i) {
    Vec sum = {0, 0};
    for (int k = 0; k < 9; k++) {
        Share share = share_of(l, w, s, i, k);
        if (!share.hidden)
            sum = vec_step(sum, share.weight, grid[share.node]);
        else if (walls && share.boundary)
            sum = vec_step(sum, share.weight / fluid_speed_unit(w->fluid),
                           boundary_velocity(w, share.boundary));
    }
    return sum;
}

void SIMD_DEFINE(markers_read)(const Lattice *l, const World *w, const Vec *grid, bool walls,
                               Markers at, VecArray out) {
    Stencils s;
    ptrdiff_t stride = w->fluid->stride;
    for (int first = 0; first < at.count; first += BATCH) {
        int count = (int)lesser(at.count - first, BATCH);
        find_stencils(&s, w, at, first, count);
        for (int i = 0; i < count; i++) {
            int node = (int)s.node[i];
            if (!l->plain[node]) {
                vecs_set(out, first + i, read_slowly(l, w, grid, walls, &s, i));
                continue;
            }
            const Duo *below = (const Duo *)(grid + node - stride - 1), *level = below + stride,
                      *above = level + stride;
            Duo sum = {0, 0};
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                sum += s.x.weights[k][i] *
                       (s.y.weights[0][i] * below[k] + s.y.weights[1][i] * level[k] +
                        s.y.weights[2][i] * above[k]);
            out.x[first + i] = sum[0], out.y[first + i] = sum[1];
        }
    }
}

static void give_slowly(Lattice *l, World *w, bool walls, const Stencils *s, int i, Vec amount) {
    Fluid *f = w->fluid;
    for (int k = 0; k < 9; k++) {
        Share share = share_of(l, w, s, i, k);
        l->stirred[share.row] = 1;
        if (!share.hidden && !share.outside) {
            f->impulses[share.node] = vec_step(f->impulses[share.node], share.weight, amount);
        } else if (share.hidden && walls && share.boundary && share.boundary->wall != NO_WALL) {
            Wrench *sum = &w->walls.at[share.boundary->wall].body.immersion.gathered;
            *sum = wrench_step(*sum, share.weight * fluid_mass_unit(f) * fluid_speed_unit(f),
                               (Wrench){amount, vec_cross(share.boundary->arm, amount)});
        }
    }
}

void SIMD_DEFINE(markers_give)(Lattice *l, World *w, bool walls, Markers at, VecArray amounts,
                               double scale) {
    Stencils s;
    ptrdiff_t stride = w->fluid->stride;
    Vec *impulses = w->fluid->impulses;
    uint8_t *stirred = l->stirred;
    const uint8_t *plain = l->plain;
    for (int first = 0; first < at.count; first += BATCH) {
        int count = (int)lesser(at.count - first, BATCH);
        find_stencils(&s, w, at, first, count);
        for (int i = 0; i < count; i++) {
            int node = (int)s.node[i], row = (int)s.y.nearest[i];
            Duo amount = (Duo){amounts.x[first + i], amounts.y[first + i]} * scale;
            if (!plain[node]) {
                give_slowly(l, w, walls, &s, i, (Vec){amount[0], amount[1]});
                continue;
            }
            Duo *to = (Duo *)(impulses + node - stride - 1), left = s.x.weights[0][i] * amount,
                middle = s.x.weights[1][i] * amount, right = s.x.weights[2][i] * amount;
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++, to += stride) {
                double weight = s.y.weights[k][i];
                to[0] += weight * left, to[1] += weight * middle, to[2] += weight * right;
                stirred[row - 1 + k] = 1;
            }
        }
    }
}

double SIMD_DEFINE(longest_edge)(const Ring *ring) {
    Lanes most2 = v_zero();
    for (int i = 0; i < ring_edge_count(ring); i += LANES) {
        Pair edge = {ring_load_next(ring, ring->x, i) - v_load(ring->x + i),
                     ring_load_next(ring, ring->y, i) - v_load(ring->y + i)};
        most2 = v_max(most2, v_select(ring_edge_lanes(ring, i), pair_dot(edge, edge), v_zero()));
    }
    return sqrt(v_most(most2));
}
