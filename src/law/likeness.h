// Finds the terms that two of the user's functions have in common, however each was written.
//
// Each node gets a mark: its value with arbitrary numbers for the variables and for the functions.
// Two whose marks agree in two such trials are the same polynomial in those.
#pragma once

#include "model/variable.h"

typedef enum { FORM_CONSTANT, FORM_MULTIPLE, FORM_COMPOUND } Form;

typedef struct {
    double marks[2];
    Form form;   // a multiple is a constant times one variable
    bool scaled; // it has a constant factor other than 1 or -1
    bool reads_field;
    double weight; // its constant factor, where the result is a sum with this as a term; or 0
    double gain;   // the mark of its factor, wherever the result is linear in it
} Likeness;

void likeness_find(Likeness *nodes, const World *w, const Law *law);

// The factor that makes `b` of `a`, or 0 if there is none.
double likeness_ratio(const Likeness *a, const Likeness *b);
static inline bool ratio_is_one(double ratio) { return fabs(fabs(ratio) - 1) < 1e-12; }

// The constant factor of operand k in a sum or a multiple; and 0 in anything else.
double likeness_factor(const Likeness *nodes, const Node *n, int k);

static inline bool is_linear_in(Op op, int k) {
    return op == OP_ADD || op == OP_SUB || op == OP_NEG || op == OP_MUL ||
           (op == OP_DIV && k == 0) || (op == OP_WHERE && k > 0);
}
