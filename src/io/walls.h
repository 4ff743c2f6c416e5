// The outlines of walls in a checkpoint: paths, their velocities, and curves.
#pragma once

#include "io/archive.h"
#include "model/world.h"

void walls_save(ArchiveWriter *out, const World *w);

// The walls and groups must have their records already.
bool walls_load(Archive *archive, World *w, Error *err);
