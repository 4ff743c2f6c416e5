#include "step/iterate.h"

#include "base/simd.h"

double SIMD_DEFINE(iterate_balance)(const Iterate *it, const double *force, size_t first,
                                    size_t count) {
    const double *shift = it->shift + first, *offset = it->offset + first, *move = it->move + first;
    double *residual = it->residual + first;
    Lanes sum = v_zero();
    for (size_t i = 0; i < count; i += LANES) {
        Lanes rest = v_fnma(v_load(shift + i), v_load(move + i), v_load(offset + i));
        v_store(residual + i,
                v_select(v_less(v_zero(), v_load(shift + i)), v_load(force + i) + rest, v_zero()));
        sum = v_fma(rest, rest, sum);
    }
    return v_sum(sum);
}

Extent SIMD_DEFINE(iterate_cells_extent)(const Iterate *it, const double *vector) {
    const World *w = &it->sim->world;
    Lanes most = v_zero(), sum = most;
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        Lanes per_unit2 = v_set(1 / (c->material.thickness * c->material.thickness));
        for (int i = c->first; i < c->first + c->n; i += LANES) {
            Lanes x = v_load(vector + i), y = v_load(vector + w->stored + i),
                  length2 = per_unit2 * v_dot(x, y, x, y);
            most = v_max(most, length2), sum += length2;
        }
    }
    return (Extent){sqrt(v_most(most)), v_sum(sum)};
}
