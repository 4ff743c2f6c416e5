#include "force/spacing.h"

#include "force/terms.h"

static const double FLOWS = -1; // in place of a ratio

bool spacing_begin(Sliding *s, const World *w, bool all) {
    if (!ARRAY_RESERVE(s->spacing, w->stored)) return false;
    s->spacing.count = (size_t)w->stored;
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        Ring ring = world_ring(w, c);
        bool kept = material_flows(&c->material) && (all || !c->material.uneven);
        for (int i = 0; i < c->n; i++)
            s->spacing.at[c->first + i] =
                !kept ? FLOWS
                : s->marks.at[c->first + i] & CONTACT_ENDS
                    ? 0
                    : vec_length(ring_edge(&ring, i)) /
                          vec_length(ring_edge(&ring, ring_before(i, c->n)));
    }
    return true;
}

bool spacing_is_outdated(const Sliding *s, const World *w) {
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        for (int i = c->first; i < c->first + c->n; i++) {
            if (s->spacing.at[i] > 0 && s->marks.at[i] & CONTACT_ENDS) return true;
        }
    }
    return false;
}

SpacingSpring spacing_spring(const Sliding *s, const World *w, const Cell *c, int vertex) {
    double ratio = s->spacing.count > 0 ? s->spacing.at[c->first + vertex] : 0;
    if (!(ratio > 0)) return (SpacingSpring){0};
    Ring ring = world_ring(w, c);
    Vec before = ring_edge(&ring, ring_before(vertex, c->n)), after = ring_edge(&ring, vertex);
    double first = ratio / (1 + ratio), second = 1 / (1 + ratio);
    Vec back = vec_scale(before, first / vec_length(before)),
        forth = vec_scale(after, second / vec_length(after));
    return (SpacingSpring){4 * material_tension(&c->material) / cell_mean_edge(c),
                           second * vec_length(after) - first * vec_length(before),
                           {back, vec_scale(vec_add(back, forth), -1), forth}};
}

static void add(const TileForces *f) {
    if (f->sliding->spacing.count == 0) return;
    EACH_CELL (c, f) {
        double stiffness = 0;
        for (int i = 0; i < c->n; i++) {
            SpacingSpring s = spacing_spring(f->sliding, f->world, c, i);
            int ends[3] = {ring_before(i, c->n), i, ring_after(i, c->n)};
            for (int k = 0; k < 3; k++)
                add_force(f, c, ends[k], vec_scale(s.slopes[k], -s.stiffness * s.stretch));
            add_energy(f, c, 0, s.stiffness / 2 * s.stretch * s.stretch);
            stiffness = greater(stiffness, 4 * s.stiffness);
        }
        add_stiffness(f, c, stiffness);
    }
}

static bool is_on(const World *w, const Features *features) {
    (void)w;
    return features->sliding;
}

const Term spacing_term = {"spacing",
                           {{"edge", ENERGY_OF_SPRINGS}},
                           .is_on = is_on,
                           .add = add,
                           .curvature = no_curvature};
