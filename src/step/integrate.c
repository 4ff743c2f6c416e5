#include "step/integrate.h"

static Kick kick_for(double drag, double time) {
    double decay = drag * time;
    if (decay == 0) return (Kick){1, time};
    double lost = -expm1(-decay);
    return (Kick){1 - lost, lost / drag};
}

Motion motion_for(const World *w, double drag, double dt) {
    const Integrator *in = &w->integrator;
    if (in->method == METHOD_OVERDAMPED)
        return (Motion){.close = {0, 1 / drag},
                        .open = {1, 0},
                        .kick_time = in->lag + dt / 2,
                        .lag = dt / 2,
                        .overdamped_drag = drag,
                        .shear_rate = in->shear_rate,
                        .dt = dt};
    // In a fluid a step has one whole kick, so that what cells gain the fluid has lost at every
    // moment.
    if (world_is_immersed(w))
        return (Motion){.close = {1, 0}, .open = kick_for(drag, dt), .kick_time = dt, .dt = dt};
    Motion m = {.close = kick_for(drag, in->lag),
                .open = kick_for(drag, dt / 2),
                .kick_time = in->lag + dt / 2,
                .lag = dt / 2,
                .shear_rate = in->shear_rate,
                .dt = dt};
    // Both kicks share one random number, so that a step is the same if they are taken apart.
    if (in->method == METHOD_LANGEVIN && m.kick_time > 0) {
        double size = (sqrt(in->lag) + sqrt(dt / 2)) / m.kick_time;
        m.dashpot_heat = in->temperature * size * size;
    }
    return m;
}
