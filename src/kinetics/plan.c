#include "kinetics/plan.h"

#include <string.h>

#include "expr/calculus.h"
#include "kinetics/noise.h"
#include "model/storage.h"

static void equation_free(Equation *e) {
    compiled_law_free(&e->law);
    Program *programs[] = {&e->slopes, &e->fixed, &e->noise, &e->watch};
    for (int k = 0; k < 4; k++) program_free(programs[k]);
}

static void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->equations.count; i++) equation_free(&plan->equations.at[i]);
    void *blocks[] = {plan->species.at, plan->equations.at, plan->inputs.at, plan->entries};
    for (int k = 0; k < 4; k++) free(blocks[k]);
    *plan = (Plan){0};
}

void plans_free(Plans *plans) {
    plan_free(&plans->prompt);
    plan_free(&plans->trailing);
    plans->compiled = 0;
}

int plan_find_property(const Plan *plan, int row) {
    for (int i = plan->fields; i < (int)plan->species.count; i++) {
        if (plan->species.at[i].row == row) return i;
    }
    return -1;
}

static bool is_quantity(Variable v) {
    return v.what == V_QUANTITY || v.what == V_CELL_QUANTITY || variable_is_signal(v.what);
}

static int species_of(const Plan *plan, Variable v) {
    if (variable_is_field(v.what)) return plan->fields ? v.row / FIELD_PARTS : -1;
    return is_quantity(v) ? plan_find_property(plan, v.row) : -1;
}

static bool reads_property(const CompiledLaw *law, const CompiledLaw *rate) {
    for (size_t k = 0; rate->kind == LAW_RATE && k < law->inputs.count; k++) {
        if (is_quantity(law->inputs.at[k]) && law->inputs.at[k].row == rate->row) return true;
    }
    return false;
}

// Two that read the same thing may share a term, and so conserve a sum.
static bool are_coupled(const CompiledLaw *rate, const CompiledLaw *other) {
    if (reads_property(rate, other) || reads_property(other, rate)) return true;
    for (size_t k = 0; rate->site == ON_CELL && other->site == ON_CELL && k < rate->inputs.count;
         k++) {
        for (size_t j = 0; j < other->inputs.count; j++) {
            Variable a = rate->inputs.at[k], b = other->inputs.at[j];
            if (a.what == b.what && a.row == b.row) return true;
        }
    }
    return false;
}

static bool must_trail(const Quantity *property) {
    return property->diffusion > 0 || property->noise > 0 || property->drives[0];
}

bool world_trails(const World *w) {
    bool any = w->fields.list.count > 0;
    for (size_t i = 0; i < w->added.count; i++) any |= must_trail(&w->added.at[i].quantity);
    for (size_t i = 0; i < w->laws.count; i++)
        any |= law_is_kinetic(&w->laws.at[i]) && law_reads_junctions(w, &w->laws.at[i]);
    return any;
}

static bool signals(const World *w, const CompiledLaw *law) {
    bool any = law->kind == LAW_RATE && must_trail(world_quantity(w, law->row));
    for (size_t k = 0; k < law->inputs.count; k++)
        any |= variable_is_of_junctions(law->inputs.at[k].what);
    return any;
}

static bool reads_a_field(const CompiledLaw *law) {
    for (size_t k = 0; k < law->inputs.count; k++) {
        What what = law->inputs.at[k].what;
        if (variable_is_field(what) || what == V_IN_BOX) return true;
    }
    return false;
}

// Every equation starts in the prompt plan, and each that moves over takes along those coupled to
// it.
static bool divide(Plans *plans, const World *w) {
    Plan *prompt = &plans->prompt, *trailing = &plans->trailing;
    if (!ARRAY_RESERVE(trailing->equations, prompt->equations.count)) return false;
    for (size_t next = 0; next <= trailing->equations.count; next++) {
        size_t kept = 0;
        for (size_t i = 0; i < prompt->equations.count; i++) {
            Equation *e = &prompt->equations.at[i];
            bool trails = next ? are_coupled(&e->law, &trailing->equations.at[next - 1].law)
                               : law_is_of_field(e->law.kind) || reads_a_field(&e->law) ||
                                     signals(w, &e->law);
            *(trails ? &trailing->equations.at[trailing->equations.count++]
                     : &prompt->equations.at[kept++]) = *e;
        }
        prompt->equations.count = kept;
    }
    return true;
}

