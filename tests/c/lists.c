// When the cells' neighbour lists are rebuilt.
#include <string.h>

#include "check.h"
#include "model/cell.h"
#include "step/step.h"

static void wall_from_afar(void) {
    Sim sim = {.world = world_empty((Box){.size = {50, 50}})};
    Error err;
    Shape *shape =
        shape_new(&(Ring){.x = (double[]){0, 1, 0}, .y = (double[]){0, 0, 1}, .n = 3}, &err);
    MaterialDef material = {.given = {.k_edge = 100, .mass = 1}};
    CHECK(cell_add(&sim.world, &(CellDef){.shape = shape, .material = &material}, &err) != NULL);
    PathDef line = {.points = (Vec[]){{-5, 20}, {5, 20}}, .point_count = 2};
    Wall *wall = world_add_wall(&sim.world, (Wall){.body.velocity.shift.y = -1}, &line, &err);
    RunLimits run = {.until = 18, .pause = INFINITY, .steps = 100000, .seconds = INFINITY};
    CHECK(wall && sim_advance(&sim, run, &err));
    CHECK(sim.world.steps > 100 && sim.neighbours.builds == 1);
    run.until = 22;
    CHECK(sim_advance(&sim, run, &err) && sim.world.velocity.y[0] < -0.5);
    shape_release(shape);
    sim_free(&sim);
    check_report("a wall comes from afar and hits a cell, and rebuilds no cell's list on its way");
}

// A gas of triangles, fast enough to spend a margin in a few steps.
static Sim gas(Shape *shape) {
    Box box = {.size = {12, 12}, .periodic_x = true, .periodic_y = true};
    Sim sim = {.world = world_empty(box)};
    MaterialDef material = {.given = {.k_edge = 100, .k_area = 100, .mass = 1, .thickness = 0.6}};
    Error err;
    for (int row = 0; row < 5; row++) {
        for (int column = 0; column < 5; column++) {
            CellDef def = {shape,
                           &material,
                           {2.4 * column, 2.4 * row},
                           .velocity = vec_scale(vec_polar(7.0 * row + 3.0 * column), 3)};
            CHECK(cell_add(&sim.world, &def, &err) != NULL);
        }
    }
    return sim;
}

static void widening(void) {
    Error err;
    Shape *shape =
        shape_new(&(Ring){.x = (double[]){0, 1, 0}, .y = (double[]){0, 0, 1}, .n = 3}, &err);
    Sim wide = gas(shape), narrow = gas(shape);
    RunLimits run = {.until = INFINITY, .pause = INFINITY, .steps = 20, .seconds = INFINITY};
    for (int i = 0; i < 50; i++) {
        CHECK(sim_advance(&wide, run, &err) && sim_advance(&narrow, run, &err));
        narrow.neighbours.widening.updates = 0;
    }
    CHECK(wide.neighbours.widening.factor > 1.5 && narrow.neighbours.widening.factor == 1);
    CHECK(wide.neighbours.builds < narrow.neighbours.builds);
    for (int i = 0; i < wide.world.stored; i++)
        CHECK(vec_distance(vecs_get(wide.world.position, i), vecs_get(narrow.world.position, i)) ==
              0);
    shape_release(shape);
    sim_free(&wide);
    sim_free(&narrow);
    check_report("fast cells get wider margins, and move exactly as before");
}

// Rings of several sizes, pressed together, that stir at some speed.
static Sim crowd(double speed, Material given) {
    Sim sim = {.world =
                   world_empty((Box){.size = {12, 12}, .periodic_x = true, .periodic_y = true})};
    sim.world.drag = 0.5;
    Error err;
    for (int i = 0; i < 25; i++) {
        double x[24], y[24];
        int n = 5 + i * 7 % 20, row = i / 5;
        for (int k = 0; k < n; k++)
            vecs_set((VecArray){x, y}, k,
                     vec_scale(vec_polar(2 * PI * k / n), 1.1 - 0.1 * (k % 2)));
        Shape *shape = shape_new(&(Ring){.x = x, .y = y, .n = n}, &err);
        CellDef def = {shape,
                       &(MaterialDef){.given = given},
                       {2.4 * (i % 5), 2.4 * row},
                       i,
                       .velocity = vec_scale(vec_polar(7.0 * i), speed)};
        CHECK(cell_add(&sim.world, &def, &err) != NULL);
        shape_release(shape);
    }
    return sim;
}

static void short_lists(void) {
    Error err;
    RunLimits run = {.until = INFINITY, .pause = INFINITY, .steps = 1, .seconds = INFINITY};
    for (int scene = 0; scene < 6; scene++) {
        Material m = {.k_edge = 100,
                      .k_bend = 1,
                      .k_area = 10,
                      .mass = 1,
                      .thickness = 0.4,
                      .friction = scene % 2 * 0.3,
                      .adhesion = scene % 3 * 0.05};
        Sim with = crowd(0.1 * scene, m), without = crowd(0.1 * scene, m);
        double kept = 0;
        for (int step = 0; step < 1000; step++) {
            CHECK(sim_advance(&with, run, &err) && sim_advance(&without, run, &err));
            without.neighbours.tiles.at[0].short_list.wait = 100;
            const Tile *t = with.neighbours.tiles.at;
            kept += t->short_list.in_use
                        ? (double)t->short_list.edges.count / (double)t->edges.count
                        : 1;
        }
        CHECK(kept < 800 && !without.neighbours.tiles.at[0].short_list.in_use);
        CHECK(!memcmp(with.world.position.x, without.world.position.x,
                      (size_t)with.world.stored * sizeof(double)));
        sim_free(&with);
        sim_free(&without);
    }
    check_report("a short list spares candidates, and changes no bit");
}

static void one_cell_goes(void) {
    Error err;
    Sim sim = crowd(0, (Material){.k_edge = 100, .k_bend = 1, .mass = 1, .thickness = 0.4});
    CHECK(sim_measure(&sim, &err));
    int all = sim.neighbours.tiles.at[0].relisted;
    world_remove_cell(&sim.world, world_cell(&sim.world, 7));
    CHECK(sim_measure(&sim, &err) && sim.neighbours.tiles.at[0].relisted == 0);
    CHECK(cell_set(&sim.world, world_cell(&sim.world, 20), built_in_row("k_contact"), 0, 50, &err));
    CHECK(sim_measure(&sim, &err));
    CHECK(sim.neighbours.tiles.at[0].relisted > 0 && sim.neighbours.tiles.at[0].relisted < all / 8);
    sim_free(&sim);
    check_report("a cell that goes or changes renews only its own links");
}

void suite_lists(void) {
    wall_from_afar();
    widening();
    short_lists();
    one_cell_goes();
}
