// What the files of iterate.h share: iterate.c sets a step's equations up, iterate_guess.c moves
// the world, and iterate_residual.c finds the forces that are left.
#pragma once

#include <string.h>

#include "step/iterate.h"
#include "step/vectors.h"

static const double LOCAL = 5; // times its size that one entry of a vector may be

static inline void copy_vecs(const Iterate *it, VecArray to, VecArray from) {
    size_t bytes = (size_t)it->sim->world.stored * sizeof(double);
    if (bytes == 0) return;
    memcpy(to.x, from.x, bytes);
    memcpy(to.y, from.y, bytes);
}

static inline void mix_vecs(const Iterate *it, VecArray out, double p, const double *a, double q,
                            const double *b) {
    size_t stored = (size_t)it->sim->world.stored;
    SIMD_CALL(vectors_mix)(out.x, p, a, q, b, stored);
    SIMD_CALL(vectors_mix)(out.y, p, a + stored, q, b + stored, stored);
}

static inline double longest_of(const Iterate *it, const double *vector, const Cell *c) {
    VecArray own = vecs_from(iterate_vecs(it, vector), c->first);
    return sqrt(SIMD_CALL(vectors_longest2)(own.x, own.y, (size_t)padded(c->n)));
}

static inline Body *body_of(const Iterate *it, size_t mover) {
    return world_body(&it->sim->world, it->movers.at[mover].index);
}

static inline void set_pose(const Iterate *it, double *vector, size_t mover, Pose pose) {
    const Body *b = body_of(it, mover);
    double *q = vector + iterate_body_entry(it, mover);
    pose = load_free_part(&b->load, pose.shift, pose.angle);
    q[0] = pose.shift.x, q[1] = pose.shift.y, q[2] = pose.angle * b->gyration;
}

static inline void restore_cells(Iterate *it) {
    if (it->cells.count > 0)
        memcpy(it->sim->world.cells.at, it->cells.at, it->cells.count * sizeof(Cell));
}

void iterate_find_centering(Iterate *it, const double *vector); // of each cell, for this move
void iterate_find_residual(Iterate *it);                        // once the guess is evaluated
