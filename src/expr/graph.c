#include "expr/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

#define NAME(name, operands) #name,
#define OPERANDS(name, operands) operands,
const char *const op_names[OPS] = {OPERATIONS(NAME)};
const int op_operands[OPS] = {OPERATIONS(OPERANDS)};

Graph graph_new(void) {
    Graph g = {0};
    expr_constant(&g, 0);
    expr_constant(&g, 1);
    return g;
}

void graph_free(Graph *g) {
    free(g->nodes.at);
    free(g->table.at);
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool same_node(Node a, Node b) {
    return a.op == b.op && memcmp(a.of, b.of, sizeof a.of) == 0 &&
           bits_of(a.value) == bits_of(b.value);
}

// The entry of the table that holds a node, or the empty one where it would go.
static Expr *entry_of(const Graph *g, Node node) {
    uint64_t hash = random_mix(bits_of(node.value) + node.op);
    for (int k = 0; k < 3; k++) hash = random_mix(hash + (uint64_t)node.of[k]);
    for (;; hash++) {
        Expr *entry = &g->table.at[hash & (g->table.count - 1)];
        if (*entry < 0 || same_node(g->nodes.at[*entry], node)) return entry;
    }
}

static bool make_room(Graph *g) {
    if (2 * g->nodes.count < g->table.count) return true;
    size_t size = g->table.count ? 4 * g->table.count : 256;
    if (!ARRAY_RESERVE(g->table, size)) return false;
    g->table.count = size;
    memset(g->table.at, 0xFF, size * sizeof(Expr));
    for (size_t i = 0; i < g->nodes.count; i++) *entry_of(g, g->nodes.at[i]) = (Expr)i;
    return true;
}

Expr expr_exact(Graph *g, Node node) {
    g->failed = g->failed || g->nodes.count == MAX_GRAPH_NODES || !make_room(g) ||
                !ARRAY_RESERVE(g->nodes, g->nodes.count + 1);
    if (g->failed) return ZERO;
    Expr *entry = entry_of(g, node);
    if (*entry < 0) {
        *entry = (Expr)g->nodes.count;
        g->nodes.at[g->nodes.count++] = node;
    }
    return *entry;
}

Expr expr_constant(Graph *g, double value) {
    return expr_exact(g, (Node){OP_CONSTANT, .value = value + 0.0}); // the sum turns -0 into 0
}

Expr expr_input(Graph *g, int number) { return expr_exact(g, (Node){OP_INPUT, {number}, 0}); }

static double fold(Op op, double a, double b) {
    static double (*const functions[OPS])(double) = {
        [OP_SQRT] = sqrt, [OP_EXP] = exp,   [OP_LOG] = log,   [OP_SIN] = sin,   [OP_COS] = cos,
        [OP_TANH] = tanh, [OP_COSH] = cosh, [OP_SINH] = sinh, [OP_ATAN] = atan, [OP_ABS] = fabs};
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_DIV: return a / b;
    case OP_POW: return pow(a, b);
    case OP_NEG: return -a;
    case OP_GIVEN: return a;
    case OP_FINITE: return isfinite(a) ? a : 0;
    case OP_MIN: return a < b || isnan(a) ? a : b;
    case OP_MAX: return a > b || isnan(a) ? a : b;
    default: return functions[op](a);
    }
}

double op_value(Op op, double a, double b, double c) {
    return op == OP_WHERE ? (a > 0 ? b : c) : fold(op, a, b);
}

// An expression as a constant times the rest. Products keep their constant outermost and first.
typedef struct {
    double factor;
    Expr rest;
} Multiple;

static Multiple as_multiple(const Graph *g, Expr e) {
    Node n = expr_node(g, e);
    if (n.op == OP_CONSTANT) return (Multiple){n.value, ONE};
    if (n.op == OP_MUL && expr_node(g, n.of[0]).op == OP_CONSTANT)
        return (Multiple){expr_node(g, n.of[0]).value, n.of[1]};
    return (Multiple){1, e};
}

static Expr multiple_of(Graph *g, double factor, Expr rest) {
    if (rest == ONE || factor == 0) return expr_constant(g, factor);
    return factor == 1 ? rest : expr_exact(g, (Node){OP_MUL, {expr_constant(g, factor), rest}, 0});
}

static Expr commuting(Graph *g, Op op, Expr a, Expr b) {
    return expr_exact(g, (Node){op, {a < b ? a : b, a < b ? b : a}, 0});
}

