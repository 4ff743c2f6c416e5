// The grid against a search of every item in every image.
#include "collide/grid.h"

#include <stdlib.h>

#include "base/random.h"
#include "check.h"

enum { ITEMS = 150, IMAGES = 12 };

static Bounds random_bounds(Random *random) {
    Vec lo = {30 * random_next(random) - 10, 24 * random_next(random) - 8};
    if (random_next(random) < 0.1) lo.x = -1e-16; // wraps to exactly the period
    double size = 0.02 * pow(1000, random_next(random) * random_next(random));
    return (Bounds){lo, {lo.x + size * random_next(random), lo.y + size * random_next(random)}};
}

static void compare_query(const Box *box, const Bounds *items, Bounds query,
                          const FoundList *found) {
    size_t next = 0;
    int across = box->periodic_x ? IMAGES : 0, up = box->periodic_y ? IMAGES / 2 : 0;
    for (int item = 0; item < ITEMS; item++) {
        for (int j = -up; j <= up; j++) {
            for (int i = -across; i <= across; i++) {
                Vec shift = {i * box->size.x + j * box->shear * box->size.y, j * box->size.y};
                Bounds moved = bounds_shift(items[item], shift);
                bool listed = next < found->count && found->at[next].item == item &&
                              found->at[next].image.x == i && found->at[next].image.y == j;
                next += listed;
                CHECK(listed ? bounds_overlap(bounds_grow(moved, 1e-12), query)
                             : !bounds_overlap(bounds_grow(moved, -1e-12), query));
            }
        }
    }
    CHECK(next == found->count);
}

void suite_grid(void) {
    static const Box boxes[] = {
        {.size = {10, 8}},
        {.size = {10, 8}, .periodic_x = true},
        {.size = {10, 8}, .periodic_x = true, .periodic_y = true},
        {.size = {10, 10}, .shear = 0.5, .periodic_x = true, .periodic_y = true},
        {.origin = {-3, 2},
         .size = {10, 10},
         .shear = -1.3,
         .periodic_x = true,
         .periodic_y = true},
    };
    for (unsigned b = 0; b < sizeof boxes / sizeof *boxes; b++) {
        Random random = random_seeded(1, b);
        Bounds items[ITEMS];
        Grid grid = {0};
        FoundList found = {0};
        CHECK(grid_reset(&grid, &boxes[b], 0.2, ITEMS));
        for (int i = 0; i < ITEMS; i++)
            CHECK(grid_insert(&grid, items[i] = random_bounds(&random)));
        for (int i = 0; i < 200; i++) {
            Bounds query = random_bounds(&random);
            if (CHECK(grid_query(&grid, query, 0, 0, &found)))
                compare_query(&boxes[b], items, query, &found);
        }
        grid_free(&grid);
        free(found.at);
        check_report("the grid equals brute force in box %u", b);
    }
}
