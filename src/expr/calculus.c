#include "expr/calculus.h"

#include <stdlib.h>

// Gives a node its result, from those of its operands.
typedef Expr Rule(Graph *g, Expr e, const Expr results[3], Expr input);

// What is given has the result ZERO, so nothing below it needs one.
static Expr propagate(Graph *g, Expr root, Rule *rule, Expr input) {
    bool *reached = calloc((size_t)root + 1, sizeof *reached);
    for (Expr e = root; reached && e >= 0; e--) {
        Node n = expr_node(g, e);
        reached[e] = (reached[e] || e == root) && n.op != OP_GIVEN;
        for (int k = 0; reached[e] && k < op_operands[n.op]; k++) reached[n.of[k]] = true;
    }
    Expr *results = calloc((size_t)root + 1, sizeof *results);
    g->failed |= !results || !reached;
    for (Expr e = 0; reached && results && e <= root && !g->failed; e++) {
        if (!reached[e]) continue;
        Node n = expr_node(g, e);
        Expr of[3] = {0};
        for (int k = 0; k < op_operands[n.op]; k++) of[k] = results[n.of[k]];
        results[e] = rule(g, e, of, input);
    }
    Expr result = results && !g->failed ? results[root] : ZERO;
    free(reached);
    free(results);
    return result;
}

// The chain rule. Where the inner slope is switched off, the outer one may be infinite, as that of
// sqrt(max(x, 0)) is, and the product must still be 0.
static Expr chain(Graph *g, Expr outer, Expr inner) {
    Node n = expr_node(g, inner);
    if (n.op == OP_MUL && expr_node(g, n.of[0]).op == OP_CONSTANT)
        outer = expr_mul(g, n.of[0], outer), inner = n.of[1], n = expr_node(g, inner);
    if (n.op != OP_WHERE || (n.of[1] != ZERO && n.of[2] != ZERO)) return expr_mul(g, outer, inner);
    Expr above = expr_mul(g, outer, n.of[1]);
    return expr_where(g, n.of[0], above, expr_mul(g, outer, n.of[2]));
}

// The slope of `e` against its first operand.
static Expr slope(Graph *g, Expr e) {
    Node n = expr_node(g, e);
    Expr a = n.of[0], b = n.of[1];
    switch (n.op) {
    case OP_MUL: return b;
    case OP_DIV: return expr_div(g, ONE, b);
    case OP_POW: return expr_mul(g, b, expr_make(g, OP_POW, a, expr_sub(g, b, ONE), 0));
    case OP_SQRT: return expr_times(g, 0.5, expr_div(g, ONE, e));
    case OP_EXP: return e;
    case OP_LOG: return expr_div(g, ONE, a);
    case OP_SIN: return expr_call(g, OP_COS, a);
    case OP_COS: return expr_times(g, -1, expr_call(g, OP_SIN, a));
    case OP_TANH: return expr_sub(g, ONE, expr_square(g, e));
    case OP_COSH: return expr_call(g, OP_SINH, a);
    case OP_SINH: return expr_call(g, OP_COSH, a);
    case OP_ATAN: return expr_div(g, ONE, expr_add(g, ONE, expr_square(g, a)));
    default: return ONE;
    }
}

static Expr second_slope(Graph *g, Expr e) {
    Node n = expr_node(g, e);
    switch (n.op) {
    case OP_SUB: return expr_constant(g, -1);
    case OP_MUL: return n.of[0];
    case OP_DIV: return expr_times(g, -1, expr_div(g, e, n.of[1]));
    case OP_POW: // 0^b is 0 for every b above 0, though log(0) is not finite
        return expr_where(g, n.of[0], expr_mul(g, e, expr_call(g, OP_LOG, n.of[0])), ZERO);
    default: return ONE;
    }
}

