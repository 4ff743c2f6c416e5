// The contact law: a spring that turns into a barrier at half the range.
#pragma once

typedef struct {
    double energy, force, stiffness;
} Spring;

// The barrier joins the spring with equal force and stiffness.
static inline Spring contact_law(double distance, double range, double k) {
    if (distance >= range) return (Spring){0, 0, 0};
    if (2 * distance >= range) {
        double overlap = range - distance;
        return (Spring){k / 2 * overlap * overlap, k * overlap, k};
    }
    double ratio = range / distance;
    return (Spring){k * range * (range / 8 - distance / 4 + range * ratio / 16),
                    k * range * (0.25 + ratio * ratio / 16), k * ratio * ratio * ratio / 8};
}

// Of a spring's energy, against its range.
static inline double contact_range_slope(Spring spring, double distance, double range) {
    return (2 * spring.energy + distance * spring.force) / range;
}
