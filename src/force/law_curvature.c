// The second derivatives of users' laws, and of bonds. A law gives them against the variables that
// it reads, and each of those is a Coordinate. Elements are taken one at a time, law by law, so
// that the order of the sums does not depend on where a batch ends.
#include "force/laws.h"
#include "force/spring_curvature.h"
#include "force/wall_laws.h"
#include "law/outline.h"

enum { MOST = MAX_MOVING + 1, MOST_PAIRS = MOST * (MOST + 1) / 2 }; // adhesion has one more

typedef struct {
    const Cell *cells[2]; // `a` and `b`; the first is of the tile
    int index;            // of a vertex or an edge of the first
    Arm apart;            // of a pair or a bond
    const Gap *gap;       // of a contact
    double weight;
    const WallSpring *wall; // of a contact with one
} Element;

// One law at work on one tile.
typedef struct {
    const TileForces *forces;
    const CompiledLaw *law;
    const Program *program;
    double *registers;
    LawSet watched; // the world's, with a watcher that adds the element
    Batch batch;
    Elements elements;
    Element element;
} Pass;

static Coordinate coordinate_of(const TileForces *f, const Element *e, Variable v) {
    const Cell *c = e->cells[0], *whole = e->cells[v.side];
    const Vec origin = {0, 0}, x = {1, 0}, y = {0, 1};
    int i = e->index;
    switch (v.what) {
    case V_X:
    case V_Y: return coordinate_along(arm_from_point(f, c, i, origin), v.what == V_X ? x : y);
    case V_EDGE_X:
    case V_EDGE_Y:
        return coordinate_mean_along(arm_from_point(f, c, i, origin),
                                     arm_from_point(f, c, ring_after(i, c->n), origin),
                                     v.what == V_EDGE_X ? x : y);
    case V_CHORD_X:
    case V_CHORD_Y: return coordinate_along(chord_arm(f, c, i), v.what == V_CHORD_X ? x : y);
    case V_EDGE_DX:
    case V_EDGE_DY: return coordinate_along(edge_arm(f, c, i), v.what == V_EDGE_DX ? x : y);
    case V_LENGTH: return e->wall && !e->wall->of_vertex ? (Coordinate){0} : vertex_length(f, c, i);
    case V_ANGLE: return vertex_angle(f, c, i);
    case V_EDGE_LENGTH: return coordinate_length(edge_arm(f, c, i));
    case V_CELL_AREA:
    case V_CELL_PERIMETER: return hub_coordinate(f, whole, HUB_SIZE, v.what == V_CELL_PERIMETER);
    case V_CELL_X:
    case V_CELL_Y: return hub_coordinate(f, whole, HUB_CENTER, v.what == V_CELL_Y);
    case V_PAIR_DX:
    case V_PAIR_DY: return coordinate_along(e->apart, v.what == V_PAIR_DX ? x : y);
    case V_BOND_LENGTH: return coordinate_length(e->apart);
    default: break;
    }
    if (e->wall && v.what == V_CONTACT_ALONG) return (Coordinate){0};
    if (e->wall && !e->wall->chord) return wall_spring_distance(f, e->wall);
    if (e->gap && v.what == V_CONTACT_DISTANCE) return gap_distance(f, e->gap);
    if (e->gap && v.what == V_CONTACT_ALONG)
        return e->gap->end == e->gap->start
                   ? (Coordinate){0}
                   : coordinate_place(gap_offset(f, e->gap), gap_edge(f, e->gap));
    return coordinate_along(arm_from_point(f, c, 0, origin), (Vec){NAN, NAN}); // which is refused
}

// One that is not finite stays so, and the Hessian is then refused.
static void run_program(const Pass *p, const double *const *inputs, int i, double *curvatures) {
    static const double keep[MAX_LANES] = {1};
    double in[MAX_INPUTS][MAX_LANES], out[MOST_PAIRS][MAX_LANES];
    const double *own_inputs[MAX_INPUTS];
    ProgramOutput outputs[MOST_PAIRS];
    int count = jet_pair(p->law->moving_count, 0);
    for (size_t k = 0; k < p->law->inputs.count; k++) {
        for (int lane = 0; lane < MAX_LANES; lane++) in[k][lane] = inputs[k][i];
        own_inputs[k] = in[k];
    }
    for (int k = 0; k < count; k++) outputs[k] = (ProgramOutput){out[k], false}, out[k][0] = 0;
    ProgramFault fault = SIMD_CALL(program_run)(
        p->program, &(ProgramRun){1, keep, own_inputs, outputs, p->registers});
    for (int k = 0; k < count; k++) curvatures[k] = fault.element < 0 ? out[k][0] : NAN;
}

