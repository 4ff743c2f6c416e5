#include "step/stretch.h"

#include "base/refinement.h"

// Within the delay, each of these is the most that may happen.
static const double SPEED_CHANGE = 1e-3; // relative, of the root mean square speed
static const double TRAVEL = 0.04;       // of a vertex's or a body's room
static const double AGEING = 1e-3;       // of the time in which a cell or its properties change

static const double NEGLIGIBLE = 1e-8; // of the thickness: an error that needs no control
static const double MOST_STRETCH = 200;

static bool may_stretch(const Integrator *in) {
    return in->method == METHOD_OVERDAMPED && in->fixed_dt == 0 && in->next_dt > 0;
}

double stretch_planned(const World *w) {
    const Integrator *in = &w->integrator;
    return may_stretch(in) && in->lag > 0 ? greater(in->stretch, 1) : 1;
}

static double weight_of_forces(double stretch) { return 2 / (stretch + 1); }

// Damping then takes the same share of a steady load as it does in an Euler step.
Motion motion_stretched(Motion motion, double stretch) {
    if (stretch <= 1) return motion;
    double weight = weight_of_forces(stretch);
    motion.close = (Kick){1 - weight, weight * motion.close.gain};
    motion.overdamped_drag /= weight;
    return motion;
}

// Over what the forces move: free vertices, loaded bodies and a box that breathes.
static double rms_speed(const Sim *sim) {
    const World *w = &sim->world;
    double sum = barostat_is_on(&w->barostat) ? sim->attempt.box_speeds2 : 0, count = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        if (!w->cells.at[i].group) sum += sim->limits.at[i].speeds2, count += w->cells.at[i].n;
    }
    for (size_t k = 0; k < sim->trial.movers.count; k++) {
        const Body *b = world_body(w, sim->trial.movers.at[k]);
        Pose v = sim->trial.moves.at[sim->trial.movers.at[k]].velocity;
        if (body_is_loaded(b))
            sum += vec_dot(v.shift, v.shift) + pow(v.angle * b->gyration, 2), count++;
    }
    return count > 0 ? sqrt(sum / count) : 0;
}

// The speed is compared with a mean that trails it by the same delay. Returns the difference, as a
// part of what is allowed.
static double track_speed(Sim *sim) {
    Integrator *in = &sim->world.integrator;
    double weight = weight_of_forces(sim->attempt.stretch), speed = rms_speed(sim),
           change = speed - in->trailing_speed,
           negligible = NEGLIGIBLE * sim->neighbours.features.most.thickness;
    in->trailing_speed += weight * change;
    return change == 0 ? 0
                       : fabs(change) / (step_share * SPEED_CHANGE * speed +
                                         negligible * weight / sim->attempt.dt);
}

void stretch_adapt(Sim *sim, double longest) {
    Integrator *in = &sim->world.integrator;
    if (!may_stretch(in)) return;
    // The error goes as s squared, and takes s / 2 steps to show. This corrects it in as many.
    double last = sim->attempt.stretch, wanted = last + clamp(-log(track_speed(sim)), -last / 2, 1);
    double rate = sim->neighbours.features.fastest_rate,
           delay = step_share * lesser(TRAVEL / sim->report.speed_per_room.value, AGEING / rate);
    double allowed = lesser(0.5 + sqrt(0.25 + 2 * delay / in->next_dt), longest / in->next_dt);
    in->stretch = clamp(lesser(wanted, allowed), 1, MOST_STRETCH);
}
