#include "force/coordinates.h"

// Each of these two is a jet whose variables `x` and `x + 1` are the vector's.
static inline Jet length_of(Vec a, int x) {
    double length = vec_length(a), per = 1 / length;
    Vec t = vec_scale(a, per);
    Jet out = {.value = length};
    out.slope[x] = t.x, out.slope[x + 1] = t.y;
    out.curvature[jet_pair(x, x)] = t.y * t.y * per;
    out.curvature[jet_pair(x + 1, x)] = -t.x * t.y * per;
    out.curvature[jet_pair(x + 1, x + 1)] = t.x * t.x * per;
    return out;
}

static inline Jet direction_of(Vec a, int x) { // as an angle from its present one
    Vec t = vec_scale(a, 1 / vec_dot(a, a));
    Jet out = {0};
    out.slope[x] = -t.y, out.slope[x + 1] = t.x;
    out.curvature[jet_pair(x, x)] = 2 * t.x * t.y;
    out.curvature[jet_pair(x + 1, x)] = t.y * t.y - t.x * t.x;
    out.curvature[jet_pair(x + 1, x + 1)] = -2 * t.x * t.y;
    return out;
}

static inline Jet cross_of(Vec a, Vec b) {
    Jet out = {vec_cross(a, b), {b.y, -b.x, -a.y, a.x}, {0}};
    out.curvature[jet_pair(3, 0)] = 1, out.curvature[jet_pair(2, 1)] = -1;
    return out;
}

static inline Jet dot_of(Vec a, Vec b) {
    Jet out = {vec_dot(a, b), {b.x, b.y, a.x, a.y}, {0}};
    out.curvature[jet_pair(2, 0)] = out.curvature[jet_pair(3, 1)] = 1;
    return out;
}

Coordinate coordinate_along(Arm arm, Vec direction) {
    return (Coordinate){{vec_dot(arm.value, direction), {direction.x, direction.y}, {0}}, {arm}, 1};
}

Coordinate coordinate_mean_along(Arm a, Arm b, Vec direction) {
    Vec half = vec_scale(direction, 0.5);
    Jet mean = {vec_dot(vec_add(a.value, b.value), half), {half.x, half.y, half.x, half.y}, {0}};
    return (Coordinate){mean, {a, b}, 2};
}

Coordinate coordinate_length(Arm arm) { return (Coordinate){length_of(arm.value, 0), {arm}, 1}; }

Coordinate coordinate_mean_length(Arm a, Arm b) {
    Jet sum = jet_step(length_of(a.value, 0), 1, length_of(b.value, 2));
    return (Coordinate){jet_line(sum, 0.5, 0), {a, b}, 2};
}

Coordinate coordinate_turn(Arm before, Arm after) {
    Jet turn = jet_step(direction_of(after.value, 2), -1, direction_of(before.value, 0));
    turn.value = atan2(vec_cross(before.value, after.value), vec_dot(before.value, after.value));
    return (Coordinate){turn, {before, after}, 2};
}

Coordinate coordinate_sine(Arm a, Arm b) {
    Jet lengths = jet_mul(length_of(a.value, 0), length_of(b.value, 2));
    return (Coordinate){jet_mul(cross_of(a.value, b.value), jet_inverse(lengths)), {a, b}, 2};
}

Coordinate coordinate_moment(Arm a, Arm b, Vec direction) {
    Jet sum = coordinate_mean_along(a, b, vec_scale(direction, 2)).jet;
    return (Coordinate){jet_mul(cross_of(a.value, b.value), sum), {a, b}, 2};
}

Coordinate coordinate_height(Arm offset, Arm edge) {
    Jet height = jet_mul(cross_of(offset.value, edge.value), jet_inverse(length_of(edge.value, 2)));
    return (Coordinate){height.value < 0 ? jet_line(height, -1, 0) : height, {offset, edge}, 2};
}

Coordinate coordinate_place(Arm offset, Arm edge) {
    Jet per = jet_inverse(length_of(edge.value, 2));
    return (Coordinate){
        jet_mul(dot_of(offset.value, edge.value), jet_mul(per, per)), {offset, edge}, 2};
}