static const Mesh *mesh_of(const World *w, int field) { return &w->fields.list.at[field].mesh; }

static bool list_species(Plan *plan, const World *w) {
    for (int i = 0; i < plan->fields; i++) {
        if (!ARRAY_PUSH(plan->species, (Species){w->fields.list.at[i].name, -1, SITES, .host = i}))
            return false;
    }
    for (size_t i = 0; i < plan->equations.count; i++) {
        Equation *e = &plan->equations.at[i];
        e->species = e->law.kind == LAW_RATE ? (int)plan->species.count : e->law.row;
        plan->signals |= signals(w, &e->law);
        if (e->law.kind != LAW_RATE) continue;
        const Quantity *q = world_quantity(w, e->law.row);
        Species own = {q->name,
                       e->law.row,
                       e->law.site,
                       .felt = q->drives[0] != '\0',
                       .noise = q->noise,
                       .noise_row = noise_row(w, e->law.row),
                       .diffuses = q->diffusion > 0};
        plan->noisy |= own.noise > 0, plan->all_local &= !own.diffuses;
        plan->felt = plan->felt_property |= own.felt;
        if (!ARRAY_PUSH(plan->species, own)) return false;
    }
    return true;
}

static bool has_reaction(const Plan *plan, int field) {
    EACH_EQUATION(e, plan) {
        if (e->law.kind == LAW_REACTION && e->species == field) return true;
    }
    return false;
}

// Reactions conserve what they exchange only if they are evaluated at the same places.
static void choose_hosts(Plan *plan, const World *w) {
    Species *all = plan->species.at;
    EACH_EQUATION(e, plan) {
        for (size_t k = 0; e->law.kind == LAW_REACTION && k < e->law.inputs.count; k++) {
            int other = species_of(plan, e->law.inputs.at[k]);
            if (other < 0 || !has_reaction(plan, other)) continue;
            int a = all[e->species].host, b = all[other].host,
                finer = mesh_count(mesh_of(w, a)) >= mesh_count(mesh_of(w, b)) ? a : b;
            for (int i = 0; i < plan->fields; i++) {
                if (all[i].host == a || all[i].host == b) all[i].host = finer;
            }
        }
    }
    for (int i = 0; i < plan->fields; i++) {
        if (meshes_match(mesh_of(w, i), mesh_of(w, all[i].host))) all[i].host = i;
    }
}

static bool is_local(const Plan *plan, const World *w, const Equation *e, Variable v, int species) {
    if (e->law.kind == LAW_RATE)
        return plan->species.at[species].site == e->law.site && !variable_is_signal(v.what) &&
               (v.what == V_QUANTITY || e->law.site == ON_CELL);
    return e->law.kind == LAW_REACTION && v.row % FIELD_PARTS == PART_VALUE &&
           plan->species.at[e->species].host == e->species &&
           meshes_match(mesh_of(w, species), mesh_of(w, e->species));
}

static Role role_of(const Equation *e, Variable v) {
    if (v.what == V_TIME) return ROLE_TIME;
    if (v.what == V_SCARCITY) return ROLE_SCARCITY;
    if (variable_is_of_junctions(v.what) || v.what == V_IN_BOX || v.what == V_CELL_IS_CONTENT)
        return ROLE_PRESENT;
    return e->law.kind == LAW_REACTION || v.what == V_CELL_N || v.what == V_QUANTITY ||
                   (is_quantity(v) && v.row >= BUILT_IN_QUANTITIES)
               ? ROLE_FIXED
               : ROLE_MOVING;
}

static bool list_inputs(Plan *plan, const World *w, Equation *e) {
    e->first = (int)plan->inputs.count, e->own = e->time = e->scarcity = -1;
    for (size_t k = 0; k < e->law.inputs.count; k++) {
        Variable v = e->law.inputs.at[k];
        int species = species_of(plan, v), at = (int)plan->inputs.count;
        Input input = {v, species >= 0 ? ROLE_UNKNOWN : role_of(e, v), species,
                       species >= 0 && is_local(plan, w, e, v, species)};
        bool mean = v.what == V_CELL_FIELD && v.row % FIELD_PARTS == PART_VALUE;
        if (!ARRAY_PUSH(plan->inputs, input)) return false;
        if (species == e->species && (input.local || mean)) e->own = at;
        if (input.role == ROLE_TIME) e->time = at;
        if (input.role == ROLE_SCARCITY && v.row == e->species) e->scarcity = at;
        if (v.what == V_IN_BOX) plan->species.at[v.row].touched = true;
        if (mean) plan->species.at[species].touched = true;
        plan->all_local &= species < 0 || input.local;
        plan->meets |= species >= 0 && variable_is_signal(v.what);
        plan->moves |= input.role == ROLE_MOVING;
        plan->reads[v.what] = true;
    }
    e->end = (int)plan->inputs.count;
    plan->species.at[e->species].touched |= e->law.kind == LAW_SOURCE;
    plan->has_sources |= e->law.kind == LAW_SOURCE;
    plan->on_outlines |= e->law.kind == LAW_RATE && e->law.site != ON_CELL;
    return true;
}

