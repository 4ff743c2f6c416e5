#include "measure/voronoi.h"

#include <stdlib.h>

static bool share_border(Region *region, const SamplePolygon *p, int cut, double length) {
    CellImage other = p->cuts.at[cut].sample.of;
    Border new = {p->samples->cells.at[other.cell].id, other.shift, length};
    for (size_t i = region->borders.count; i-- > 0;) {
        Border *old = &region->borders.at[i];
        if (old->cell != new.cell || vec_distance(old->shift, new.shift) > 0) continue;
        old->length += length;
        return true;
    }
    return ARRAY_PUSH(region->borders, new);
}

// Adds the polygon's borders, counter-clockwise from its innermost corner.
static bool add_borders(Region *region, const SamplePolygon *p, Vec pivot) {
    const PolygonCorner *corners = p->corners.at;
    int count = (int)p->corners.count, i = 0;
    if (!ARRAY_RESERVE(region->outline, region->outline.count + p->corners.count)) return false;
    for (int k = 1; k < count; k++) {
        if (vec_dot(corners[k].at, p->outward) < vec_dot(corners[i].at, p->outward)) i = k;
    }
    for (int k = 0; k < count; k++, i = ring_after(i, count)) {
        if (!corners[i].border) continue;
        Vec a = corners[i].at, side = vec_sub(corners[ring_after(i, count)].at, a);
        region->area += vec_cross(vec_add(vec_sub(p->origin, pivot), a), side) / 2;
        region->perimeter += vec_length(side);
        if (corners[i].cut >= 0 && !share_border(region, p, corners[i].cut, vec_length(side)))
            return false;
        if (vec_dot(side, side) > 1e-18 * vec_dot(a, a))
            region->outline.at[region->outline.count++] = vec_add(p->origin, a);
    }
    return true;
}

bool voronoi_find_region(Voronoi *v, int cell, Error *err) {
    const EdgeRun *all = samples_tree(&v->samples, cell);
    v->region.cell = v->samples.cells.at[cell].id;
    v->region.area = v->region.perimeter = 0;
    v->region.outline.count = v->region.borders.count = 0;
    for (int edge = all->first; edge < all->end && !machine.signal; edge++) {
        for (int k = 0; k < v->samples.edges.at[edge].count; k++) {
            Sample own = {{.cell = cell, .home = true}, edge, k};
            if (!polygon_find(&v->polygon, &v->samples, own, edge > all->first || k > 0) ||
                !add_borders(&v->region, &v->polygon, v->samples.edges.at[all->first].from))
                return FAIL_MEMORY(err);
        }
    }
    return true;
}

static bool check_inside(const World *w, const Cell *c, Error *err) {
    Slab slabs[2];
    for (int k = open_slabs(&w->box, slabs) - 1; k >= 0; k--) {
        for (int i = c->first; i < c->first + c->n; i++) {
            if (fabs(vec_dot(slabs[k].normal, vec_sub(vecs_get(w->position, i),
                                                      box_center(&w->box)))) > slabs[k].half)
                return FAIL(err,
                            "cell %d reaches outside the box, which the Voronoi regions must tile",
                            c->id);
        }
    }
    return true;
}

bool voronoi_begin(Voronoi *v, const World *w, Error *err) {
    if (greater(w->box.size.x / w->box.size.y, w->box.size.y / w->box.size.x) > 1e4)
        return FAIL(err, "Voronoi regions need a box whose sides differ at most 10000-fold");
    for (size_t i = 0; i < w->cells.count; i++) {
        if (!w->cells.at[i].open && !check_inside(w, &w->cells.at[i], err)) return false;
    }
    return samples_take(&v->samples, w) || FAIL_MEMORY(err);
}

void voronoi_free(Voronoi *v) {
    samples_free(&v->samples);
    free(v->region.outline.at);
    free(v->region.borders.at);
    polygon_free(&v->polygon);
    *v = (Voronoi){0};
}
