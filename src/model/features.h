// Which of the optional laws a world uses, so that the others cost nothing.
#pragma once

#include "model/world.h"

typedef struct {
    bool friction, adhesion;
    bool crawling, growth, plasticity;
    double fastest_rate; // of growing, yielding and turning
} Features;

// They change only with the world's layout.
Features world_features(const World *w);

// Adhesion fades to nothing over this distance beyond the skin, for cells of this mean thickness.
static inline double adhesion_width(double thickness) { return 2 * thickness; }
