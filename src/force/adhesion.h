// The law of adhesion. A vertex stands for half of each of its edges, and that length gains an
// energy W for each unit of it that touches. The gain fades smoothly as the gap opens to `width`.
//
// So the energy is -W * length * cover(distance). Its slope in the distance pulls the vertex in,
// and its slope in the length lowers the tension of the outline: see wetting.simd.c.
#pragma once

#include "model/world.h"

typedef struct {
    double wetting;          // the energy gained for each length
    double force, stiffness; // the first is negative: a pull
} Bond;

static inline double vertex_length(Field position, const Cell *c, int vertex) {
    Ring ring = field_ring(position, c);
    Vec here = field_get(position, c->first + vertex);
    return (vec_distance(here, field_get(position, c->first + ring_before(vertex, ring.n))) +
            vec_distance(here, field_get(position, c->first + ring_after(vertex, ring.n)))) /
           2;
}

// `gap` is the distance beyond that at which the skins touch.
static inline Bond adhesion_law(double gap, double width, double adhesion, Field position,
                                const Cell *c, int vertex) {
    if (gap <= 0) return (Bond){adhesion, 0, 0};
    double per_width = 1 / width, open = lesser(gap * per_width, 1);
    double scale = 6 * adhesion * vertex_length(position, c, vertex) * per_width;
    return (Bond){adhesion * (1 - open * open * (3 - 2 * open)), -scale * open * (1 - open),
                  scale * per_width};
}
