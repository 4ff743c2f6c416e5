#include "model/flow.h"

// The node before a coordinate, and how far it is on to the next.
static int node_before(double at, double lo, double hi, int nodes, double *beyond) {
    double place = clamp((at - lo) / (hi - lo), 0, 1) * (nodes - 1);
    int node = (int)lesser(place, nodes - 2);
    *beyond = place - node;
    return node;
}

static Vec interpolate(const Flow *flow, Vec p) {
    double right, up;
    int column = node_before(p.x, flow->region.lo.x, flow->region.hi.x, flow->columns, &right);
    int row = node_before(p.y, flow->region.lo.y, flow->region.hi.y, flow->rows, &up);
    const Vec *below = flow->nodes + (size_t)row * (size_t)flow->columns + column,
              *above = below + flow->columns;
    return vec_mix(vec_mix(below[0], below[1], right), vec_mix(above[0], above[1], right), up);
}

Vec flow_at(const Flow *flow, const Box *box, Vec p) {
    Vec arm = vec_sub(p, flow->center);
    Vec u = vec_add(flow->velocity,
                    (Vec){flow->shear * arm.y + flow->extension * arm.x, -flow->extension * arm.y});
    if (flow->channel != 0) {
        double across = clamp((p.y - flow->bank[0]) / (flow->bank[1] - flow->bank[0]), 0, 1);
        u.x += 4 * flow->channel * across * (1 - across);
    }
    return flow->nodes
               ? vec_add(u, interpolate(flow, vec_add(p, box_shift(box, box_homeward(box, p)))))
               : u;
}
