// What a field truly gains from its source or its reaction can be less than the function says: an
// uptake fades as the field runs out, and only the outermost cells' parts within the box have a
// source. The same term in another equation is lessened alike, so that amounts are conserved.
#pragma once

#include "law/builder.h"

// The value of a rate, a source or a reaction. For the last two it also sets the law's `fixed`.
Expr exchange_value(Builder *b, const Law *law);
