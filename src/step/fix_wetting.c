// Finds the drops that have come to adhere, and are to slide (model/sliding.h); and those that have
// come to rub, and must not.
#include "step/wetting.h"

#include "model/cell.h"
#include "step/budget.h"
#include "step/fix.h"
#include "topology/resample.h"

static bool is_on(const World *w, const Features *f) {
    (void)w;
    return (f->sprung_drops && f->adhesion) ||
           (f->sliding && (f->most.friction > 0 || f->most.contact_drag > 0 || f->contact_laws));
}

static bool reaches_wall(const World *w, const Wall *wall, Vec center, double radius) {
    EACH_IMAGE (walk, &w->box, wall_bounds(wall), bounds_grow(bounds_of(center, center), radius)) {
        Vec p = frame_in(wall_frame_at(wall, walk.shift), center);
        double reach = radius + wall->thickness / 2;
        EACH_PIECE (piece, &wall->path, bounds_grow(bounds_of(p, p), reach)) {
            if (vec_distance(p, path_nearest(&wall->path, piece, p)) < reach) return true;
        }
    }
    return false;
}

// Whether the circle round a drop is in range of an adhesive wall, or within a step of that.
static bool nears_adhesive_wall(Sim *sim, const Cell *c, bool *ok) {
    const World *w = &sim->world;
    OverlapSearch *search = &sim->overlap_search;
    Ring ring = world_ring(w, c);
    Vec center = ring_mean(&ring);
    double radius2 = 0;
    for (int i = 0; i < c->n; i++) {
        Vec arm = vec_sub(ring_point(&ring, i), center);
        radius2 = greater(radius2, vec_dot(arm, arm));
    }
    double radius = sqrt(radius2) + c->material.thickness + adhesion_width(c);
    *ok = wall_index_update(&search->walls, w) &&
          wall_index_find(&search->walls, bounds_grow(bounds_of(center, center), radius),
                          &search->found, &search->near);
    for (size_t i = 0; *ok && i < search->near.count; i++) {
        const Wall *wall = &w->walls.at[search->near.at[i]];
        if (adhesion_makes_corner(c, wall->adhesion) && reaches_wall(w, wall, center, radius))
            return true;
    }
    return false;
}

// The first drop that is due to turn, from the cell `*index` on. It is the count if there is none.
static bool find_due(Sim *sim, bool walls, size_t *index) {
    const World *w = &sim->world;
    bool ok = true;
    for (; ok && *index < w->cells.count; ++*index) {
        const Cell *c = &w->cells.at[*index];
        if (cell_may_turn_sticky(w, c) && (adhesion_makes_corner(c, cell_most_adhesion(w, c)) ||
                                           (walls && nears_adhesive_wall(sim, c, &ok))))
            break;
    }
    return ok;
}

bool sim_has_wetting_drop(Sim *sim) {
    size_t index = 0;
    Features features = sim_features(sim);
    return is_on(&sim->world, &features) && find_due(sim, features.adhesive_walls, &index) &&
           index < sim->world.cells.count;
}

static bool turn_drops(Sim *sim, Error *err) {
    World *w = &sim->world;
    bool walls = sim_features(sim).adhesive_walls;
    for (size_t index = 0; find_due(sim, walls, &index); index++) {
        if (index == w->cells.count) return true;
        if (!cell_set_sticky(w, &w->cells.at[index], true, err)) return false;
    }
    return FAIL_MEMORY(err);
}

// Their spring is whole again, so they get even edges if there is room.
static bool release_rubbing_drops(Sim *sim, Error *err) {
    World *w = &sim->world;
    Surgery s = sim_surgery(sim, err);
    for (size_t i = 0; i < w->cells.count; i++) {
        Cell *c = &w->cells.at[i];
        if (!c->shape || !material_has_stretches(&c->material) || !cell_rubs(w, c)) continue;
        budget_before(sim, WORK_CHANGES);
        if (!cell_set_sticky(w, c, false, err) || cell_resample(&s, c->id, c->n) == FAILED)
            return false;
    }
    return true;
}

static bool note_moves(Sim *sim, Error *err) {
    if (sim->wetting_noted.state == sim->world.revision.state) return true;
    if (sim_has_wetting_drop(sim)) {
        budget_before(sim, WORK_CHANGES);
        if (!turn_drops(sim, err)) return false;
    }
    sim->wetting_noted.state = sim->world.revision.state;
    return true;
}

bool sim_note_wetting(Sim *sim, Error *err) {
    return note_moves(sim, err) && release_rubbing_drops(sim, err);
}

static bool note_settings(Sim *sim, Error *err) {
    if (sim->wetting_noted.terms != sim->world.revision.terms && !turn_drops(sim, err))
        return false;
    sim->wetting_noted.terms = sim->world.revision.terms;
    return true;
}

const Fix wetting_fix = {.is_on = is_on,
                         .pre_step = sim_note_wetting,
                         .pre_force = note_settings,
                         .end_of_step = note_moves};
