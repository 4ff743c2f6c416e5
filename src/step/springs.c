#include "step/springs.h"

#include "force/contact_law.h"
#include "force/gaps.h"
#include "force/spacing.h"
#include "step/law_springs.h"
#include "step/step_springs.h"

bool springs_file(Springs *s, LinearSpring spring) {
    spring.next = s->first.at[spring.ends[0]];
    s->first.at[spring.ends[0]] = (int)s->all.count;
    return ARRAY_PUSH(s->all, spring);
}

// Whether a law stands in for the plain spring, which leaves the barrier.
static bool is_replaced_link(const World *w, const Link *link, bool disks) {
    int kind = w->cells.at[link->vertex_cell].kind, other = w->cells.at[link->outline_cell].kind;
    return disks == w->rough && world_replaces(w, ON_CONTACT, kind == other ? kind : 0);
}

static double link_stiffness(const Link *link, bool replaced, double distance, Likeness likeness) {
    if (distance < link->range)
        return contact_law(distance, link->range, link->stiffness).stiffness -
               (replaced ? link->stiffness : 0);
    return springs_foreseen(link->stiffness, distance - link->range, likeness);
}

// Springs that remove a double count are left out, which errs on the stiff side.
static bool find_between_cells(Springs *s, const Sim *sim, const Tile *tile, bool disks,
                               Likeness likeness) {
    const World *w = &sim->world;
    const CandidateList *list = disks ? &tile->disks : &tile->edges;
    const Link *link = NULL;
    double reach = 0;
    bool replaced = false;
    for (size_t i = 0; i < list->count; i++) {
        if (link != &tile->links.at[list->at[i].link]) {
            link = &tile->links.at[list->at[i].link];
            reach = link->range + springs_look_ahead(&w->cells.at[link->vertex_cell], likeness) +
                    springs_look_ahead(&w->cells.at[link->outline_cell], likeness);
            if (likeness.motion && link->adhesion > 0) reach = greater(reach, sqrt(link->reach2));
            replaced = is_replaced_link(w, link, disks);
        }
        Gap gaps[2];
        int count = tile_owns(tile, link->vertex_cell)
                        ? candidate_gaps(w, tile, list->at[i], disks, reach, gaps)
                        : 0;
        for (const Gap *g = gaps; g < gaps + count; g++) {
            LinearSpring spring = {
                {g->vertex, g->start, g->end != g->start ? g->end : -1},
                {g->normal, vec_scale(g->normal, g->along - 1), vec_scale(g->normal, -g->along)},
                .stiffness = link_stiffness(link, replaced, g->distance, likeness)};
            if (g->sign > 0 &&
                ((likeness.motion && !step_springs_of_gap(s, sim, g, disks, likeness, &spring)) ||
                 !springs_file(s, spring)))
                return false;
        }
    }
    return true;
}

// A wall pushes on the part of the outline that is nearest to where they touch.
static LinearSpring spring_of_wall(const World *w, const Touch *touch) {
    const Cell *c = &w->cells.at[touch->cell];
    Ring ring = world_ring(w, c);
    int edge = 0;
    double least = INFINITY;
    for (int i = 0; i < cell_edge_count(c); i++) {
        double distance = segment_distance(touch->point, ring_point(&ring, i), ring_end(&ring, i));
        if (distance < least) least = distance, edge = i;
    }
    double along = segment_nearest(touch->point, ring_point(&ring, edge), ring_end(&ring, edge));
    Vec normal = vec_scale(touch->force, 1 / touch->size);
    return (LinearSpring){{c->first + edge, c->first + ring_after(edge, c->n), -1},
                          {vec_scale(normal, 1 - along), vec_scale(normal, along)},
                          .stiffness = c->material.k_contact};
}

// Within the plateau, one counts as a contact that is about to close does.
static bool find_attached(Springs *s, const World *w, const Attachments *list, Likeness likeness) {
    for (const Attachment *a = list->at; a && a < list->at + list->count; a++) {
        double k = attachment_stiffness(a) * a->cover.share,
               slack = greater(attachment_slack(w, a), 0);
        LinearSpring spring = {
            {w->cells.at[a->link->vertex_cell].first + a->vertex, a->start,
             a->end != a->start ? a->end : -1},
            {a->normal, vec_scale(a->normal, a->along - 1), vec_scale(a->normal, -a->along)},
            .stiffness = springs_foreseen(k, slack, likeness)};
        if (k > 0 && !springs_file(s, spring)) return false;
    }
    return true;
}

static bool find_spacing(Springs *s, const Sim *sim, const Tile *tile) {
    const World *w = &sim->world;
    for (const Cell *c = w->cells.at + tile->first_cell; c < w->cells.at + tile->end_cell; c++) {
        for (int i = 0; i < c->n; i++) {
            SpacingSpring own = spacing_spring(&sim->sliding, w, c, i);
            LinearSpring spring = {
                {c->first + ring_before(i, c->n), c->first + i, c->first + ring_after(i, c->n)},
                {own.slopes[0], own.slopes[1], own.slopes[2]},
                .stiffness = own.stiffness};
            if (own.stiffness > 0 && !springs_file(s, spring)) return false;
        }
    }
    return true;
}

static bool find_in_tile(Springs *s, Sim *sim, size_t index, Likeness likeness) {
    const World *w = &sim->world;
    const Tile *tile = &sim->neighbours.tiles.at[index];
    bool ok = find_between_cells(s, sim, tile, true, likeness) &&
              find_between_cells(s, sim, tile, false, likeness);
    if (ok && sim->neighbours.features.sliding)
        ok = find_attached(s, w, &sim->sliding.tiles.at[index].list, likeness) &&
             find_spacing(s, sim, tile);
    if (likeness.motion) return ok && step_springs_of_tile(s, sim, tile, likeness);
    for (size_t k = 0; ok && k < sim->logs.at[index].touches.count; k++) {
        const Touch *touch = &sim->logs.at[index].touches.at[k];
        if (touch->wall && touch->size > 0) ok = springs_file(s, spring_of_wall(w, touch));
    }
    return ok;
}

bool springs_find(Springs *s, Sim *sim, Likeness likeness, Error *err) {
    const World *w = &sim->world;
    Neighbours *nb = &sim->neighbours;
    // The lists must hold every gap that counts, or the result would depend on their age.
    for (size_t i = 0; i < w->cells.count; i++)
        nb->cells_stale |= nb->slack.at[i].lists <= springs_look_ahead(&w->cells.at[i], likeness);
    Evaluation again = {.energies = true, .touches = w->walls.count > 0, .frictionless = true};
    if (likeness.motion) again = (Evaluation){.motion = likeness.motion};
    if ((nb->cells_stale || again.touches) && !sim_evaluate(sim, again, err)) return false;
    bool ok = ARRAY_RESERVE(s->first, w->stored);
    for (int i = 0; ok && i < w->stored; i++) s->first.at[i] = -1;
    s->all.count = 0;
    for (size_t i = 0; ok && i < nb->tiles.count; i++) ok = find_in_tile(s, sim, i, likeness);
    ok = ok && (!likeness.motion || step_springs_of_bonds(s, w, likeness));
    return (ok && (!sim->terms.laws.on || law_springs_find(s, sim))) || FAIL_MEMORY(err);
}

void springs_free(Springs *s) {
    free(s->all.at);
    free(s->first.at);
    free(s->whole.at);
    curvatures_free(&s->of_laws);
}
