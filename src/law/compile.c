#include "law/compile.h"

#include "law/exchange.h"
#include "model/local.h"

// Each second derivative counts with the leverage of its two variables, and each slope with the
// curvature of its own.
static Expr stiffness_of(Builder *b, Expr energy, const Leverage *leverage) {
    Graph *g = b->graph;
    const CompiledLaw *law = b->law;
    Expr sum = ZERO;
    for (int u = 0; u < law->moving_count; u++) {
        Expr slope = slope_against(b, energy, (size_t)law->moving[u]);
        sum = expr_add(g, sum, expr_mul(g, leverage[u].curvature, size_of(b, slope)));
        for (int v = 0; v <= u; v++) {
            Expr second = size_of(b, slope_against(b, slope, (size_t)law->moving[v])),
                 weight = geometric_mean(g, leverage[u].gradient2, leverage[v].gradient2);
            sum = expr_add(g, sum, expr_times(g, u == v ? 1 : 2, expr_mul(g, weight, second)));
        }
    }
    return sum;
}

// How much a test may change in one step, in which no vertex moves a quarter of its thickness. The
// step must suit the stiffness on both sides of a kink that is so near.
Expr reach_of_kink(void *context, Expr test) {
    const Kinks *k = context;
    Builder *b = k->builder;
    Graph *g = b->graph;
    Expr sum = ZERO;
    for (int u = 0; u < b->law->moving_count; u++)
        sum = expr_add(g, sum,
                       expr_mul(g, expr_call(g, OP_SQRT, k->leverage[u].gradient2),
                                size_of(b, slope_against(b, test, (size_t)b->law->moving[u]))));
    if (sum == ZERO) return ZERO;
    Expr thickness = b->law->site == ON_CONTACT ? measured(b->law, b->world, V_CONTACT_REACH, 0)
                                                : constant_expr(b->law, "thickness", 0);
    return expr_times(g, 0.25, expr_mul(g, thickness, sum));
}

// The energy goes first and its round-off last.
static void give_energy(Builder *b, Expr energy) {
    CompiledLaw *law = b->law;
    Leverage leverage[MAX_MOVING] = {0};
    give(b, SLOT_VALUE, energy);
    for (size_t k = 0, count = law->inputs.count; k < count; k++) {
        Variable v = law->inputs.at[k];
        Expr slope = slope_against(b, energy, k);
        Leverage own = slope == ZERO ? (Leverage){0} : variable_leverage(law, b->world, v);
        if (own.gradient2 == ZERO) continue;
        int u = law->moving_count++; // no site has more than MAX_MOVING
        law->moving[u] = (int)k, law->slopes[u] = slope, leverage[u] = own;
        give(b, slope_slot(v.what, v.side), slope);
    }
    Expr stiffness = stiffness_of(b, energy, leverage),
         beyond = law->adheres
                      ? energy
                      : expr_beyond_kinks(b->graph, energy, reach_of_kink, &(Kinks){b, leverage});
    if (beyond != energy)
        stiffness = raised(b->graph, stiffness, stiffness_of(b, beyond, leverage));
    give(b, SLOT_STIFFNESS, stiffness);
    give(b, SLOT_ROUND_OFF, expr_round_off(b->graph, energy));
}

// A force on a cell is shared among its vertices.
static void give_force(Builder *b, Expr x, Expr y) {
    CompiledLaw *law = b->law;
    Graph *g = b->graph;
    size_t count = law->inputs.count;
    Expr sums[2] = {ZERO, ZERO},
         share =
             law->site == ON_VERTEX ? ONE : expr_div(g, ONE, measured(law, b->world, V_CELL_N, 0));
    for (size_t k = 0; k < count; k++) {
        Variable v = law->inputs.at[k];
        Expr weight = geometric_mean(g, variable_leverage(law, b->world, v).gradient2, share),
             along_x = size_of(b, slope_against(b, x, k)),
             slope = expr_add(g, along_x, size_of(b, slope_against(b, y, k)));
        Expr *sum = &sums[variable_is_velocity(v.what)];
        *sum = expr_add(g, *sum, expr_mul(g, weight, if_finite(g, slope)));
    }
    give(b, SLOT_FORCE_X, x);
    give(b, SLOT_FORCE_Y, y);
    give(b, SLOT_STIFFNESS, sums[0]);
    give(b, SLOT_DAMPING, sums[1]);
}

