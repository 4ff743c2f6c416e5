// Bonds, and the laws on them. Each end is worked out by the tile that owns it.
#include "force/dashpot_law.h"
#include "force/laws.h"
#include "force/terms.h"

typedef struct {
    Batch batch;
    Elements elements;
    const int *ends;          // as in BondIndex
    Vec apart[PROGRAM_BLOCK]; // from the first end to the second
} Bonds;

static const Bond *bond_at(const Bonds *s, int i) {
    return &s->batch.world->bonds.at[s->ends[i] / 2];
}

// Without a second cell, `b` reads as `a` does.
static void measure(Bonds *s, int i) {
    const World *w = s->batch.world;
    const Bond *bond = bond_at(s, i);
    for (int side = 0; side < 2; side++) {
        BondEnd end = bond->ends[bond->ends[side].cell ? side : 0];
        int cell = s->elements.cells[side][i] = w->slots.at[end.cell - 1];
        s->elements.vertices[side][i] = w->cells.at[cell].first + end.vertex;
    }
    s->apart[i] = vec_sub(bond_end(w, bond, 1), vecs_get(w->position, s->elements.vertices[0][i]));
    batch_values(&s->batch, V_BOND_LENGTH)[i] = vec_length(s->apart[i]);
    batch_values(&s->batch, V_BOND_REST_LENGTH)[i] = bond->length;
    batch_values(&s->batch, V_BOND_K)[i] = bond->k;
}

static void run_law(const TileForces *f, Bonds *s, const CompiledLaw *law) {
    Batch *b = &s->batch;
    double *keep = batch_array(b, KEEP_ARRAY);
    for (int i = 0; i < padded(b->count); i++)
        keep[i] = i < b->count && law_acts_on(law, bond_at(s, i)->kind);
    batch_run(b, law);
    for (int i = 0; f->tally && law->kind == LAW_ENERGY && i < b->count; i++) {
        if (s->ends[i] % 2 == 0)
            add_law_energy(f, &f->world->cells.at[s->elements.cells[0][i]], law,
                           batch_result(b, SLOT_VALUE, i));
    }
}

static Vec velocity_of(const World *w, const Bonds *s, int i, int side) {
    int vertex = s->elements.vertices[side][i];
    CellFlow flow = cell_flow(w, &w->cells.at[s->elements.cells[side][i]]);
    return vec_add(vecs_get(w->velocity, vertex),
                   vec_add(flow.base, strain_shift(flow.shear, vecs_get(w->position, vertex))));
}

// An end on a wall that changes its shape goes as the nearest point of that does.
static Vec morph_velocity(const Wall *wall, const Bond *bond) {
    if (!wall->path.moving) return (Vec){0, 0};
    return wall_morph_velocity(wall, path_nearest_piece(&wall->path, bond->point), bond->point);
}

// How fast the second end leaves the first, with the flow of the box.
static Vec parting_velocity(const World *w, const Bonds *s, int i) {
    const Bond *bond = bond_at(s, i);
    Vec other = bond->ends[1].cell ? velocity_of(w, s, i, 1) : (Vec){0, 0};
    if (bond->wall) {
        const Wall *wall = world_wall(w, bond->wall);
        Vec arm = vec_sub(frame_out(wall->frame, bond->point), body_pivot(&wall->body));
        other = vec_add(velocity_at(wall->body.velocity, arm), morph_velocity(wall, bond));
    }
    other = vec_add(other, strain_shift(carrying_rate(w), box_shift(&w->box, bond->image)));
    return vec_sub(other, velocity_of(w, s, i, 0));
}

// Both ends draw the same number, by the bond's id. No cell or wall has the id 0.
static double noise(const TileForces *f, const Bond *bond) {
    if (dashpot_heat(f) == 0) return 0;
    const World *w = f->world;
    Random random =
        dashpot_noise(w, world_cell(w, bond->ends[0].cell), 0, 0, bond->id, (Image){0, 0});
    return sqrt(dashpot_heat(f) * bond->damping) * random_normal(&random);
}

static void pull_wall(const TileForces *f, const Bond *bond, Vec force, double stiffness) {
    const Wall *wall = world_wall(f->world, bond->wall);
    Vec arm = vec_sub(frame_out(wall->frame, bond->point), body_pivot(&wall->body));
    Reaction reaction = {(int)(wall - f->world->walls.at), response_to(arm, force, stiffness)};
    reaction.response.power = vec_dot(force, morph_velocity(wall, bond));
    if (!ARRAY_PUSH(f->log->reactions, reaction)) f->log->out_of_memory = true;
}

