#include "step/remeasure.h"

// A cell alone costs about as much as this many do together.
enum { COST_IN_CELLS = 8 };

Setting setting_begin(Sim *sim, int id) {
    const World *w = &sim->world;
    return (Setting){sim, id,
                     sim->measured == w->revision.state || sim->retuned == w->revision.state,
                     w->revision.laws, world_cell(w, id)->material};
}

// The search starts at the next cell, so a loop that clears them all in order finds one at once.
static bool another_has(const World *w, const Cell *c, int row) {
    for (size_t k = 1, at = (size_t)(c - w->cells.at); k < w->cells.count; k++) {
        if (*material_constant(&w->cells.at[(at + k) % w->cells.count].material, row) > 0)
            return true;
    }
    return false;
}

// Whether a constant has come into use, or gone out of it, which changes the terms.
static bool switches_terms(const Sim *sim, const Cell *c, const Material *was) {
    for (int row = 0; row < CONSTANTS; row++) {
        if (*material_constant(&c->material, row) > 0
                ? *material_constant(&sim->neighbours.features.most, row) == 0
                : *material_constant(was, row) > 0 && !another_has(&sim->world, c, row))
            return true;
    }
    return false;
}

// Whether the attachments of sliding outlines, which a cell alone cannot find, may have changed.
static bool changes_attachments(const Sim *sim, const Cell *c, const Material *was) {
    const Features *f = &sim->neighbours.features;
    return cell_turns_uneven(&sim->world, c) ||
           (cell_may_turn_sticky(&sim->world, c) &&
            adhesion_makes_corner(c, cell_most_adhesion(&sim->world, c))) ||
           (f->sliding &&
            (f->local_adhesion || sim->world.holds.count > 0 ||
             c->material.adhesion != was->adhesion || c->material.thickness != was->thickness));
}

void setting_end(const Setting *s) {
    Sim *sim = s->sim;
    const World *w = &sim->world;
    const Cell *c = world_cell(w, s->id);
    int index = (int)(c - w->cells.at);
    if (!s->follows || s->laws != w->revision.laws || switches_terms(sim, c, &s->was) ||
        changes_attachments(sim, c, &s->was) ||
        (reads_junctions(sim->terms.laws.reads) && c->material.thickness != s->was.thickness) ||
        !neighbours_remeasure(&sim->neighbours, w, index))
        return;
    if (sim->neighbours.features.nesting) nests_remeasure(&sim->nests, w, c);
    if (sim->terms.laws.on) SIMD_CALL(law_cells_measure)
    (&sim->terms.laws, w, &(Tile){.first_cell = index, .end_cell = index + 1});
    sim->retuned = w->revision.state;
    sim->remeasured = 0;
}

// False at any trouble, which a whole evaluation then reports.
static bool measure_alone(Sim *sim, int index) {
    World *w = &sim->world;
    Neighbours *nb = &sim->neighbours;
    LawSet *laws = &sim->terms.laws;
    if (!neighbours_single_out(nb, w, &sim->overlap_search.walls, index) ||
        !workspace_reserve(&sim->spaces.at[0], nb->single.local_vertices))
        return false;
    bool damped = laws->bonds.damped;
    laws->bonds.damped = w->bonds.count > 0; // any may have been given a damping
    sim_evaluate_tile(sim, (Evaluation){.energies = true, .virial = true}, &nb->single, 0);
    laws->bonds.damped = damped;
    if (sim->logs.at[0].out_of_memory || (laws->on && laws->logs.at[0].failed) ||
        !sim_is_finite(sim, index))
        return false;
    if (laws->on && laws->on_site[ON_CELL][LAW_ENERGY])
        w->cells.at[index].law_pressure = laws->cells.at[index].pressure;
    return true;
}

bool sim_measure_cell(Sim *sim, int id, Error *err) {
    const World *w = &sim->world;
    bool alone = sim->measured != w->revision.state && sim->retuned == w->revision.state &&
                 ++sim->remeasured <= 1 + w->cells.count / COST_IN_CELLS;
    return (alone && measure_alone(sim, w->slots.at[id - 1])) || sim_measure(sim, err);
}
