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
