#include "law/exchange.h"

#include "law/likeness.h"
#include "model/storage.h"

// One of the user's functions, with arrays by node.
typedef struct {
    const Law *law;
    int field; // or -1
    bool imported;
    Expr fixed, lack; // see CompiledLaw; and what is added to the result, as that cannot be had
    Likeness nodes[MAX_LAW_NODES];
    Expr plain[MAX_LAW_NODES], empty[MAX_LAW_NODES]; // the second with none of its field
    Expr lacks[MAX_LAW_NODES];                       // of its terms
    Expr inner[MAX_LAW_NODES], outer[MAX_LAW_NODES]; // see with_true_terms
    bool is_gain[MAX_LAW_NODES];                     // a whole term that another field loses
} Party;

typedef struct {
    Builder *builder;
    Party *fields[MAX_FIELDS]; // their sources, or their reactions
} Exchange;

// A term of a field's function, and the factor that makes a given node of it.
typedef struct {
    Party *party;
    int node;
    double ratio;
} Match;

static Party *party_new(const Builder *b, const Law *law) {
    Party *p = calloc(1, sizeof *p);
    b->graph->failed |= !p;
    if (!p) return NULL;
    p->law = law;
    p->field = law_is_of_field(law->kind) ? world_find_field(b->world, law->name) : -1;
    likeness_find(p->nodes, b->world, law);
    return p;
}

static Variable own_field(const Party *p) {
    return (Variable){p->law->kind == LAW_SOURCE ? V_CELL_FIELD : V_FIELD, 0,
                      p->field * FIELD_PARTS};
}

static bool is_symbol(const World *w, const Law *law, int symbol, Variable wanted) {
    Variable v;
    return variable_find(w, law->site, law->kind, law->symbols[symbol].name, &v) &&
           v.what == wanted.what && v.row == wanted.row;
}

// `value` times the part of a cell that has the source.
static Expr exposed(const Builder *b, const Party *source, Expr value) {
    if (source->law->kind != LAW_SOURCE || value == ZERO) return value;
    Graph *g = b->graph;
    Variable is_content = {.what = V_CELL_IS_CONTENT};
    bool chooses = false;
    for (int k = 0; k < source->law->symbol_count; k++)
        chooses |= is_symbol(b->world, source->law, k, is_content);
    Expr part = variable_expr(b->law, b->world, (Variable){V_IN_BOX, 0, source->field});
    if (!chooses) part = expr_where(g, variable_expr(b->law, b->world, is_content), ZERO, part);
    return expr_where(g, part, expr_mul(g, part, value), ZERO);
}

// Two functions may have a number, or a product such as area times health, in common and mean
// different things by it. So a term must recur with its constant factor, unless it is an uptake
// that follows a field; and one with neither counts only as a whole term of an amount's rate.
static bool is_same_term(const Likeness *theirs, const Likeness *own, double ratio,
                         bool of_amount) {
    if (ratio == 0) return false;
    bool follows_field = theirs->form == FORM_COMPOUND && theirs->reads_field;
    if (of_amount && (follows_field || ratio_is_one(ratio * own->weight / theirs->weight)))
        return true;
    return ratio_is_one(ratio) && (of_amount || ratio_is_one(theirs->weight)) &&
           (follows_field || theirs->scaled);
}

// A loss goes before a gain, since it is the one that can fade. A field gains only another's loss.
static Match find_match(const Exchange *x, const Party *own, int node, bool of_amount) {
    const Likeness *term = &own->nodes[node];
    Match found = {0};
    if (term->gain == 0 || (own->field >= 0 && term->gain * term->marks[0] <= 0)) return found;
    for (int field = 0; field < MAX_FIELDS; field++) {
        Party *p = x->fields[field];
        for (int i = 0; p && field != own->field && i < p->law->node_count; i++) {
            const Likeness *theirs = &p->nodes[i];
            double ratio = theirs->weight != 0 ? likeness_ratio(theirs, term) : 0;
            if (!is_same_term(theirs, term, ratio, of_amount)) continue;
            if (theirs->weight * theirs->marks[0] < 0) return (Match){p, i, ratio};
            if (!found.party && own->field < 0) found = (Match){p, i, ratio};
        }
    }
    return found;
}

