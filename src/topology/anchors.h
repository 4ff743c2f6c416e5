// Carries friction history over to a resampled outline.
#pragma once

#include "topology/draft.h"
#include "topology/surgery.h"

// Makes the history of the cell's new vertices, and ties its neighbours' anchors to its new edges,
// so that every spring keeps its stretch. After a failure nothing has changed.
bool anchors_follow(const Surgery *s, const Cell *c, const Draft *now, AnchorList **history);
