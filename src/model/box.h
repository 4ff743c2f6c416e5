// The box: the periods of the world and the lattice of images that they make.
#pragma once

#include "base/error.h"
#include "base/vec.h"

// No body may be longer than this many periods, which bounds the images that it can meet.
enum { MAX_PERIODS = 64 };

typedef struct {
    Vec origin, size;
    double shear; // the image above is shifted by shear * size.y
    bool periodic_x, periodic_y;
} Box;

// Whole numbers of periods. They are doubles so that no coordinate or shear can overflow them.
typedef struct {
    double x, y;
} Image;

static inline bool image_is_home(Image i) { return i.x == 0 && i.y == 0; }
static inline Image image_opposite(Image i) { return (Image){-i.x, -i.y}; }
static inline int image_compare(Image a, Image b) {
    return a.y != b.y ? (a.y > b.y) - (a.y < b.y) : (a.x > b.x) - (a.x < b.x);
}

static inline Vec box_shift(const Box *box, Image i) {
    return (Vec){i.x * box->size.x + i.y * box->shear * box->size.y, i.y * box->size.y};
}

static inline Bounds box_bounds(const Box *box) {
    return (Bounds){box->origin, vec_add(box->origin, box->size)};
}

static inline Vec box_center(const Box *box) { return vec_step(box->origin, 0.5, box->size); }

static inline bool box_equal(const Box *a, const Box *b) {
    return a->size.x == b->size.x && a->size.y == b->size.y && a->shear == b->shear;
}

// With the same centre.
Box box_resized(const Box *box, Vec size, double shear);

// A deformation less the identity: a point at `arm` from the box's centre moves by strain_shift.
typedef struct {
    double xx, xy, yy;
} Strain;

// What takes one lattice to the other. An open axis is left alone, unless `everywhere` is set.
Strain box_strain(const Box *from, const Box *to, bool everywhere);

static inline Vec strain_shift(Strain s, Vec arm) {
    return (Vec){s.xx * arm.x + s.xy * arm.y, s.yy * arm.y};
}
static inline double strain_size(Strain s) { return greater(fabs(s.xx), fabs(s.yy)) + fabs(s.xy); }

// The part that changes the area, as a stretch of both axes; and what is left without it.
static inline double strain_swelling(Strain s) { return (s.xx + s.yy) / 2; }
static inline Strain strain_shearing(Strain s) {
    return (Strain){(s.xx - s.yy) / 2, s.xy, (s.yy - s.xx) / 2};
}
static inline void strain_add(Strain *sum, double factor, Strain s) {
    sum->xx += factor * s.xx, sum->xy += factor * s.xy, sum->yy += factor * s.yy;
}
static inline Strain strain_scaled(Strain s, double factor) {
    return (Strain){s.xx * factor, s.xy * factor, s.yy * factor};
}

// The image that brings `p` into the box's rectangle, to within round-off.
Image box_homeward(const Box *box, Vec p);

// False if a body within `bounds` spans more than MAX_PERIODS.
bool box_admits(const Box *box, Bounds bounds);

// Walks the images under which `moved` overlaps `fixed`, in the order of image_compare.
typedef struct {
    Image image;
    Vec shift;
    const Box *box;
    Bounds range; // of the shifts that make an overlap
    int rows_left, columns_left;
} ImageWalk;

ImageWalk image_walk(const Box *box, Bounds moved, Bounds fixed);
bool image_walk_next(ImageWalk *walk);

#define EACH_IMAGE(walk, box, moved, fixed)                                                        \
    for (ImageWalk walk = image_walk(box, moved, fixed); image_walk_next(&(walk));)