static void party_import(const Exchange *x, Party *p);

static Expr true_term(const Exchange *x, const Party *own, Match m, Expr value) {
    const Builder *b = x->builder;
    party_import(x, m.party);
    value = expr_add(b->graph, value, expr_times(b->graph, m.ratio, m.party->lacks[m.node]));
    return own->field < 0 ? exposed(b, m.party, value) : value;
}

static bool is_amount(const World *w, const Party *p) {
    return p->field >= 0 ||
           world_quantity(w, world_find_quantity(w, p->law->name))->division != DIVIDE_COPY;
}

// One node, from the `plain` nodes and from operands that have their true terms already.
static Expr true_node(const Exchange *x, Party *p, int i, const Expr *plain, bool outer) {
    const Node *n = &p->law->nodes[i];
    bool varies = p->nodes[i].form != FORM_CONSTANT, changed = false;
    Expr of[3] = {0};
    for (int k = 0; varies && k < op_operands[n->op]; k++) {
        const Expr *from = outer && likeness_factor(p->nodes, n, k) != 0 ? p->outer
                           : is_linear_in(n->op, k)                      ? p->inner
                                                                         : plain;
        of[k] = from[n->of[k]], changed |= of[k] != plain[n->of[k]];
    }
    Match m = {0};
    if (!changed || (n->op != OP_ADD && n->op != OP_SUB))
        m = find_match(x, p, i, outer && p->nodes[i].weight != 0);
    p->is_gain[i] = m.party != NULL;
    if (m.party) return true_term(x, p, m, plain[i]);
    return changed ? expr_make(x->builder->graph, n->op, of[0], of[1], of[2]) : plain[i];
}

// The result, with what is truly exchanged for each term of another field's. `outer` has the nodes
// as whole terms of an amount's rate, and `inner` as factors of such terms.
static Expr with_true_terms(const Exchange *x, Party *p, const Expr *plain) {
    bool of_amount = is_amount(x->builder->world, p);
    for (int i = 0; i <= p->law->results[0]; i++) {
        p->inner[i] = true_node(x, p, i, plain, false);
        p->outer[i] = of_amount ? true_node(x, p, i, plain, true) : p->inner[i];
    }
    return p->outer[p->law->results[0]];
}

// In each sum the losses share the lack, by what each would take from an empty field. `outer` must
// hold that.
static void share_lack(Graph *g, Party *p) {
    p->lacks[p->law->results[0]] = p->lack;
    for (int i = p->law->results[0]; i >= 0; i--) {
        const Node *n = &p->law->nodes[i];
        double weight = p->nodes[i].weight;
        if (weight == 0) continue;
        Expr losses[2] = {ZERO, ZERO};
        for (int k = 0; p->nodes[i].form != FORM_CONSTANT && k < op_operands[n->op] && k < 2; k++) {
            double factor = weight * likeness_factor(p->nodes, n, k);
            Expr term = expr_times(g, factor, p->outer[n->of[k]]);
            if (!p->is_gain[n->of[k]])
                losses[k] = if_finite(g, expr_make(g, OP_MIN, term, ZERO, 0));
        }
        for (int k = 0; k < 2; k++) {
            if (losses[k] == ZERO) continue;
            Expr all = expr_add(g, losses[0], losses[1]),
                 part = losses[k] == all ? ONE : if_finite(g, expr_div(g, losses[k], all));
            p->lacks[n->of[k]] = expr_add(g, p->lacks[n->of[k]], expr_mul(g, part, p->lacks[i]));
        }
        p->lacks[i] = expr_times(g, 1 / weight, p->lacks[i]);
    }
}

