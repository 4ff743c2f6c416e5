#include "model/quantity.h"

#include <string.h>

#include "model/world.h"

static double of_spring(double k, const Build *b) {
    (void)b;
    return 4 * k;
}
static double of_tension(double tension, const Build *b) { return 4 * tension / b->shortest; }
static double of_hinge(double k, const Build *b) { return 16 * k / (b->shortest * b->shortest); }
static double of_area(double k, const Build *b) { return k * b->n * b->mean * b->mean; }
static double of_dashpot(double c, const Build *b) { return pow(4 * b->mean * c, 2) / b->mass; }
static double of_sliding_dashpot(double c, const Build *b) {
    return of_dashpot(c * (1 + pow(b->thickness / b->shortest, 2)), b);
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are paths to members
#define CONSTANT(member, ...)                                                                      \
    {#member, PER_CELL, .offset = offsetof(Cell, material.member), __VA_ARGS__},
#define OF_CELL(member, ...) {#member, PER_CELL, .offset = offsetof(Cell, member), __VA_ARGS__},
#define OF_VERTEX(name, array, ...)                                                                \
    {name,       PER_VERTEX, .least = -1e200, .most = 1e200, .offset = offsetof(World, array),     \
     __VA_ARGS__},
#define COUNT(...) +1
// NOLINTEND(bugprone-macro-parentheses)

const Quantity built_in_quantities[] = {MATERIAL_CONSTANTS(CONSTANT) CELL_NUMBERS(OF_CELL)
                                            VERTEX_NUMBERS(OF_VERTEX)};
const int BUILT_IN_QUANTITIES = sizeof built_in_quantities / sizeof *built_in_quantities;
const int CONSTANTS = MATERIAL_CONSTANTS(COUNT);

int built_in_row(const char *name) {
    int row = BUILT_IN_QUANTITIES - 1;
    while (row >= 0 && strcmp(built_in_quantities[row].name, name) != 0) row--;
    return row;
}

bool quantity_check(const Quantity *q, double value, Error *err) {
    return (value >= q->least && value <= q->most) ||
           FAIL(err, "the cell's %s would be %g, outside %g to %g; choose other units", q->name,
                value, q->least, q->most);
}
