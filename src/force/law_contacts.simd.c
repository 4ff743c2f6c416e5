// Laws on the springs between cells. They act between disks in a rough world, where each pair is
// listed from both sides and so counts half.
#include "base/simd.h"
#include "force/laws.h"
#include "force/spring_motion.h"

// Each of the two outlines brings half of a contact's length. Disks count half already.
static void describe_lengths(const TileForces *f, const SpringBatch *s, Batch *b) {
    double *length = batch_values(b, V_LENGTH), *per_length = batch_values(b, V_PER_LENGTH),
           *share = batch_values(b, V_CONTACT_SHARE);
    for (int i = 0; i < s->count; i += LANES) {
        Pair own;
        GATHER(own, &f->space->lengths[s->candidate[i + lane]->vertex]);
        v_store(length + i, own.x), v_store(per_length + i, v_set(1) / own.x);
        v_store(share + i, v_set(s->kind == SPRINGS_OF_DISKS ? 1 : 0.5));
    }
}

INLINE Lanes per_edge2(const SpringBatch *s, int i) {
    Pair edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)};
    return v_set(1) / pair_dot(edge, edge);
}

static void describe_motion(const TileForces *f, const SpringBatch *s, Batch *b) {
    double *rate = batch_values(b, V_CONTACT_RATE), *slip = batch_values(b, V_CONTACT_SLIP);
    Strain carrying = carrying_rate(f->world);
    bool slips = f->laws->reads[V_CONTACT_SLIP];
    for (int i = 0; i < s->count; i += LANES) {
        Pair v = springs_motion(f, s, i, carrying, slips ? per_edge2(s, i) : v_zero());
        v_store(rate + i, v.x), v_store(slip + i, v.y);
    }
}

static void describe(const TileForces *f, const SpringBatch *s, Batch *b, Elements *e) {
    b->values[V_CONTACT_DISTANCE] = s->distance, b->values[V_CONTACT_ALONG] = s->along;
    b->values[V_CONTACT_REACH] = s->range, b->values[V_CONTACT_K] = s->k;
    for (int i = 0; s->kind == SPRINGS_OF_DISKS && i < s->count; i += LANES)
        v_store(batch_values(b, V_CONTACT_K) + i, v_set(2) * v_load(s->k + i));
    for (int i = 0; i < s->count; i++)
        e->cells[0][i] = s->link[i]->vertex_cell, e->cells[1][i] = s->link[i]->outline_cell;
    if (f->laws->reads[V_CONTACT_SHARE]) describe_lengths(f, s, b);
    if (laws_read_contact_velocities(f)) describe_motion(f, s, b);
    double *per_length = batch_values(b, V_CONTACT_PER_LENGTH);
    for (int i = 0; f->laws->reads[V_QUANTITY] && i < s->count; i++) {
        const Link *link = s->link[i];
        const Candidate *c = s->candidate[i];
        int other = f->world->cells.at[link->outline_cell].first - link->outline_first;
        e->vertices[0][i] =
            c->vertex - link->vertex_first + f->world->cells.at[link->vertex_cell].first;
        e->vertices[1][i] = c->start + other, e->ends[i] = c->end + other;
        per_length[i] = s->along[i] > 0 ? 1 / vec_length((Vec){s->edge_x[i], s->edge_y[i]}) : 0;
    }
}

INLINE Touched touched_by(const SpringBatch *s, int i) {
    const Link *link = s->link[i];
    return (Touched){link->outline_id, s->kind == SPRINGS_OF_DISKS
                                           ? s->candidate[i]->start - link->outline_first
                                           : NO_DISK};
}

static void recall(const TileForces *f, const SpringBatch *s, Batch *b, const double *overlap) {
    const States *states = &f->world->states;
    double *elapsed = batch_values(b, V_ELAPSED), range = f->laws->state_range;
    for (int k = 0; k < states->contact_count; k++) {
        Lanes initial = v_set(state_at(f->world, ON_CONTACT, k)->initial);
        for (int i = 0; i < s->count; i += LANES) v_store(batch_states(b, k) + i, initial);
    }
    for (int i = 0; i < s->count; i += LANES) v_store(elapsed + i, v_zero());
    for (int i = 0; i < s->count; i++) {
        const Link *link = s->link[i];
        if (!(overlap[i] + range > 0)) continue;
        const ContactState *c =
            contact_find(states->contacts.at[link->vertex_id - 1],
                         s->candidate[i]->vertex - link->vertex_first, touched_by(s, i));
        if (!c) continue;
        elapsed[i] = states->lag;
        for (int k = 0; k < states->contact_count; k++) batch_states(b, k)[i] = c->values[k];
    }
}

