#include "step/step_springs.h"

#include "collide/folds.h"
#include "force/adhesion_law.h"
#include "force/contact_law.h"
#include "force/friction_law.h"
#include "force/wall_springs.h"

static double length_at(const World *w, const Cell *c, int vertex) {
    Ring ring = world_ring(w, c);
    return (vec_length(ring_edge(&ring, ring_before(vertex, c->n))) +
            vec_length(ring_edge(&ring, vertex))) /
           2;
}

// The part of its curvature that is positive.
static double adhesion_stiffness(double gap, double per_width, double adhesion, double length) {
    return adhesion_law(gap, per_width, adhesion, length).stiffness *
           greater(1 - 2 * gap * per_width, 0);
}

// A contact that slips gets the stiffness of the secant from its anchor.
static double friction_stiffness(double k, double limit, double slid) {
    k *= TANGENTIAL_STIFFNESS;
    return k * fabs(slid) <= limit ? k : limit / fabs(slid);
}

static double friction_on_cell(const World *w, const Gap *gap, bool disks, double load) {
    const Link *link = gap->link;
    const Cell *own = &w->cells.at[link->vertex_cell], *other = &w->cells.at[link->outline_cell];
    const Anchor *anchor = anchors_find(own->history, gap->vertex - own->first, link->outline_id,
                                        disks ? gap->start - other->first : NO_DISK);
    if (!anchor || anchor_vertex(anchor->edge) >= other->n) return 0;
    Ring ring = world_ring(w, other);
    Vec tied = vec_add(ring_point(&ring, anchor_vertex(anchor->edge)),
                       anchor_offset(anchor->at, anchor_edge(&ring, anchor->edge))),
        slid = vec_sub(vec_sub(vecs_get(w->position, gap->vertex), link->shift), tied);
    return friction_stiffness(link->stiffness, link->friction * load, vec_cross(gap->normal, slid));
}

// The vertex slides against a point that turns with the edge. At a corner that is the chord between
// its neighbours, whose middle moves along the outline much as the corner does.
static LinearSpring sliding_spring(const World *w, const Gap *gap, double stiffness) {
    const Cell *other = &w->cells.at[gap->link->outline_cell];
    int corner = gap->start - other->first, back = gap->start, forth = gap->end;
    double along = back == forth ? 0.5 : gap->along;
    if (back == forth)
        back = other->first + cell_prior(other, corner),
        forth = other->first + cell_next(other, corner);
    Vec tangent = vec_perp(gap->normal),
        edge = vec_sub(vecs_get(w->position, forth), vecs_get(w->position, back)),
        lever = vec_scale(vec_perp(edge), gap->distance / vec_dot(edge, edge));
    return (LinearSpring){{gap->vertex, back, forth},
                          {tangent, vec_step(lever, along - 1, tangent),
                           vec_step(vec_scale(lever, -1), -along, tangent)},
                          .stiffness = stiffness};
}

bool step_springs_of_gap(Springs *s, const Sim *sim, const Gap *gap, bool disks, Likeness likeness,
                         LinearSpring *own) {
    const World *w = &sim->world;
    const Link *link = gap->link;
    const Cell *a = &w->cells.at[link->vertex_cell], *b = &w->cells.at[link->outline_cell];
    if (link->adhesion > 0 && !disks)
        own->stiffness +=
            adhesion_stiffness(gap->distance - (w->rough ? 2 : 1) * link->range, link->per_width,
                               link->adhesion, length_at(w, a, gap->vertex - a->first));
    if (gap->distance >= link->range) return true;
    double across = 0;
    if (link->friction > 0)
        across = friction_on_cell(w, gap, disks,
                                  contact_law(gap->distance, link->range, link->stiffness).force);
    if (link->damping + link->drag > 0 && disks == w->rough) {
        double l = length_at(w, a, gap->vertex - a->first),
               e = length_at(w, b, gap->start - b->first),
               weight = likeness.motion->per_time * l * e / (l + e);
        own->stiffness += weight * link->damping, across += weight * link->drag;
    }
    return across == 0 || springs_file(s, sliding_spring(w, gap, across));
}

typedef struct {
    TileForces forces; // first, for a wall's visitor to find the rest
    Springs *springs;
    Likeness likeness;
    const Cell *cell;
} Finder;

static void file(const Finder *to, LinearSpring spring) {
    if (spring.stiffness > 0 && !springs_file(to->springs, spring))
        to->forces.log->out_of_memory = true;
}

