#include "model/spline.h"

enum { MOST_ITERATIONS = 50 };

void spline_weights(int point, double weights[BLENDED]) {
    double u = (double)point / SPLINE_CHORDS, v = 1 - u, *w = weights;
    w[0] = v * v * v / 6, w[3] = u * u * u / 6;
    w[1] = v - 2 * w[0] + w[3], w[2] = u - 2 * w[3] + w[0];
}

// The same sums, as the edge plus the second differences at its ends.
void spline_points(const Vec vertices[BLENDED], Vec points[SPLINE_CHORDS + 1]) {
    Vec edge = vec_sub(vertices[2], vertices[1]),
        first = vec_scale(vec_sub(edge, vec_sub(vertices[1], vertices[0])), 1.0 / 6),
        second = vec_scale(vec_sub(vec_sub(vertices[3], vertices[2]), edge), 1.0 / 6);
#pragma GCC unroll 18
    for (int k = 0; k <= SPLINE_CHORDS; k++) {
        double u = (double)k / SPLINE_CHORDS, v = 1 - u;
        points[k] =
            vec_step(vec_step(vec_step(vertices[1], u, edge), v * v * v, first), u * u * u, second);
    }
}

static double cornerness(Vec own, Vec beside, double edge) {
    double slope = fabs(vec_cross(own, beside)) / vec_dot(own, beside),
           u = clamp((2 * slope * edge / vec_length(vec_add(own, beside)) - 0.1) / 0.9, 0, 1);
    return slope / CORNER_SLOPE * u * u * (3 - 2 * u);
}

double curve_cornerness(const Path *path, int piece, const Bow *bow, int end, double edge,
                        double *growth) {
    *growth = 0;
    if (!bow->smooth[end]) return 1;
    Vec own = vec_sub(bow->points[1], bow->points[0]), beside = bow->beside[end];
    double weight = cornerness(own, beside, edge);
    if (weight == 0 || !path->moving) return weight;
    const Vec *a = path->rates + piece, *b = path->rates + bow->others[end];
    Vec of_own = vec_sub(a[1], a[0]), of_beside = vec_sub(b[1], b[0]);
    double dt = 1e-7 * vec_length(own) / (vec_length(of_own) + vec_length(of_beside));
    if (isfinite(dt))
        *growth =
            (cornerness(vec_step(own, dt, of_own), vec_step(beside, dt, of_beside), edge) / weight -
             1) /
            dt;
    return weight;
}

// The chord, and how the tangents differ from it when they are as long.
typedef struct {
    Vec start, chord, first, second;
} Cubic;

static Cubic cubic_of(const Bow *bow) {
    Vec chord = vec_sub(bow->points[1], bow->points[0]), off[2];
    for (int end = 0; end < 2; end++) {
        Vec t = bow->tangents[end];
        off[end] = vec_sub(vec_scale(t, sqrt(vec_dot(chord, chord) / vec_dot(t, t))), chord);
    }
    return (Cubic){bow->points[0], chord, off[0], off[1]};
}

static inline BowPoint cubic_at(const Cubic *c, double u) {
    double v = 1 - u;
    Vec bulge = vec_step(vec_scale(c->first, u * v * v), -u * u * v, c->second);
    return (BowPoint){
        vec_add(c->start, vec_step(bulge, u, c->chord)),
        vec_step(vec_step(c->chord, v * (v - 2 * u), c->first), u * (u - 2 * v), c->second),
        vec_step(vec_scale(c->first, 6 * u - 4), 6 * u - 2, c->second)};
}

BowPoint bow_at(const Bow *bow, double place) {
    Cubic c = cubic_of(bow);
    return cubic_at(&c, place);
}

// Newton's method, kept within a bracket.
double bow_foot(const Bow *bow, Vec p, Portion span, const double ahead[2]) {
    Cubic c = cubic_of(bow);
    double u = span.from + (span.to - span.from) * ahead[0] / (ahead[0] - ahead[1]);
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        BowPoint at = cubic_at(&c, u);
        Vec gap = vec_sub(p, at.point);
        double value = vec_dot(gap, at.tangent),
               step = value / (vec_dot(at.tangent, at.tangent) - vec_dot(gap, at.bend));
        if (fabs(step) < 1e-7) return u + step;
        *((value > 0) == (ahead[0] > 0) ? &span.from : &span.to) = u;
        u = u + step > span.from && u + step < span.to ? u + step : (span.from + span.to) / 2;
    }
    return u;
}