// Whether an energy can be NaN where its slopes are not, as log(-1) is.
static bool may_hide_nan(Graph *g, Expr energy) {
    bool *reached = graph_reached(g, &energy, 1), hides = false;
    for (Expr e = 0; reached && e <= energy; e++) {
        Node n = expr_node(g, e), power = expr_node(g, n.op == OP_POW ? n.of[1] : ZERO);
        hides |= reached[e] && (n.op == OP_LOG || n.op == OP_SQRT || !isfinite(n.value) ||
                                power.op != OP_CONSTANT || power.value != floor(power.value));
    }
    free(reached);
    return hides;
}

bool law_refuse_size(const CompiledLaw *law, Error *err) {
    return FAIL(err,
                "the derivatives of '%s' need more than %d terms, or more memory; make it simpler",
                law->name, MAX_GRAPH_NODES);
}

static bool finish(Builder *b, Error *err) {
    CompiledLaw *law = b->law;
    bool ok = true;
    if (law->kind == LAW_ENERGY) {
        ok = program_compile(&law->measure, b->graph, b->outputs, law->output_count);
        if (!law->adheres && !may_hide_nan(b->graph, b->outputs[0])) b->outputs[0] = NO_OUTPUT;
        b->outputs[law->output_count - 1] = NO_OUTPUT;
    }
    return (ok && program_compile(&law->step, b->graph, b->outputs, law->output_count)) ||
           law_refuse_size(law, err);
}

bool law_compile(CompiledLaw *out, const World *w, const Law *law, Error *err) {
    *out = (CompiledLaw){law->name,
                         law->site,
                         law->kind,
                         law->tag,
                         law->range,
                         law->replaces,
                         SITES,
                         .row = world_find_quantity(w, law->name),
                         .walls = law->walls,
                         .graph = graph_new()};
    Builder b = {out, w, &out->graph, {0}};
    Expr inputs[MAX_SYMBOLS], results[2];
    law_import(out, w, law, 0, inputs, results);
    Expr result = results[0];
    if (law->kind == LAW_ENERGY) give_energy(&b, result);
    if (law->kind == LAW_FORCE && force_is_inner(law->site))
        give_inner_force(&b, result, law->site == ON_CONTACT ? results[1] : ZERO);
    else if (law->kind == LAW_FORCE)
        give_force(&b, result, results[1]);
    if (law->kind == LAW_RATE && !law_is_kinetic(law)) give_state(&b, result);
    if (law_is_of_field(law->kind)) out->row = world_find_field(w, law->name);
    if (law_is_kinetic(law)) give(&b, SLOT_VALUE, out->value = exchange_value(&b, law));
    return finish(&b, err);
}

static Expr half_square(Builder *b, What what, What at_rest) {
    Expr now = measured(b->law, b->world, what, 0),
         change = expr_sub(b->graph, now, measured(b->law, b->world, at_rest, 0));
    return expr_times(b->graph, 0.5, expr_square(b->graph, change));
}

static Expr of_both(Builder *b, Op op, Variable v) {
    Expr first = variable_expr(b->law, b->world, v);
    v.side = 1;
    return expr_make(b->graph, op, first, variable_expr(b->law, b->world, v), 0);
}

