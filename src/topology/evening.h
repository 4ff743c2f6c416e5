// Keeps the vertices of a sliding outline (model/sliding.h) evenly spread. Those at which a contact
// ends stay where they are, so that corners stay sharp.
#pragma once

#include "topology/surgery.h"

// What is known of each vertex: that it is in a contact; that a contact ends there; that it ends so
// abruptly that no other vertex could stand for its end; and that it alone touches some outline.
enum { IN_CONTACT = 1, CONTACT_ENDS = 2, ENDS_SHARPLY = 4, TOUCHES_ALONE = 8 };

// Whether two of its vertices are about to meet. This is quick.
bool cell_has_collapsed_edge(const Cell *c, VecArray position);

// It is true too if memory runs out, which the second then reports.
bool cell_wants_evening(const Surgery *s, const Cell *c, const uint8_t *contacts);
Outcome cell_even_out(const Surgery *s, int id, const uint8_t *contacts);
