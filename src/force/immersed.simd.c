// The fluid's drag on each vertex, and the pressure that keeps each cell's area: see
// fluid/immersion.h. Both are found from the velocity at the end of the step, so they act last and
// never limit the step.
#include "base/geometry.h"
#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "fluid/immersion.h"
#include "force/terms.h"
#include "model/inertia.h"
#include "model/local.h"
#include "model/storage.h"

SIMD_DECLARE(void, immerse, (const TileForces *f));

// In lattice units, for a unit of force on a unit of outline: the velocity that a node lacks before
// its collision, for each unit of crowding.
static const double BEFORE_COLLISION = 0.5;
// An area goes to its rest value within so many of the fluid's steps, but at no more than this
// speed.
static const double MENDING_STEPS = 32, MENDING_SPEED = 0.01;

// Beyond an open side there is no fluid to take the reaction, so a vertex held there would dam the
// cells behind it. Its drag weakens as that of a film as thick as it is far out, up to this many
// spacings.
static const double THICKEST_FILM = 10;

// By vertex. `normal` is the slope of the area, and `held` the part of a pressure that the drag
// bears.
typedef struct {
    VecArray velocity, normal;
    double *held, *spread;
} Arrays;

typedef struct {
    Lanes swelling, yielding, twice_area, length, friction;
} Sums;

typedef struct {
    const Cell *cell;
    VecArray force, drag;
    const double *crowding, *pins;
    double inertia; // of a vertex
} Outline;

INLINE Pair load_pair(VecArray a, int i) { return (Pair){v_load(a.x + i), v_load(a.y + i)}; }
INLINE void store_pair(VecArray a, int i, Pair p) { v_store(a.x + i, p.x), v_store(a.y + i, p.y); }
INLINE Pair pair_step(Pair a, Lanes s, Pair b) {
    return (Pair){v_fma(s, b.x, a.x), v_fma(s, b.y, a.y)};
}
INLINE Pair pair_only(Mask real, Pair p) {
    return (Pair){v_select(real, p.x, v_zero()), v_select(real, p.y, v_zero())};
}

// Gravity and the outside force.
INLINE Pair load_on(const World *w, const Cell *c, int i) {
    Vec weight = vec_scale(w->gravity, c->material.mass);
    Pair load = {v_set(weight.x), v_set(weight.y)};
    return c->pushed ? pair_step(load, v_set(1), load_pair(w->push, c->first + i)) : load;
}

// Where a vertex would get to, by the end of the step, without the fluid.
INLINE Pair free_velocity(const World *w, const Outline *o, int i, Lanes gain) {
    return pair_step(load_pair(w->velocity, o->cell->first + i), gain,
                     pair_step(load_pair(o->force, i), v_set(1), load_on(w, o->cell, i)));
}

// In spacings.
INLINE Lanes film_beyond(const World *w, Pair p) {
    Bounds box = box_bounds(&w->box);
    Lanes far = v_zero();
    if (!w->box.periodic_x) far = v_max(far, v_max(v_set(box.lo.x) - p.x, p.x - v_set(box.hi.x)));
    if (!w->box.periodic_y) far = v_max(far, v_max(v_set(box.lo.y) - p.y, p.y - v_set(box.hi.y)));
    return v_min(far * v_set(1 / w->fluid->spacing), v_set(THICKEST_FILM));
}