// As in adhesion_law.h, with the smaller of the two surfaces' values. That is taken at each end of
// the edge, and then blended, so that it has no kink where they cross.
static bool compile_adhesion(CompiledLaw *out, const World *w, Error *err) {
    *out = (CompiledLaw){"adhesion",       ON_CONTACT,      LAW_ENERGY,          .range = 1e300,
                         .part_of = SITES, .adheres = true, .graph = graph_new()};
    Builder b = {out, w, &out->graph, {0}};
    Graph *g = b.graph;
    Expr vertex = adhesion_at(out, w, 0, V_QUANTITY),
         start = expr_make(g, OP_MIN, vertex, adhesion_at(out, w, 1, V_QUANTITY), 0),
         end = expr_make(g, OP_MIN, vertex, adhesion_at(out, w, 1, V_CONTACT_END_QUANTITY), 0),
         own = along_edge(out, start, end),
         cells = of_both(&b, OP_MIN, (Variable){V_CELL_QUANTITY, 0, built_in_row("adhesion")}),
         skins = of_both(&b, OP_ADD, (Variable){V_CELL_QUANTITY, 0, built_in_row("thickness")}),
         widths = of_both(&b, OP_ADD, (Variable){.what = V_CELL_STICKY_WIDTH}),
         gaps = expr_sub(g, expr_times(g, 2, measured(out, w, V_CONTACT_DISTANCE, 0)), skins),
         open =
             expr_make(g, OP_MIN, expr_make(g, OP_MAX, expr_div(g, gaps, widths), ZERO, 0), ONE, 0),
         lost = smoothstep(g, open);
    give_energy(&b,
                expr_times(g, 0.5, expr_mul(g, expr_sub(g, own, cells), expr_sub(g, lost, ONE))));
    return finish(&b, err);
}

bool law_compile_local(CompiledLaw *out, const World *w, int local, Error *err) {
    if (local == LOCAL_ADHESION) return compile_adhesion(out, w, err);
    static const struct {
        const char *energy;
        Site site, part_of;
        What constant;
    } laws[] = {[LOCAL_K_EDGE] = {"edge", ON_EDGE, ON_EDGE, V_EDGE_K},
                [LOCAL_TENSION] = {"tension", ON_EDGE, SITES, V_EDGE_TENSION},
                [LOCAL_K_BEND] = {"bend", ON_ANGLE, ON_ANGLE, V_K_BEND}};
    *out = (CompiledLaw){laws[local].energy, laws[local].site, LAW_ENERGY,
                         .part_of = laws[local].part_of, .graph = graph_new()};
    Builder b = {out, w, &out->graph, {0}};
    Expr own = measured(out, w, laws[local].constant, 0),
         excess = expr_sub(b.graph, own, constant_expr(out, local_names[local], 0));
    Expr each = local == LOCAL_K_EDGE   ? half_square(&b, V_EDGE_LENGTH, V_EDGE_REST_LENGTH)
                : local == LOCAL_K_BEND ? half_square(&b, V_ANGLE, V_REST_ANGLE)
                                        : measured(out, w, V_EDGE_LENGTH, 0);
    if (local == LOCAL_TENSION)
        excess = expr_mul(b.graph, excess, measured(out, w, V_CELL_TENSION_SHARE, 0));
    give_energy(&b, expr_mul(b.graph, excess, each));
    return finish(&b, err);
}

bool law_compile_curvature(CompiledLaw *law, Program *program) {
    Builder b = {law, NULL, &law->graph, {0}};
    Expr outputs[MAX_MOVING * (MAX_MOVING + 1) / 2];
    int count = 0;
    for (int u = 0; u < law->moving_count; u++) {
        for (int v = 0; v <= u; v++)
            outputs[count++] = slope_against(&b, law->slopes[u], (size_t)law->moving[v]);
    }
    return program_compile(program, &law->graph, outputs, count);
}

void compiled_law_free(CompiledLaw *law) {
    graph_free(&law->graph);
    free(law->inputs.at);
    program_free(&law->step);
    program_free(&law->measure);
}
