// A box that holds a pressure. Its one freedom is the logarithm of its area. See docs/rheology.md.
#pragma once

#include "model/box.h"

typedef struct {
    bool x, y; // the axes that move; with both, the box keeps its shape
    double pressure, time;
    double rate;       // of the logarithm of the area, in the last step
    double least_drag; // with which a step is stable: against that rate, and against its change
    double skew;       // what it has added to the box's shear
} Barostat;

static inline bool barostat_is_on(const Barostat *b) { return b->x || b->y; }

// Each axis's share of a change of area.
static inline Vec barostat_shares(const Barostat *b) {
    return b->x && b->y ? (Vec){0.5, 0.5} : (Vec){b->x, b->y};
}

// With each side that moves multiplied by `factor`. This is a pure stretch, so along one axis
// alone it changes the shear, which is a ratio of the two.
static inline Box barostat_stretch(const Barostat *b, const Box *box, double factor) {
    Vec by = {b->x ? factor : 1, b->y ? factor : 1};
    return box_resized(box, (Vec){box->size.x * by.x, box->size.y * by.y},
                       box->shear * (by.x / by.y));
}

// Fails if the world has nothing to bear the pressure, or has been pulled apart.
struct World;
bool barostat_check(const struct World *w, Error *err);
