#include "model/nesting.h"

static const double LEAST_FILLED = 1e-3; // of a host, by its own fluid

int cell_depth(const World *w, const Cell *c) {
    int depth = 0;
    for (; c && c->host && depth <= MAX_NESTING; depth++) c = world_cell(w, c->host);
    return depth;
}

const Cell *cell_outermost(const World *w, const Cell *c) {
    while (c->host) c = world_cell(w, c->host);
    return c;
}

bool cell_holds(const World *w, const Cell *outer, const Cell *inner) {
    while (inner->host && inner->host != outer->id) inner = world_cell(w, inner->host);
    return inner->host != 0;
}

// Where the list names the cell, or would.
static int *place_in_list(const World *w, Cell *host, int id) {
    int *place = &host->first_content;
    while (*place > id) place = &world_cell(w, *place)->next_content;
    return place;
}

void nesting_link(const World *w, Cell *c, Cell *host) {
    int *place = place_in_list(w, host, c->id);
    c->host = host->id, c->next_content = *place;
    *place = c->id;
}

void nesting_unlink(const World *w, Cell *c) {
    *place_in_list(w, world_cell(w, c->host), c->id) = c->next_content;
    c->host = c->next_content = 0;
}

static double area_of(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    return ring_area(&ring);
}

double host_density(const World *w, const Cell *host) {
    double filled = host->rest_area;
    EACH_CONTENT (c, w, host) filled -= c->material.drop ? c->rest_area : 0;
    return host->material.drop
               ? host->material.mass * host->n / greater(filled, LEAST_FILLED * host->rest_area)
               : 0;
}

static double fluid_area(const Cell *c) {
    return greater(c->rest_area - c->displaced, LEAST_FILLED * c->rest_area);
}

static double follow_fluid(const Material *m, double k_area, double factor) {
    return material_follow(m, k_area, built_in_quantities[built_in_row("k_area")].by_area, factor);
}

void cell_keep_bulk(Cell *c, const Cell *was) {
    if (c->open) return;
    c->material.k_area =
        follow_fluid(&c->material, was->material.k_area, fluid_area(c) / fluid_area(was));
}

// The rest area of the fluid that would fill a content's place, at the host's pressure. The outline
// of a partly emptied bag starts far from rest, so there it is the content's own area.
static double fluid_in_place_of(const World *w, const Cell *host, const Cell *c) {
    double filled = area_of(w, host) - host->displaced - cell_overfill(w, host);
    bool is_bag = host->shape->rest_area < (1 - 1e-9) * host->shape->area;
    return host->material.k_area > 0 && filled > 0 && !is_bag
               ? follow_fluid(&host->material, area_of(w, c), filled / fluid_area(host))
               : area_of(w, c);
}

void cell_enter_host(const World *w, Cell *c, Cell *host) {
    host->material.mass =
        greater(host->material.mass - displaced_mass(c, host_density(w, host)) / host->n,
                LEAST_FILLED * host->material.mass);
    Cell was = *host;
    host->displaced += fluid_in_place_of(w, host, c);
    nesting_link(w, c, host);
    cell_keep_bulk(host, &was);
}

void cell_leave_host(const World *w, Cell *c) {
    Cell *host = world_cell(w, c->host);
    host->material.mass += displaced_mass(c, host_density(w, host)) / host->n;
    Cell was = *host;
    host->displaced -= fluid_in_place_of(w, host, c);
    nesting_unlink(w, c);
    if (!host->first_content) {
        if (host->displaced < host->rest_area) host->rest_area -= host->displaced;
        host->displaced = 0;
    }
    cell_keep_bulk(host, &was);
}

double cell_overfill(const World *w, const Cell *host) {
    double taken = 0;
    EACH_CONTENT (c, w, host) taken += area_of(w, c);
    return taken - host->displaced;
}

bool nesting_restore(World *w) {
    for (size_t id = 1; id <= w->slots.count; id++) {
        Cell *c = world_cell(w, (int64_t)id), *host = c ? world_cell(w, c->host) : NULL;
        if (!c || !c->host) continue;
        if (!host || host->open || cell_depth(w, c) > MAX_NESTING) return false;
        nesting_link(w, c, host);
    }
    return true;
}