// What a function would take from an empty field fades as that field runs out.
static void party_import(const Exchange *x, Party *p) {
    if (p->imported) return;
    const Builder *b = x->builder;
    const Law *law = p->law;
    Graph *g = b->graph;
    Expr inputs[MAX_SYMBOLS], results[2];
    p->imported = true;
    law_import(b->law, b->world, law, 0, inputs, results);
    graph_import(g, law->nodes, law->node_count, inputs, p->plain);
    if (p->field < 0) return;
    for (int k = 0; k < law->symbol_count; k++) {
        if (is_symbol(b->world, law, k, own_field(p))) inputs[k] = ZERO;
    }
    graph_import(g, law->nodes, law->node_count, inputs, p->empty);
    p->fixed = if_finite(g, expr_make(g, OP_MIN, with_true_terms(x, p, p->empty), ZERO, 0));
    if (p->fixed == ZERO) return;
    Expr scarce = variable_expr(b->law, b->world, (Variable){V_SCARCITY, 0, p->field}),
         left = expr_div(g, variable_expr(b->law, b->world, own_field(p)), scarce),
         unmet = expr_square(g, expr_make(g, OP_MAX, expr_sub(g, ONE, left), ZERO, 0));
    p->lack = expr_call(g, OP_NEG, expr_where(g, scarce, expr_mul(g, p->fixed, unmet), ZERO));
    share_lack(g, p);
}

// Drops the inputs from `first` on that the value does not read: other fields' functions brought
// them along, and each would tie this equation to more of the system.
static void prune_inputs(Builder *b, size_t first, Expr *value) {
    CompiledLaw *law = b->law;
    Graph *g = b->graph;
    Expr roots[] = {*value, law->fixed};
    int count = (int)greater(*value, law->fixed) + 1;
    bool *reached = graph_reached(g, roots, 2);
    Expr *copies = calloc((size_t)count, sizeof *copies);
    Variable *old = calloc(law->inputs.count + 1, sizeof *old);
    g->failed |= !copies || !old;
    for (size_t k = 0; old && k < law->inputs.count; k++) old[k] = law->inputs.at[k];
    law->inputs.count = first;
    for (Expr e = 0; reached && copies && old && e < count; e++) {
        Node n = expr_node(g, e);
        if (!reached[e]) continue;
        for (int k = 0; k < op_operands[n.op]; k++) n.of[k] = copies[n.of[k]];
        if (n.op == OP_INPUT && (size_t)n.of[0] >= first) {
            law->inputs.at[law->inputs.count] = old[n.of[0]];
            n.of[0] = (Expr)law->inputs.count++;
        }
        copies[e] = expr_exact(g, n);
    }
    g->failed |= law->inputs.count > MAX_INPUTS;
    if (copies) *value = copies[*value], law->fixed = copies[law->fixed];
    free(reached), free(copies), free(old);
}

Expr exchange_value(Builder *b, const Law *law) {
    const World *w = b->world;
    LawKind kind = law->kind == LAW_REACTION ? LAW_REACTION : LAW_SOURCE;
    Exchange x = {.builder = b};
    size_t own_inputs = b->law->inputs.count;
    Party *own = party_new(b, law);
    for (const Law *other = w->laws.at; own && other && other < w->laws.at + w->laws.count;
         other++) {
        int field = other->kind == kind ? world_find_field(w, other->name) : -1;
        if (field >= 0 && field != own->field && other->site == law->site && !x.fields[field])
            x.fields[field] = party_new(b, other);
    }
    Expr value = ZERO;
    if (own) {
        party_import(&x, own);
        value = expr_add(b->graph, with_true_terms(&x, own, own->plain), own->lack);
        value = exposed(b, own, value), b->law->fixed = own->fixed;
        prune_inputs(b, own_inputs, &value);
    }
    for (int field = 0; field < MAX_FIELDS; field++) free(x.fields[field]);
    free(own);
    return value;
}
