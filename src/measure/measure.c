#include "measure/measure.h"

#include "model/damper.h"
#include "model/local.h"
#include "step/bodies.h"
#include "step/remeasure.h"

bool measure_energy(Sim *sim, Energy *energy, Error *err) {
    const World *w = &sim->world;
    VecArray velocity;
    world_compact(&sim->world);
    if (!sim_velocities(sim, &velocity, err) || !sim_measure(sim, err)) return false;
    Energy e = {0};
    for (size_t i = 0; i < w->cells.count; i++) {
        Energy own = cell_energy(w, &w->cells.at[i], velocity);
        e.gravity += own.gravity, e.kinetic += own.kinetic;
    }
    *energy = e;
    return true;
}

// A cell that the box shears resists with its damping too.
static void add_viscous_virial(const World *w, const Cell *c, VecArray velocity, Virial *virial) {
    Damper damper = damper_of(w, c, velocity);
    for (int i = c->first; i < c->first + c->n; i++) {
        Vec arm = vec_sub(vecs_get(w->position, i), damper.rigid.center),
            resisted = vec_scale(damper_force(&damper, i), -1);
        virial->xx += arm.x * resisted.x;
        virial->yy += arm.y * resisted.y;
        virial->xy += (arm.x * resisted.y + arm.y * resisted.x) / 2;
    }
}

static bool is_viscous(const World *w, const Cell *c) {
    return strain_size(w->integrator.shear_rate) > 0 && c->material.damping > 0 && !c->group;
}

static void add_kinetic_virial(const Cell *c, VecArray velocity, Virial *virial) {
    for (int k = c->first; k < c->first + c->n; k++) {
        Vec v = vecs_get(velocity, k), momentum = vec_scale(v, c->material.mass);
        virial->xx -= momentum.x * v.x;
        virial->yy -= momentum.y * v.y;
        virial->xy -= momentum.x * v.y;
    }
}

bool measure_cell_virial(Sim *sim, int id, bool kinetic, Virial *virial, Error *err) {
    const World *w = &sim->world;
    VecArray velocity = {NULL, NULL};
    world_compact(&sim->world);
    const Cell *c = world_cell(w, id);
    bool viscous = is_viscous(w, c);
    if (((viscous || kinetic) && !sim_velocities(sim, &velocity, err)) ||
        !sim_measure_cell(sim, id, err))
        return false;
    const double *sums = tally_of(&sim->tally, (int)(c - w->cells.at));
    *virial = (Virial){sums[VIRIAL_XX], sums[VIRIAL_YY], sums[VIRIAL_XY]};
    if (viscous) add_viscous_virial(w, c, velocity, virial);
    if (kinetic) add_kinetic_virial(c, velocity, virial);
    return true;
}

bool measure_virial(Sim *sim, bool kinetic, Virial *virial, Error *err) {
    *virial = (Virial){0};
    world_compact(&sim->world);
    sim->retuned = 0; // all are wanted
    for (size_t i = 0; i < sim->world.cells.count; i++) {
        Virial share;
        if (!measure_cell_virial(sim, sim->world.cells.at[i].id, kinetic, &share, err))
            return false;
        virial->xx += share.xx, virial->yy += share.yy, virial->xy += share.xy;
    }
    return true;
}

// A fibre's is that of its length.
static ShapeTensor measure_chain(const Ring *chain) {
    ShapeTensor sum = {0};
    Vec moment = {0, 0}, origin = ring_point(chain, 0);
    double length = ring_perimeter(chain);
    for (int i = 0; i < ring_edge_count(chain); i++) {
        Vec e = ring_edge(chain, i), mid = vec_step(vec_sub(ring_point(chain, i), origin), 0.5, e);
        double part = vec_length(e) / length;
        moment = vec_step(moment, part, mid);
        sum.xx += part * (mid.x * mid.x + e.x * e.x / 12);
        sum.yy += part * (mid.y * mid.y + e.y * e.y / 12);
        sum.xy += part * (mid.x * mid.y + e.x * e.y / 12);
    }
    return (ShapeTensor){sum.xx - moment.x * moment.x, sum.yy - moment.y * moment.y,
                         sum.xy - moment.x * moment.y};
}

ShapeTensor measure_shape(const Ring *outline) {
    if (outline->open) return measure_chain(outline);
    Ring ring = *outline;
    ring.shift = vec_sub(ring.shift, ring_point(outline, 0));
    ShapeTensor sum = {0};
    Vec moment = {0, 0};
    double area = 0;
    for (int i = 0; i < ring.n; i++) { // the triangle from the origin to each edge
        Vec a = ring_point(&ring, i), b = ring_end(&ring, i), both = vec_add(a, b);
        double part = vec_cross(a, b) / 2;
        area += part, moment = vec_step(moment, part / 3, both);
        sum.xx += part * (a.x * a.x + b.x * b.x + both.x * both.x) / 12;
        sum.yy += part * (a.y * a.y + b.y * b.y + both.y * both.y) / 12;
        sum.xy += part * (a.x * a.y + b.x * b.y + both.x * both.y) / 12;
    }
    Vec c = vec_scale(moment, 1 / area);
    return (ShapeTensor){sum.xx / area - c.x * c.x, sum.yy / area - c.y * c.y,
                         sum.xy / area - c.x * c.y};
}

bool measure_max_force(Sim *sim, double *force, Error *err) {
    const World *w = &sim->world;
    if (!sim_measure(sim, err)) return false;
    *force = bodies_max_force(sim);
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        const double *pinned = cell_pins(w, c);
        for (int k = 0; !c->group && k < c->n; k++) {
            if (pinned && pinned[k] > 0) continue;
            Vec net = vec_add(vecs_get(sim->force, c->first + k), cell_load(w, c, k));
            *force = greater(*force, hypot(net.x, net.y));
        }
    }
    return true;
}

double measure_covered_area(const World *w, bool skin) {
    double sum = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        if (c->shape && !c->host) sum += skin ? cell_covered_area(w, c) : ring_area(&ring);
    }
    return sum;
}

bool measure_safe_growth(Sim *sim, double *factor, Error *err) {
    const World *w = &sim->world;
    if (!sim_measure(sim, err)) return false;
    double growth = 1;
    for (size_t i = 0; i < w->cells.count; i++) {
        Ring ring = world_ring(w, &w->cells.at[i]);
        Vec center = ring_mean(&ring);
        for (int k = 0; k < ring.n; k++)
            growth = lesser(growth, 0.8 * sim->limits.at[i].room /
                                        vec_distance(ring_point(&ring, k), center));
    }
    *factor = 1 + growth;
    return true;
}