static void advance_states(const TileForces *f, const SpringBatch *s, Batch *b) {
    double *overlap = batch_array(b, SPARE_ARRAY), range = f->laws->state_range;
    for (int i = 0; i < s->count; i += LANES)
        v_store(overlap + i, v_load(s->range + i) - v_load(s->distance + i));
    recall(f, s, b, overlap);
    SIMD_DEFINE(batch_advance)(b, ON_CONTACT, overlap);
    for (int i = 0; s->kind != SPRINGS_COUNTED_TWICE && i < s->count; i++) {
        const Link *link = s->link[i];
        if (overlap[i] + range > 0 && tile_owns(f->tile, link->vertex_cell))
            remember_contact(f, b, i, f->laws->contacts.at[link->vertex_id - 1],
                             s->candidate[i]->vertex - link->vertex_first, touched_by(s, i),
                             overlap[i]);
    }
}

static void run_law(const TileForces *f, const SpringBatch *s, Batch *b, const CompiledLaw *law) {
    double *keep = batch_array(b, KEEP_ARRAY);
    const double *reach = b->values[V_CONTACT_REACH];
    for (int i = 0; i < s->count; i += LANES)
        v_store(keep + i, v_load(reach + i) + v_set(law->range) - v_load(s->distance + i));
    for (int i = s->count; i < padded(s->count); i++) keep[i] = 0;
    for (int i = 0; (law->tag || law->range > 0) && i < s->count; i++) {
        if (within_one_outline(s->link[i])) keep[i] = reach[i] - s->distance[i];
        if (!law_suits_link(f->world, law, s->link[i])) keep[i] = 0;
    }
    batch_run(b, law);
}

// Takes the plain spring away, and leaves its barrier.
static void replace_spring(const TileForces *f, SpringBatch *s, const Batch *b, double share) {
    const double *keep = batch_array(b, KEEP_ARRAY), *reach = b->values[V_CONTACT_REACH],
                 *ks = b->values[V_CONTACT_K];
    for (int i = 0; i < s->count; i += LANES) {
        Lanes depth = v_load(reach + i) - v_load(s->distance + i);
        Mask on = v_less(v_zero(), v_min(depth, v_load(keep + i)));
        Lanes k = v_select(on, v_set(share) * v_load(ks + i), v_zero()),
              push = v_select(on, k * depth, v_zero());
        v_store(s->load + i, v_load(s->load + i) - push);
        v_store(s->push + i, v_load(s->push + i) - push);
        v_store(s->stiffness + i, v_load(s->stiffness + i) - k);
        if (f->tally)
            v_store(s->energy + i, v_fnma(v_set(0.5) * push, depth, v_load(s->energy + i)));
    }
}

// Gives the springs the batch's slopes, each times its share. Friction feels a load's too.
static void press(SpringBatch *s, const Batch *b, const double *shares, bool loads) {
    const double *slope = batch_slot(b, slope_slot(V_CONTACT_DISTANCE, 0)),
                 *stiffness = batch_slot(b, SLOT_STIFFNESS),
                 *sideways = batch_slot(b, slope_slot(V_CONTACT_ALONG, 0));
    for (int i = 0; stiffness && i < s->count; i += LANES) {
        Lanes share = v_load(shares + i), push = v_zero();
        if (slope) push -= share * v_load(slope + i);
        v_store(s->push + i, v_load(s->push + i) + push);
        v_store(s->stiffness + i,
                v_fma(v_set(0.5) * share, v_load(stiffness + i), v_load(s->stiffness + i)));
        if (loads) v_store(s->load + i, v_max(v_load(s->load + i) + push, v_zero()));
    }
    for (int i = 0; sideways && i < s->count; i++) {
        Vec edge = {s->edge_x[i], s->edge_y[i]}, normal = {s->normal_x[i], s->normal_y[i]};
        if (s->along[i] > 0)
            s->tug[i] -= shares[i] * sideways[i] * vec_cross(normal, edge) / vec_dot(edge, edge);
    }
}

static void reach_cells(const TileForces *f, const SpringBatch *s, const Batch *b, double weight) {
    for (int i = 0; i < s->count; i++) {
        for (int side = 0; side < 2; side++) {
            if (!tile_owns(f->tile, b->elements->cells[side][i])) continue;
            const Cell *c = &f->world->cells.at[b->elements->cells[side][i]];
            if (f->laws->pulls_cells && add_cell_slopes(f, b, i, side, weight))
                add_law_stiffness(f, c, batch_result(b, SLOT_STIFFNESS, i));
            add_round_off(f, c, batch_result(b, SLOT_ROUND_OFF, i) / 2);
        }
    }
}

