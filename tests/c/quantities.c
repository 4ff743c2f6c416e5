// A row that is added at run time must follow its cells through all that happens to them.
#include "check.h"
#include "io/checkpoint.h"
#include "model/cell.h"
#include "topology/divide.h"

enum { OWN, MYOSIN, LABEL, ROWS };

static double myosin_at(Vec p) { return 100 + p.x + 2 * p.y; }

static void add_cells(World *w, const int *rows, int count) {
    MaterialDef material = {.given = {.k_edge = 1, .mass = 1, .thickness = 0.05}};
    Error err;
    for (int k = 0; k < count; k++) {
        double x[40], y[40];
        int n = 12 + (int)(28 * random_next(&w->random));
        for (int i = 0; i < n; i++) vecs_set((VecArray){x, y}, i, vec_polar(2 * PI * i / n));
        Shape *shape = shape_new(&(Ring){.x = x, .y = y, .n = n}, &err);
        Vec at = {90 * random_next(&w->random), 3.0 * (double)w->slots.count};
        Cell *c = cell_add(w, &(CellDef){.shape = shape, .material = &material, .at = at}, &err);
        shape_release(shape);
        CHECK(*cell_values(w, c, rows[OWN]) == 7 && cell_values(w, c, rows[LABEL])[n - 1] == 7);
        CHECK(cell_set(w, c, rows[OWN], 0, c->id, &err));
        for (int i = 0; i < n; i++) {
            double value = myosin_at(vecs_get(w->position, c->first + i));
            CHECK(cell_set(w, c, rows[MYOSIN], i, value, &err) &&
                  cell_set(w, c, rows[LABEL], i, value, &err));
        }
    }
}

static void check_values(const World *w, const int *rows) {
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        CHECK(*cell_values(w, c, rows[OWN]) == c->id);
        for (int i = 0; i < c->n; i++)
            CHECK(cell_values(w, c, rows[MYOSIN])[i] ==
                  myosin_at(vecs_get(w->position, c->first + i)));
    }
}

static double total(const World *w, int id, int row) {
    const Cell *c = world_cell(w, id);
    double sum = 0;
    for (int i = 0; i < quantity_length(world_quantity(w, row), c); i++)
        sum += cell_values(w, c, row)[i];
    return sum;
}

static void check_division(World *w, const int *rows) {
    Error err;
    double before = total(w, 2, rows[MYOSIN]);
    OverlapSearch search = {0};
    Events events = {0};
    BondEnds ends = {0};
    Outcome outcome = cell_divide(&(Surgery){w, &search, &ends, &events, &err}, 2, (Vec){1, 0});
    overlaps_free(&search);
    free(events.at);
    if (!CHECK(outcome == DONE)) return;
    const Cell *daughter = world_cell(w, (int64_t)w->slots.count);
    CHECK(fabs(total(w, 2, rows[OWN]) + total(w, daughter->id, rows[OWN]) - 2) < 1e-12);
    CHECK(fabs(total(w, 2, rows[MYOSIN]) + total(w, daughter->id, rows[MYOSIN]) - before) < 1e-9);
    for (int i = 0; i < daughter->n; i++) // the nearest old vertex is at most a radius away
        CHECK(fabs(cell_values(w, daughter, rows[LABEL])[i] -
                   myosin_at(vecs_get(w->position, daughter->first + i))) < sqrt(5));
}

void suite_quantities(void) {
    World w = world_empty((Box){.size = {100, 100}}), copy = {0};
    Error err;
    int rows[ROWS] = {world_add_quantity(&w,
                                         &(Quantity){"own", PER_CELL, .most = 1e3, .initial = 7,
                                                     .division = DIVIDE_SHARE},
                                         &err),
                      world_add_quantity(&w,
                                         &(Quantity){"Myosin", PER_VERTEX, .most = 1e4,
                                                     .initial = 0, .division = DIVIDE_SHARE},
                                         &err),
                      world_add_quantity(&w,
                                         &(Quantity){"label", PER_VERTEX, .most = 1e4, .initial = 7,
                                                     .division = DIVIDE_COPY},
                                         &err)};
    CHECK(world_add_quantity(&w, &(Quantity){.name = "label"}, &err) < 0);
    add_cells(&w, rows, 60);
    CHECK(!cell_set(&w, world_cell(&w, 1), rows[OWN], 0, -1, &err));
    for (int id = 1; id < 60; id += 3) world_remove_cell(&w, world_cell(&w, id));
    add_cells(&w, rows, 40);
    world_compact(&w);
    CHECK(world_sort(&w, &err));
    check_values(&w, rows);
    check_report("an added quantity follows its cells through growth, removal and sorting");

    Buffer file = {0}, extra = {0};
    if (CHECK(checkpoint_encode(&w, (Bytes){0}, true, &file, &err) &&
              checkpoint_decode((Bytes){file.at, file.count}, &copy, &extra, &err))) {
        CHECK(world_find_quantity(&copy, "Myosin") == rows[MYOSIN] && copy.cells.count == 80);
        check_values(&copy, rows);
        check_division(&copy, rows);
    }
    check_report("an added quantity is saved, and is shared or copied in a division");
    free(file.at);
    free(extra.at);
    world_free(&w);
    world_free(&copy);
}
