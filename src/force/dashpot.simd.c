// dashpot_law.h between cells. The term itself only prepares: it finds the vertices' velocities,
// which contacts and walls then use, and bounds the step.
#include "base/shuffle.h"
#include "force/dashpot_law.h"
#include "force/laws.h"
#include "force/spring_motion.h"
#include "force/terms.h"
#include "model/inertia.h"

SIMD_DECLARE(void, dashpots_prepare, (const TileForces *f));

// Each spring's coefficients, along its normal and across it.
typedef struct {
    _Alignas(64) double damping[SPRING_ROOM], drag[SPRING_ROOM];
    double per_length2[SPRING_ROOM]; // of its edge
} Dashpots;

// Both outlines bring dashpots, one for each vertex. With the length l of the vertex and e of the
// edge or corner that it meets, each stands for l e / (l + e). They sum to the length of the
// contact, and none is too strong for the finer outline.
static void weigh(const TileForces *f, const SpringBatch *s, Dashpots *d) {
    for (int i = 0; i < s->count; i += LANES) {
        Pair edge = {v_load(s->edge_x + i), v_load(s->edge_y + i)}, law, length, corner;
        GATHER(law, &s->link[i + lane]->damping);
        GATHER(length, &f->space->lengths[s->candidate[i + lane]->vertex]);
        Lanes pressing = v_load(s->load + i);
        // A user's law may push without touching, or pull while they touch.
        if (f->laws) pressing = v_load(s->range + i) - v_load(s->distance + i);
        GATHER(corner, &f->space->lengths[s->candidate[i + lane]->start]);
        Lanes per_length = v_rsqrt(pair_dot(edge, edge)),
              per_met =
                  v_select(v_less(v_zero(), v_load(s->along + i)), per_length, v_set(1) / corner.x),
              weight = v_select(v_less(v_zero(), pressing),
                                length.x / v_fma(length.x, per_met, v_set(1)), v_zero());
        v_store(d->damping + i, weight * law.x);
        v_store(d->drag + i, weight * law.y);
        v_store(d->per_length2 + i, per_length * per_length);
    }
}

static void resist(const TileForces *f, SpringBatch *s, const Dashpots *d) {
    Strain rate = carrying_rate(f->world);
    for (int i = 0; i < s->count; i += LANES) {
        Pair v = springs_motion(f, s, i, rate, v_load(d->per_length2 + i));
        v_store(s->push + i, v_fnma(v_load(d->damping + i), v.x, v_load(s->push + i)));
        v_store(s->slide + i, v_fnma(v_load(d->drag + i), v.y, v_load(s->slide + i)));
    }
}

static void shake(const TileForces *f, SpringBatch *s, const Dashpots *d, double heat) {
    for (int i = 0; i < s->count; i++) {
        if (d->damping[i] + d->drag[i] == 0) continue;
        const Link *link = s->link[i];
        Random random =
            dashpot_noise(f->world, &f->world->cells.at[link->vertex_cell],
                          s->candidate[i]->vertex - link->vertex_first, link->outline_id,
                          s->candidate[i]->start - link->outline_first, link->image);
        s->push[i] += sqrt(heat * d->damping[i]) * random_normal(&random);
        s->slide[i] += sqrt(heat * d->drag[i]) * random_normal(&random);
    }
}

void SIMD_DEFINE(springs_damp)(const TileForces *f, SpringBatch *s, bool sliding) {
    if (s->count == 0) return;
    for (int i = 0; !sliding && i < s->count; i += LANES) {
        v_store(s->slide + i, v_zero());
        v_store(s->lever_stiffness + i, v_zero());
    }
    if (s->kind != (f->world->rough ? SPRINGS_OF_DISKS : SPRINGS_OF_OUTLINES)) return;
    Dashpots dashpots;
    weigh(f, s, &dashpots);
    resist(f, s, &dashpots);
    if (dashpot_heat(f) > 0) shake(f, s, &dashpots, dashpot_heat(f));
}

// With the flow of the box.
static void find_velocities(const World *w, const Cell *c, Vec *out) {
    Ring ring = world_ring(w, c);
    CellFlow own = cell_flow(w, c);
    Strain shear = own.shear;
    Vec base = material_slides(&c->material) ? vec_add(own.base, cell_drift(w, c)) : own.base;
    const double *vx = w->velocity.x + c->first, *vy = w->velocity.y + c->first;
    for (int i = 0; i < c->n; i += LANES) {
        Lanes x = v_load(ring.x + i), y = v_load(ring.y + i);
        Pair flow = {v_fma(v_set(shear.xx), x, v_fma(v_set(shear.xy), y, v_set(base.x))),
                     v_fma(v_set(shear.yy), y, v_set(base.y))};
        v_store_pair(&out[i].x, v_zip(v_load(vx + i) + flow.x, v_load(vy + i) + flow.y));
    }
}

// Bounds a row sum of the coefficients that any vertex of the cell may have. Sliding also turns the
// edges, by a lever as long as the range.
static double most_coefficient(const Cell *c) {
    const Material *m = &c->material;
    Lanes longest = v_zero();
    for (int i = 0; i < c->n; i += LANES) longest = v_max(longest, v_load(c->shape->length + i));
    double lever = m->thickness / (c->scale * c->shape->shortest_edge);
    return 4 * c->scale * v_most(longest) *
           greater(m->contact_damping, m->contact_drag * (1 + lever * lever));
}

// With a rate of damping g and a frequency w, a step is stable below 2 / W, where W² = w² + g W.
static void bound_step(const TileForces *f, const Cell *c) {
    const Material *m = &c->material;
    double coefficient = most_coefficient(c), half = coefficient / 2,
           mass = cell_inertia(f->world, c),
           stiffness = f->limits[cell_index(f, c)].shape_stiffness + 4 * m->k_contact;
    add_stiffness(f, c, coefficient * (half + sqrt(half * half + stiffness * mass)) / mass);
    for (int i = 0; c->group && i < c->n; i++)
        f->space->stiffness[c->first - f->tile->first_vertex + i] +=
            dashpot_stiffness(f, coefficient / 2);
}

void SIMD_DEFINE(dashpots_prepare)(const TileForces *f) {
    const World *w = f->world;
    const Tile *t = f->tile;
    EACH_CELL (c, f) {
        find_velocities(w, c, f->space->velocities + (c->first - t->first_vertex));
        if (f->dashpots) bound_step(f, c);
    }
    for (size_t k = 0; k < t->guests.count; k++)
        find_velocities(w, &w->cells.at[t->guests.at[k].cell],
                        f->space->velocities + t->guests.at[k].first);
}

#ifdef SIMD_ONCE
static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->dashpots || features->contact_laws;
}

static void add(const TileForces *f) {
    if (f->dashpots || laws_read_contact_velocities(f)) SIMD_CALL(dashpots_prepare)(f);
}

const Term dashpot_term = {"velocities at contacts", .is_on = is_on, .add = add,
                           .curvature = no_curvature};
#endif