INLINE Sums find_drag(const TileForces *f, const Outline *o, Arrays a) {
    const World *w = f->world;
    const Fluid *fluid = w->fluid;
    const Cell *c = o->cell;
    Ring ring = world_ring(w, c);
    Vec origin = ring_point(&ring, 0), prior = ring_previous(&ring, 0), apart;
    double thickening =
        fluid->gap > 0 ? f->lattice->thickening[lattice_node_near(w, ring_mean(&ring), &apart)] : 1;
    double unit = fluid_speed_unit(fluid), per_length = fluid->density * unit,
           viscosity = (viscosity_within(w, c) + viscosity_within(w, world_cell(w, c->host))) / 2,
           before_collision =
               BEFORE_COLLISION / (1 + fluid_gap_drag(fluid) * viscosity / (2 * fluid->viscosity)),
           smoothed = contrast_at(w, c).slip / (fluid_nu(fluid) * thickening);
    Pair before = {v_set(prior.x), v_set(prior.y)};
    bool open = fluid_has_side(fluid, SIDE_PRESSURE) || fluid_has_side(fluid, SIDE_VELOCITY);
    Sums sums = {v_zero(), v_zero(), v_zero(), v_zero(), v_zero()};
    for (int i = 0; i < c->n; i += LANES) {
        Mask real = ring_lanes(i, c->n);
        Pair p = {v_load(ring.x + i), v_load(ring.y + i)},
             chord = {ring_load_next(&ring, ring.x, i) - v_prev(before.x, p.x),
                      ring_load_next(&ring, ring.y, i) - v_prev(before.y, p.y)},
             normal = pair_only(real, (Pair){v_set(0.5) * chord.y, v_set(-0.5) * chord.x});
        before = p;
        Lanes length2 = v_max(pair_dot(normal, normal), v_set(1e-290)), per = v_rsqrt(length2),
              length = length2 * per, gain = v_set(c->group ? 0 : f->motion->dt / o->inertia);
        if (o->pins) gain = v_select(v_less(v_zero(), v_load(o->pins + i)), v_zero(), gain);
        // Each is the coefficient of drag, less what the vertex's own inertia yields in the step.
        Lanes most = length * v_set(per_length),
              lack = v_set(before_collision) * v_max(v_load(o->crowding + i), v_set(0.5));
        if (open) lack = v_fma(film_beyond(w, p), v_set(0.5 / fluid_nu(fluid)), lack);
        // Levers pass on more of a push where the markers are spread, and less of a pull. A lack
        // that is exact leaves a mode that alternates in time, which only that yielding damps.
        Lanes spread = v_load(a.spread + i), yields = most * gain,
              least = v_fnma(yields, v_set(fluid->dt / (4 * f->motion->dt)), lack),
              across = most / (yields + v_max(lack * spread, least)),
              along = most / (yields + v_max(lack / spread, least) + v_set(smoothed));
        Pair free = pair_only(real, free_velocity(w, o, i, gain)), u = load_pair(a.velocity, i),
             slip = pair_only(
                 real, (Pair){v_fma(u.x, v_set(unit), -free.x), v_fma(u.y, v_set(unit), -free.y)}),
             drag = pair_step((Pair){along * slip.x, along * slip.y},
                              (across - along) * pair_dot(slip, normal) * per * per, normal);
        Lanes pushing = pair_dot(normal, drag), held = across * gain;
        store_pair(o->drag, i, drag), store_pair(a.normal, i, normal);
        v_store(a.held + i, held);
        sums.swelling += v_fma(gain, pushing, pair_dot(normal, free));
        sums.yielding = v_fma(v_fnma(gain, held, gain), length2, sums.yielding);
        sums.twice_area += pair_dot(normal, (Pair){p.x - v_set(origin.x), p.y - v_set(origin.y)});
        sums.length += length, sums.friction += across;
    }
    return sums;
}

static double holding_pressure(const TileForces *f, const Cell *c, const Sums *sums) {
    const Fluid *fluid = f->world->fluid;
    double yielding = v_sum(sums->yielding);
    if (c->open || !(yielding > 1e-200)) return 0;
    double wanted = c->rest_area + (f->nests ? f->nests[cell_index(f, c)].overfill : 0),
           most = MENDING_SPEED * fluid_speed_unit(fluid) * v_sum(sums->length),
           rate = clamp((wanted - v_sum(sums->twice_area) / 2) / (MENDING_STEPS * fluid->dt), -most,
                        most);
    return (rate - v_sum(sums->swelling)) / yielding;
}

