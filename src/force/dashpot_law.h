// Dissipation at contacts: a force against the relative velocity of two surfaces that touch, in
// proportion to the length over which they do. See docs/rheology.md.
#pragma once

#include "force/forces.h"
#include "model/carrying.h"

// The variance of a dashpot's thermal force, for each unit of its coefficient; 0 without noise.
static inline double dashpot_heat(const TileForces *f) {
    return f->motion ? f->motion->dashpot_heat : 0;
}

// A contact is computed by the tile of each of its cells, so its noise depends on its names alone.
// `other` is a cell's id or minus a wall's, and `part` one of its vertices or pieces.
static inline Random dashpot_noise(const World *w, const Cell *c, int vertex, int other, int part,
                                   Image image) {
    uint64_t key = world_noise(w, c, NOISE_THERMAL).state;
    key = random_mix(key ^ ((uint64_t)(uint32_t)other << 32 | (uint32_t)part));
    uint64_t periods = (uint64_t)(int64_t)clamp(image.x + 4099 * image.y, -1e15, 1e15);
    return (Random){random_mix(key + periods * MAX_VERTICES + (uint64_t)vertex)};
}

// A step of dt is stable if (dt² stiffness / 4 + dt coefficient / 2) is below the mass. So to a
// body, whose step is found by trial, dashpots are springs of this stiffness.
static inline double dashpot_stiffness(const TileForces *f, double coefficient) {
    if (f->motion && f->motion->per_time > 0) return coefficient * f->motion->per_time;
    return f->motion && f->motion->dt > 0 ? 2 * coefficient / f->motion->dt : 0;
}
