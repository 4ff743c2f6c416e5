#include "collide/centers.h"

static const double MARGIN = 0.15; // of the range

// A range beyond the box's size joins each two cells many times over, and a step would take hours.
static const double FEW_IMAGES = 4, MOST_IMAGE_PAIRS = 1e7;

void centers_free(CenterList *list) {
    free(list->partners.at);
    free(list->first.at);
    free(list->centers.at);
    grid_free(&list->grid);
}

// A strain of the box shortens no distance by more than its own size, so only moves beyond it
// count.
static bool holds(const CenterList *list, const World *w, const Vec *centers, double range) {
    if (list->layout != w->revision.layout || list->range != range) return false;
    Strain strain = box_strain(&list->box, &w->box, false);
    double furthest2 = 0;
    for (size_t i = 0; i < w->cells.count; i++) {
        Vec was = list->centers.at[i],
            carried = strain_shift(strain, vec_sub(was, box_center(&w->box)));
        Vec move = vec_sub(vec_sub(centers[i], was), carried);
        furthest2 = greater(furthest2, vec_dot(move, move));
    }
    return 2 * sqrt(furthest2) + 2 * strain_size(strain) * range < MARGIN * range;
}

static bool list_partners(CenterList *list, const World *w, size_t cell, double reach,
                          FoundList *found) {
    const Vec *centers = list->centers.at;
    if (!grid_query(&list->grid, bounds_grow(bounds_of(centers[cell], centers[cell]), reach / 2), 0,
                    0, found))
        return false;
    for (const Found *f = found->at; f && f < found->at + found->count; f++) {
        Vec other = vec_add(centers[f->item], box_shift(&w->box, f->image));
        bool itself = (size_t)f->item == cell && image_is_home(f->image);
        if (!itself && vec_distance(other, centers[cell]) < reach &&
            !ARRAY_PUSH(list->partners, *f))
            return false;
    }
    list->first.at[cell + 1] = list->partners.count;
    return true;
}

static double images_within(const Box *box, double range) {
    double x = box->periodic_x ? 2 * range / box->size.x : 1,
           y = box->periodic_y ? 2 * range / box->size.y : 1;
    return x * y * (box->periodic_x && box->periodic_y ? PI / 4 : 1);
}

bool centers_update(CenterList *list, const World *w, const Vec *centers, double range,
                    Error *err) {
    if (holds(list, w, centers, range)) return true;
    size_t count = w->cells.count;
    double reach = (1 + MARGIN) * range;
    if (!box_admits(&w->box, (Bounds){{0, 0}, {range, range}}))
        return FAIL(err, "the range of a law on pairs, %g, spans more than %d periods of the box",
                    range, MAX_PERIODS);
    double images = images_within(&w->box, range), pairs = images * (double)count * (double)count;
    if (images > FEW_IMAGES && pairs > MOST_IMAGE_PAIRS)
        return FAIL(err,
                    "the range of a law on pairs, %g, takes in %.0f images of each cell, which "
                    "makes %.2g pairs; the limit is %.0g, so shorten it",
                    range, images, pairs, MOST_IMAGE_PAIRS);
    list->layout = list->partners.count = 0;
    bool ok = ARRAY_RESERVE(list->first, count + 1) && ARRAY_RESERVE(list->centers, count) &&
              grid_reset(&list->grid, &w->box, reach, count);
    for (size_t i = 0; ok && i < count; i++) {
        list->centers.at[i] = centers[i];
        ok = grid_insert(&list->grid, bounds_grow(bounds_of(centers[i], centers[i]), reach / 2));
    }
    FoundList found = {0};
    if (ok) list->first.at[0] = 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_partners(list, w, i, reach, &found) &&
             (double)list->partners.count * sizeof(Found) < memory_installed() / 4;
    free(found.at);
    if (!ok)
        return FAIL(err, "there is not enough memory for the pairs within a range of %g", range);
    list->layout = w->revision.layout, list->range = range, list->box = w->box;
    return true;
}
