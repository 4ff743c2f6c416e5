// How fast the two sides of a batch's springs move against each other.
#pragma once

#include "base/shuffle.h"
#include "force/spring_batch.h"
#include "model/carrying.h"

// The speed at which the springs from i on lengthen, and that at which each vertex slides to the
// left of the normal. It slides against the point that would be where it is, if that were fixed to
// the edge. The springs must have their chords, and `per_length2` is that of their edges.
INLINE Pair springs_motion(const TileForces *f, const SpringBatch *s, int i, Strain rate,
                           Lanes per_length2) {
    const Vec *velocities = f->space->velocities;
    const Candidate *const *c = s->candidate + i;
    Pair normal = {v_load(s->normal_x + i), v_load(s->normal_y + i)},
         edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)}, v, start, back, forth, shift;
    GATHER(v, &velocities[c[lane]->vertex].x);
    GATHER(start, &velocities[c[lane]->start].x);
    GATHER(back, &velocities[s->back[i + lane]].x);
    GATHER(forth, &velocities[s->forth[i + lane]].x);
    Pair spread = pair_sub(forth, back);
    Lanes along = v_load(s->along + i);
    v = (Pair){v_fnma(along, spread.x, v.x - start.x), v_fnma(along, spread.y, v.y - start.y)};
    if (strain_size(rate) > 0) {
        GATHER(shift, &s->link[i + lane]->shift.x);
        v = (Pair){v_fnma(v_set(rate.xx), shift.x, v_fnma(v_set(rate.xy), shift.y, v.x)),
                   v_fnma(v_set(rate.yy), shift.y, v.y)};
    }
    Lanes spin = pair_cross(edge, spread) * per_length2;
    return (Pair){pair_dot(normal, v),
                  v_fnma(spin, v_load(s->distance + i), pair_cross(normal, v))};
}
