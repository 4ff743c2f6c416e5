// Expressions as a graph in which each distinct value is one node, and comes after its operands.
// Making a node simplifies it, so derivatives stay about as small as those worked out by hand.
#pragma once

#include "base/memory.h"

// A name and a count of operands. Checkpoints hold the numbers of these, so a new one goes last.
#define OPERATIONS(OP)                                                                             \
    OP(CONSTANT, 0)                                                                                \
    OP(INPUT, 0)                                                                                   \
    OP(ADD, 2)                                                                                     \
    OP(SUB, 2)                                                                                     \
    OP(MUL, 2)                                                                                     \
    OP(DIV, 2)                                                                                     \
    OP(POW, 2)                                                                                     \
    OP(NEG, 1)                                                                                     \
    OP(SQRT, 1)                                                                                    \
    OP(EXP, 1)                                                                                     \
    OP(LOG, 1)                                                                                     \
    OP(SIN, 1)                                                                                     \
    OP(COS, 1)                                                                                     \
    OP(TANH, 1)                                                                                    \
    OP(COSH, 1)                                                                                    \
    OP(SINH, 1)                                                                                    \
    OP(ATAN, 1)                                                                                    \
    OP(ABS, 1)                                                                                     \
    OP(MIN, 2)                                                                                     \
    OP(MAX, 2)                                                                                     \
    OP(WHERE, 3)                                                                                   \
    OP(FINITE, 1) /* its operand if that is finite, and else 0 */                                  \
    OP(GIVEN, 1)  // its operand, which then has no derivative

#define OPERATION_NUMBER(name, operands) OP_##name,
typedef enum { OPERATIONS(OPERATION_NUMBER) OPS } Op;

extern const char *const op_names[OPS];
extern const int op_operands[OPS];

double op_value(Op op, double a, double b, double c); // of one that has operands

typedef int Expr; // the index of a node

typedef struct {
    Op op;
    Expr of[3];   // the operands, and then zeros; of an input, its number
    double value; // of a constant
} Node;

// A failure is remembered, and every later node is then ZERO.
typedef struct {
    ARRAY(Node) nodes;
    ARRAY(Expr) table; // finds a node by its contents
    bool failed;       // memory ran out, or there would be more than MAX_GRAPH_NODES
} Graph;

enum { ZERO, ONE, MAX_GRAPH_NODES = 400000 };

Graph graph_new(void);
void graph_free(Graph *g);

// The node as it is given, whereas expr_make may return a simpler one.
Expr expr_exact(Graph *g, Node node);
Expr expr_make(Graph *g, Op op, Expr a, Expr b, Expr c);
Expr expr_constant(Graph *g, double value);
Expr expr_input(Graph *g, int number);

static inline Node expr_node(const Graph *g, Expr e) {
    return g->failed ? (Node){.op = OP_CONSTANT} : g->nodes.at[e];
}
static inline Expr expr_call(Graph *g, Op op, Expr a) { return expr_make(g, op, a, 0, 0); }
static inline Expr expr_add(Graph *g, Expr a, Expr b) { return expr_make(g, OP_ADD, a, b, 0); }
static inline Expr expr_sub(Graph *g, Expr a, Expr b) { return expr_make(g, OP_SUB, a, b, 0); }
static inline Expr expr_mul(Graph *g, Expr a, Expr b) { return expr_make(g, OP_MUL, a, b, 0); }
static inline Expr expr_div(Graph *g, Expr a, Expr b) { return expr_make(g, OP_DIV, a, b, 0); }
static inline Expr expr_square(Graph *g, Expr a) { return expr_mul(g, a, a); }
static inline Expr expr_times(Graph *g, double factor, Expr a) {
    return expr_mul(g, expr_constant(g, factor), a);
}
static inline Expr expr_where(Graph *g, Expr test, Expr above_zero, Expr otherwise) {
    return expr_make(g, OP_WHERE, test, above_zero, otherwise);
}

// A flag for each node: whether any of the roots depends on it. Use free(). NULL after a failure.
bool *graph_reached(Graph *g, const Expr *roots, int count);

// Whether each node is a known operation on earlier nodes, a finite constant, or one of the inputs.
bool nodes_are_sound(const Node *nodes, int count, int inputs);

// Copies sound nodes into the graph, with `inputs` in place of theirs. `copies` gets each node's.
void graph_import(Graph *g, const Node *nodes, int count, const Expr *inputs, Expr *copies);
