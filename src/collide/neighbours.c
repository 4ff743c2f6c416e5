#include "collide/neighbours.h"

#include <omp.h>
#include <stdlib.h>

#include "collide/sections.h"
#include "collide/short_list.h"
#include "collide/tile_lists.h"
#include "collide/tiling.h"
#include "collide/wall_candidates.h"

// Each is a part of a cell's margin.
static const double ROAMING = 6;  // that a section may move before pairs are found again
static const double RENEW = 0.35; // when lists are renewed, a cell with less slack is too
static const double STRAIN = 0.3; // that the box's strain may use before every cell is

static const double SHORT_LIFE = 9, WIDEST = 2.8; // in evaluations; in narrowest margins

void neighbours_free(Neighbours *nb) {
    for (size_t i = 0; i < nb->tiles.count; i++) tile_free(&nb->tiles.at[i]);
    for (size_t i = 0; i < nb->spares.count; i++) tile_free(&nb->spares.at[i]);
    tile_free(&nb->single);
    free(nb->listed.at);
    free(nb->tiles.at);
    free(nb->spares.at);
    vecs_free(nb->reference);
    free(nb->sections.at);
    free(nb->slack.at);
    grid_free(&nb->grid);
}

static double strained_gap(const Neighbours *nb, const Cell *c) {
    return cell_strained_gap(c) + nb->features.contact_range +
           2 * (list_margin(nb, c) - cell_margin(c));
}

// The sections from `first` on get new ranges.
static bool fill_grid(Neighbours *nb, const World *w, size_t first, Error *err) {
    TypicalSize size = {0};
    for (size_t i = 0; i < nb->sections.count; i++) {
        Section *section = &nb->sections.at[i];
        if (i >= first)
            section->range = bounds_grow(section->bounds,
                                         ROAMING * list_margin(nb, &w->cells.at[section->cell]));
        if (!box_admits(&w->box, bounds_scaled(section->bounds, 0.5)))
            return FAIL(err, "cell %d spans more than %d periods of the box",
                        w->cells.at[section->cell].id, MAX_PERIODS);
        typical_size_add(&size, bounds_span(section->range));
    }
    bool ok = grid_reset(&nb->grid, &nb->reference_box, typical_size(&size), nb->sections.count);
    for (size_t i = 0; ok && i < nb->sections.count; i++)
        ok = grid_insert(&nb->grid, nb->sections.at[i].range);
    return ok || FAIL_MEMORY(err);
}

double neighbours_slack(const Neighbours *nb, const Cell *c, VecArray position, const Box *box) {
    Strain back = box_strain(box, &nb->reference_box, false);
    double strain = strain_size(back);
    double strayed = SIMD_CALL(sections_strayed)(c, position, nb->reference, back, box_center(box));
    return strain > 0.1
               ? 0
               : list_margin(nb, c) - (1 + 2 * strain) * (strayed + strain * strained_gap(nb, c));
}

// The strain that the references are left to stand for is kept small, so that it leaves them room.
static bool is_strained(const Neighbours *nb, const World *w) {
    double strain = strain_size(box_strain(&w->box, &nb->reference_box, false));
    for (size_t i = 0; strain > 0 && i < w->cells.count; i++) {
        if (strain * strained_gap(nb, &w->cells.at[i]) > STRAIN * list_margin(nb, &w->cells.at[i]))
            return true;
    }
    return false;
}

// Renewing cells one by one pays only while few need it, as a sample of them tells.
static bool many_are_spent(const Neighbours *nb, const World *w) {
    size_t stride = w->cells.count / 32 + 1, looked = 0, spent = 0;
    for (size_t i = 0; i < w->cells.count; i += stride, looked++) {
        const Cell *c = &w->cells.at[i];
        double least = RENEW * list_margin(nb, c);
        spent +=
            nb->slack.at[i].lists < least && neighbours_slack(nb, c, w->position, &w->box) < least;
    }
    return 4 * spent > looked;
}

// Returns whether the renewed sections are still within their ranges.
static bool renew_tile(Neighbours *nb, const World *w, const Tile *t, bool all) {
    bool within = true, renewed = false;
    for (Section *s = nb->sections.at + t->first_section; s < nb->sections.at + t->end_section;
         s++) {
        const Cell *c = &w->cells.at[s->cell];
        double *slack = &nb->slack.at[s->cell].lists;
        if (s->first == 0) {
            double least = RENEW * list_margin(nb, c);
            renewed = all || s->changed;
            if (!renewed && *slack < least) *slack = neighbours_slack(nb, c, w->position, &w->box);
            renewed |= *slack < least;
            if (renewed) SIMD_CALL(sections_renew)(nb, w, s);
            if (renewed) *slack = neighbours_slack(nb, c, w->position, &w->box);
        }
        s->renewed = renewed, s->changed = false;
        within = within && (!renewed || bounds_contain(s->range, s->bounds));
    }
    return within;
}

static bool build_cell_lists(Neighbours *nb, const World *w, Error *err) {
    int tiles = (int)nb->tiles.count;
    bool afresh = !nb->paired || is_strained(nb, w), all = afresh || many_are_spent(nb, w),
         within = true, ok = true;
    if (afresh) nb->reference_box = w->box;
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1) reduction(&& : within)
    for (int i = 0; i < tiles; i++) within = renew_tile(nb, w, &nb->tiles.at[i], all) && within;
    nb->paired = within && !afresh;
    if (!nb->paired && !fill_grid(nb, w, 0, err)) return false;
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1) reduction(&& : ok)
    for (int i = 0; i < tiles; i++)
        ok = ok && (nb->paired ? tile_relocate : tile_find_pairs)(nb, w, &nb->tiles.at[i]) &&
             tile_list_pairs(nb, w, &nb->tiles.at[i], &nb->spares.at[omp_get_thread_num()]);
    nb->paired = ok;
    nb->largest_tile = 0;
    for (int i = 0; i < tiles; i++) {
        nb->largest_tile = (int)greater(nb->largest_tile, nb->tiles.at[i].local_vertices);
        if (!afresh) nb->widening.relisted += nb->tiles.at[i].relisted;
    }
    nb->builds++;
    return ok || FAIL_MEMORY(err);
}

