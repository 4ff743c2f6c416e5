#include "law/variables.h"

#include "expr/calculus.h"
#include "model/local.h"

static Expr input(CompiledLaw *law, Variable v) {
    size_t k = 0;
    for (const Variable *known = law->inputs.at; k < law->inputs.count; k++) {
        if (known[k].what == v.what && known[k].side == v.side && known[k].row == v.row) break;
    }
    law->graph.failed |= k == law->inputs.count && !ARRAY_PUSH(law->inputs, v);
    return expr_input(&law->graph, (int)k);
}

Expr constant_expr(CompiledLaw *law, const char *name, int side) {
    return input(law, (Variable){V_CELL_QUANTITY, side, built_in_row(name)});
}

static Expr own_or_cells(CompiledLaw *law, const World *w, Local local, int side, What at) {
    Graph *g = &law->graph;
    Expr cells = constant_expr(law, local_names[local], side);
    if (local_row(w, local) < 0) return cells;
    Expr own = input(law, (Variable){at, side, local_row(w, local)});
    return expr_where(g, expr_call(g, OP_NEG, own), cells, own);
}

static Expr length_of(CompiledLaw *law, What x, What y) {
    Graph *g = &law->graph;
    Expr first = expr_square(g, input(law, (Variable){.what = x}));
    return expr_call(g, OP_SQRT,
                     expr_add(g, first, expr_square(g, input(law, (Variable){.what = y}))));
}

// What the outline of `b` has where a contact meets it, between the two ends of an edge. The blend
// is level at both ends, or the force along the outline would jump at each vertex.
Expr along_edge(CompiledLaw *law, Expr start, Expr end) {
    Graph *g = &law->graph;
    Expr along = smoothstep(g, input(law, (Variable){.what = V_CONTACT_ALONG}));
    return expr_add(g, start, expr_mul(g, along, expr_sub(g, end, start)));
}

Expr adhesion_at(CompiledLaw *law, const World *w, int side, What at) {
    return own_or_cells(law, w, LOCAL_ADHESION, side, at);
}

static Expr quotient(CompiledLaw *law, double factor, What what, Expr by) {
    Graph *g = &law->graph;
    return expr_times(g, factor, expr_div(g, input(law, (Variable){.what = what}), by));
}

static Expr difference(CompiledLaw *law, Expr from, What what, int side) {
    return expr_sub(&law->graph, from, input(law, (Variable){what, side, 0}));
}

// 1 for a cell that has the tag, and else 0.
static Expr has_tag(CompiledLaw *law, int tag, int side) {
    Graph *g = &law->graph;
    if (!tag) return ONE;
    Expr apart = difference(law, expr_constant(g, tag), V_CELL_KIND, side);
    return expr_where(g, expr_call(g, OP_ABS, apart), ZERO, ONE);
}

static bool reads_pressure(const World *w, const Law *law) {
    for (const Symbol *s = law->symbols; s < law->symbols + law->symbol_count; s++) {
        Variable v;
        if (variable_find(w, law->site, law->kind, s->name, &v) && v.what == V_CELL_PRESSURE)
            return true;
    }
    return false;
}

// As cell_pressure. An energy that reads it cannot count such energies, which would be circular.
static Expr pressure(CompiledLaw *law, const World *w, int side) {
    Graph *g = &law->graph;
    Expr area = input(law, (Variable){V_CELL_AREA, side, 0}),
         lack = expr_add(g, expr_sub(g, constant_expr(law, "rest_area", side), area),
                         input(law, (Variable){V_CELL_OVERFILL, side, 0})),
         spring = expr_mul(g, constant_expr(law, "k_area", side), lack),
         others = input(law, (Variable){V_CELL_HELD_PRESSURE, side, 0});
    LawKind kind = law->kind;
    for (const Law *own = w->laws.at; own && own < w->laws.at + w->laws.count; own++) {
        if (own->site != ON_CELL || own->kind != LAW_ENERGY) continue;
        bool circular = reads_pressure(w, own);
        if (circular && kind == LAW_ENERGY) continue;
        Expr acts = has_tag(law, own->tag, side), inputs[MAX_SYMBOLS], results[2];
        law->kind = LAW_ENERGY;
        law_import(law, w, own, side, inputs, results);
        law->kind = kind;
        others =
            expr_sub(g, others, expr_where(g, acts, expr_derivative(g, results[0], area), ZERO));
        if (own->replaces) spring = expr_where(g, acts, ZERO, spring);
    }
    return expr_add(g, spring, others);
}

