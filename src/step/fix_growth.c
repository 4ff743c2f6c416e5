// Cells grow and shrink.
#include "model/cell.h"
#include "step/budget.h"
#include "step/fix.h"

enum { STEPS_BETWEEN_CHECKS = 16 };
// A cell under this part of its rest area is cramped. If it stays so while it grows by the second
// factor, it is no passing blow: it has no room.
static const double CRAMPED = 0.4, CRAMPED_GROWTH = 1.05;

// The parts of an outline that self-contact leaves out are found again once it has shrunk by this.
static const double STALE_WINDOW = 1.05;

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->growing;
}

// Its skin then fills it.
static bool has_shrunk_away(const Cell *c) {
    double thickness = c->material.thickness;
    return c->open ? c->scale * c->shape->perimeter < thickness
                   : c->rest_area < PI * thickness * thickness / 4;
}

static bool check_room(Sim *sim, Error *err) {
    World *w = &sim->world;
    for (size_t i = 0; w->steps % STEPS_BETWEEN_CHECKS == 0 && i < w->cells.count; i++) {
        Cell *c = &w->cells.at[i];
        Ring ring = world_ring(w, c);
        Error what;
        if (c->material.growth == 0 || c->group) continue;
        if (c->material.growth < 0 && has_shrunk_away(c))
            return FAIL(err,
                        "at time %.9g cell %d has shrunk away, to the size of its own skin; remove "
                        "it before that, as in world:every, or set its growth to 0",
                        w->time, c->id);
        bool cramped = ring_area(&ring) < CRAMPED * c->rest_area;
        if (!cramped || c->cramped_at == 0) c->cramped_at = cramped ? c->rest_area : 0;
        if (cramped && c->rest_area > CRAMPED_GROWTH * c->cramped_at)
            return sim_refuse(sim, (int)i, "has no room to grow",
                              "give it room, or lower its growth", err);
        if (!cell_check_fits(&w->box, c, ring_bounds(&ring), &what))
            return sim_refuse(sim, (int)i, "has grown too large",
                              "divide it, or set its growth to 0", err);
    }
    return true;
}

// Or neighbouring vertices would come to touch, and hold the cell open.
static void widen_window(World *w, Cell *c) {
    if (!(cell_window_radius(c) > STALE_WINDOW * c->window.radius)) return;
    Integrator integrator = w->integrator;
    cell_update_window(w, c);
    world_cell_changed(w, c);
    w->integrator = integrator;
}

// The rest shape grows, and the outline follows by its own forces.
static void grow(World *w, double dt) {
    for (Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (c->material.growth != 0 && !c->group) cell_resize(c, exp(c->material.growth * dt));
    }
}

static void grow_all(Sim *sim) {
    World *w = &sim->world;
    if (!sim->attempt.solves) budget_before(sim, WORK_GROWTH), grow(w, sim->attempt.dt);
    for (Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (c->material.growth >= 0 || c->group) continue;
        budget_before(sim, WORK_GROWTH);
        widen_window(w, c);
    }
    sim->row_mass_layout = 0;
}

const Fix growth_fix = {.is_on = is_on, .ahead = grow, .check = check_room, .post_move = grow_all};
