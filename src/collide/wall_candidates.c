#include "collide/wall_candidates.h"

#include "model/spline.h"

typedef struct {
    const World *world;
    const Section *section;
    Bounds bounds;      // that hold the section, with its skin, for as long as its lists do
    double list_margin; // of the cell
    double cell_margin; // how far it may yet go from where it is
    double wall_margin; // the same for a wall
    ARRAY(WallCandidate) out;
} Listing;

// `candidate` names the cell, the wall and its image.
static bool list_image(Listing *l, WallCandidate candidate, Vec shift) {
    const Cell *cell = &l->world->cells.at[candidate.cell];
    const Wall *wall = &l->world->walls.at[candidate.wall];
    const Path *path = &wall->path;
    Frame frame = wall_frame_at(wall, shift);
    Ring ring = world_ring(l->world, cell);
    double bulge = path->smooth ? CURVE_STRAY * cell->material.thickness : 0;
    double reach =
        (cell->material.thickness + wall->thickness) / 2 + bulge + l->cell_margin + l->wall_margin +
        greater(wall->adhesion > 0 ? adhesion_width(cell) : 0, world_wall_range(l->world));
    double longest = 1.1 * sqrt(l->section->longest_edge2), most_stray = 0;
    for (int k = 0; cell->material.drop && k < l->section->count; k++)
        most_stray = greater(most_stray, spline_stray(&ring, l->section->first + k));
    double beyond = wall->thickness / 2 + l->wall_margin + most_stray + bulge;
    Bounds local = bounds_grow(frame_bounds_in(frame, l->bounds), beyond);
    Vec middle = bounds_center(local);
    double radius = vec_length(bounds_size(l->bounds)) / 2 + beyond;
    double near_start = reach + longest + most_stray + 2 * l->list_margin;

    EACH_PIECE (piece, path, local) {
        if (vec_distance(middle, path_nearest(path, piece, middle)) > radius) continue;
        for (int edge = l->section->first; edge < l->section->first + l->section->count; edge++) {
            Vec a = frame_in(frame, ring_point(&ring, edge)),
                gap = vec_sub(a, path_nearest(path, piece, a));
            if (vec_dot(gap, gap) > near_start * near_start) continue;
            Vec b = frame_in(frame, ring_end(&ring, edge));
            double of_edge = reach + (cell->material.drop ? spline_stray(&ring, edge) : 0);
            candidate.near_ends = path->is_arc ||
                                  segment_distance(path->points[piece], a, b) < of_edge ||
                                  segment_distance(path->points[piece + 1], a, b) < of_edge;
            // Away from its ends, a straight piece presses only on the vertex.
            if (candidate.near_ends ? path_distance(path, piece, a, b) >= of_edge
                                    : vec_dot(gap, gap) >= reach * reach)
                continue;
            candidate.edge = edge;
            candidate.piece = piece;
            if (!ARRAY_PUSH(l->out, candidate)) return false;
        }
    }
    return true;
}

// The references are in a box of their own.
static Bounds present_bounds(const Neighbours *nb, const World *w, const Section *section) {
    Strain strain = box_strain(&nb->reference_box, &w->box, false);
    Bounds b = section->bounds;
    Vec shift = strain_shift(strain, vec_sub(bounds_center(b), box_center(&w->box)));
    return bounds_grow(bounds_shift(b, shift), strain_size(strain) * bounds_span(b));
}

static bool list_section(Listing *l, const WallList *near) {
    for (size_t k = 0; k < near->count; k++) {
        Bounds wall = bounds_grow(wall_bounds(&l->world->walls.at[near->at[k]]), l->wall_margin);
        EACH_IMAGE (walk, &l->world->box, wall, l->bounds) {
            WallCandidate candidate = {
                .cell = l->section->cell, .wall = near->at[k], .image = walk.image};
            if (!list_image(l, candidate, walk.shift)) return false;
        }
    }
    return true;
}

bool wall_candidates_list(const Neighbours *nb, const World *w, const WallIndex *walls,
                          Tile *tile) {
    if (w->walls.count == 0) tile->walls.count = 0;
    if (w->walls.count == 0) return true;
    Listing l = {.world = w, .wall_margin = nb->walls_stale ? nb->wall_margin : nb->wall_slack};
    FoundList found = {0};
    WallList near = {0};
    size_t old = nb->walls_stale ? tile->walls.count : 0;
    bool ok = ARRAY_RESERVE(l.out, tile->walls.capacity);
    for (int i = tile->first_section; ok && i < tile->end_section; i++) {
        const Section *s = l.section = &nb->sections.at[i];
        for (; ok && old < tile->walls.count && tile->walls.at[old].cell == s->cell &&
               tile->walls.at[old].edge < s->first + s->count;
             old++)
            ok = s->renewed || ARRAY_PUSH(l.out, tile->walls.at[old]);
        if (!s->renewed && !nb->walls_stale) continue;
        l.bounds = bounds_grow(present_bounds(nb, w, s), world_wall_range(w));
        l.list_margin = list_margin(nb, &w->cells.at[s->cell]);
        l.cell_margin = 2 * l.list_margin - nb->slack.at[s->cell].lists;
        ok = ok && wall_index_find(walls, bounds_grow(l.bounds, l.wall_margin), &found, &near) &&
             list_section(&l, &near);
    }
    free(found.at);
    free(near.at);
    free(tile->walls.at);
    tile->walls.at = l.out.at, tile->walls.count = l.out.count,
    tile->walls.capacity = l.out.capacity;
    return ok;
}
