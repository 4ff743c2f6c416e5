// Variables as expressions, while a law is being compiled.
#pragma once

#include "law/compile.h"

// The input that holds a variable, or else its formula in those that are measured.
Expr variable_expr(CompiledLaw *law, const World *w, Variable v);

static inline Expr measured(CompiledLaw *law, const World *w, What what, int side) {
    return variable_expr(law, w, (Variable){what, side, 0});
}

// Copies a law's expressions into the graph. `inputs` gets its symbols. Those of a law on cells can
// be of either `side`.
void law_import(CompiledLaw *law, const World *w, const Law *from, int side, Expr *inputs,
                Expr results[2]);

static inline Expr smoothstep(Graph *g, Expr x) {
    Expr square = expr_square(g, x);
    return expr_mul(g, square, expr_sub(g, expr_constant(g, 3), expr_times(g, 2, x)));
}

// Of a contact: a blend of values at the ends of the edge that it meets; and a vertex's own
// adhesion, with V_QUANTITY for the start of that edge and V_CONTACT_END_QUANTITY for its end.
Expr along_edge(CompiledLaw *law, Expr start, Expr end);
Expr adhesion_at(CompiledLaw *law, const World *w, int side, What at);

// A constant of the material, by its name.
Expr constant_expr(CompiledLaw *law, const char *name, int side);

// How a variable follows the positions, or a velocity the velocities. Over all the elements that
// share a vertex, the first bounds the sum of its squared gradients, and the second that of its
// second derivatives.
typedef struct {
    Expr gradient2, curvature;
} Leverage;

// Both are ZERO for a variable that no move changes.
Leverage variable_leverage(CompiledLaw *law, const World *w, Variable v);
