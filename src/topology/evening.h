// Keeps the vertices of a sliding outline (model/sliding.h) evenly spread. Those at which a contact
// ends stay where they are, so that corners stay sharp.
#pragma once

#include "topology/surgery.h"

// What is known of each vertex: that a contact ends there, or that it alone touches some outline.
// A contact may fade out over several vertices. The next two say that it does so here, and that it
// ends so abruptly that no other vertex could stand for its end.
enum { CONTACT_ENDS = 1, TOUCHES_ALONE = 2, CONTACT_FADES = 4, ENDS_SHARPLY = 8, IN_CONTACT = 16 };

// Whether two of its vertices are about to meet. This is quick.
bool cell_has_collapsed_edge(const Cell *c, VecArray position);

// It is true too if memory runs out, which the second then reports.
bool cell_wants_evening(const Surgery *s, const Cell *c, const uint8_t *contacts);
Outcome cell_even_out(const Surgery *s, int id, const uint8_t *contacts);