static Expr sum(Graph *g, Op op, Expr a, Expr b) {
    Multiple p = as_multiple(g, a), q = as_multiple(g, b);
    if (b == ZERO) return a;
    if (a == ZERO || p.rest == q.rest) return multiple_of(g, fold(op, p.factor, q.factor), q.rest);
    if (q.factor == -1) op = op == OP_ADD ? OP_SUB : OP_ADD, b = q.rest;
    return op == OP_ADD ? commuting(g, op, a, b) : expr_exact(g, (Node){op, {a, b}, 0});
}

static Expr product(Graph *g, Op op, Expr a, Expr b) {
    Multiple p = as_multiple(g, a), q = as_multiple(g, b);
    if (a == ZERO || (b == ZERO && op == OP_MUL)) return ZERO;
    Expr rest = q.rest == ONE   ? p.rest
                : op == OP_DIV  ? expr_exact(g, (Node){op, {p.rest, q.rest}, 0})
                : p.rest == ONE ? q.rest
                                : commuting(g, op, p.rest, q.rest);
    return multiple_of(g, fold(op, p.factor, q.factor), rest);
}

static Expr size_of(Graph *g, Expr a) {
    Multiple p = as_multiple(g, a);
    Node n = expr_node(g, p.rest);
    bool positive = n.op == OP_ABS || n.op == OP_SQRT || n.op == OP_EXP || n.op == OP_COSH ||
                    (n.op == OP_MUL && n.of[0] == n.of[1]);
    return multiple_of(g, fabs(p.factor),
                       positive ? p.rest : expr_exact(g, (Node){OP_ABS, {p.rest}, 0}));
}

Expr expr_make(Graph *g, Op op, Expr a, Expr b, Expr c) {
    Node first = expr_node(g, a), second = expr_node(g, b);
    if (op == OP_WHERE && (b == c || (first.op == OP_CONSTANT && !isnan(first.value))))
        return first.value > 0 ? b : c;
    if (op != OP_WHERE && first.op == OP_CONSTANT && second.op == OP_CONSTANT)
        return expr_constant(g, fold(op, first.value, second.value));
    if (op == OP_ADD || op == OP_SUB) return sum(g, op, a, b);
    if (op == OP_MUL || op == OP_DIV) return product(g, op, a, b);
    if (op == OP_NEG) return sum(g, OP_SUB, ZERO, a);
    if (op == OP_ABS) return size_of(g, a);
    if (op == OP_POW && (b == ZERO || b == ONE)) return b == ONE ? a : ONE;
    return expr_exact(g, (Node){op, {a, b, c}, 0});
}

bool *graph_reached(Graph *g, const Expr *roots, int count) {
    bool *reached = g->failed ? NULL : calloc(g->nodes.count, sizeof *reached);
    g->failed = !reached;
    if (!reached) return NULL;
    Expr last = 0;
    for (int k = 0; k < count; k++) {
        reached[roots[k]] = true;
        if (roots[k] > last) last = roots[k];
    }
    for (Expr e = last; e >= 0; e--) {
        const Node *n = &g->nodes.at[e];
        for (int k = 0; reached[e] && k < op_operands[n->op]; k++) reached[n->of[k]] = true;
    }
    return reached;
}

bool nodes_are_sound(const Node *nodes, int count, int inputs) {
    for (int i = 0; i < count; i++) {
        const Node *n = &nodes[i];
        if ((unsigned)n->op >= OPS || !isfinite(n->value)) return false;
        for (int k = 0; k < 3; k++) {
            int end = k < op_operands[n->op] ? i : k == 0 && n->op == OP_INPUT ? inputs : 1;
            if (n->of[k] < 0 || n->of[k] >= end) return false;
        }
    }
    return true;
}

void graph_import(Graph *g, const Node *nodes, int count, const Expr *inputs, Expr *copies) {
    for (int i = 0; i < count; i++) {
        const Node *n = &nodes[i];
        Expr of[3] = {0};
        for (int k = 0; k < op_operands[n->op]; k++) of[k] = copies[n->of[k]];
        copies[i] = n->op == OP_CONSTANT ? expr_constant(g, n->value)
                    : n->op == OP_INPUT  ? inputs[n->of[0]]
                                         : expr_make(g, n->op, of[0], of[1], of[2]);
    }
}
