// What the files that compile a law have in common.
#pragma once

#include "expr/calculus.h"
#include "law/variables.h"

typedef struct {
    CompiledLaw *law;
    const World *world;
    Graph *graph;
    Expr outputs[MAX_OUTPUTS];
} Builder;

static inline void give(Builder *b, int slot, Expr e) {
    b->law->slots[b->law->output_count] = slot;
    b->outputs[b->law->output_count++] = e;
}

static inline Expr size_of(Builder *b, Expr e) { return expr_call(b->graph, OP_ABS, e); }

static inline Expr slope_against(Builder *b, Expr e, size_t input) {
    return expr_derivative(b->graph, e, expr_input(b->graph, (int)input));
}

static inline Expr geometric_mean(Graph *g, Expr a, Expr b) {
    return a == b ? a : expr_call(g, OP_SQRT, expr_mul(g, a, b));
}

// A slope that is not finite, as that of sqrt(x) at 0, says nothing about the step.
static inline Expr if_finite(Graph *g, Expr slope) { return expr_call(g, OP_FINITE, slope); }

static inline Expr raised(Graph *g, Expr bound, Expr other) {
    return expr_add(g, bound,
                    expr_make(g, OP_MAX, ZERO, if_finite(g, expr_sub(g, other, bound)), 0));
}

typedef struct {
    Builder *builder;
    const Leverage *leverage;
} Kinks;

// A KinkReach, whose context is Kinks.
Expr reach_of_kink(void *context, Expr test);

// For a force on an edge, a bond or a contact; and for the rate of a state of the last two.
void give_inner_force(Builder *b, Expr along, Expr across);
void give_state(Builder *b, Expr rate);
