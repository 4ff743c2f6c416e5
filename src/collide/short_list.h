// A tile's short list: those of its candidates on edges that are within a hair of having a spring.
// Most candidates have none, and in a slow scene a list of the others lasts for tens of steps.
//
// Each cell's hair is what it would travel in so many steps at its recent pace, or at its tile's
// mean if that is more. The list ends when one of the cells has gone that far, or when the full
// list changes. It keeps the order of that, so it changes no result.
#pragma once

#include "collide/neighbours.h"

// Adds up the travel that has been spent since the last call.
void short_lists_note_travel(Neighbours *nb);

// Ends the tile's short list, or makes it again, as need be. Without the memory, there is none.
SIMD_DECLARE(void, short_list_update, (const Neighbours *nb, const World *w, Tile *tile));
