// The second derivatives of contact with walls, and of adhesion to them. The walls stay put.
#include "force/adhesion_law.h"
#include "force/rounding.h"
#include "force/spring_curvature.h"
#include "force/wall_laws.h"

// An arm that points as the wall's normal does, when the vertex moves too.
static Arm normal_arm(const TileForces *f, const Cell *c, int vertex, const WallSpring *s,
                      const Vec *focus) {
    Vec gap = vec_turn(s->gap, s->frame.turn);
    if (!focus) return (Arm){gap, FIXED, FIXED, {0, 0}};
    Arm arm = arm_from_point(f, c, vertex, frame_out(s->frame, *focus));
    if (vec_dot(arm.value, gap) > 0) return arm;
    return (Arm){vec_scale(arm.value, -1), FIXED, arm.to, {0, 0}}; // inside an arc
}

// But for its value, which may be off by a constant.
static Coordinate distance_of(const TileForces *f, const Cell *c, const WallSpring *s,
                              const Vec *focus) {
    int edge = s->candidate->edge;
    if (!focus) {
        Vec normal = vec_scale(vec_turn(s->gap, s->frame.turn), 1 / vec_length(s->gap));
        return coordinate_along(arm_from_point(f, c, edge, (Vec){0, 0}), normal);
    }
    if (s->along > 0 && s->along < 1)
        return coordinate_height(arm_from_point(f, c, edge, frame_out(s->frame, *focus)),
                                 edge_arm(f, c, edge));
    Coordinate radius =
        coordinate_length(normal_arm(f, c, s->along == 0 ? edge : cell_next(c, edge), s, focus));
    if (radius.arms[0].to == FIXED) radius.jet = jet_line(radius.jet, -1, 0);
    return radius;
}

// The vertex gains its wetting for the length that is exposed, and pays for rounding the drop.
static void adhere(const TileForces *f, const Cell *c, const WallSpring *s, Coordinate distance,
                   double adhesion) {
    int vertex = s->candidate->edge;
    Coordinate q[3] = {
        distance, vertex_length(f, c, vertex),
        coordinate_sine(chord_arm(f, c, vertex), normal_arm(f, c, vertex, s, s->focus))};
    double gap = vec_length(s->gap);
    Jet wetting = wetting_jet(gap - s->range, 1 / adhesion_width_at_walls(c), s->sign * adhesion),
        length = jet_variable(1, q[1].jet.value);
    if (c->material.drop) {
        Exposure e = adhesion_exposure(q[2].jet.value);
        length = jet_mul(length, jet_apply(jet_variable(2, 0), e.share, e.slope, e.curvature));
    }
    add_jet(f, c, q, 3, jet_mul(wetting, jet_line(length, -1, rounding_cost(f, c))));
    Vec *gradient = &f->curvatures->gradients[vertex_node(f, c, vertex)][HUB_WETTED].x;
    *gradient = vec_step(*gradient, wetting.slope[0] / gap, vec_turn(s->gap, s->frame.turn));
}

// The ends of a chord are blends of four vertices, so the chain rule needs only their weights.
static void press_chord(const TileForces *f, const Cell *c, const WallSpring *s, Spring spring) {
    const Chord *chord = s->chord;
    Vec start = frame_out(s->frame, chord->ends[0]), end = frame_out(s->frame, chord->ends[1]),
        focus = frame_out(s->frame, *s->focus);
    bool inner = s->along > 0 && s->along < 1;
    int near = s->along == 1;
    Arm offset = {.value = vec_sub(near ? end : start, focus)},
        edge = {.value = vec_sub(end, start)};
    Jet energy =
        jet_apply((inner ? coordinate_height(offset, edge) : coordinate_length(offset)).jet, 0,
                  -s->sign * spring.force, s->sign * spring.stiffness);
    double weights[2][BLENDED];
    for (int k = 0; k < 2; k++) spline_weights(chord->index + k, weights[k]);
    enum { COUNT = 2 * BLENDED };
    Coordinate q[COUNT];
    double shares[COUNT][2], slopes[COUNT] = {0}, curvatures[COUNT * (COUNT + 1) / 2] = {0};
    for (int u = 0, vertex = cell_prior(c, s->candidate->edge); u < COUNT; u++) {
        q[u] = coordinate_along(arm_from_point(f, c, vertex, focus), (Vec){u % 2 == 0, u % 2});
        shares[u][0] = weights[near][u / 2];
        shares[u][1] = weights[1][u / 2] - weights[0][u / 2];
        if (u % 2) vertex = cell_next(c, vertex);
        for (int v = 0; v <= u; v++) {
            for (int arms = 0; arms < 4; arms++) {
                int p = 2 * (arms / 2) + u % 2, r = 2 * (arms % 2) + v % 2;
                curvatures[jet_pair(u, v)] +=
                    shares[u][arms / 2] * shares[v][arms % 2] *
                    energy.curvature[p > r ? jet_pair(p, r) : jet_pair(r, p)];
            }
        }
    }
    add_curvature(f, c, q, COUNT, slopes, curvatures);
}

Coordinate wall_spring_distance(const TileForces *f, const WallSpring *s) {
    return distance_of(f, &f->world->cells.at[s->candidate->cell], s, s->focus);
}

void wall_spring_curvature(const TileForces *f, const WallSpring *s, Spring spring) {
    const Cell *c = &f->world->cells.at[s->candidate->cell];
    if (s->chord) {
        press_chord(f, c, s, spring);
        return;
    }
    Coordinate distance = wall_spring_distance(f, s);
    add_spring_curvature(f, c, &distance, spring, s->sign);
}

static void press(const TileForces *f, const WallSpring *s) {
    const Cell *c = &f->world->cells.at[s->candidate->cell];
    const Wall *wall = &f->world->walls.at[s->candidate->wall];
    wall_spring_curvature(f, s, contact_law(vec_length(s->gap), s->range, c->material.k_contact));
    if (s->of_vertex && wall->adhesion > 0 && !material_slides(&c->material))
        adhere(f, c, s, wall_spring_distance(f, s), wall->adhesion);
}

void wall_curvature(const TileForces *f) { wall_springs_visit(f, press); }
