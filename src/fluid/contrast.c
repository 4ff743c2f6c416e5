#include "fluid/contrast.h"

// For contrasts of 1, 2, 4 and so on: the offset and the slip with which a straight outline gives
// the exact flow in the mean over its places between the nodes, whatever the shear on each side.
//
// Across the outline, a node's fluidity f (1 / viscosity) is the mean over its square, and the
// stress goes from one side's to the other's as H does, the running sum of the marker's weights w.
// The flow on both sides is right if the integral of H f is that of a sharp step. That sets the
// offset. The marker then lacks the integral of H (1 - H) f, and TRT's own error at a force, which
// is the sum of w^2 f (3 - 8 Lambda) / 12. Those make the slip, here times the higher viscosity.
static const Contrast BY_OCTAVE[] = {{0, 0.3078},      {0.2098, 0.4274}, {0.4147, 0.5715},
                                     {0.6099, 0.7354}, {0.7920, 0.9113}, {0.9596, 1.0890},
                                     {1.1121, 1.2585}, {1.2479, 1.4148}};
enum { OCTAVES = sizeof BY_OCTAVE / sizeof *BY_OCTAVE - 1 };

// Levers that are longer than the weights are wide amplify ripples, which a fluid over this many
// times as viscous as the lattice's own would let grow. There the offset stays at that of this
// contrast, and the slip is the one that is exact for a rigid cell.
static const double MOST_STIFF = 8;

double viscosity_within(const World *w, const Cell *c) {
    while (c && (c->open || c->material.inner_viscosity == 0)) c = world_cell(w, c->host);
    return c ? c->material.inner_viscosity : w->fluid->viscosity;
}

Contrast contrast_at(const World *w, const Cell *c) {
    double inner = viscosity_within(w, c), outer = viscosity_within(w, world_cell(w, c->host)),
           fluidity = w->fluid->viscosity / greater(inner, outer);
    if (inner == outer) return (Contrast){0, fluidity * BY_OCTAVE[0].slip};
    double ratio = greater(inner, outer) / lesser(inner, outer),
           most = fluidity < 1 / MOST_STIFF ? MOST_STIFF : 1 << OCTAVES,
           octaves = log(lesser(ratio, most)) / log(2);
    int below = (int)lesser(octaves, OCTAVES - 1);
    Contrast a = BY_OCTAVE[below], b = BY_OCTAVE[below + 1];
    double part = octaves - below, slip = a.slip + part * (b.slip - a.slip),
           offset = (inner > outer ? -1 : 1) * (a.offset + part * (b.offset - a.offset));
    slip += greater(ratio - most, 0) / (most - 1) * (slip - BY_OCTAVE[0].slip - offset);
    return (Contrast){offset, fluidity * greater(slip, 0)};
}

// From the nearest wall's skin; infinite if that is far.
static double clearance_at(const Lattice *l, const World *w, Vec p) {
    Vec apart;
    const Boundary *s = lattice_boundary(l, lattice_node_near(w, p, &apart));
    if (!s || !isfinite(s->clearance)) return INFINITY;
    return greater(s->clearance - vec_dot(s->to_wall, apart) / vec_length(s->to_wall), 0);
}

static Vec chord_at(const Ring *ring, int i, int reach) {
    return vec_sub(ring_point(ring, ring_ahead(i, reach, ring->n)),
                   ring_point(ring, ring_ahead(i, ring->n - reach, ring->n)));
}

// A marker goes at most halfway to a wall, or to the middle of a narrow cell.
Ring offset_ring(const Lattice *l, const World *w, const Cell *c, Offsets *room) {
    Ring ring = world_ring(w, c), moved = {room->x, room->y, .n = c->n};
    double offset = contrast_at(w, c).offset * w->fluid->spacing;
    if (!(room->used = offset != 0)) return ring;
    offset = greater(offset, -c->rest_area / (cell_mean_edge(c) * c->n));
    int reach = room->reach =
        (int)clamp(round(w->fluid->spacing / cell_mean_edge(c)), 1, (c->n + 5) / 8.0);
    for (int i = 0; i < c->n; i++) {
        Vec p = ring_point(&ring, i), chord = chord_at(&ring, i, reach);
        double own = offset > 0 ? lesser(offset, clearance_at(l, w, p) / 2) : offset;
        p = vec_step(p, -own / sqrt(greater(vec_dot(chord, chord), 1e-290)), vec_perp(chord));
        room->x[i] = p.x, room->y[i] = p.y;
    }
    for (int i = c->n; i < padded(c->n); i++) room->x[i] = room->y[i] = 0;
    // As complex numbers, a lever is the offset over the conjugate of the markers' chord. At a
    // sharp corner that chord may vanish.
    for (int i = 0; i < c->n; i++) {
        Vec chord = chord_at(&moved, i, reach), own = chord_at(&ring, i, reach);
        double length2 = greater(vec_dot(chord, chord), vec_dot(own, own) / 8 + 1e-290);
        room->spread[i] = clamp(length2 / (vec_dot(own, own) + 1e-290), 0.25, 4);
        room->levers[i] = vec_turn(vec_sub(ring_point(&moved, i), ring_point(&ring, i)),
                                   vec_scale(chord, 1 / length2));
    }
    return moved;
}

// The lever times the conjugate. This map is its own transpose.
static Vec levered(Vec lever, Vec v) { return vec_turn(lever, (Vec){v.x, -v.y}); }

void offsets_carry_velocities(const Offsets *o, const Ring *ring, VecArray velocities) {
    Vec carried[MAX_VERTICES];
    Ring markers = {velocities.x, velocities.y, .n = ring->n};
    for (int i = 0; i < ring->n; i++)
        carried[i] = levered(o->levers[i], chord_at(&markers, i, o->reach));
    for (int i = 0; i < ring->n; i++)
        vecs_set(velocities, i, vec_add(vecs_get(velocities, i), carried[i]));
}

void offsets_carry_forces(const Offsets *o, const Ring *ring, VecArray forces, VecArray out) {
    for (int i = 0; i < ring->n; i++) {
        int prior = ring_ahead(i, ring->n - o->reach, ring->n),
            next = ring_ahead(i, o->reach, ring->n);
        Vec couple = vec_sub(levered(o->levers[prior], vecs_get(forces, prior)),
                             levered(o->levers[next], vecs_get(forces, next)));
        vecs_set(out, i, vec_add(vecs_get(forces, i), couple));
    }
}