// What is counted once for a bond, by its first end.
static void record(const TileForces *f, const Bonds *s, int i, double tension) {
    const Bond *bond = bond_at(s, i);
    const Cell *c = &f->world->cells.at[s->elements.cells[0][i]];
    double stretch = s->batch.values[V_BOND_LENGTH][i] - bond->length;
    f->laws->bonds.tensions.at[s->ends[i] / 2] = tension;
    if (tension > bond->breaks_at && !ARRAY_PUSH(s->batch.log->broken, s->ends[i] / 2))
        f->log->out_of_memory = true;
    add_energy(f, c, 0, bond->k / 2 * stretch * stretch);
    add_round_off(f, c, batch_result(&s->batch, SLOT_ROUND_OFF, i));
}

static void apply(const TileForces *f, const Bonds *s, int i) {
    const Batch *b = &s->batch;
    const Bond *bond = bond_at(s, i);
    if (bond->removed) return; // see remeasure.h
    int side = s->ends[i] % 2;
    const Cell *c = &f->world->cells.at[s->elements.cells[side][i]];
    double length = b->values[V_BOND_LENGTH][i], per_length = length > 0 ? 1 / length : 0;
    double tension =
               bond->k * (length - bond->length) + batch_result(b, slope_slot(V_BOND_LENGTH, 0), i),
           of_laws = batch_result(b, SLOT_STIFFNESS, i), pull = tension,
           stiffness = greater(2 * bond->k + of_laws, 2 * fabs(tension) * per_length);
    Vec along = vec_scale(s->apart[i], per_length);
    double damping = batch_result(b, SLOT_DAMPING, i);
    if (bond->damping > 0 && f->bond_damping) {
        pull += bond->damping * vec_dot(along, parting_velocity(f->world, s, i)) + noise(f, bond);
        damping += 2 * bond->damping;
    }
    int local = s->elements.vertices[side][i] - f->tile->first_vertex;
    if (damping > 0) f->space->damping[local] += damping;
    Vec force = vec_scale(along, side ? -pull : pull);
    workspace_add(f->space, local, 1, force, stiffness);
    law_cell(f, c)->stiffness += stiffness;
    if (add_cell_slopes(f, b, i, side, 1)) add_law_stiffness(f, c, of_laws);
    if (!bond->ends[1].cell) add_cell_slopes(f, b, i, 1, 1);
    if (bond->wall)
        pull_wall(f, bond, vec_scale(force, -1),
                  stiffness + dashpot_stiffness(f, batch_result(b, SLOT_DAMPING, i)));
    add_virial(f, c, s->apart[i], vec_scale(along, bond->ends[1].cell ? -pull / 2 : -pull));
    if (side == 0) add_image_force(f, c, box_shift(&f->world->box, bond->image), force);
    if (side == 0) record(f, s, i, tension);
}

static void measure_rates(Bonds *s) {
    double *rate = batch_values(&s->batch, V_BOND_RATE);
    for (int i = 0; i < s->batch.count; i++) {
        double length = s->batch.values[V_BOND_LENGTH][i];
        rate[i] =
            length > 0 ? vec_dot(s->apart[i], parting_velocity(s->batch.world, s, i)) / length : 0;
    }
}

// Both ends find the same states, and the first keeps them.
static void advance_states(const TileForces *f, Bonds *s) {
    Batch *b = &s->batch;
    const States *states = &f->world->states;
    size_t count = (size_t)states->bond_count;
    for (int i = 0; i < b->count; i++) {
        batch_values(b, V_ELAPSED)[i] = states->lag;
        for (size_t k = 0; k < count; k++)
            batch_states(b, (int)k)[i] = states->bonds[k].at[bond_at(s, i)->id - 1];
    }
    SIMD_CALL(batch_advance)(b, ON_BOND, NULL);
    for (int i = 0; i < b->count; i++) {
        for (size_t k = 0; s->ends[i] % 2 == 0 && k < count; k++)
            f->laws->bonds.states.at[(size_t)s->ends[i] / 2 * count + k] =
                batch_states(b, (int)k)[i];
    }
}

static void add(const TileForces *f) {
    const BondIndex *index = &f->laws->bonds;
    int first = index->first.at[f->tile->first_cell], end = index->first.at[f->tile->end_cell];
    Bonds s;
    s.batch = batch_for(f), s.batch.elements = &s.elements;
    for (; first < end; first += PROGRAM_BLOCK) {
        s.ends = index->ends.at + first;
        batch_reset(&s.batch, (int)lesser(end - first, PROGRAM_BLOCK));
        for (int i = 0; i < s.batch.count; i++) measure(&s, i);
        if (f->laws->reads[V_BOND_RATE]) measure_rates(&s);
        if (f->world->states.bond_count > 0) advance_states(f, &s);
        EACH_LAW (law, f->laws) {
            if (law->site == ON_BOND && law_presses(f, law)) run_law(f, &s, law);
        }
        for (int i = 0; i < s.batch.count; i++) apply(f, &s, i);
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->bonds.count > 0;
}

const Term bond_term = {"bonds",
                        {{"bond", ENERGY_OF_SPRINGS}},
                        .is_on = is_on,
                        .add = add,
                        .curvature = bond_curvature};
