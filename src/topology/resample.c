#include "topology/resample.h"

#include "base/geometry.h"
#include "model/cell.h"
#include "topology/anchors.h"
#include "topology/rest.h"
#include "topology/succession.h"

enum { FEWEST_REMESHED = 8 };     // vertices that remeshing leaves, unless there were fewer
static const double BETTER = 0.9; // a misfit that cannot be mended must fall to this part

// The factor by which the worst edge is outside the range; at most 1 if none is.
static double misfit(const Ring *ring, const Habits *h) {
    double least2 = INFINITY, most2 = 0;
    for (int i = 0; i < ring_edge_count(ring); i++) {
        Vec edge = ring_edge(ring, i);
        least2 = lesser(least2, vec_dot(edge, edge)), most2 = greater(most2, vec_dot(edge, edge));
    }
    return greater(sqrt(most2) / h->longest, h->shortest / sqrt(least2));
}

int remeshed_vertices(const Ring *ring, const World *w, const Cell *like, int least) {
    const Habits *h = &like->material.habits;
    Ring old = world_ring(w, like);
    double edge = h->longest > 0 ? sqrt(h->shortest * h->longest)
                                 : ring_perimeter(&old) / cell_edge_count(like);
    return (int)clamp(round(ring_perimeter(ring) / edge) + ring->open,
                      greater(least, lesser(FEWEST_REMESHED, like->n)), MAX_VERTICES);
}

bool draft_even_out(Draft *to, const Draft *from, const World *w, const Cell *like) {
    double places[MAX_VERTICES];
    Ring ring = draft_ring(from);
    int least = draft_least_vertices(from), n = remeshed_vertices(&ring, w, like, least);
    if (least > n) return false;
    draft_choose_places(from, NULL, n, places);
    draft_follow(to, from, places, n);
    return true;
}

// A solid's vertices are even along its rest shape, so that one k_edge suits all of its edges.
static void follow(Draft *now, const Draft *was, const Cell *c, int n, double *places) {
    draft_choose_places(was, c->material.drop ? NULL : c->shape->length, n, places);
    draft_follow(now, was, places, n);
}

Outcome cell_take_outline(const Surgery *s, int id, const Draft *was, const double *places,
                          const Draft *now) {
    World *w = s->world;
    if (!surgery_reserve(s, 1, now->n)) return FAILED;
    Cell *c = world_cell(w, id), *made;
    Ring ring = draft_ring(now);
    Outcome outcome = surgery_has_room(s, &ring, c, NULL);
    if (outcome == FAILED) return FAILED;
    if (outcome == REFUSED || !outline_holds_contents(w, &ring, c, (Vec){0, 0}))
        return REFUSE(
            s,
            "cell %d has no room for an outline of %d vertices, which would come too near "
            "to another or to itself; choose a number nearer to its %d",
            id, now->n, c->n);
    Heir heir = {*c, now, 1, true};
    heir.cell.material.mass *= (double)c->n / now->n;
    if (!rest_follow(&heir.cell, w, c, was, places, now)) return surgery_lacks_memory(s);
    outcome = !material_check(&heir.cell.material, s->err) ||
                      !cell_check_fits(&w->box, &heir.cell, ring_bounds(&ring), s->err)
                  ? REFUSED
              : anchors_follow(s, c, now, &heir.cell.history) ? DONE
                                                              : FAILED;
    if (outcome == DONE)
        succeed(s, &c, 1, &heir, 1, &made);
    else
        shape_release(heir.cell.shape);
    return outcome;
}

Outcome cell_resample(const Surgery *s, int id, int n) {
    const Cell *c = world_cell(s->world, id);
    double places[MAX_VERTICES];
    Draft was, now;
    if (!draft_of_cell(&was, s, c, 0, (Vec){0, 0})) return FAILED;
    if (n < draft_least_vertices(&was))
        return REFUSE(s, "cell %d needs at least %d vertices, to keep its corners, pins and bonds",
                      id, draft_least_vertices(&was));
    follow(&now, &was, c, n, places);
    return cell_take_outline(s, id, &was, places, &now);
}

bool cell_wants_remeshing(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    return c->material.habits.longest > 0 && !c->group && !material_slides(&c->material) &&
           misfit(&ring, &c->material.habits) > 1;
}

Outcome cell_remesh(const Surgery *s, int id) {
    const Cell *c = world_cell(s->world, id);
    const Habits *h = &c->material.habits;
    double places[MAX_VERTICES];
    Draft was, now;
    if (!draft_of_cell(&was, s, c, 0, (Vec){0, 0})) return FAILED;
    Ring old = draft_ring(&was);
    int wanted = remeshed_vertices(&old, s->world, c, draft_least_vertices(&was));
    // Where there is no room for a large change, there may be for half of it.
    for (int n = wanted;; n = c->n + (n - c->n) / 2) {
        follow(&now, &was, c, n, places);
        Ring ring = draft_ring(&now);
        if (misfit(&ring, h) > greater(1, BETTER * misfit(&old, h))) return REFUSED;
        Outcome outcome = cell_take_outline(s, id, &was, places, &now);
        c = world_cell(s->world, id), h = &c->material.habits;
        if (outcome != REFUSED || n == c->n) return outcome;
    }
}