// An even pressure on a closed outline moves no fluid. So the fluid is not given that part of the
// drag, which would only make it leak, and it counts as the cell's own pressure.
INLINE Grip apply_drag(const Outline *o, Arrays a, double pressure) {
    int n = o->cell->n;
    Lanes pushing = v_zero(), size = v_zero(), hardest2 = v_zero();
    for (int i = 0; i < n; i += LANES) {
        Pair normal = load_pair(a.normal, i),
             drag = pair_step(load_pair(o->drag, i), v_set(-pressure) * v_load(a.held + i), normal);
        store_pair(
            o->force, i,
            pair_step(pair_step(load_pair(o->force, i), v_set(1), drag), v_set(pressure), normal));
        store_pair(o->drag, i, drag);
        pushing += pair_dot(normal, drag), size += pair_dot(normal, normal);
    }
    double even = o->cell->open ? 0 : v_sum(pushing) / v_sum(size);
    for (int i = 0; i < n; i += LANES) {
        Pair drag = pair_step(load_pair(o->drag, i), v_set(-even), load_pair(a.normal, i));
        store_pair(o->drag, i, drag);
        hardest2 = v_max(hardest2, pair_dot(drag, drag));
    }
    return (Grip){o->cell->group ? 0 : pressure + even, sqrt(v_most(hardest2)), 0};
}

// The step divides by the true mass. So the part of the net force that moves the rest of a vertex's
// inertia is taken off.
INLINE void carry_inertia(const World *w, const Outline *o) {
    Lanes rest = v_set(o->cell->material.mass / o->inertia - 1);
    for (int i = 0; i < o->cell->n; i += LANES) {
        Pair force = load_pair(o->force, i),
             net = pair_step(force, v_set(1), load_on(w, o->cell, i));
        store_pair(o->force, i, pair_step(force, rest, pair_only(ring_lanes(i, o->cell->n), net)));
    }
}

void SIMD_DEFINE(immerse)(const TileForces *f) {
    const World *w = f->world;
    double *scratch = f->space->ring;
    const size_t stride = RING_STRIDE;
    Arrays a = {{scratch, scratch + stride},
                {scratch + 2 * stride, scratch + 3 * stride},
                scratch + 4 * stride,
                scratch + 5 * stride};
    int crowding = world_find_quantity(w, CROWDING), pins = local_row(w, LOCAL_PIN);
    EACH_CELL (c, f) {
        Outline o = {c,
                     vecs_from(f->space->force, c->first - f->tile->first_vertex),
                     vecs_from(f->lattice->drag, c->first),
                     cell_values(w, c, crowding),
                     pins < 0 ? NULL : cell_values(w, c, pins),
                     cell_inertia(w, c)};
        outline_velocities(f->lattice, w, c, a.velocity, a.spread);
        Sums sums = find_drag(f, &o, a);
        Grip *grip = &f->lattice->grips.at[cell_index(f, c)];
        *grip = apply_drag(&o, a, holding_pressure(f, c, &sums));
        grip->friction = v_sum(sums.friction);
        if (o.inertia != c->material.mass && !c->group) carry_inertia(w, &o);
    }
}

#ifdef SIMD_ONCE
static bool is_on(const World *w, const Features *features) {
    (void)features;
    return w->fluid != NULL;
}

// A drop's vertices hold all of its mass. In place of their weights it gets the hydrostatic
// pressure of its liquid less that of the fluid, which acts across its outline.
static void float_drop(const TileForces *f, const Cell *c) {
    const World *w = f->world;
    Ring ring = world_ring(w, c);
    Vec center = ring_mean(&ring), weight = vec_scale(w->gravity, c->material.mass);
    double excess = c->material.mass * c->n / ring_area(&ring) - fluid_true_density(w->fluid);
    for (int i = 0; i < c->n; i++) {
        Vec normal =
            vec_scale(vec_perp(vec_sub(ring_end(&ring, i), ring_previous(&ring, i))), -0.5);
        double pressure = excess * vec_dot(w->gravity, vec_sub(ring_point(&ring, i), center));
        add_force(f, c, i, vec_sub(vec_scale(normal, pressure), weight));
    }
}

static void add(const TileForces *f) {
    const World *w = f->world;
    if (w->gravity.x != 0 || w->gravity.y != 0) {
        EACH_CELL (c, f) {
            if (c->material.drop && !c->host && !c->group) float_drop(f, c);
        }
    }
    if (world_is_immersed(w) && f->motion->dt > 0) SIMD_CALL(immerse)(f);
}

const Term immersed_term = {"cells in the fluid", .only_in_steps = true, .account = WORK_FLUID,
                            .is_on = is_on, .add = add};
#endif
