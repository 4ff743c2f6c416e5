#include "model/holds.h"

#include <limits.h>
#include <string.h>

#include "model/world.h"

// The first hold that is not before this pair.
static size_t place_of(const World *w, int cell, int other) {
    size_t low = 0, high = w->holds.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const Hold *h = &w->holds.at[middle];
        if (h->cell < cell || (h->cell == cell && h->other < other))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Holds holds_of(const World *w, int cell) {
    if (w->holds.count == 0) return (Holds){NULL, NULL};
    return (Holds){w->holds.at + place_of(w, cell, 0), w->holds.at + place_of(w, cell, INT_MAX)};
}

Hold *hold_find(const World *w, int cell, int other) {
    size_t i = place_of(w, cell, other);
    bool found = i < w->holds.count && w->holds.at[i].cell == cell && w->holds.at[i].other == other;
    return found ? &w->holds.at[i] : NULL;
}

bool hold_put(World *w, Hold hold) {
    size_t i = place_of(w, hold.cell, hold.other);
    if (!hold_find(w, hold.cell, hold.other)) {
        if (!ARRAY_PUSH(w->holds, hold)) return false;
        memmove(w->holds.at + i + 1, w->holds.at + i, (w->holds.count - 1 - i) * sizeof hold);
    }
    w->holds.at[i] = hold;
    return true;
}

bool holds_inherit(World *w, int mother, int daughter) {
    for (int last = 0;;) {
        size_t i = place_of(w, mother, last + 1);
        if (i == w->holds.count || w->holds.at[i].cell != mother) return true;
        Hold own = w->holds.at[i], *theirs = hold_find(w, own.other, mother);
        if (own.other == daughter) return true;
        w->holds.at[i].length = -1;
        if (theirs) theirs->length = -1;
        if (!hold_put(w, (Hold){daughter, own.other, own.tension, -1}) ||
            !hold_put(w, (Hold){own.other, daughter, own.tension, -1}))
            return false;
        last = own.other;
    }
}