// Whether the law's energy at a wall's corner changes with the distance alone; then that is input
// u.
static bool moves_by_distance(const CompiledLaw *law, int *u) {
    *u = -1;
    for (int k = 0; k < law->moving_count; k++) {
        What what = law->inputs.at[law->moving[k]].what;
        if (what == V_CONTACT_DISTANCE) *u = k;
        if (variable_sites[what] == ON_CELL) return false;
    }
    return *u >= 0;
}

// Element i of the batch, which has just been run.
static void add_element(const Pass *p, const double *const *inputs, int i, const Element *e) {
    const CompiledLaw *law = p->law;
    Coordinate q[MOST];
    double slopes[MOST], curvatures[MOST_PAIRS] = {0}, weight = e->weight;
    int count = law->moving_count;
    run_program(p, inputs, i, curvatures);
    int only;
    if (e->wall && e->wall->chord && moves_by_distance(law, &only)) {
        double slope = batch_result(&p->batch, slope_slot(V_CONTACT_DISTANCE, 0), i);
        wall_spring_curvature(p->forces, e->wall,
                              (Spring){0, -slope, curvatures[jet_pair(only, only)]});
        return;
    }
    if (law->adheres) { // its energy is for each length of outline
        q[count] = vertex_length(p->forces, e->cells[0], e->index);
        slopes[count] = e->weight * batch_result(&p->batch, SLOT_VALUE, i);
        curvatures[jet_pair(count, count)] = 0;
        weight *= q[count].jet.value;
    }
    for (int u = 0; u < count; u++) {
        Variable v = law->inputs.at[law->moving[u]];
        double slope = batch_result(&p->batch, slope_slot(v.what, v.side), i);
        q[u] = coordinate_of(p->forces, e, v);
        slopes[u] = weight * slope;
        curvatures[jet_pair(count, u)] = e->weight * slope;
        for (int k = 0; k <= u; k++) curvatures[jet_pair(u, k)] *= weight;
    }
    add_curvature(p->forces, e->cells[0], q, count + law->adheres, slopes, curvatures);
}

static void watch(void *context, const Batch *b, const CompiledLaw *law,
                  const double *const *inputs) {
    const Pass *p = context;
    if (!site_is_on_outline(law->site)) {
        add_element(p, inputs, 0, &p->element);
        return;
    }
    EACH_OUTLINE (c, b) {
        for (int i = 0, at = outline_offset(b, c); i < c->n; i++, at++) {
            if (batch_array(b, KEEP_ARRAY)[at] > 0)
                add_element(p, inputs, at, &(Element){{c, c}, i, .weight = 1});
        }
    }
}

// The site then gives the batch its own variables, and runs it.
static void begin_element(Pass *p, Element e) {
    batch_reset(&p->batch, 1);
    p->batch.elements = &p->elements, p->element = e;
    for (int side = 0; side < 2; side++)
        p->elements.cells[side][0] = cell_index(p->forces, e.cells[side]);
    for (int lane = 0; lane < MAX_LANES; lane++)
        batch_array(&p->batch, KEEP_ARRAY)[lane] = lane == 0;
}

static void on_outlines(Pass *p) {
    const TileForces *f = p->forces;
    p->batch.end = f->world->cells.at + f->tile->first_cell;
    while (SIMD_CALL(outline_next)(&p->batch, f->world->cells.at + f->tile->end_cell))
        SIMD_CALL(outline_run)(&p->batch, p->law);
}

static void on_cells(Pass *p) {
    EACH_CELL (c, p->forces) {
        if (!law_acts_on(p->law, c->kind)) continue;
        begin_element(p, (Element){{c, c}, .weight = 1});
        batch_run(&p->batch, p->law);
    }
}

