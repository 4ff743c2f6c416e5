// Expressions that follow from another. Each is added to its graph.
#pragma once

#include "expr/graph.h"

// ZERO if `e` does not depend on the input. At a kink it is the slope on the side to which the
// input rises.
Expr expr_derivative(Graph *g, Expr e, Expr input);

// About how much rounding changes `e`, in units of the machine's epsilon. Where terms cancel, as
// in cosh(x) - 1, that is far more than its size.
Expr expr_round_off(Graph *g, Expr e);

// `e` on the other side of each min, max or where whose test is within its reach of 0.
typedef Expr KinkReach(void *context, Expr test);
Expr expr_beyond_kinks(Graph *g, Expr e, KinkReach *reach, void *context);
