// What laws read of a cell as a whole. It is measured before any tile runs, as a pair or a bond
// needs it of cells in other tiles.
#include "base/ring_lanes.h"
#include "law/set.h"
#include "model/cell.h"
#include "model/nesting.h"
#include "model/sliding.h"

#define VALUE(what) values[(what)-V_CELL_AREA]

INLINE void measure_outline(Ring ring, bool lengths, double *values) {
    int n = ring.n;
    Vec closing = ring_edge(&ring, n - 1);
    closing = lengths && !ring.open ? vec_scale(closing, 1 / vec_length(closing)) : closing;
    Lanes area = v_zero(), squares = area, perimeter = area, turns = area, most = area;
    Lanes before_x = v_set(closing.x), before_y = v_set(closing.y);
    for (int i = 0; i < n; i += LANES) {
        Mask real = ring_edge_lanes(&ring, i);
        Lanes x = v_load(ring.x + i), y = v_load(ring.y + i);
        Lanes dx = v_select(real, ring_load_after(ring.x, i, n) - x, v_zero()),
              dy = v_select(real, ring_load_after(ring.y, i, n) - y, v_zero());
        Lanes length2 = v_dot(dx, dy, dx, dy);
        area += v_cross(x - v_set(ring.x[0]), y - v_set(ring.y[0]), dx, dy);
        squares += length2;
        if (!lengths) continue;
        Lanes per_length = v_select(real, v_rsqrt(length2), v_zero());
        Lanes tx = dx * per_length, ty = dy * per_length, turn_x = tx - v_prev(before_x, tx),
              turn_y = ty - v_prev(before_y, ty);
        perimeter = v_fma(length2, per_length, perimeter);
        turns += v_select(ring_lanes(i, n), v_dot(turn_x, turn_y, turn_x, turn_y), v_zero());
        most = v_max(most, per_length);
        before_x = tx, before_y = ty;
    }
    VALUE(V_CELL_AREA) = ring.open ? 0 : v_sum(area) / 2,
    VALUE(V_CELL_EDGE_SQUARES) = v_sum(squares);
    if (!lengths) return;
    VALUE(V_CELL_PERIMETER) = v_sum(perimeter), VALUE(V_CELL_TURN_SQUARES) = v_sum(turns);
    VALUE(V_CELL_PER_LENGTH) = v_most(most);
}

void SIMD_DEFINE(law_cells_measure)(LawSet *set, const World *w, const Tile *tile) {
    const bool *reads = set->reads;
    for (int index = tile->first_cell; index < tile->end_cell; index++) {
        const Cell *c = &w->cells.at[index];
        LawCell *own = &set->cells.at[index];
        double *values = own->values;
        Ring ring = world_ring(w, c), velocity = vecs_ring(w->velocity, c);
        VALUE(V_CELL_N) = c->n;
        if (reads[V_CELL_PERIMETER])
            measure_outline(ring, true, values);
        else if (reads[V_CELL_AREA])
            measure_outline(ring, false, values);
        if (reads[V_CELL_X] || reads[V_CELL_Y]) {
            Vec center = {ring_lanes_mean(ring.x, c->n, ring.x[0]),
                          ring_lanes_mean(ring.y, c->n, ring.y[0])};
            if (cell_centers_on_area(w, c)) center = cell_center(w, c);
            VALUE(V_CELL_X) = center.x, VALUE(V_CELL_Y) = center.y, set->centers.at[index] = center;
        }
        if (reads[V_CELL_VX]) VALUE(V_CELL_VX) = ring_lanes_mean(velocity.x, c->n, 0);
        if (reads[V_CELL_VY]) VALUE(V_CELL_VY) = ring_lanes_mean(velocity.y, c->n, 0);
        if (reads[V_CELL_REST_PERIMETER])
            VALUE(V_CELL_REST_PERIMETER) =
                c->scale * c->n * ring_lanes_mean(c->shape->length, c->n, 0);
        if (reads[V_CELL_OVERFILL]) VALUE(V_CELL_OVERFILL) = cell_overfill(w, c);
        if (reads[V_CELL_HELD_PRESSURE]) VALUE(V_CELL_HELD_PRESSURE) = cell_held_pressure(w, c);
        VALUE(V_CELL_KIND) = c->kind;
        if (reads[V_CELL_TENSION_SHARE])
            VALUE(V_CELL_TENSION_SHARE) = material_tension_share(&c->material);
        if (reads[V_CELL_STICKY_WIDTH]) VALUE(V_CELL_STICKY_WIDTH) = adhesion_width(c);
    }
}
