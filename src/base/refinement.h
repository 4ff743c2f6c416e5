// How `squishy check` refines time, for every world of the process.
#pragma once

// Multiplies each limit on a time step, automatic or fixed. It is 1 but in the run that halves it.
extern double step_share;
