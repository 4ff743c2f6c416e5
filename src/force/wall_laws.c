#include "force/wall_laws.h"

static const Cell *cell_of(const World *w, const WallSpring *s) {
    return &w->cells.at[s->candidate->cell];
}

static bool reads_vertices(const CompiledLaw *law) {
    for (size_t k = 0; k < law->inputs.count; k++) {
        if (law->inputs.at[k].what == V_QUANTITY) return true;
    }
    return false;
}

static bool is_guard(const World *w, const WallSpring *s) {
    return !s->of_vertex && !s->chord && cell_of(w, s)->material.drop;
}

bool law_suits_wall(const World *w, const CompiledLaw *law, const WallSpring *s) {
    if (!law->walls || !law_acts_on(law, cell_of(w, s)->kind) ||
        !(vec_length(s->gap) < s->range + law->range))
        return false;
    return s->of_vertex || (!is_guard(w, s) && law->range == 0 && !reads_vertices(law));
}

static int nearer_end(const World *w, const WallSpring *s) {
    int edge = s->candidate->edge;
    return wall_spring_place(s) > 0.5 ? cell_next(cell_of(w, s), edge) : edge;
}

// The walls of a group are one body. A corner's states are kept with the nearer end of its edge,
// apart from that vertex's own.
static Touched touched_by(const World *w, const WallSpring *s, bool of_vertex) {
    const Wall *wall = &w->walls.at[s->candidate->wall];
    return (Touched){wall->group ? -wall->group : -wall->body.id,
                     2 * (wall->group != 0) + !of_vertex};
}

// Terms that cancel leave states too, so within an edge those of the deeper contact count. A corner
// that has none takes the vertex's own.
const ContactState *wall_contact_find(const World *w, const ContactLists *lists,
                                      const WallSpring *s) {
    const Cell *cell = cell_of(w, s);
    const ContactList *list = lists->at[cell->id - 1];
    int edge = s->candidate->edge, vertex = nearer_end(w, s);
    Touched touched = touched_by(w, s, s->of_vertex);
    const ContactState *c = contact_find(list, vertex, touched);
    if (wall_spring_place(s) > 0 && wall_spring_place(s) < 1) {
        const ContactState *other =
            contact_find(list, vertex == edge ? cell_next(cell, edge) : edge, touched);
        if (other && (!c || other->overlap > c->overlap)) c = other;
    }
    return c ? c : contact_find(list, vertex, touched_by(w, s, true));
}

// A corner stands for half an edge, as it would if it were a cell's.
int wall_contact_describe(Batch *b, Elements *elements, const WallSpring *s) {
    const Cell *c = cell_of(b->world, s);
    Ring ring = world_ring(b->world, c);
    int vertex = nearer_end(b->world, s);
    Vec p = ring_point(&ring, vertex);
    double length = s->of_vertex ? (vec_distance(ring_previous(&ring, vertex), p) +
                                    vec_distance(p, ring_end(&ring, vertex))) /
                                       2
                                 : cell_mean_edge(c);
    b->count = 1, b->elements = elements;
    elements->cells[0][0] = elements->cells[1][0] = s->candidate->cell;
    elements->vertices[0][0] = elements->vertices[1][0] = elements->ends[0] = c->first + vertex;
    *batch_values(b, V_CONTACT_DISTANCE) = vec_length(s->gap);
    *batch_values(b, V_CONTACT_REACH) = s->range;
    *batch_values(b, V_CONTACT_K) = c->material.k_contact;
    *batch_values(b, V_CONTACT_ALONG) = *batch_values(b, V_CONTACT_PER_LENGTH) = 0;
    *batch_values(b, V_LENGTH) = length, *batch_values(b, V_PER_LENGTH) = 1 / length;
    *batch_values(b, V_CONTACT_SHARE) = s->of_vertex ? 1 : 0.5;
    return vertex;
}

static void advance_states(const TileForces *f, const WallSpring *s, Batch *b, int vertex) {
    const World *w = f->world;
    double overlap[MAX_LANES] = {s->range - vec_length(s->gap)};
    recall_contact(b, 0, wall_contact_find(w, &w->states.contacts, s));
    SIMD_CALL(batch_advance)(b, ON_CONTACT, overlap);
    if (s->sign > 0 && *overlap + f->laws->state_range > 0)
        remember_contact(f, b, 0, f->laws->contacts.at[cell_of(w, s)->id - 1], vertex,
                         touched_by(w, s, s->of_vertex), *overlap);
}

// Returns its energy, if that is wanted.
static double run_law(const Encounter *e, const WallSpring *s, Batch *b, const CompiledLaw *law,
                      Spring *spring) {
    double *keep = batch_array(b, KEEP_ARRAY), depth = s->range - vec_length(s->gap);
    for (int lane = 0; lane < MAX_LANES; lane++) keep[lane] = lane == 0;
    batch_run(b, law);
    if (law->kind != LAW_ENERGY) return 0;
    double energy = b->tally ? batch_result(b, SLOT_VALUE, 0) : 0;
    add_law_energy(e->forces, e->cell, law, s->sign * energy);
    if (!law->replaces || depth <= 0) return energy;
    spring->energy -= e->stiffness / 2 * depth * depth;
    spring->force -= e->stiffness * depth, spring->stiffness -= e->stiffness;
    return energy;
}

WallTug wall_laws_act(const Encounter *e, const WallSpring *s, Vec velocity, Spring *spring) {
    const TileForces *f = e->forces;
    if (is_guard(f->world, s)) return (WallTug){0};
    Elements elements;
    Batch b = batch_for(f);
    b.tally |= e->growth != 0;
    double energy = 0;
    int vertex = wall_contact_describe(&b, &elements, s);
    *batch_values(&b, V_CONTACT_RATE) = velocity.x, *batch_values(&b, V_CONTACT_SLIP) = velocity.y;
    if (f->laws->keeps_contacts) advance_states(f, s, &b, vertex);
    EACH_LAW (law, f->laws) {
        if (law_presses(f, law) && law_suits_wall(f->world, law, s))
            energy += run_law(e, s, &b, law, spring);
    }
    double stiffness = batch_result(&b, SLOT_STIFFNESS, 0),
           damping = s->sign > 0 ? batch_result(&b, SLOT_DAMPING, 0) : 0;
    spring->force -= batch_result(&b, slope_slot(V_CONTACT_DISTANCE, 0), 0);
    spring->stiffness += stiffness / 2;
    if (s->of_vertex && f->laws->pulls_lengths)
        f->space->length_slopes[e->index_a] +=
            s->sign * batch_result(&b, slope_slot(V_LENGTH, 0), 0);
    if (add_cell_slopes(f, &b, 0, 0, s->sign)) add_law_stiffness(f, e->cell, stiffness);
    add_cell_slopes(f, &b, 0, 1, s->sign);
    add_round_off(f, e->cell, batch_result(&b, SLOT_ROUND_OFF, 0));
    if (damping > 0) f->space->damping[e->cell->first + vertex - f->tile->first_vertex] += damping;
    return (WallTug){batch_result(&b, SLOT_FORCE_Y, 0), damping, e->growth != 0 ? energy : 0};
}
