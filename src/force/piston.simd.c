// What each cell does to a box that holds a pressure, in a step. It adds no force, and follows
// every term that has a virial.
//
// The box carries a cell's centre, and shears the cell without changing its area. The push is the
// work of exactly that motion. Its mean over time is the stress's, but it leaves out the cells' own
// breathing, which the box would otherwise feed.
#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "force/laws.h"
#include "force/terms.h"
#include "model/carrying.h"

SIMD_DECLARE(void, piston_push, (const TileForces *f));

// Sums over a cell's vertices, with arms from its centre.
typedef struct {
    Pair momentum;
    Lanes outward;           // force . arm from the centre that the box carries
    Lanes stiff, touching;   // arm² to the skin's outside, times the contacts' stiffness or 1
    Lanes xx, yy, xy;        // of the arms
    Lanes unequal_speeds2;   // vx² - vy²
    Lanes turning, flatting; // arm x v, and x vx - y vy
} Moments;

INLINE Pair real_pair(VecArray values, int i, Mask real, Vec origin) {
    return (Pair){v_select(real, v_load(values.x + i) - v_set(origin.x), v_zero()),
                  v_select(real, v_load(values.y + i) - v_set(origin.y), v_zero())};
}

INLINE Moments moments_of(const TileForces *f, const Cell *c, bool shears) {
    const World *w = f->world;
    int local = c->first - f->tile->first_vertex;
    Ring ring = world_ring(w, c);
    Vec center = ring_mean(&ring), carried = c->host ? carried_center(w, c) : center, none = {0, 0};
    double skin = c->material.thickness / 2;
    Lanes beyond = v_set(skin * (skin + 2 * c->scale * c->shape->radius));
    Moments m = {0};
    for (int i = 0; i < c->n; i += LANES) {
        Mask real = ring_lanes(i, c->n);
        Pair arm = real_pair(w->position, c->first + i, real, center),
             v = real_pair(w->velocity, c->first + i, real, none);
        Lanes stiffness = v_select(real, v_load(f->space->stiffness + local + i), v_zero()),
              reach2 = pair_dot(arm, arm) + beyond;
        m.momentum = (Pair){m.momentum.x + v.x, m.momentum.y + v.y};
        m.outward += pair_dot(real_pair(w->position, c->first + i, real, carried),
                              real_pair(f->space->force, local + i, real, none));
        m.stiff += v_max(stiffness, v_zero()) * reach2;
        m.touching += v_select(v_less(v_zero(), stiffness), reach2, v_zero());
        if (!shears) continue;
        m.xx += arm.x * arm.x, m.yy += arm.y * arm.y, m.xy += arm.x * arm.y;
        m.unequal_speeds2 += v.x * v.x - v.y * v.y;
        m.turning += pair_cross(arm, v), m.flatting += arm.x * v.x - arm.y * v.y;
    }
    return m;
}

// The xx less the yy of the virial with which damping resists a change of shape.
static double viscous_difference(const World *w, const Cell *c, const Moments *m) {
    Strain s = w->integrator.shear_rate;
    double xx = v_sum(m->xx), yy = v_sum(m->yy), xy = v_sum(m->xy),
           spin = (v_sum(m->turning) + (s.yy - s.xx) * xy - s.xy * yy) / (xx + yy);
    return c->material.damping * c->material.mass *
           (v_sum(m->flatting) + s.xx * xx + s.xy * xy - s.yy * yy + 2 * spin * xy);
}

void SIMD_DEFINE(piston_push)(const TileForces *f) {
    const World *w = f->world;
    Vec share = barostat_shares(&w->barostat);
    double shearing = (share.x - share.y) / 2;
    EACH_CELL (c, f) {
        const Material *material = &c->material;
        Moments m = shearing != 0 ? moments_of(f, c, true) : moments_of(f, c, false);
        double *sums = tally_of(f->tally, cell_index(f, c)), edge = cell_mean_edge(c),
               mass = w->integrator.method == METHOD_OVERDAMPED ? 0 : material->mass,
               radius = c->scale * c->shape->radius + material->thickness / 2;
        Vec momentum = {v_sum(m.momentum.x), v_sum(m.momentum.y)};
        sums[BOX_PUSH] = (mass * vec_dot(momentum, momentum) / c->n - v_sum(m.outward)) / 2 -
                         share.x * sums[VIRIAL_XX] - share.y * sums[VIRIAL_YY];
        // One more contact may come at any moment.
        sums[BOX_STIFFNESS] = vec_dot(share, share) / 2 *
                              (v_sum(m.stiff) + 2 * material->k_contact * radius * radius);
        double of_laws = f->inner_forces ? law_cell(f, c)->damping : 0;
        sums[BOX_DRAG] = vec_dot(share, share) * edge * v_sum(m.touching) *
                             greater(material->contact_damping, material->contact_drag) +
                         vec_dot(share, share) * v_sum(m.touching) * of_laws / 2;
        if (shearing == 0) continue;
        sums[BOX_PUSH] +=
            shearing * (mass * v_sum(m.unequal_speeds2) - viscous_difference(w, c, &m));
        sums[BOX_STIFFNESS] +=
            f->limits[cell_index(f, c)].shape_stiffness * c->n * edge * edge / 16;
        sums[BOX_DRAG] += of_laws * c->n * edge * edge / 16;
        sums[BOX_DRAG] += material->damping * material->mass * v_sum(m.xx + m.yy) / 4;
    }
}

#ifdef SIMD_ONCE
static bool is_on(const World *w, const Features *features) {
    (void)features;
    return barostat_is_on(&w->barostat);
}

static void add(const TileForces *f) {
    if (f->motion && f->virial) SIMD_CALL(piston_push)(f);
}

const Term piston_term = {"pressure on the box", .sums_up = true, .is_on = is_on, .add = add,
                          .curvature = no_curvature};
#endif
