// What adhesion and friction add to a batch of springs between cells.
#pragma once

#include "force/gaps.h"

typedef struct {
    Vec force; // on the vertex
    double stiffness;
    // Friction acts at the vertex, away from the other outline, which must take the couple of that:
    // `twist` at one workspace index, and minus it at another.
    Vec twist;
    int twist_from, twist_to;
    double twist_stiffness;
} Addition;

void surfaces_add(const TileForces *f, const Gaps *gaps, Addition *additions);
