#include "topology/bond_ends.h"

bool bond_ends_update(BondEnds *ends, const World *w, int more_cells) {
    // Ids rise along the list, so the last one has kept its place only if all have.
    size_t chained = ends->next.count / 2, ids = w->slots.count + (size_t)more_cells;
    if (chained > w->bonds.count || (chained > 0 && w->bonds.at[chained - 1].id != ends->last_id))
        chained = ends->first.count = ends->next.count = 0;
    if (w->bonds.count == 0) return true;
    if (!ARRAY_RESERVE(ends->first, ids) || !ARRAY_RESERVE(ends->next, 2 * w->bonds.count))
        return false;
    while (ends->first.count < ids) ends->first.at[ends->first.count++] = NO_END;
    for (size_t end = 2 * chained; end < 2 * w->bonds.count; end++) {
        int id = w->bonds.at[end / 2].ends[end % 2].cell;
        if (world_cell(w, id)) bond_ends_chain(ends, (int)end, id);
    }
    ends->next.count = 2 * w->bonds.count;
    ends->last_id = w->bonds.at[w->bonds.count - 1].id;
    return true;
}

void bond_ends_free(BondEnds *ends) {
    free(ends->first.at);
    free(ends->next.at);
}