// A test that is just 0 takes the sign of its slope, so that all kinks at one point agree on a
// side. The test may be a guard, though, against a value that is not finite there.
static Expr branch(Graph *g, Expr test, Expr test_slope, Expr above, Expr below) {
    if (test_slope != ZERO) {
        Expr at_kink = expr_where(g, test_slope, expr_call(g, OP_FINITE, above), below);
        below = expr_where(g, expr_call(g, OP_NEG, test), below, at_kink);
    }
    return expr_where(g, test, above, below);
}

static Expr differentiate(Graph *g, Expr e, const Expr d[3], Expr input) {
    Node n = expr_node(g, e);
    if (d[0] == ZERO && d[1] == ZERO && d[2] == ZERO) return e == input ? ONE : ZERO;
    if (n.op == OP_WHERE) return branch(g, n.of[0], d[0], d[1], d[2]);
    if (n.op == OP_FINITE) return expr_call(g, OP_FINITE, d[0]);
    if (n.op == OP_ABS) return branch(g, n.of[0], d[0], d[0], expr_call(g, OP_NEG, d[0]));
    if (n.op == OP_MAX || n.op == OP_MIN) {
        int more = n.op == OP_MIN;
        return branch(g, expr_sub(g, n.of[more], n.of[!more]), expr_sub(g, d[more], d[!more]), d[0],
                      d[1]);
    }
    Expr first = d[0] == ZERO ? ZERO : chain(g, slope(g, e), d[0]);
    return d[1] == ZERO ? first : expr_add(g, first, chain(g, second_slope(g, e), d[1]));
}

Expr expr_derivative(Graph *g, Expr e, Expr input) { return propagate(g, e, differentiate, input); }

// Slopes that may be infinite are left out, so the estimate is finite wherever `e` is.
static Expr round_off(Graph *g, Expr e, const Expr error[3], Expr unused) {
    (void)unused;
    Node n = expr_node(g, e);
    if (op_operands[n.op] == 0) return ZERO;
    if (n.op == OP_WHERE) return expr_where(g, n.of[0], error[1], error[2]);
    Expr sum = expr_call(g, OP_ABS, e);
    if (n.op == OP_ADD || n.op == OP_SUB) return expr_add(g, sum, expr_add(g, error[0], error[1]));
    if (n.op == OP_LOG) return expr_add(g, sum, ONE);
    for (int k = 0; n.op == OP_MUL && k < 2; k++)
        sum = expr_add(g, sum, expr_mul(g, expr_call(g, OP_ABS, n.of[!k]), error[k]));
    return sum;
}

Expr expr_round_off(Graph *g, Expr e) { return propagate(g, e, round_off, ZERO); }

static Expr cross_kink(Graph *g, Node n, KinkReach *reach, void *context) {
    bool extreme = n.op == OP_MAX || n.op == OP_MIN;
    int more = n.op == OP_MIN;
    Expr test = extreme ? expr_sub(g, n.of[more], n.of[!more]) : n.of[0],
         within = extreme || n.op == OP_WHERE ? reach(context, test) : ZERO;
    if (within == ZERO) return expr_make(g, n.op, n.of[0], n.of[1], n.of[2]);
    Expr near = expr_call(g, OP_GIVEN, expr_sub(g, within, expr_call(g, OP_ABS, test)));
    return expr_where(g, expr_where(g, near, expr_call(g, OP_NEG, test), test), n.of[!extreme],
                      n.of[!extreme + 1]);
}

Expr expr_beyond_kinks(Graph *g, Expr e, KinkReach *reach, void *context) {
    bool *reached = graph_reached(g, &e, 1);
    Expr *copies = calloc((size_t)e + 1, sizeof *copies);
    g->failed |= !copies;
    for (Expr k = 0; reached && copies && k <= e && !g->failed; k++) {
        Node n = expr_node(g, k);
        for (int i = 0; reached[k] && i < op_operands[n.op]; i++) n.of[i] = copies[n.of[i]];
        copies[k] = reached[k] && op_operands[n.op] > 0 ? cross_kink(g, n, reach, context) : k;
    }
    Expr result = copies && !g->failed ? copies[e] : e;
    free(reached);
    free(copies);
    return result;
}
