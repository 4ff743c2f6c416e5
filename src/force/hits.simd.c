// Sorts the listed vertices into those that touch, and how.
#include "base/simd.h"
#include "force/forces.h"

int SIMD_DEFINE(find_disk_hits)(Field position, const Link *links, const Probe *probes, int count,
                                Hit *hits) {
    int found = 0;
    for (int i = 0; i < count; i++) {
        Probe p = probes[i];
        const Link *link = &links[p.link];
        Lanes rx =
            v_load(position.x + p.block) - v_set(position.x[p.vertex]) - v_set(link->shift.x);
        Lanes ry =
            v_load(position.y + p.block) - v_set(position.y[p.vertex]) - v_set(link->shift.y);
        unsigned lanes =
            v_bits(v_less(v_dot(rx, ry, rx, ry), v_set(link->range * link->range))) & p.lanes;
        hits[found] = (Hit){(uint32_t)i, lanes << HIT_CORNER};
        found += lanes != 0;
    }
    return found;
}

// The smooth law sums a spring to each edge and subtracts one to each vertex. Most of those cancel.
// What is left is a spring to each edge that the point faces; a spring to a vertex that is the
// nearest point of both its edges; and minus a spring to a vertex that is the nearest of neither.
// Neighbouring probes decide "past the end of an edge" by the same operations, so they agree.
int SIMD_DEFINE(find_edge_hits)(Field position, const Link *links, const Probe *probes, int count,
                                Hit *hits) {
    int found = 0;
    for (int i = 0; i < count; i++) {
        Probe p = probes[i];
        const Link *link = &links[p.link];
        const double *x = position.x + p.vertex, *y = position.y + p.vertex;
        Lanes qx = v_load(position.x + p.block) - v_set(link->shift.x),
              qy = v_load(position.y + p.block) - v_set(link->shift.y);
        Lanes ax = v_set(*x), ay = v_set(*y), bx = v_set(x[p.after]), by = v_set(y[p.after]);
        Lanes rx = qx - ax, ry = qy - ay, ex = bx - ax, ey = by - ay,
              range2 = v_set(link->range * link->range);

        unsigned past_start = v_bits(v_less(v_zero(), v_dot(rx, ry, ex, ey)));
        unsigned short_of_end = v_bits(v_less(v_dot(qx - bx, qy - by, ex, ey), v_zero()));
        unsigned short_of_start = v_bits(
            v_less(v_dot(rx, ry, ax - v_set(x[p.before]), ay - v_set(y[p.before])), v_zero()));
        Lanes height = v_cross(ex, ey, rx, ry);
        unsigned near_line =
            v_bits(v_less(height * height, range2 * v_dot(ex, ey, ex, ey))) & p.lanes;
        unsigned near_vertex = v_bits(v_less(v_dot(rx, ry, rx, ry), range2)) & p.lanes;

        unsigned lanes = (near_line & past_start & short_of_end) << HIT_FACE |
                         (near_vertex & ~past_start & ~short_of_start) << HIT_CORNER |
                         (near_vertex & past_start & short_of_start) << HIT_DOUBLE_COUNT;
        hits[found] = (Hit){(uint32_t)i, lanes};
        found += lanes != 0;
    }
    return found;
}
