// Cells within cells. A host's contents form a list, from the newest to the oldest.
#pragma once

#include "model/world.h"

enum { MAX_NESTING = 8 }; // hosts around one cell

// NOLINTBEGIN(bugprone-macro-parentheses): `c` is a name being declared
#define EACH_CONTENT(c, w, host)                                                                   \
    for (Cell *c = world_cell(w, (host)->first_content); (c);                                      \
         (c) = world_cell(w, (c)->next_content))
// NOLINTEND(bugprone-macro-parentheses)

int cell_depth(const World *w, const Cell *c); // the number of hosts around it
const Cell *cell_outermost(const World *w, const Cell *c);
bool cell_holds(const World *w, const Cell *outer, const Cell *inner); // at any depth

// These two change the lists alone.
void nesting_link(const World *w, Cell *c, Cell *host);
void nesting_unlink(const World *w, Cell *c);

// Gives a shell or a drop the k_area with which its own fluid has the bulk modulus that it had in
// `was`, after a change in `rest_area` or `displaced`.
void cell_keep_bulk(Cell *c, const Cell *was);

// With these two, the host's fluid makes way or fills the place, so that its pressure stays,
// and its density too.
void cell_enter_host(const World *w, Cell *c, Cell *host);
void cell_leave_host(const World *w, Cell *c);

// The mass of a host's fluid for each area that it fills, and that which a content stands in place
// of. Only drops have a fluid with a mass.
double host_density(const World *w, const Cell *host);
static inline double displaced_mass(const Cell *c, double density) {
    return c->material.drop ? density * c->rest_area : 0;
}

// How much more area the contents take than the fluid made way for.
double cell_overfill(const World *w, const Cell *host);

// Makes the lists from each cell's `host`. False if those lead nowhere, or in a circle.
bool nesting_restore(World *w);