// A force along the surface also turns the edge, by a lever as long as the spring.
static void tug(SpringBatch *s, const Batch *b, double share) {
    const double *force = batch_slot(b, SLOT_FORCE_Y), *stiffness = batch_slot(b, SLOT_STIFFNESS);
    for (int i = 0; force && i < s->count; i += LANES) {
        Lanes distance = v_load(s->distance + i), lever2 = distance * distance * per_edge2(s, i);
        v_store(s->tug + i, v_fma(v_set(share), v_load(force + i), v_load(s->tug + i)));
        v_store(s->tug_stiffness + i,
                v_max(v_fma(v_set(2 * share) * lever2, v_load(stiffness + i), -v_load(s->k + i)),
                      v_zero()));
    }
}

static void damp(const TileForces *f, const SpringBatch *s, const Batch *b, double share) {
    const double *given = batch_slot(b, SLOT_DAMPING);
    double *damping = f->space->damping;
    bool turns = b->written[SLOT_FORCE_Y];
    for (int i = 0; given && i < s->count; i++) {
        const Candidate *c = s->candidate[i];
        double lever = turns ? s->distance[i] / vec_length((Vec){s->edge_x[i], s->edge_y[i]}) : 0,
               whole = share * given[i] * (1 + lever);
        damping[c->vertex] += whole;
        damping[c->start] += whole * (1 - s->along[i]);
        if (s->along[i] > 0) damping[c->end] += whole * s->along[i];
        if (turns) damping[s->back[i]] += whole * lever, damping[s->forth[i]] += whole * lever;
    }
}

static void apply_laws(const TileForces *f, SpringBatch *s, Batch *b) {
    double share = s->kind == SPRINGS_OF_DISKS ? 0.5 : 1,
           weight = s->kind == SPRINGS_COUNTED_TWICE ? -share : share,
           *shares = batch_array(b, SPARE_ARRAY);
    if (f->laws->keeps_contacts) advance_states(f, s, b);
    EACH_LAW (law, f->laws) {
        if (law->site != ON_CONTACT || law->adheres || !law_presses(f, law)) continue;
        run_law(f, s, b, law);
        if (law->kind != LAW_ENERGY) continue;
        if (law->replaces) replace_spring(f, s, b, share);
        for (int i = 0; f->tally && i < s->count; i++) {
            if (tile_owns(f->tile, s->link[i]->vertex_cell))
                add_law_energy(f, &f->world->cells.at[s->link[i]->vertex_cell], law,
                               weight * batch_result(b, SLOT_VALUE, i));
        }
    }
    for (int i = 0; i < s->count; i += LANES) v_store(shares + i, v_set(share));
    press(s, b, shares, true);
    tug(s, b, share);
    if (weight > 0) damp(f, s, b, share);
    const double *slopes = batch_slot(b, slope_slot(V_LENGTH, 0));
    for (int i = 0; slopes && i < s->count; i++)
        f->space->length_slopes[s->candidate[i]->vertex] += weight * slopes[i];
    if (f->tally || f->laws->pulls_cells) reach_cells(f, s, b, weight);
}

// Its energy is for each length of outline, so it is a wetting too.
static void apply_adhesion(const TileForces *f, SpringBatch *s, Batch *b, const CompiledLaw *law) {
    double *lengths = batch_array(b, SPARE_ARRAY);
    memset(b->written, 0, sizeof b->written);
    run_law(f, s, b, law);
    for (int i = 0; i < s->count; i++) {
        lengths[i] = f->space->lengths[s->candidate[i]->vertex];
        s->wetting[i] -= batch_result(b, SLOT_VALUE, i);
    }
    press(s, b, lengths, false);
}

void SIMD_DEFINE(springs_obey)(const TileForces *f, SpringBatch *s) {
    for (int i = 0; f->laws->tugs && i < s->count; i += LANES)
        v_store(s->tug + i, v_zero()), v_store(s->tug_stiffness + i, v_zero());
    Elements elements;
    Batch b = batch_for(f);
    b.count = s->count, b.elements = &elements;
    describe(f, s, &b, &elements);
    if (f->world->rough == (s->kind == SPRINGS_OF_DISKS)) apply_laws(f, s, &b);
    EACH_LAW (law, f->laws) {
        if (law->adheres && s->kind != SPRINGS_OF_DISKS) apply_adhesion(f, s, &b, law);
    }
}
