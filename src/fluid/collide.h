// The fluid's kernel: collision with two relaxation times (TRT), and streaming, in place.
#pragma once

#include "fluid/lattice.h"

// The largest squares of the speed and of the density, in lattice units.
typedef struct {
    double speed2, density2;
} Extremes;

// Steps the rows [first, end), and uses up their impulses. The caller then adds 1 to the fluid's
// turn. For rows that are set in `wanted`, unless that is NULL, it finds the next velocities on the
// way; but not for the first and the last.
SIMD_DECLARE(Extremes, collide_rows,
             (Lattice * l, const Fluid *f, int first, int end, const uint8_t *wanted));

SIMD_DECLARE(void, measure_velocities, (Lattice * l, const Fluid *f, int row));

// Each sets the sums of the densities in a row's strips. The second first adds `now` times a coarse
// solution to them, less `before` times the last, which it keeps in Fluid.corrections.
SIMD_DECLARE(void, weigh_strips, (Lattice * l, const Fluid *f, int row));
SIMD_DECLARE(void, correct_strips,
             (Lattice * l, const Fluid *f, int row, const double *solution, double now,
              double before));

// The rate at which the even parts of the populations relax. That of the odd parts is 2 less this,
// which makes the product of the two times 1/4. That is the most stable, and with any fixed product
// a steady flow does not depend on the step.
static inline double even_rate(double nu) { return 1 / (0.5 + 3 * nu); }
