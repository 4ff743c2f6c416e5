#include "model/cuts.h"

#include <stdlib.h>

enum { FEWEST_PIECES = 8 }; // two triangles, and the way there and back

typedef struct {
    Vec low, high; // its ends, in an order that its direction does not alter
    int piece;
    double swept; // twice the area from the first point, up to the piece's middle
} Edge;

static int compare_points(Vec a, Vec b) {
    return a.x != b.x ? (a.x > b.x) - (a.x < b.x) : (a.y > b.y) - (a.y < b.y);
}

static int compare_ends(const Edge *a, const Edge *b) {
    int order = compare_points(a->low, b->low);
    return order ? order : compare_points(a->high, b->high);
}

static int compare_edges(const void *first, const void *second) {
    const Edge *a = first, *b = second;
    int order = compare_ends(a, b);
    return order ? order : a->piece - b->piece;
}

// What lies between the two ways winds against the rest. A fin has no area there, and stays.
bool cuts_hide(const Vec *points, int pieces, Bounds *bounds) {
    if (pieces < FEWEST_PIECES) return true;
    Edge *edges = malloc((size_t)pieces * sizeof *edges);
    if (!edges) return false;
    double whole = 0;
    for (int i = 0; i < pieces; i++) {
        int down = compare_points(points[i], points[i + 1]) > 0;
        double own = vec_cross(vec_sub(points[i], points[0]), vec_sub(points[i + 1], points[0]));
        edges[i] = (Edge){points[i + down], points[i + 1 - down], i, whole + own / 2};
        whole += own;
    }
    qsort(edges, (size_t)pieces, sizeof *edges, compare_edges);
    for (const Edge *a = edges, *b = a + 1; b < edges + pieces; a++, b++) {
        double between = b->swept - a->swept;
        if (compare_ends(a, b) == 0 && between * (whole - between) < -1e-13 * whole * whole &&
            compare_points(points[a->piece], points[b->piece]) != 0)
            bounds[a->piece] = bounds[b->piece] = bounds_empty();
    }
    free(edges);
    return true;
}
