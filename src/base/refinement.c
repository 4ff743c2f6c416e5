#include "base/refinement.h"

double step_share = 1;