static double friction_on_wall(const Finder *to, const WallSpring *s, int vertex, double load) {
    const World *w = to->forces.world;
    const Wall *wall = &w->walls.at[s->candidate->wall];
    const Cell *c = &w->cells.at[s->candidate->cell];
    const Anchor *anchor = anchors_find(c->history, vertex, -wall->body.id, NO_DISK);
    if (!anchor || anchor->edge >= wall->path.pieces) return 0;
    Vec start, edge, point = frame_in(s->frame, vecs_get(w->position, c->first + vertex));
    anchor_wall_edge(&wall->path, anchor->edge, &start, &edge);
    Vec slid = vec_sub(vec_sub(point, start), anchor_offset(anchor->at, edge));
    // On a belt it is taken to ride along.
    return friction_stiffness(c->material.k_contact, wall->friction * load,
                              fabs(vec_cross(s->gap, slid)) / vec_length(s->gap) -
                                  fabs(wall->surface_speed) * to->likeness.motion->elapsed);
}

static void add_wall_spring(const TileForces *f, const WallSpring *s) {
    const Finder *to = (const Finder *)f;
    const World *w = f->world;
    const Cell *c = &w->cells.at[s->candidate->cell];
    const Wall *wall = &w->walls.at[s->candidate->wall];
    const Material *m = &c->material;
    double distance = vec_length(s->gap), along = wall_spring_place(s), gap = distance - s->range;
    if (s->sign <= 0 ||
        gap >= springs_look_ahead(c, to->likeness) + (wall->adhesion > 0 ? adhesion_width(c) : 0))
        return;
    int start = s->candidate->edge, end = cell_next(c, start), nearer = along > 0.5 ? end : start;
    Spring spring = contact_law(distance, s->range, m->k_contact);
    double normal = gap < 0 ? spring.stiffness : springs_foreseen(m->k_contact, gap, to->likeness),
           across = 0, length = s->of_vertex ? length_at(w, c, nearer) : 0;
    if (wall->adhesion > 0)
        normal += adhesion_stiffness(gap, 1 / adhesion_width_at_walls(c), wall->adhesion, length);
    if (gap < 0) {
        normal += to->likeness.motion->per_time * length * m->contact_damping;
        across = to->likeness.motion->per_time * length * m->contact_drag;
        if (wall->friction > 0) across += friction_on_wall(to, s, nearer, spring.force);
    }
    Vec way = vec_scale(vec_turn(s->gap, s->frame.turn), 1 / distance);
    for (int k = 0; k < 2; k++, way = vec_perp(way))
        file(to,
             (LinearSpring){{c->first + start, along > 0 && end != start ? c->first + end : -1, -1},
                            {vec_scale(way, 1 - along), vec_scale(way, along)},
                            .stiffness = s->sign * (k == 0 ? normal : across)});
}

static void add_fold(const Fold *fold, void *context) {
    const Finder *to = context;
    const Cell *c = to->cell;
    Ring ring = world_ring(to->forces.world, c);
    Vec gap = vec_step(vec_sub(ring_point(&ring, fold->vertex), ring_point(&ring, fold->edge)),
                       -fold->along, ring_edge(&ring, fold->edge)),
        normal = vec_scale(gap, 1 / fold->distance);
    file(to,
         (LinearSpring){
             {c->first + fold->vertex, c->first + fold->edge, c->first + cell_next(c, fold->edge)},
             {normal, vec_scale(normal, fold->along - 1), vec_scale(normal, -fold->along)},
             .stiffness =
                 contact_law(fold->distance, fold->range, c->material.k_contact).stiffness});
}

bool step_springs_of_tile(Springs *s, Sim *sim, const Tile *tile, Likeness likeness) {
    TileLog log = {0};
    Finder to = {{.world = &sim->world, .trial = &sim->trial, .tile = tile, .log = &log},
                 s,
                 .likeness = likeness};
    wall_springs_foresee(&to.forces, add_wall_spring, FURTHEST_AHEAD);
    EACH_CELL (c, &to.forces) {
        to.cell = c;
        if (sim->world.self_contact &&
            sim->neighbours.slack.at[cell_index(&to.forces, c)].left_out <= 0)
            folds_visit(&sim->world, c, 0, add_fold, &to);
    }
    return !log.out_of_memory;
}

bool step_springs_of_bonds(Springs *s, const World *w, Likeness likeness) {
    for (const Bond *bond = w->bonds.at; bond && bond < w->bonds.at + w->bonds.count; bond++) {
        Vec apart = vec_sub(bond_end(w, bond, 1), bond_end(w, bond, 0));
        if (bond->damping == 0 || vec_length(apart) == 0) continue;
        Vec along = vec_scale(apart, 1 / vec_length(apart));
        LinearSpring spring = {{-1, -1, -1},
                               {along, vec_scale(along, -1)},
                               .stiffness = bond->damping * likeness.motion->per_time};
        for (int k = 0; k < 2 && bond->ends[k].cell; k++)
            spring.ends[k] = world_cell(w, bond->ends[k].cell)->first + bond->ends[k].vertex;
        if (!springs_file(s, spring)) return false;
    }
    return true;
}
