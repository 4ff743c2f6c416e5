// A random stream whose whole state is one integer (SplitMix64), so it is trivial to save.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

// Different seeds or different stream numbers start far apart.
static inline Random random_seeded(uint64_t seed, uint64_t stream) {
    return (Random){random_mix(random_mix(seed + 1) + stream)};
}

// Uniform in [0, 1).
static inline double random_next(Random *r) {
    r->state += 0x9E3779B97F4A7C15U;
    return (double)(random_mix(r->state) >> 11) * 0x1p-53;
}

// Mean 0 and variance 1, from the sum of four uniform numbers. Its tails end at 3.5, and it is
// several times as fast as a true normal number; noise is summed over many steps, which hides the
// difference.
static inline double random_kick(Random *r) {
    r->state += 0x9E3779B97F4A7C15U;
    uint64_t bits = random_mix(r->state);
    int sum = (int)((bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48));
    return (sum - 2 * 0xFFFF) * (1.7320508075688772 / 0x10000);
}
