#include "force/nests.h"

#include "model/nesting.h"

// The host's spring of area pulls on 1 + count outlines. It is no stiffer than a spring on each, of
// twice its stiffness on the host and 2 count times on each of the others.
static void fill_host(Nest *nests, const World *w, const Cell *host) {
    Nest *own = &nests[host - w->cells.at];
    double k = world_replaces(w, ON_CELL, host->kind) ? 0 : host->material.k_area, taken = 0;
    int count = 0;
    EACH_CONTENT (c, w, host) taken += nests[c - w->cells.at].area, count += !c->open;
    own->overfill = taken - host->displaced;
    own->k_area += count > 0 ? k : 0;
    double density = host_density(w, host);
    EACH_CONTENT (c, w, host) {
        if (c->open) continue;
        own->borne_mass += nests[c - w->cells.at].displaced_mass = displaced_mass(c, density);
        nests[c - w->cells.at].pressure = k * (host->rest_area + own->overfill - own->area);
        nests[c - w->cells.at].k_area += 2 * count * k;
    }
}

static Nest empty_nest(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    return (Nest){.area = c->host || c->first_content ? ring_area(&ring) : 0};
}

static void fill_family(Nest *nests, const World *w, const Cell *host) {
    EACH_CONTENT (c, w, host) nests[c - w->cells.at] = empty_nest(w, c);
    if (host->first_content) fill_host(nests, w, host);
    EACH_CONTENT (c, w, host) fill_family(nests, w, c);
}

void nests_remeasure(Nests *nests, const World *w, const Cell *c) {
    while (c->host) c = world_cell(w, c->host);
    nests->at[c - w->cells.at] = empty_nest(w, c);
    fill_family(nests->at, w, c);
}

bool nests_measure(Nests *nests, const World *w, int threads) {
    int count = (int)w->cells.count;
    if (!ARRAY_RESERVE(*nests, count)) return false;
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int i = 0; i < count; i++) nests->at[i] = empty_nest(w, &w->cells.at[i]);
    for (int i = 0; i < count; i++) {
        if (w->cells.at[i].first_content) fill_host(nests->at, w, &w->cells.at[i]);
    }
    return true;
}
