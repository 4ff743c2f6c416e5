// Points, rigid frames and bounding boxes in the plane.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

// Unlike fmin and fmax, these compile to one instruction.
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }
static inline double clamp(double v, double lo, double hi) { return lesser(greater(v, lo), hi); }

typedef struct {
    double x, y;
} Vec;

static inline Vec vec_add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y}; }
static inline Vec vec_sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y}; }
static inline Vec vec_scale(Vec a, double s) { return (Vec){a.x * s, a.y * s}; }
static inline Vec vec_step(Vec a, double s, Vec b) { return (Vec){a.x + s * b.x, a.y + s * b.y}; }
static inline Vec vec_mix(Vec a, Vec b, double t) { return vec_step(a, t, vec_sub(b, a)); }
static inline Vec vec_perp(Vec a) { return (Vec){-a.y, a.x}; }
static inline double vec_dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
static inline double vec_cross(Vec a, Vec b) { return a.x * b.y - a.y * b.x; }
static inline double vec_length(Vec a) { return sqrt(vec_dot(a, a)); }
static inline double vec_distance(Vec a, Vec b) { return vec_length(vec_sub(a, b)); }
static inline Vec vec_polar(double angle) { return (Vec){cos(angle), sin(angle)}; }

// Turns `a` by the angle of the unit vector `turn`, and back.
static inline Vec vec_turn(Vec a, Vec turn) {
    return (Vec){turn.x * a.x - turn.y * a.y, turn.y * a.x + turn.x * a.y};
}
static inline Vec vec_unturn(Vec a, Vec turn) { return vec_turn(a, (Vec){turn.x, -turn.y}); }

// A rigid map: turn about the origin, then shift.
typedef struct {
    Vec turn, shift;
} Frame;

static inline Vec frame_out(Frame f, Vec local) {
    return vec_add(vec_turn(local, f.turn), f.shift);
}
static inline Vec frame_in(Frame f, Vec p) { return vec_unturn(vec_sub(p, f.shift), f.turn); }

typedef struct {
    Vec lo, hi;
} Bounds;

static inline Bounds bounds_empty(void) {
    return (Bounds){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}
static inline Bounds bounds_join(Bounds a, Bounds b) {
    return (Bounds){{lesser(a.lo.x, b.lo.x), lesser(a.lo.y, b.lo.y)},
                    {greater(a.hi.x, b.hi.x), greater(a.hi.y, b.hi.y)}};
}
static inline Bounds bounds_with(Bounds b, Vec p) { return bounds_join(b, (Bounds){p, p}); }
static inline Bounds bounds_of(Vec a, Vec b) { return bounds_with((Bounds){a, a}, b); }
static inline Bounds bounds_grow(Bounds b, double by) {
    return (Bounds){{b.lo.x - by, b.lo.y - by}, {b.hi.x + by, b.hi.y + by}};
}
static inline Bounds bounds_shift(Bounds b, Vec by) {
    return (Bounds){vec_add(b.lo, by), vec_add(b.hi, by)};
}
static inline Vec bounds_center(Bounds b) { return vec_scale(vec_add(b.lo, b.hi), 0.5); }
static inline Vec bounds_size(Bounds b) { return vec_sub(b.hi, b.lo); }
static inline double bounds_span(Bounds b) { return greater(b.hi.x - b.lo.x, b.hi.y - b.lo.y); }
static inline Bounds bounds_scaled(Bounds b, double s) {
    return (Bounds){vec_scale(b.lo, s), vec_scale(b.hi, s)};
}
static inline bool bounds_overlap(Bounds a, Bounds b) {
    return (a.lo.x <= b.hi.x) & (b.lo.x <= a.hi.x) & (a.lo.y <= b.hi.y) & (b.lo.y <= a.hi.y);
}
static inline bool bounds_contain(Bounds outer, Bounds inner) {
    return outer.lo.x <= inner.lo.x && outer.lo.y <= inner.lo.y && inner.hi.x <= outer.hi.x &&
           inner.hi.y <= outer.hi.y;
}

// The distance from `p` to the furthest corner.
static inline double bounds_reach(Bounds b, Vec p) {
    return vec_length(
        (Vec){greater(p.x - b.lo.x, b.hi.x - p.x), greater(p.y - b.lo.y, b.hi.y - p.y)});
}

// The box about `center` that holds a box of b's size turned by `turn`, either way.
static inline Bounds bounds_turned(Bounds b, Vec turn, Vec center) {
    Vec half = vec_scale(bounds_size(b), 0.5);
    double c = fabs(turn.x), s = fabs(turn.y);
    half = (Vec){c * half.x + s * half.y, s * half.x + c * half.y};
    return (Bounds){vec_sub(center, half), vec_add(center, half)};
}