// A fibre's is 0.
static Expr asphericity(CompiledLaw *law, int side) {
    Graph *g = &law->graph;
    Expr square = expr_square(g, input(law, (Variable){V_CELL_PERIMETER, side, 0})),
         area = input(law, (Variable){V_CELL_AREA, side, 0});
    return expr_where(g, area, expr_times(g, 1 / (4 * PI), expr_div(g, square, area)), ZERO);
}

static Expr at_contact(CompiledLaw *law, const World *w, Variable v) {
    bool adhesion = v.what == V_ADHESION;
    Expr start = adhesion ? adhesion_at(law, w, v.side, V_QUANTITY) : input(law, v);
    if (law->site != ON_CONTACT || v.side == 0) return start;
    return along_edge(law, start,
                      adhesion ? adhesion_at(law, w, 1, V_CONTACT_END_QUANTITY)
                               : input(law, (Variable){V_CONTACT_END_QUANTITY, 1, v.row}));
}

// An energy reads a field as its tangent plane, and so has the field's gradient in its slopes.
static Expr on_tangent(CompiledLaw *law, Variable v) {
    Graph *g = &law->graph;
    What x = v.what == V_CELL_FIELD ? V_CELL_X : law->site == ON_EDGE ? V_EDGE_X : V_X;
    Expr value = input(law, v);
    for (int axis = 0; axis < 2; axis++) {
        Expr place = input(law, (Variable){(What)(x + axis), v.side, 0}),
             moved =
                 expr_sub(g, place, input(law, (Variable){v.what, v.side, v.row + PART_X + axis})),
             slope = input(law, (Variable){v.what, v.side, v.row + PART_DX + axis});
        value = expr_add(g, value, expr_mul(g, slope, moved));
    }
    return value;
}

Expr variable_expr(CompiledLaw *law, const World *w, Variable v) {
    switch (v.what) {
    case V_QUANTITY:
    case V_ADHESION: return at_contact(law, w, v);
    case V_CELL_QUANTITY: // an energy's forces would miss that lengths change
        if (law->kind == LAW_ENERGY && world_quantity(w, v.row)->scope == PER_EDGE)
            v.what = V_CELL_RESTING_MEAN;
        return input(law, v);
    case V_FIELD:
    case V_CELL_FIELD: return law->kind == LAW_ENERGY ? on_tangent(law, v) : input(law, v);
    case V_NX: return quotient(law, 1, V_CHORD_Y, length_of(law, V_CHORD_X, V_CHORD_Y));
    case V_NY: return quotient(law, -1, V_CHORD_X, length_of(law, V_CHORD_X, V_CHORD_Y));
    case V_EDGE_NX:
        return quotient(law, 1, V_EDGE_DY, input(law, (Variable){.what = V_EDGE_LENGTH}));
    case V_EDGE_NY:
        return quotient(law, -1, V_EDGE_DX, input(law, (Variable){.what = V_EDGE_LENGTH}));
    case V_K_BEND: return own_or_cells(law, w, LOCAL_K_BEND, 0, V_QUANTITY);
    case V_EDGE_K: return own_or_cells(law, w, LOCAL_K_EDGE, 0, V_QUANTITY);
    case V_EDGE_TENSION: return own_or_cells(law, w, LOCAL_TENSION, 0, V_QUANTITY);
    case V_CELL_PRESSURE: return pressure(law, w, v.side);
    case V_CELL_ASPHERICITY: return asphericity(law, v.side);
    case V_CONTACT_OVERLAP:
        return difference(law, input(law, (Variable){.what = V_CONTACT_REACH}), V_CONTACT_DISTANCE,
                          0);
    case V_CONTACT_LENGTH: {
        Expr share = input(law, (Variable){.what = V_CONTACT_SHARE});
        return expr_mul(&law->graph, share, input(law, (Variable){.what = V_LENGTH}));
    }
    case V_PAIR_DISTANCE: return length_of(law, V_PAIR_DX, V_PAIR_DY);
    default: return input(law, v);
    }
}

