#include "force/forces.h"

#include <stdlib.h>

bool workspace_reserve(Workspace *space, int vertices) {
    if (space->ring && vertices <= space->capacity) return true;
    size_t count = (size_t)padded(vertices + vertices / 4 + 1);
    workspace_free(space);
    *space = (Workspace){.force = {doubles_new(count), doubles_new(count)},
                         .stiffness = doubles_new(count),
                         .wetting = doubles_new(count),
                         .points = (Vec *)doubles_new(2 * count),
                         .velocities = (Vec *)doubles_new(2 * count),
                         .damping = doubles_new(count),
                         .length_slopes = doubles_new(count),
                         .lengths = doubles_new(count),
                         .sums = doubles_new(4 * count),
                         .rounding = malloc(count / MAX_LANES * sizeof(Rounding)),
                         .capacity = (int)count};
    if (space->force.x && space->force.y && space->stiffness && space->wetting && space->points &&
        space->velocities && space->lengths && space->sums && space->rounding && space->damping &&
        space->length_slopes)
        space->ring = doubles_new((size_t)RING_SCRATCH * RING_STRIDE);
    return space->ring != NULL;
}

void workspace_free(Workspace *space) {
    void *arrays[] = {space->stiffness,    space->wetting,    space->points,
                      space->velocities,   space->lengths,    space->sums,
                      space->ring,         space->rounding,   space->counted_twice.at,
                      space->accounts.at,  space->earlier.at, space->damping,
                      space->length_slopes};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    vecs_free(space->force);
}

// Forces within a group cancel in its sum.
void react_on_groups(const TileForces *f) {
    const World *w = f->world;
    for (int index = f->tile->first_cell; w->groups.count > 0 && index < f->tile->end_cell;
         index++) {
        const Cell *c = &w->cells.at[index];
        if (!c->group) continue;
        Reaction reaction = {.body = world_group_index(w, c->group)};
        Response *r = &reaction.response;
        Vec pivot = body_pivot(world_body(w, reaction.body));
        for (int i = c->first; i < c->first + c->n; i++) {
            Vec force = vecs_get(f->space->force, i - f->tile->first_vertex),
                arm = vec_sub(vecs_get(w->position, i), pivot);
            double stiffness = f->space->stiffness[i - f->tile->first_vertex];
            response_add(r, response_to(arm, force, stiffness));
        }
        if (!ARRAY_PUSH(f->log->reactions, reaction)) f->log->out_of_memory = true;
    }
}
