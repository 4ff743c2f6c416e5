// The second derivatives of the springs between outlines: contact, adhesion and fold barriers.
#include "force/spring_curvature.h"

#include "collide/folds.h"

Arm gap_offset(const TileForces *f, const Gap *gap) {
    const World *w = f->world;
    const Cell *own = &w->cells.at[gap->link->vertex_cell],
               *other = &w->cells.at[gap->link->outline_cell];
    Vec seen = vec_sub(vecs_get(w->position, gap->vertex), gap->link->shift);
    return (Arm){vec_sub(seen, vecs_get(w->position, gap->start)),
                 vertex_node(f, own, gap->vertex - own->first),
                 vertex_node(f, other, gap->start - other->first), gap->link->shift};
}

Arm gap_edge(const TileForces *f, const Gap *gap) {
    const Cell *other = &f->world->cells.at[gap->link->outline_cell];
    return arm_between(f, other, gap->start - other->first, gap->end - other->first);
}

Coordinate gap_distance(const TileForces *f, const Gap *gap) {
    return gap->end == gap->start ? coordinate_length(gap_offset(f, gap))
                                  : coordinate_height(gap_offset(f, gap), gap_edge(f, gap));
}

void gaps_visit(const TileForces *f, bool disks, GapVisitor *visit, void *context) {
    const CandidateList *list = disks ? &f->tile->disks : &f->tile->edges;
    for (size_t i = 0; i < list->count; i++) {
        const Link *link = &f->tile->links.at[list->at[i].link];
        if (!tile_owns(f->tile, link->vertex_cell)) continue;
        Gap gaps[2];
        int count = candidate_gaps(f->world, f->tile, list->at[i], disks, sqrt(link->reach2), gaps);
        for (int k = 0; k < count; k++)
            visit(f, &f->world->cells.at[link->vertex_cell], &gaps[k], context);
    }
}

static void press(const TileForces *f, const Cell *owner, const Gap *gap, void *unused) {
    (void)unused;
    Coordinate distance = gap_distance(f, gap);
    add_spring_curvature(f, owner, &distance,
                         contact_law(gap->distance, gap->link->range, gap->link->stiffness),
                         gap->sign);
}

void contact_curvature(const TileForces *f) {
    gaps_visit(f, true, press, NULL);
    gaps_visit(f, false, press, NULL);
}

static void adhere(const TileForces *f, const Cell *owner, const Gap *gap, void *unused) {
    (void)unused;
    const Link *link = gap->link;
    if (link->adhesion == 0) return;
    Coordinate q[2] = {gap_distance(f, gap), vertex_length(f, owner, gap->vertex - owner->first)};
    double skins = (f->world->rough ? 2 : 1) * link->range;
    Jet loss = wetting_jet(gap->distance - skins, link->per_width, -gap->sign * link->adhesion);
    add_jet(f, owner, q, 2, jet_mul(loss, jet_variable(1, q[1].jet.value)));
}

void adhesion_curvature(const TileForces *f) { gaps_visit(f, false, adhere, NULL); }

typedef struct {
    const TileForces *forces;
    const Cell *cell;
} Folding;

// The range of a sliding outline's barrier follows the edges between its two sides. The energy is
// of degree two in the distance and the range together, which gives its slopes against the range.
static void widen_fold(const TileForces *f, const Cell *c, const Fold *fold, Coordinate distance,
                       Spring spring) {
    double d = fold->distance, slope = contact_range_slope(spring, d, fold->range),
           mixed = -(spring.force + d * spring.stiffness) / fold->range,
           curvature = (slope - d * mixed) / fold->range * fold->widening * fold->widening +
                       slope * fold->widening_slope;
    for (int j = 0; j < fold->between; j++) {
        Coordinate q[2] = {
            distance, coordinate_length(edge_arm(f, c, ring_ahead(fold->first_between, j, c->n)))};
        add_jet(f, c, q, 2,
                (Jet){.slope = {0, slope * fold->widening},
                      .curvature = {0, mixed * fold->widening, curvature}});
        for (int k = 0; k < j; k++) {
            q[0] = coordinate_length(edge_arm(f, c, ring_ahead(fold->first_between, k, c->n)));
            add_jet(f, c, q, 2, (Jet){.curvature = {0, curvature}});
        }
    }
}

static void press_fold(const Fold *fold, void *context) {
    const TileForces *f = ((Folding *)context)->forces;
    const Cell *c = ((Folding *)context)->cell;
    int nearest = fold->along == 1 ? ring_after(fold->edge, c->n) : fold->edge;
    Arm offset = arm_between(f, c, nearest, fold->vertex);
    Coordinate distance = fold->along == 0 || fold->along == 1
                              ? coordinate_length(offset)
                              : coordinate_height(offset, edge_arm(f, c, fold->edge));
    Spring spring = contact_law(fold->distance, fold->range, c->material.k_contact);
    add_spring_curvature(f, c, &distance, spring, 1);
    if (spring.stiffness > 0) widen_fold(f, c, fold, distance, spring);
}

void fold_curvature(const TileForces *f) {
    EACH_CELL (c, f) {
        if (f->slack[cell_index(f, c)].left_out <= 0)
            folds_visit(f->world, c, 0, press_fold, &(Folding){f, c});
    }
}
