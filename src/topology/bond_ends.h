// The ends of bonds, chained by their cells, so that a change of one outline finds its own at once.
// An end's number is twice its bond's index, plus its side. Chains may hold bonds that are dead.
#pragma once

#include "model/world.h"

enum { NO_END = -1 };

typedef struct {
    ARRAY(int) first; // by id - 1
    ARRAY(int) next;  // by end
    int last_id;      // of the last bond that is chained
} BondEnds;

// Chains the bonds that have come since, and makes room for more cells. False if out of memory.
bool bond_ends_update(BondEnds *ends, const World *w, int more_cells);
void bond_ends_free(BondEnds *ends);

static inline int bond_ends_first(const BondEnds *ends, int id) {
    return ends->next.count > 0 ? ends->first.at[id - 1] : NO_END;
}

static inline void bond_ends_chain(BondEnds *ends, int end, int id) {
    ends->next.at[end] = ends->first.at[id - 1];
    ends->first.at[id - 1] = end;
}
