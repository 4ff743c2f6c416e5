#include "step/integrate.h"

static Kick kick_for(double drag, double time) {
    double decay = drag * time;
    if (decay == 0) return (Kick){1, time};
    double lost = -expm1(-decay);
    return (Kick){1 - lost, lost / drag};
}

Motion motion_for(const World *w, double dt) {
    const Integrator *in = &w->integrator;
    if (in->method == METHOD_OVERDAMPED)
        return (Motion){
            .close = {0, 1 / w->drag}, .open = {1, 0}, .overdamped_drag = w->drag, .dt = dt};
    return (Motion){kick_for(w->drag, in->lag), kick_for(w->drag, dt / 2), in->lag + dt / 2, 0, dt};
}
