#include "law/likeness.h"

#include "base/random.h"

// Between 1 and 2. The last digits of `value` are round-off, and do not count.
static double arbitrary(uint64_t key, double value) {
    int exponent = 0;
    double digits = isfinite(value) ? round(1e9 * frexp(value, &exponent)) : 0;
    key = random_mix(random_mix(key + 1) + (uint64_t)(int64_t)digits) + (uint64_t)exponent;
    return 1 + (double)(random_mix(key) >> 11) * 0x1p-53;
}

static double mark_of(Op op, double a, double b, double c) {
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_DIV: return a / b;
    case OP_NEG: return -a;
    case OP_WHERE: return arbitrary(op, a) * b + arbitrary(OPS, a) * c;
    case OP_MIN:
    case OP_MAX: return arbitrary(op, a) * arbitrary(op, b);
    default: return arbitrary(op, a) * arbitrary(OPS + op, b);
    }
}

static Likeness of_symbol(const World *w, const Law *law, const Symbol *s) {
    Variable v;
    if (!variable_find(w, law->site, law->kind, s->name, &v))
        return (Likeness){.marks = {s->value, s->value}};
    uint64_t key = (uint64_t)v.row * WHATS + v.what;
    return (Likeness){{arbitrary(key, 1), arbitrary(key, 3)},
                      .form = FORM_MULTIPLE,
                      .reads_field = variable_is_field(v.what)};
}

static Likeness of_operation(const Likeness *nodes, const Node *n) {
    static const Likeness none;
    const Likeness *of[3];
    Likeness own = {0};
    for (int k = 0; k < 3; k++) {
        of[k] = k < op_operands[n->op] ? &nodes[n->of[k]] : &none;
        if (of[k]->form == FORM_CONSTANT) {
            own.scaled |= (n->op == OP_MUL || n->op == OP_DIV || (n->op == OP_WHERE && k > 0)) &&
                          of[k]->marks[0] != 0 && !ratio_is_one(of[k]->marks[0]);
            continue;
        }
        bool multiple = n->op != OP_ADD && n->op != OP_SUB && likeness_factor(nodes, n, k) != 0;
        own.form = multiple ? of[k]->form : FORM_COMPOUND;
        own.scaled |= of[k]->scaled && is_linear_in(n->op, k);
        own.reads_field |= of[k]->reads_field;
    }
    own.scaled &= own.form != FORM_CONSTANT;
    for (int i = 0; i < 2; i++)
        own.marks[i] = (own.form == FORM_CONSTANT ? op_value : mark_of)(
            n->op, of[0]->marks[i], of[1]->marks[i], of[2]->marks[i]);
    return own;
}

double likeness_factor(const Likeness *nodes, const Node *n, int k) {
    if (n->op == OP_ADD || n->op == OP_SUB) return n->op == OP_SUB && k == 1 ? -1 : 1;
    if (n->op == OP_NEG) return -1;
    if ((n->op != OP_MUL && n->op != OP_DIV) || !is_linear_in(n->op, k)) return 0;
    const Likeness *other = &nodes[n->of[1 - k]];
    if (other->form != FORM_CONSTANT || other->marks[0] == 0) return 0;
    return n->op == OP_MUL ? other->marks[0] : 1 / other->marks[0];
}

void likeness_find(Likeness *nodes, const World *w, const Law *law) {
    for (int i = 0; i < law->node_count; i++) {
        const Node *n = &law->nodes[i];
        nodes[i] = n->op == OP_CONSTANT ? (Likeness){.marks = {n->value, n->value}}
                   : n->op == OP_INPUT  ? of_symbol(w, law, &law->symbols[n->of[0]])
                                        : of_operation(nodes, n);
    }
    nodes[law->results[0]].weight = nodes[law->results[0]].gain = 1;
    for (int i = law->results[0]; i >= 0; i--) {
        const Node *n = &law->nodes[i];
        for (int k = 0; nodes[i].form != FORM_CONSTANT && k < op_operands[n->op]; k++) {
            if (!is_linear_in(n->op, k)) continue;
            double factor = likeness_factor(nodes, n, k);
            nodes[n->of[k]].weight += factor * nodes[i].weight;
            if (factor == 0 && n->op != OP_WHERE) factor = nodes[n->of[1 - k]].marks[0];
            nodes[n->of[k]].gain += (n->op == OP_WHERE ? 1 : factor) * nodes[i].gain;
        }
    }
}

double likeness_ratio(const Likeness *a, const Likeness *b) {
    double ratio = b->marks[0] / a->marks[0];
    if (!isfinite(ratio) || !ratio_is_one(b->marks[1] / a->marks[1] / ratio) ||
        b->marks[1] / a->marks[1] * ratio < 0)
        return 0;
    return ratio_is_one(ratio) ? copysign(1, ratio) : ratio;
}
