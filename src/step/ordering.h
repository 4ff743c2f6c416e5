// An order of elimination that keeps the factors of a sparse matrix sparse.
#pragma once

#include "step/sparse.h"

// Sets m->place, by the rule of minimum degree. A hub follows the last of its neighbours. A node's
// entries with hubs must name each once, in a run that counts up. False if memory runs out.
bool ordering_find(Sparse *m);