static bool build_wall_lists(Neighbours *nb, const World *w, WallIndex *walls, Error *err) {
    int tiles = (int)nb->tiles.count;
    bool ok = wall_index_update(walls, w);
#pragma omp parallel for num_threads(nb->team.size) if (nb->team.size > 1 && w->walls.count > 0) reduction(&& : ok)
    for (int i = 0; i < tiles; i++) ok = ok && wall_candidates_list(nb, w, walls, &nb->tiles.at[i]);
    if (nb->walls_stale) nb->wall_slack = nb->wall_margin;
    nb->walls_stale = !ok;
    return ok || FAIL_MEMORY(err);
}

// Goes by how many evaluations a link lasts. Rough cells keep the narrowest margin, since with any
// more they would need the lists of their smooth guard too.
static void adapt_margins(Neighbours *nb, const World *w) {
    Widening *now = &nb->widening;
    if (w->rough || ++now->updates < 200) return;
    double links = 0, factor = now->factor;
    for (size_t i = 0; i < nb->tiles.count; i++) links += (double)nb->tiles.at[i].links.count;
    double life = links * now->updates / (double)(now->relisted + 1);
    if (life < SHORT_LIFE && links > 0) factor = lesser(1.3 * factor, WIDEST);
    if (life > 2 * SHORT_LIFE) factor = greater(factor / 1.3, 1);
    if (factor != now->factor) nb->paired = false, nb->cells_stale = true;
    *now = (Widening){.factor = factor};
}

static bool start_afresh(Neighbours *nb, const World *w) {
    TypicalSize margin = {0};
    for (size_t i = 0; i < w->cells.count; i++)
        typical_size_add(&margin, cell_margin(&w->cells.at[i]));
    nb->wall_margin = 2 * typical_size(&margin);
    nb->widening.factor = w->rough ? 1 : greater(nb->widening.factor, 1);
    nb->layout = 0, nb->walls_stale = true;
    nb->lists = w->revision.lists, nb->thread_limit = machine.threads, nb->simd = machine.simd;
    return tiling_make(nb, w);
}

static bool list_alike(const Features *a, const Features *b) {
    return a->friction == b->friction && a->dashpots == b->dashpots && a->adhesion == b->adhesion &&
           a->local_adhesion == b->local_adhesion;
}

static bool pair_newcomers(Neighbours *nb, const World *w, size_t first, Error *err) {
    for (Section *s = nb->sections.at + first; s < nb->sections.at + nb->sections.count; s++) {
        if (s->first == 0) SIMD_CALL(sections_renew)(nb, w, s);
    }
    return fill_grid(nb, w, first, err) && (tiles_add_pairs(nb, first) || FAIL_MEMORY(err));
}

// Keeps the lists of the cells that have not changed, if it can.
static bool follow_layout(Neighbours *nb, const World *w, bool same_machine, Error *err) {
    Features was = nb->features;
    nb->features = world_features(w);
    bool keeps = same_machine && nb->paired && nb->tiles.count > 0 &&
                 nb->lists == w->revision.lists && list_alike(&was, &nb->features);
    size_t sections = nb->sections.count, first_new = 0;
    nb->paired = false, nb->cells_stale = true; // as a failure leaves it
    if (keeps && !tiling_follow(nb, w, &first_new)) return FAIL_MEMORY(err);
    if (keeps && tiling_is_even(nb, w)) {
        bool same = first_new == sections && nb->sections.count == sections;
        if (!same && !pair_newcomers(nb, w, first_new, err)) return false;
        nb->paired = true;
    } else if (!start_afresh(nb, w)) {
        return FAIL_MEMORY(err);
    }
    nb->layout = w->revision.layout;
    return true;
}

bool neighbours_remeasure(Neighbours *nb, const World *w, int cell) {
    const Cell *c = &w->cells.at[cell];
    if (nb->lists != w->revision.lists) return false;
    if (c->changed <= nb->layout) return true;
    Tile own;
    tile_set_cells(&own, nb, cell, cell + 1);
    nb->slack.at[cell].left_out = 0;
    return renew_tile(nb, w, &own, true);
}

bool neighbours_single_out(Neighbours *nb, const World *w, const WallIndex *walls, int cell) {
    Tile *t = &nb->single;
    tile_set_cells(t, nb, cell, cell + 1);
    for (int i = t->first_section; i < t->end_section; i++) nb->sections.at[i].renewed = true;
    t->walls.count = 0;
    return tile_find_pairs(nb, w, t) && tile_list_pairs(nb, w, t, &nb->spares.at[0]) &&
           wall_candidates_list(nb, w, walls, t);
}

bool neighbours_update(Neighbours *nb, const World *w, WallIndex *walls, Error *err) {
    bool same_machine = nb->thread_limit == machine.threads && nb->simd == machine.simd;
    if ((nb->layout != w->revision.layout || !same_machine) &&
        !follow_layout(nb, w, same_machine, err))
        return false;
    adapt_margins(nb, w);
    if (!w->rough) short_lists_note_travel(nb);
    if (nb->cells_stale && !build_cell_lists(nb, w, err)) return false;
    if ((nb->cells_stale || nb->walls_stale) && !build_wall_lists(nb, w, walls, err)) return false;
    nb->cells_stale = false;
    return true;
}
