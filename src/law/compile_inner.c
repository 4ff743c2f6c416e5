// Compiles forces along elements, and the rates of their states, with bounds for the step.
#include <string.h>

#include "law/builder.h"

// The rate of a state, in the graph of the law that is being built; ZERO if it has none.
static Expr rate_of_state(Builder *b, int column) {
    const World *w = b->world;
    const char *name = state_at(w, b->law->site, column)->name;
    Expr inputs[MAX_SYMBOLS], results[2] = {ZERO, ZERO};
    for (const Law *law = w->laws.at; law < w->laws.at + w->laws.count; law++) {
        if (law->kind == LAW_RATE && !strcmp(law->name, name))
            law_import(b->law, w, law, 0, inputs, results);
    }
    return results[0];
}

static Expr steepness(Builder *b, Expr e, size_t input) {
    return if_finite(b->graph, size_of(b, slope_against(b, e, input)));
}

// Row sums of the slopes of something that acts along an element.
typedef struct {
    Expr of_positions, of_velocities;
} RowSums;

static RowSums row_sums(Builder *b, Expr e, Leverage own) {
    Graph *g = b->graph;
    RowSums sums = {ZERO, ZERO};
    for (size_t k = 0; k < b->law->inputs.count; k++) {
        Variable v = b->law->inputs.at[k];
        if (slope_against(b, e, k) == ZERO) continue;
        Expr weight =
                 geometric_mean(g, variable_leverage(b->law, b->world, v).gradient2, own.gradient2),
             *sum = variable_is_velocity(v.what) ? &sums.of_velocities : &sums.of_positions;
        *sum = expr_add(g, *sum, expr_mul(g, weight, steepness(b, e, k)));
    }
    return sums;
}

// A state that sums a velocity is a spring, and so is one that follows the positions within a step.
static Expr spring_of_state(Builder *b, Expr rate, size_t state, Leverage own) {
    Graph *g = b->graph;
    RowSums sums = row_sums(b, rate, own);
    Expr elapsed = measured(b->law, b->world, V_ELAPSED, 0),
         memory = expr_div(g, elapsed,
                           expr_add(g, ONE, expr_mul(g, elapsed, steepness(b, rate, state))));
    return expr_add(g, sums.of_velocities, expr_mul(g, memory, sums.of_positions));
}

static Expr any_reach(void *context, Expr test) {
    (void)test;
    return expr_constant(context, 1e300);
}

// A state that keeps a peak sits right on the kink of its rate, so both sides always count.
static RowSums row_sums_with_states(Builder *b, Expr force, Leverage own) {
    Graph *g = b->graph;
    RowSums sums = row_sums(b, force, own);
    for (size_t k = 0; k < b->law->inputs.count; k++) {
        if (b->law->inputs.at[k].what != V_STATE || slope_against(b, force, k) == ZERO) continue;
        Expr rate = rate_of_state(b, b->law->inputs.at[k].row),
             beyond = expr_beyond_kinks(g, rate, any_reach, g),
             spring = spring_of_state(b, rate, k, own);
        if (beyond != rate) spring = raised(g, spring, spring_of_state(b, beyond, k, own));
        sums.of_positions =
            expr_add(g, sums.of_positions, expr_mul(g, steepness(b, force, k), spring));
    }
    return sums;
}

static RowSums bound_force(Builder *b, Expr force, Leverage own, const Leverage *leverage) {
    Expr beyond = expr_beyond_kinks(b->graph, force, reach_of_kink, &(Kinks){b, leverage});
    RowSums here = row_sums_with_states(b, force, own);
    if (beyond == force) return here;
    RowSums there = row_sums_with_states(b, beyond, own);
    return (RowSums){raised(b->graph, here.of_positions, there.of_positions),
                     raised(b->graph, here.of_velocities, there.of_velocities)};
}

// A force that stands in for a contact's spring is what it adds to that.
void give_inner_force(Builder *b, Expr along, Expr across) {
    CompiledLaw *law = b->law;
    Graph *g = b->graph;
    What length = law->site == ON_EDGE   ? V_EDGE_LENGTH
                  : law->site == ON_BOND ? V_BOND_LENGTH
                                         : V_CONTACT_DISTANCE;
    Expr pull = law->site == ON_CONTACT ? expr_call(g, OP_NEG, along) : along;
    if (law->replaces) {
        Expr depth = expr_make(g, OP_MAX, measured(law, b->world, V_CONTACT_OVERLAP, 0), ZERO, 0);
        pull = expr_add(g, pull, expr_mul(g, measured(law, b->world, V_CONTACT_K, 0), depth));
    }
    Leverage own = variable_leverage(law, b->world, (Variable){.what = length}),
             leverage[MAX_MOVING] = {0};
    for (size_t k = 0, count = law->inputs.count; k < count; k++) {
        Variable v = law->inputs.at[k];
        if (variable_is_velocity(v.what) ||
            (slope_against(b, along, k) == ZERO && slope_against(b, across, k) == ZERO))
            continue;
        leverage[law->moving_count] = variable_leverage(law, b->world, v);
        if (leverage[law->moving_count].gradient2 != ZERO)
            law->moving[law->moving_count++] = (int)k;
    }
    RowSums first = bound_force(b, along, own, leverage),
            second = bound_force(b, across, own, leverage);
    Expr turning = expr_mul(g, own.curvature, size_of(b, pull)),
         damping = expr_add(g, first.of_velocities, second.of_velocities);
    give(b, slope_slot(length, 0), pull);
    give(b, SLOT_STIFFNESS,
         expr_add(g, turning, expr_add(g, first.of_positions, second.of_positions)));
    if (across != ZERO) give(b, SLOT_FORCE_Y, across);
    if (damping != ZERO) give(b, SLOT_DAMPING, damping);
    law->moving_count = 0; // it has no slopes against them
}

// An exponential Euler step, with the (0, 2) Pade approximant for the exponential: that is of
// second order, and lets a state relax however fast it does. The pace has what such a step cannot
// follow: growth, the bend of the rate against its own state, and loops through a second state.
void give_state(Builder *b, Expr rate) {
    CompiledLaw *law = b->law;
    Graph *g = b->graph;
    law->row = state_named(b->world, law->name)->column;
    law->range = state_range(b->world, law->name);
    Expr state = variable_expr(law, b->world, (Variable){V_STATE, 0, law->row}),
         elapsed = measured(law, b->world, V_ELAPSED, 0), exact = expr_derivative(g, rate, state),
         slope = if_finite(g, exact), z = expr_mul(g, elapsed, slope),
         above = expr_sub(g, ONE, expr_times(g, 0.5, z)),
         time = expr_div(g, expr_mul(g, elapsed, above), expr_sub(g, ONE, expr_mul(g, z, above))),
         loops = size_of(b, if_finite(g, expr_mul(g, rate, expr_derivative(g, exact, state))));
    for (size_t k = 0, count = law->inputs.count; k < count; k++) {
        Variable v = law->inputs.at[k];
        if (v.what != V_STATE || v.row == law->row) continue;
        Expr other = rate_of_state(b, v.row), back = expr_derivative(g, other, state),
             loop = expr_mul(g, steepness(b, rate, k), size_of(b, if_finite(g, back)));
        loops = expr_add(g, loops, loop);
    }
    Expr pace = expr_add(g, expr_make(g, OP_MAX, slope, ZERO, 0), expr_call(g, OP_SQRT, loops));
    give(b, SLOT_VALUE, expr_add(g, state, expr_mul(g, time, rate)));
    if (pace != ZERO) give(b, SLOT_PACE, pace);
}
