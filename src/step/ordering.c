#include "step/ordering.h"

#include <stdlib.h>

typedef struct {
    int first, degree, room; // its neighbours, in Graph.pool
    int before, after;       // in the list of the nodes of its degree
    int hub, hubs;           // the first of the run of those that it is joined to, and their count
} Node;

// Eliminating a node joins its neighbours to each other.
typedef struct {
    Node *nodes;
    int *of_degree; // the first node in each list, or -1
    int *marks, mark;
    int least; // no node has a lower degree
    ARRAY(int) pool;
} Graph;

static void enlist(Graph *g, int i) {
    Node *node = &g->nodes[i];
    node->before = -1;
    node->after = g->of_degree[node->degree];
    if (node->after >= 0) g->nodes[node->after].before = i;
    g->of_degree[node->degree] = i;
    if (node->degree < g->least) g->least = node->degree;
}

static void delist(Graph *g, int i) {
    const Node *node = &g->nodes[i];
    if (node->after >= 0) g->nodes[node->after].before = node->before;
    *(node->before >= 0 ? &g->nodes[node->before].after : &g->of_degree[node->degree]) =
        node->after;
}

// Replaces the neighbours of node i by those of itself and of `gone`, each once, without the two.
static bool merge(Graph *g, int i, int gone) {
    Node *node = &g->nodes[i];
    const Node was[2] = {*node, g->nodes[gone]};
    int most = was[0].degree + was[1].degree;
    if (most > node->room) {
        if (!ARRAY_RESERVE(g->pool, g->pool.count + 2 * (size_t)most)) return false;
        node->first = (int)g->pool.count;
        node->room = 2 * most;
        g->pool.count += (size_t)node->room;
    }
    int *marks = g->marks, mark = ++g->mark, *out = g->pool.at + node->first, degree = 0;
    marks[i] = marks[gone] = mark;
    for (int list = 0; list < (i == gone ? 1 : 2); list++) {
        const int *in = g->pool.at + was[list].first;
        for (int k = 0; k < was[list].degree; k++) {
            int other = out[degree] = in[k];
            degree += marks[other] != mark;
            marks[other] = mark;
        }
    }
    node->degree = degree;
    return true;
}

// A hub's `degree` counts the neighbours that it still waits for.
static bool build(Graph *g, const Sparse *m, int plain) {
    const Entry *entries = m->entries.at;
    for (size_t e = 0; e < m->entries.count; e++)
        g->nodes[entries[e].row].room += 3, g->nodes[entries[e].column].room += 3;
    for (int i = 0; i < plain; i++) {
        g->nodes[i].first = (int)g->pool.count;
        g->of_degree[i] = -1;
        g->pool.count += (size_t)g->nodes[i].room;
    }
    if (!ARRAY_RESERVE(g->pool, 2 * g->pool.count + 1)) return false;
    for (size_t e = 0; e < m->entries.count; e++) {
        int a = entries[e].row, b = entries[e].column;
        if (a >= plain || b >= plain) {
            Node *node = &g->nodes[a < b ? a : b];
            if (node->hubs++ == 0) node->hub = a < b ? b : a;
            g->nodes[a < b ? b : a].degree++;
            continue;
        }
        g->pool.at[g->nodes[a].first + g->nodes[a].degree++] = b;
        g->pool.at[g->nodes[b].first + g->nodes[b].degree++] = a;
    }
    for (int i = 0; i < plain; i++) {
        if (!merge(g, i, i)) return false;
        enlist(g, i);
    }
    return true;
}

static bool eliminate(Graph *g, int *place, int plain) {
    for (int left = plain, row = 0; left > 0; left--) {
        while (g->of_degree[g->least] < 0) g->least++;
        int i = g->of_degree[g->least];
        Node node = g->nodes[i];
        delist(g, i);
        place[i] = row++;
        for (int hub = node.hub; hub < node.hub + node.hubs; hub++) {
            if (--g->nodes[hub].degree == 0) place[hub] = row++;
        }
        for (int k = 0; k < node.degree; k++) {
            int other = g->pool.at[node.first + k];
            delist(g, other);
            if (!merge(g, other, i)) return false;
            enlist(g, other);
        }
    }
    return true;
}

bool ordering_find(Sparse *m) {
    size_t size = m->diagonal.count;
    int plain = (int)size - m->hubs;
    Graph g = {.nodes = calloc(size + 1, sizeof(Node)),
               .of_degree = calloc(size + 1, sizeof(int)),
               .marks = calloc(size + 1, sizeof(int))};
    bool ok = g.nodes && g.of_degree && g.marks && build(&g, m, plain) &&
              eliminate(&g, m->place.at, plain);
    free(g.nodes);
    free(g.of_degree);
    free(g.marks);
    free(g.pool.at);
    return ok;
}