// Bits that say what a node depends on: one for each Role, and these.
enum { ON_PROPERTY = 1 << 6, LISTED = 1 << 7 };
enum { SOLVED_FOR = 1 << ROLE_UNKNOWN | 1 << ROLE_TIME | 1 << ROLE_SCARCITY | 1 << ROLE_PRESENT };

static int input_bits(const Plan *plan, const Input *in) {
    return 1 << in->role | (in->species >= plan->fields ? ON_PROPERTY : 0);
}

// The time and a property may sweep through any range, while diffusion smooths a field.
static void note_node(Plan *plan, Equation *e, Node n, const uint8_t *bits) {
    bool switches = n.op == OP_WHERE && bits[n.of[0]] & 1 << ROLE_UNKNOWN,
         plain = n.op <= OP_MUL || n.op == OP_NEG;
    int inner = bits[n.of[n.op == OP_DIV]] | (op_operands[n.op] == 2 ? bits[n.of[1]] : 0);
    if (plain || (n.op == OP_WHERE && bits[n.of[0]] == 1 << ROLE_SCARCITY)) return;
    plan->species.at[e->species].switches |= switches;
    e->probed |= plan->trails && (switches || inner & (1 << ROLE_TIME | ON_PROPERTY));
}

static void watch(Equation *e, Expr at, uint8_t *bits, Expr *watched) {
    if (bits[at] & 1 << ROLE_MOVING && !(bits[at] & (SOLVED_FOR | LISTED)) &&
        e->watched < MAX_WATCHED)
        watched[e->watched++] = at, bits[at] |= LISTED;
}

static void trace_roles(Plan *plan, Equation *e, Expr watched[MAX_WATCHED]) {
    Graph *g = &e->law.graph;
    bool *reached = graph_reached(g, &e->law.value, 1);
    uint8_t *bits = calloc((size_t)e->law.value + 1, 1);
    g->failed |= !bits;
    for (Expr at = 0; reached && bits && at <= e->law.value; at++) {
        Node n = expr_node(g, at);
        if (!reached[at]) continue;
        if (n.op == OP_INPUT)
            bits[at] = (uint8_t)input_bits(plan, &plan->inputs.at[e->first + n.of[0]]);
        for (int k = 0; k < op_operands[n.op]; k++) bits[at] |= bits[n.of[k]] & ~LISTED;
        for (int k = 0; bits[at] & SOLVED_FOR && k < op_operands[n.op]; k++)
            watch(e, n.of[k], bits, watched);
        if (op_operands[n.op] > 0) note_node(plan, e, n, bits);
        if (at == e->law.value) watch(e, at, bits, watched);
    }
    free(reached);
    free(bits);
}

// A slope that is not finite, as that of sqrt(x) at 0, is left to the control of the error.
static bool compile_programs(Plan *plan, Equation *e, Error *err) {
    Graph *g = &e->law.graph;
    Expr outputs[MAX_INPUTS + 1] = {e->law.value}, watched[MAX_WATCHED],
                              noise = expr_round_off(g, e->law.value);
    trace_roles(plan, e, watched);
    for (int k = 0; k < e->end - e->first; k++)
        outputs[k + 1] =
            plan->inputs.at[e->first + k].role > ROLE_TIME
                ? NO_OUTPUT
                : expr_call(g, OP_FINITE, expr_derivative(g, e->law.value, expr_input(g, k)));
    if (!program_compile(&e->slopes, g, outputs, 1 + e->end - e->first) ||
        !program_compile(&e->fixed, g, &e->law.fixed, 1) ||
        !program_compile(&e->noise, g, &noise, 1) ||
        !program_compile(&e->watch, g, watched, e->watched))
        return law_refuse_size(&e->law, err);
    const Program *programs[] = {&e->law.step, &e->slopes, &e->fixed, &e->noise, &e->watch};
    for (int k = 0; k < 5; k++)
        plan->registers = (int)greater(plan->registers, programs[k]->registers);
    return true;
}

