#include "model/bond.h"

#include <limits.h>
#include <stdlib.h>

#include "model/world.h"

Vec bond_end(const World *w, const Bond *bond, int end) {
    BondEnd e = bond->ends[end];
    Vec at = e.cell       ? vecs_get(w->position, world_cell(w, e.cell)->first + e.vertex)
             : bond->wall ? frame_out(world_wall(w, bond->wall)->frame, bond->point)
                          : bond->point;
    return end == 0 ? at : vec_add(at, box_shift(&w->box, bond->image));
}

void bond_keep_stretch(const World *w, Bond *bond, Vec moved) {
    Vec apart = vec_sub(bond_end(w, bond, 1), bond_end(w, bond, 0));
    bond->length = greater(bond->length + (vec_length(apart) - vec_distance(apart, moved)), 0);
}

// In a sheared box the nearest image may be in a neighbouring row.
static Image nearest_image(const Box *box, Vec apart) {
    Image best = {0, 0};
    double least = INFINITY, middle = -round(apart.y / box->size.y);
    for (int row = -1; row <= 1; row++) {
        Image image = {0, box->periodic_y ? middle + row : 0};
        if (box->periodic_x) image.x = -round((apart.x + box_shift(box, image).x) / box->size.x);
        double distance = vec_length(vec_add(apart, box_shift(box, image)));
        if (distance < least) least = distance, best = image;
    }
    return best;
}

static void bonds_changed(World *w) {
    w->revision.bonds++;
    world_terms_changed(w);
}

Bond *world_add_bond(World *w, Bond bond, Error *err) {
    if (w->bonds.count >= MAX_BONDS || w->last_bond_id == INT_MAX - 1) {
        error_format(err, "a world holds at most %d bonds", MAX_BONDS);
        return NULL;
    }
    if (bond.wall) bond.point = frame_in(world_wall(w, bond.wall)->frame, bond.point);
    bond.image = nearest_image(&w->box, vec_sub(bond_end(w, &bond, 1), bond_end(w, &bond, 0)));
    if (bond.length < 0) bond.length = vec_distance(bond_end(w, &bond, 1), bond_end(w, &bond, 0));
    bond.id = w->last_bond_id + 1;
    if (!ARRAY_PUSH(w->bonds, bond) && !FAIL_MEMORY(err)) return NULL;
    w->last_bond_id++;
    bonds_changed(w);
    return &w->bonds.at[w->bonds.count - 1];
}

void world_remove_bond(World *w, Bond *bond) {
    bond->removed = true;
    bonds_changed(w);
}

bool bond_is_alive(const World *w, const Bond *bond) {
    return !bond->removed && world_cell(w, bond->ends[0].cell) &&
           (bond->ends[1].cell ? world_cell(w, bond->ends[1].cell) != NULL
                               : !bond->wall || world_wall(w, bond->wall));
}

static int compare_id(const void *id, const void *bond) {
    return *(const int *)id - ((const Bond *)bond)->id;
}

Bond *world_bond(const World *w, int id) {
    Bond *bond =
        w->bonds.count ? bsearch(&id, w->bonds.at, w->bonds.count, sizeof(Bond), compare_id) : NULL;
    return bond && bond_is_alive(w, bond) ? bond : NULL;
}

void world_drop_bonds(World *w) {
    size_t count = 0;
    for (size_t i = 0; i < w->bonds.count; i++) {
        if (bond_is_alive(w, &w->bonds.at[i])) w->bonds.at[count++] = w->bonds.at[i];
    }
    if (count == w->bonds.count) return;
    w->bonds.count = count;
    w->revision.bonds++;
    w->revision.state++;
}