void law_import(CompiledLaw *law, const World *w, const Law *from, int side, Expr *inputs,
                Expr results[2]) {
    Expr copies[MAX_LAW_NODES];
    for (int k = 0; k < from->symbol_count; k++) {
        Variable v;
        bool found = variable_find(w, from->site, from->kind, from->symbols[k].name, &v);
        if (variable_sites[v.what] == ON_CELL) v.side |= side;
        inputs[k] =
            found ? variable_expr(law, w, v) : expr_constant(&law->graph, from->symbols[k].value);
    }
    graph_import(&law->graph, from->nodes, from->node_count, inputs, copies);
    results[0] = copies[from->results[0]], results[1] = copies[from->results[1]];
}

// Every element of an outline depends on its cell as a whole, and a pair shares two cells' moves.
static Leverage cell_leverage(CompiledLaw *law, const World *w, Variable v) {
    Graph *g = &law->graph;
    Expr n = measured(law, w, V_CELL_N, v.side);
    Expr many = site_is_on_outline(law->site) ? n : expr_constant(g, 1 + site_has_sides(law->site));
    if (v.what == V_CELL_AREA)
        return (Leverage){expr_mul(g, many, measured(law, w, V_CELL_EDGE_SQUARES, v.side)), many};
    if (v.what != V_CELL_PERIMETER) return (Leverage){many == n ? ONE : expr_div(g, many, n), ZERO};
    Expr turns = expr_mul(g, many, measured(law, w, V_CELL_TURN_SQUARES, v.side));
    return (Leverage){
        turns, expr_times(g, 4, expr_mul(g, many, measured(law, w, V_CELL_PER_LENGTH, v.side)))};
}

// For an angle, and for the place along an edge: both go as one over a length.
static Leverage per_length(CompiledLaw *law, const World *w, What what, double gradient2,
                           double curvature) {
    Graph *g = &law->graph;
    Expr square = expr_square(g, measured(law, w, what, 0));
    return (Leverage){expr_times(g, gradient2, square), expr_times(g, curvature, square)};
}

static Leverage of_length(CompiledLaw *law, const World *w, What per_length_is) {
    Graph *g = &law->graph;
    Expr four = expr_constant(g, 4);
    return (Leverage){four, expr_mul(g, four, measured(law, w, per_length_is, 0))};
}

static Leverage of_pair(CompiledLaw *law, const World *w) {
    Graph *g = &law->graph;
    Expr n = measured(law, w, V_CELL_N, 0),
         fewer = expr_make(g, OP_MIN, n, measured(law, w, V_CELL_N, 1), 0);
    return (Leverage){expr_times(g, 2, expr_div(g, ONE, fewer)), ZERO};
}

Leverage variable_leverage(CompiledLaw *law, const World *w, Variable v) {
    switch (v.what) {
    case V_X:
    case V_Y:
    case V_VX:
    case V_VY:
    case V_EDGE_X:
    case V_EDGE_Y: return (Leverage){ONE, ZERO};
    case V_CHORD_X:
    case V_CHORD_Y:
    case V_EDGE_DX:
    case V_EDGE_RATE:
    case V_EDGE_DY: return (Leverage){expr_constant(&law->graph, 4), ZERO};
    case V_LENGTH: return of_length(law, w, V_PER_LENGTH);
    case V_EDGE_LENGTH: return of_length(law, w, V_EDGE_PER_LENGTH);
    case V_ANGLE: return per_length(law, w, V_PER_LENGTH, 16, 8);
    case V_CELL_AREA:
    case V_CELL_PERIMETER:
    case V_CELL_X:
    case V_CELL_Y:
    case V_CELL_VX:
    case V_CELL_VY: return cell_leverage(law, w, v);
    case V_PAIR_DX:
    case V_PAIR_DY: return of_pair(law, w);
    case V_CONTACT_ALONG: return per_length(law, w, V_CONTACT_PER_LENGTH, 4, 8);
    case V_CONTACT_DISTANCE:
    case V_CONTACT_RATE:
    case V_CONTACT_SLIP:
    case V_BOND_RATE:
    case V_BOND_LENGTH: return (Leverage){expr_constant(&law->graph, 2), ZERO};
    default: return (Leverage){ZERO, ZERO};
    }
}
