#include "model/box.h"

#include <float.h>

Box box_resized(const Box *box, Vec size, double shear) {
    Box resized = *box;
    resized.origin = vec_step(box->origin, 0.5, vec_sub(box->size, size));
    resized.size = size;
    resized.shear = shear;
    return resized;
}

Strain box_strain(const Box *from, const Box *to, bool everywhere) {
    bool along_x = everywhere || from->periodic_x, along_y = everywhere || from->periodic_y;
    Strain s = {.xx = along_x ? (to->size.x - from->size.x) / from->size.x : 0,
                .yy = along_y ? (to->size.y - from->size.y) / from->size.y : 0};
    // Round-off must not make a shear of an even swelling, since the stress then has a viscous
    // part.
    if (along_x && along_y && fabs(s.xx - s.yy) <= 4 * DBL_EPSILON) s.yy = s.xx;
    if (along_x || along_y) s.xy = to->shear - from->shear + to->shear * s.yy - from->shear * s.xx;
    return s;
}

Image box_homeward(const Box *box, Vec p) {
    Image image = {0, 0};
    if (box->periodic_y) image.y = -floor((p.y - box->origin.y) / box->size.y);
    if (box->periodic_x)
        image.x = -floor((p.x + box_shift(box, image).x - box->origin.x) / box->size.x);
    return image;
}

bool box_admits(const Box *box, Bounds bounds) {
    Vec size = bounds_size(bounds);
    return (!box->periodic_x || size.x <= MAX_PERIODS * box->size.x) &&
           (!box->periodic_y || size.y <= MAX_PERIODS * box->size.y);
}

// How many multiples of the period lie in [lo, hi], and the first. An open axis has only 0.
static int multiples(bool periodic, double period, double lo, double hi, double *first) {
    *first = 0;
    if (!(lo <= hi)) return 0;
    if (!periodic || (lo > -period && hi < period)) return lo <= 0 && hi >= 0;
    *first = ceil(lo / period);
    return (int)clamp(floor(hi / period) - *first + 1, 0, 1e6);
}

ImageWalk image_walk(const Box *box, Bounds moved, Bounds fixed) {
    ImageWalk walk = {.box = box,
                      .range = {vec_sub(fixed.lo, moved.hi), vec_sub(fixed.hi, moved.lo)}};
    walk.rows_left =
        multiples(box->periodic_y, box->size.y, walk.range.lo.y, walk.range.hi.y, &walk.image.y);
    walk.image.y -= 1;
    return walk;
}

bool image_walk_next(ImageWalk *walk) {
    const Box *box = walk->box;
    walk->image.x += 1;
    while (walk->columns_left == 0) {
        if (walk->rows_left == 0) return false;
        walk->rows_left--;
        walk->image.y += 1;
        double slide = box_shift(box, (Image){0, walk->image.y}).x;
        walk->columns_left = multiples(box->periodic_x, box->size.x, walk->range.lo.x - slide,
                                       walk->range.hi.x - slide, &walk->image.x);
    }
    walk->columns_left--;
    walk->shift = box_shift(box, walk->image);
    return true;
}
