#include "model/world.h"

#include "model/local.h"

#include <stdlib.h>
#include <string.h>

#include "model/multistep.h"
#include "model/nesting.h"
#include "model/storage.h"

World world_empty(Box box) {
    return (World){.box = box,
                   .self_contact = true,
                   .integrator = {.max_dt = INFINITY, .safety = DEFAULT_SAFETY},
                   .revision = {1, 1, 1, 1, 1, 1, 1, 1}};
}

static void cell_release(Cell *cell) {
    shape_release(cell->shape);
    anchors_free(cell->history);
    cell->history = NULL;
    cell->shape = NULL;
}

void world_free(World *w) {
    for (size_t i = 0; i < w->cells.count; i++) cell_release(&w->cells.at[i]);
    for (size_t i = 0; i < w->walls.count; i++) wall_free(&w->walls.at[i]);
    for (size_t i = 0; i < w->laws.count; i++) law_free(&w->laws.at[i]);
    free(w->laws.at);
    free(w->bonds.at);
    states_free(&w->states);
    free(w->films.at);
    free(w->holds.at);
    free(w->books.budgets.at);
    multistep_free(w->multistep);
    fields_free(&w->fields);
    fluid_free(w->fluid);
    free(w->cells.at);
    free(w->slots.at);
    free(w->walls.at);
    free(w->groups.at);
    free(w->affinities.at);
    free(w->flow.nodes);
    world_free_storage(w);
}

void world_restructured(World *w) {
    w->revision.layout++, w->revision.lists++;
    multistep_forget(w->multistep);
    world_terms_changed(w);
}

void world_cell_changed(World *w, Cell *cell) {
    cell->changed = ++w->revision.layout;
    multistep_forget(w->multistep);
    world_terms_changed(w);
}

void world_terms_changed(World *w) {
    w->revision.state++;
    w->revision.terms++;
    w->integrator.next_dt = 0;
    w->integrator.strained_steps = 0;
}

void world_cell_placed(World *w, Cell *cell) {
    w->unchecked = cell->unchecked = true;
    w->revision.places++;
    world_cell_changed(w, cell);
}

void world_remove_cell(World *w, Cell *cell) {
    while (cell->first_content) world_remove_cell(w, world_cell(w, cell->first_content));
    if (cell->host) cell_leave_host(w, cell);
    cell_release(cell);
    w->slots.at[cell->id - 1] = -1;
    w->vertex_count -= cell->n;
    w->fiber_count -= cell->open;
    w->removed++;
    world_cell_changed(w, cell);
}

Cell *world_cell(const World *w, int64_t id) {
    if (id < 1 || (uint64_t)id > w->slots.count || w->slots.at[id - 1] < 0) return NULL;
    return &w->cells.at[w->slots.at[id - 1]];
}

Wall *world_add_wall(World *w, Wall wall, const PathDef *def, Error *err) {
    wall.body.id = w->last_wall_id + 1;
    bool ok = wall_init(&wall, def, w->time, &w->box, err);
    if (ok && wall.side != SIDE_NONE) { // the box may be sheared
        Move move = move_nowhere(&wall.body);
        ok = wall_aim_at_box(&wall, &move, &w->box, err);
        if (ok) wall_accept(&wall, &move, &w->box);
    }
    if (!ok || (!ARRAY_PUSH(w->walls, wall) && !FAIL_MEMORY(err))) {
        wall_free(&wall);
        return NULL;
    }
    seams_find(w, (int)w->walls.count - 1);
    w->curve_count += wall.curve != NULL;
    w->last_wall_id++;
    w->revision.bodies++;
    w->walls_unchecked = true;
    world_restructured(w);
    return &w->walls.at[w->walls.count - 1];
}

void world_remove_wall(World *w, Wall *wall) {
    int group = wall->group;
    w->curve_count -= wall->curve != NULL;
    wall_free(wall);
    w->revision.bodies++;
    w->walls.count--;
    memmove(wall, wall + 1, (size_t)(w->walls.at + w->walls.count - wall) * sizeof *wall);
    world_restructured(w);
    for (size_t i = 0; group && i < w->walls.count; i++) {
        if (w->walls.at[i].group != group) continue;
        seams_find(w, (int)i);
        break;
    }
}

// A Wall starts with its Body, so this serves both lists.
static int compare_id(const void *id, const void *body) {
    return *(const int *)id - ((const Body *)body)->id;
}

Wall *world_wall(const World *w, int id) {
    return w->walls.count ? bsearch(&id, w->walls.at, w->walls.count, sizeof(Wall), compare_id)
                          : NULL;
}

int world_group_index(const World *w, int id) {
    const Body *group = w->groups.count
                            ? bsearch(&id, w->groups.at, w->groups.count, sizeof(Body), compare_id)
                            : NULL;
    return group ? (int)w->walls.count + (int)(group - w->groups.at) : -1;
}

void world_dry(World *w) {
    for (size_t i = 0; i < w->cells.count; i++) w->cells.at[i].held_pressure = 0;
    for (int i = 0; i < world_body_count(w); i++)
        world_body(w, i)->immersion = (Immersion){.pose = world_body(w, i)->pose};
    world_terms_changed(w);
}

// Two tissue cells each gain their own, which leaves the junction the mean of their tensions.
double adhesion_of_side(const World *w, const Cell *a, const Cell *b) {
    const Material *own = &a->material, *other = &b->material;
    const Hold *hold = w->holds.count > 0 ? hold_find(w, a->id, b->id) : NULL;
    if (hold) // the attachments of a sliding outline add what each of its edges has of its own
        return (material_slides(own) ? material_tension(own) : local_get(w, a, LOCAL_TENSION, 0)) -
               hold->tension / 2;
    for (size_t i = 0; i < w->affinities.count; i++) {
        const int *kinds = w->affinities.at[i].kinds;
        if ((kinds[0] == a->kind && kinds[1] == b->kind) ||
            (kinds[0] == b->kind && kinds[1] == a->kind))
            return w->affinities.at[i].adhesion / 2;
    }
    return (own->tissue && other->tissue ? own->adhesion : lesser(own->adhesion, other->adhesion)) /
           2;
}

void world_forget_history(World *w) {
    for (size_t i = 0; i < w->cells.count; i++) {
        if (w->cells.at[i].history) anchors_clear(w->cells.at[i].history);
    }
}

static bool drop_anchors_of(const World *w, Cell *c) {
    AnchorList *old = c->history, *kept = anchors_new(c->n);
    bool ok = kept != NULL;
    for (int i = 0; ok && !c->uprooted && i < c->n; i++) {
        for (const Anchor *a = &old->first[i]; ok && a && a->other; a = anchor_after(old, a)) {
            const Cell *other = world_cell(w, a->other);
            ok = (other && other->uprooted) || anchors_put(kept, i, *a);
        }
    }
    c->history = ok ? kept : old;
    anchors_free(ok ? old : kept);
    return ok;
}

bool world_drop_uprooted_anchors(World *w) {
    bool any = false;
    for (size_t i = 0; i < w->cells.count; i++) any |= w->cells.at[i].uprooted;
    for (size_t i = 0; any && i < w->cells.count; i++) {
        if (w->cells.at[i].history && !drop_anchors_of(w, &w->cells.at[i])) return false;
    }
    for (size_t i = 0; any && i < w->cells.count; i++) w->cells.at[i].uprooted = false;
    return true;
}