// A pair is listed from both sides, and is added by `a`, the older cell.
static void on_pair(Pass *p, const Cell *a, Found partner) {
    const TileForces *f = p->forces;
    const Cell *b = &f->world->cells.at[partner.item];
    if (a == b ? image_compare(partner.image, (Image){0, 0}) < 0 : b->id < a->id) return;
    const Vec *centers = f->laws->centers.at, shift = box_shift(&f->world->box, partner.image);
    Arm apart = {vec_add(vec_sub(centers[partner.item], centers[cell_index(f, a)]), shift),
                 hub_node(f->curvatures, partner.item, HUB_CENTER),
                 hub_node(f->curvatures, cell_index(f, a), HUB_CENTER), vec_scale(shift, -1)};
    if (!(vec_length(apart.value) < p->law->range) || !law_acts_on(p->law, a->kind) ||
        !law_acts_on(p->law, b->kind))
        return;
    begin_element(p, (Element){{a, b}, .apart = apart, .weight = 1});
    *batch_values(&p->batch, V_PAIR_DX) = apart.value.x;
    *batch_values(&p->batch, V_PAIR_DY) = apart.value.y;
    batch_run(&p->batch, p->law);
}

static void on_pairs(Pass *p) {
    const CenterList *list = &p->forces->laws->pairs;
    EACH_CELL (c, p->forces) {
        int cell = cell_index(p->forces, c);
        for (size_t k = list->first.at[cell]; k < list->first.at[cell + 1]; k++)
            on_pair(p, c, list->partners.at[k]);
    }
}

// Two disks are listed from both sides, and each counts half. A sink gets no double counts to
// remove.
static void on_gap(const TileForces *f, const Cell *owner, const Gap *gap, void *context) {
    Pass *p = context;
    const Link *link = gap->link;
    double depth = link->range - gap->distance,
           share = f->world->rough && !p->law->adheres ? 0.5 : 1;
    if (!(depth + (within_one_outline(link) ? 0 : p->law->range) > 0) ||
        !law_suits_link(f->world, p->law, link) || (f->curvatures->sink && gap->sign < 0))
        return;
    begin_element(p, (Element){{owner, &f->world->cells.at[link->outline_cell]},
                               gap->vertex - owner->first,
                               .gap = gap,
                               .weight = gap->sign * share});
    p->elements.vertices[0][0] = gap->vertex, p->elements.vertices[1][0] = gap->start;
    p->elements.ends[0] = gap->end;
    *batch_values(&p->batch, V_CONTACT_DISTANCE) = gap->distance;
    *batch_values(&p->batch, V_CONTACT_ALONG) = gap->along;
    *batch_values(&p->batch, V_CONTACT_REACH) = link->range;
    *batch_values(&p->batch, V_CONTACT_K) = link->stiffness / share;
    *batch_values(&p->batch, V_CONTACT_PER_LENGTH) = 0; // only the bound on the stiffness reads it
    double length = vertex_length(f, owner, gap->vertex - owner->first).jet.value;
    *batch_values(&p->batch, V_LENGTH) = length, *batch_values(&p->batch, V_PER_LENGTH) = 0;
    *batch_values(&p->batch, V_CONTACT_SHARE) = 0.5 / share;
    if (f->laws->keeps_contacts) {
        int disk = gap->start - f->world->cells.at[link->outline_cell].first;
        Touched touched = {link->outline_id, f->world->rough ? disk : NO_DISK};
        recall_contact(
            &p->batch, 0,
            contact_find(f->laws->contacts.at[owner->id - 1], gap->vertex - owner->first, touched));
    }
    batch_run(&p->batch, p->law);
    if (!p->law->replaces || depth <= 0) return;
    Coordinate distance = gap_distance(f, gap);
    add_spring_curvature(f, owner, &distance, (Spring){0, link->stiffness * depth, link->stiffness},
                         -gap->sign);
}

// A visitor of walls is given only the forces, so they come first.
typedef struct {
    TileForces forces;
    Pass *pass;
} WallPass;

static void on_wall(const TileForces *f, const WallSpring *s) {
    Pass *p = ((const WallPass *)f)->pass;
    if (!law_suits_wall(f->world, p->law, s)) return;
    const Cell *c = &f->world->cells.at[s->candidate->cell];
    begin_element(p, (Element){{c, c}, s->candidate->edge, .weight = s->sign, .wall = s});
    wall_contact_describe(&p->batch, &p->elements, s);
    if (f->laws->keeps_contacts)
        recall_contact(&p->batch, 0, wall_contact_find(f->world, &f->laws->contacts, s));
    batch_run(&p->batch, p->law);
    double depth = s->range - vec_length(s->gap), k = c->material.k_contact;
    if (p->law->replaces && depth > 0) wall_spring_curvature(f, s, (Spring){0, -k * depth, -k});
}

