#include "topology/daughters.h"

#include "base/geometry.h"
#include "model/cell.h"
#include "topology/rest.h"
#include "topology/succession.h"

Cell daughter_of(const World *w, Cell mother, double share) {
    Cell c = mother;
    for (int row = 0; row < BUILT_IN_QUANTITIES; row++) {
        const Quantity *q = &built_in_quantities[row];
        if (q->scope == PER_CELL && q->division != DIVIDE_COPY) *cell_values(w, &c, row) *= share;
    }
    c.scale *= sqrt(share);
    material_keep_bulk(&c.material, share);
    // Growth leaves the skin as it is, so it thins only as far as to the length of an edge.
    if (c.material.habits.longest == 0)
        c.material.thickness *= clamp(cell_mean_edge(&c) / c.material.thickness, sqrt(share), 1);
    c.history = NULL;
    c.uprooted = true;
    c.cramped_at = 0;
    cell_update_window(w, &c);
    return c;
}

// `to` may be `from`. `takes_after` holds the mother's nearest vertex for each of the daughter's.
static void hand_down(const Quantity *q, int count, const double *from, const int *takes_after,
                      double share, double *to) {
    double values[MAX_VERTICES], total = 0, taken = 0, size = 0;
    for (int i = 0; i < count; i++) {
        values[i] = q->division == DIVIDE_SPREAD ? 0 : from[count > 1 ? takes_after[i] : 0];
        total += from[i], taken += values[i], size += fabs(values[i]);
    }
    // Values of one sign keep their proportions. Others are shifted, as their sum may be near 0.
    bool scales = size > 0 && fabs(taken) == size && total * taken >= 0;
    for (int i = 0; i < count; i++)
        to[i] = q->division == DIVIDE_COPY ? values[i]
                : scales                   ? values[i] / taken * (share * total)
                                           : values[i] + (share * total - taken) / count;
}

// Gives a daughter her vertices and their values. She may be the mother herself.
static void settle(World *w, Cell *c, const Cell *mother, const Ring *outline, RigidMotion motion,
                   double share) {
    Ring rest = shape_ring(c->shape);
    int start = rest_best_start(outline, &rest), takes_after[MAX_VERTICES] = {0};
    Ring old = world_ring(w, mother);
    for (int i = 0; w->added.count > 0 && i < c->n; i++)
        takes_after[i] = ring_nearest_vertex(&old, ring_point(outline, ring_ahead(start, i, c->n)));
    for (int row = 0; row < world_quantity_count(w); row++) {
        const Quantity *q = world_quantity(w, row);
        if (q->division < DIVIDE_TO_NEAREST && (q->scope != PER_CELL || row >= BUILT_IN_QUANTITIES))
            hand_down(q, quantity_length(q, c), cell_values(w, mother, row), takes_after, share,
                      cell_values(w, c, row));
    }
    for (int i = 0; i < c->n; i++) {
        Vec p = ring_point(outline, ring_ahead(start, i, c->n));
        vecs_set(w->position, c->first + i, p);
        vecs_set(w->velocity, c->first + i,
                 vec_step(motion.velocity, motion.spin, vec_perp(vec_sub(p, motion.center))));
    }
}

// Hands on what is tied to single vertices. The first daughter still has the mother's.
static void pass_on_ties(World *w, Cell *const daughters[2], const Ring *mother) {
    for (size_t i = 0; i < 2 * w->bonds.count; i++) {
        BondEnd *end = &w->bonds.at[i / 2].ends[i % 2];
        if (end->cell == daughters[0]->id)
            *end = nearest_vertex_of(w, daughters, 2, ring_point(mother, end->vertex));
    }
    for (int row = BUILT_IN_QUANTITIES; row < world_quantity_count(w); row++) {
        const Quantity *q = world_quantity(w, row);
        if (q->division != DIVIDE_TO_NEAREST || q->scope == PER_CELL) continue;
        double values[MAX_VERTICES], *own = cell_values(w, daughters[0], row);
        for (int i = 0; i < mother->n; i++) values[i] = own[i], own[i] = 0;
        for (int i = 0; i < mother->n; i++) {
            if (values[i] == 0) continue;
            BondEnd heir = nearest_vertex_of(w, daughters, 2, ring_point(mother, i));
            cell_values(w, world_cell(w, heir.cell), row)[heir.vertex] = values[i];
        }
    }
}

Cell *daughters_settle(World *w, Cell *mother, const Cell daughters[2], const Ring outlines[2],
                       double share) {
    // Turning about their common centre of mass, the two have the mother's momentum.
    RigidMotion motion = cell_rigid_motion(w, mother, w->velocity);
    motion.center = vec_mix(ring_mean(&outlines[1]), ring_mean(&outlines[0]), share);
    shape_retain(mother->shape);
    Cell *second = world_append(w, daughters[1]);
    second->unchecked = mother->unchecked;
    cell_draw_heading(w, second);
    settle(w, second, mother, &outlines[1], motion, 1 - share);
    anchors_free(mother->history);
    *mother = daughters[0];
    double x[MAX_VERTICES], y[MAX_VERTICES];
    for (int i = 0; i < mother->n; i++)
        vecs_set((VecArray){x, y}, i, vecs_get(w->position, mother->first + i));
    settle(w, mother, mother, &outlines[0], motion, share);
    pass_on_ties(w, (Cell *[]){mother, second}, &(Ring){.x = x, .y = y, .n = mother->n});
    return second;
}