static bool find_entries(Plan *plan) {
    size_t n = plan->species.count;
    int *at = plan->entries = calloc(n * n + 1, sizeof *at);
    if (!at) return false;
    EACH_EQUATION(e, plan) {
        for (const Input *in = plan->inputs.at + e->first; in < plan->inputs.at + e->end; in++) {
            if (in->local || input_is_alike(plan, e, in))
                at[(size_t)e->species * n + (size_t)in->species] = 1;
        }
    }
    for (size_t k = 0; k < n; k++) {
        at[k * n + k] = 1;
        for (size_t i = k + 1; i < n; i++) {
            for (size_t j = k + 1; at[i * n + k] && j < n; j++) at[i * n + j] |= at[k * n + j];
        }
    }
    for (size_t i = 0; i < n * n; i++) at[i] = at[i] ? plan->entry_count++ : -1;
    return true;
}

static void find_felt(Plan *plan, const World *w) {
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        for (int k = 0; !law_is_kinetic(law) && k < law->symbol_count; k++) {
            Variable v;
            if (!variable_find(w, law->site, law->kind, law->symbols[k].name, &v)) continue;
            int species = species_of(plan, v);
            if (species >= 0) plan->felt = plan->species.at[species].felt = true;
            plan->felt_property |= species >= plan->fields;
        }
    }
}

static bool finish(Plan *plan, const World *w, Error *err) {
    plan->all_local = plan->fields == 0;
    if (!list_species(plan, w)) return FAIL_MEMORY(err);
    choose_hosts(plan, w);
    for (size_t i = 0; i < plan->equations.count; i++) {
        if (!list_inputs(plan, w, &plan->equations.at[i])) return FAIL_MEMORY(err);
        if (!compile_programs(plan, &plan->equations.at[i], err)) return false;
    }
    find_felt(plan, w);
    return find_entries(plan) || FAIL_MEMORY(err);
}

// Diffusion and noise need an equation, if only one that adds nothing.
static bool add_idle_equations(Plan *plan, const World *w, Error *err) {
    static const Site sites[] = {
        [PER_CELL] = ON_CELL, [PER_VERTEX] = ON_VERTEX, [PER_EDGE] = ON_EDGE};
    for (int row = BUILT_IN_QUANTITIES; row < world_quantity_count(w); row++) {
        const Quantity *q = world_quantity(w, row);
        bool needed = q->diffusion > 0 || q->noise > 0;
        EACH_EQUATION(e, plan) needed &= e->law.kind != LAW_RATE || e->law.row != row;
        if (!needed) continue;
        Law idle = {.site = sites[q->scope],
                    .kind = LAW_RATE,
                    .nodes = &(Node){.op = OP_CONSTANT},
                    .node_count = 1};
        memcpy(idle.name, q->name, sizeof idle.name);
        if (!ARRAY_PUSH(plan->equations, (Equation){0})) return FAIL_MEMORY(err);
        CompiledLaw *law = &plan->equations.at[plan->equations.count - 1].law;
        if (!law_compile(law, w, &idle, err)) return false;
        law->name = q->name;
    }
    return true;
}

bool plans_update(Plans *plans, const World *w, Error *err) {
    if (plans->compiled == w->revision.laws) return true;
    plans_free(plans);
    Plan *all = &plans->prompt;
    for (const Law *law = w->laws.at; law && law < w->laws.at + w->laws.count; law++) {
        if (!law_is_kinetic(law)) continue;
        if (!ARRAY_PUSH(all->equations, (Equation){0})) return FAIL_MEMORY(err);
        Equation *e = &all->equations.at[all->equations.count - 1];
        if (!law_compile(&e->law, w, law, err)) return false;
        if (e->law.value == ZERO) equation_free(e), all->equations.count--;
    }
    if (!add_idle_equations(all, w, err)) return false;
    plans->trailing.trails = true;
    plans->trailing.fields = (int)w->fields.list.count;
    if (!divide(plans, w)) return FAIL_MEMORY(err);
    if (!finish(&plans->prompt, w, err) || !finish(&plans->trailing, w, err)) return false;
    plans->compiled = w->revision.laws;
    return true;
}