// A sink has the plain spring for each wall.
static void on_contacts(Pass *p) {
    const TileForces *f = p->forces;
    gaps_visit(f, f->world->rough && !p->law->adheres, on_gap, p);
    WallPass walls = {*f, p};
    if (p->law->walls && !f->curvatures->sink) wall_springs_visit(&walls.forces, on_wall);
}

// A bond is added by its first end. Without a second cell, `b` reads as `a` does.
static Element bond_element(const TileForces *f, const Bond *bond) {
    const World *w = f->world;
    const Cell *a = world_cell(w, bond->ends[0].cell),
               *b = bond->ends[1].cell ? world_cell(w, bond->ends[1].cell) : a;
    Arm apart = {vec_sub(bond_end(w, bond, 1), bond_end(w, bond, 0)),
                 bond->ends[1].cell ? vertex_node(f, b, bond->ends[1].vertex) : FIXED,
                 vertex_node(f, a, bond->ends[0].vertex),
                 vec_scale(box_shift(&w->box, bond->image), -1)};
    return (Element){{a, b}, .apart = apart, .weight = 1};
}

static void on_bond(const TileForces *f, const Bond *bond, Pass *p) {
    if (!law_acts_on(p->law, bond->kind)) return;
    Element e = bond_element(f, bond);
    begin_element(p, e);
    for (int side = 0; side < 2; side++)
        p->elements.vertices[side][0] =
            e.cells[side]->first + bond->ends[bond->ends[side].cell ? side : 0].vertex;
    *batch_values(&p->batch, V_BOND_LENGTH) = vec_length(e.apart.value);
    *batch_values(&p->batch, V_BOND_REST_LENGTH) = bond->length;
    *batch_values(&p->batch, V_BOND_K) = bond->k;
    int count = f->world->states.bond_count;
    for (int k = 0; k < count; k++)
        *batch_states(&p->batch, k) =
            f->laws->bonds.states.at[(bond - f->world->bonds.at) * count + k];
    batch_run(&p->batch, p->law);
}

static void visit_bonds(const TileForces *f,
                        void (*visit)(const TileForces *, const Bond *, Pass *), Pass *p) {
    const BondIndex *index = &f->laws->bonds;
    for (int k = index->first.at[f->tile->first_cell]; k < index->first.at[f->tile->end_cell];
         k++) {
        if (index->ends.at[k] % 2 == 0) visit(f, &f->world->bonds.at[index->ends.at[k] / 2], p);
    }
}

// With no rest length it is a spring along each axis, which holds even where its ends meet.
static void add_bond(const TileForces *f, const Bond *bond, Pass *unused) {
    (void)unused;
    Element e = bond_element(f, bond);
    if (bond->length == 0) {
        Coordinate axes[2] = {coordinate_along(e.apart, (Vec){1, 0}),
                              coordinate_along(e.apart, (Vec){0, 1})};
        add_jet(f, e.cells[0], axes, 2, (Jet){.curvature = {bond->k, 0, bond->k}});
        return;
    }
    Coordinate length = coordinate_length(e.apart);
    add_curvature(f, e.cells[0], &length, 1, &(double){bond->k * (length.jet.value - bond->length)},
                  &bond->k);
}

void bond_curvature(const TileForces *f) { visit_bonds(f, add_bond, NULL); }

static void run_pass(Pass *p) {
    const TileForces *f = p->forces;
    p->watched.watcher = watch, p->watched.context = p;
    p->batch = batch_open(&p->watched, f->world, f->tile, true);
    switch (p->law->site) {
    case ON_CELL: on_cells(p); break;
    case ON_PAIR: on_pairs(p); break;
    case ON_CONTACT: on_contacts(p); break;
    case ON_BOND: visit_bonds(f, on_bond, p); break;
    default: on_outlines(p);
    }
}

void laws_curvature(const TileForces *f) {
    EACH_LAW (law, f->laws) {
        bool users = (size_t)(law - f->laws->laws.at) < f->world->laws.count;
        if (law->kind != LAW_ENERGY || (f->curvatures->sink && !users)) continue;
        const Program *program = &f->curvatures->laws.at[law - f->laws->laws.at];
        double *registers = doubles_new((size_t)program->registers * PROGRAM_BLOCK);
        if (registers) run_pass(&(Pass){f, law, program, registers, .watched = *f->laws});
        f->log->out_of_memory |= !registers;
        free(registers);
    }
}
