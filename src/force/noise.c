// Thermal noise for drag and damping: the force that gives a vertex the thermal velocity of both
// kicks. The first kick's part is the same when a measurement closes the step alone.
#include "force/terms.h"

// The forces on a unit mass for each unit of two normal numbers.
typedef struct {
    double close, open;
} Shaking;

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->integrator.method == METHOD_LANGEVIN && w->integrator.temperature > 0;
}

// Each kick gives back the variance of velocity that drag and `damping` took in its time.
static Shaking shaking_for(const World *w, const Motion *m, double damping) {
    double rate = w->drag + damping, temperature = w->integrator.temperature,
           gain = m->open.keep * exp(-damping * m->kick_time) * m->close.gain + m->open.gain;
    return (Shaking){exp(-rate * m->dt / 2) *
                         sqrt(-expm1(-2 * rate * w->integrator.lag) * temperature) / gain,
                     sqrt(-expm1(-rate * m->dt) * temperature) / gain};
}

static Vec draw(Random *random) {
    double x = random_normal(random);
    return (Vec){x, random_normal(random)};
}

static Vec force_of(Shaking s, double root_mass, Vec close, Vec open) {
    return vec_step(vec_scale(close, root_mass * s.close), root_mass * s.open, open);
}

// All of the cell's motion is shaken as its wobbling must be. Then the rigid part, which damping
// spares, is put right.
static void shake(const TileForces *f, const Cell *c, Shaking rigid, Shaking wobbling) {
    Random random = world_noise(f->world, c, NOISE_THERMAL);
    Ring ring = world_ring(f->world, c);
    Shaking excess = {rigid.close - wobbling.close, rigid.open - wobbling.open};
    bool damped = c->material.damping > 0;
    if (damped) ring.shift = vec_scale(ring_mean(&ring), -1);
    double root_mass = sqrt(c->material.mass), torque = 0, inertia = 0;
    Vec sum = {0, 0};
    for (int i = 0; i < c->n; i++) {
        Vec close = draw(&random), open = draw(&random);
        add_force(f, c, i, force_of(wobbling, root_mass, close, open));
        if (!damped) continue;
        Vec arm = ring_point(&ring, i), more = force_of(excess, root_mass, close, open);
        sum = vec_add(sum, more), torque += vec_cross(arm, more), inertia += vec_dot(arm, arm);
    }
    Vec mean = vec_scale(sum, 1.0 / c->n);
    for (int i = 0; damped && i < c->n; i++)
        add_force(f, c, i, vec_step(mean, torque / inertia, vec_perp(ring_point(&ring, i))));
}

static void add(const TileForces *f) {
    const World *w = f->world;
    if (f->motion->kick_time == 0) return;
    Shaking rigid = shaking_for(w, f->motion, 0), wobbling = rigid;
    double damping = 0;
    EACH_CELL (c, f) {
        if (c->material.damping != damping)
            wobbling = shaking_for(w, f->motion, damping = c->material.damping);
        if (w->drag + damping > 0) shake(f, c, rigid, wobbling);
    }
}

const Term noise_term = {"noise", .only_in_steps = true, .account = WORK_NOISE, .is_on = is_on,
                         .add = add};
