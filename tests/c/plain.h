// The model as the manual writes it: every pair in every image, with no lists and no vectors.
#pragma once

#include "model/world.h"

typedef struct {
    double shape, contact;
    int self_springs;
} PlainEnergy;

// Adds the forces between and within cells to `force`, by stored vertex.
PlainEnergy plain_forces(const World *w, Vec *force);
