// The fluid in a checkpoint.
#pragma once

#include "io/archive.h"
#include "model/world.h"

void fluid_save(ArchiveWriter *out, const World *w);
// After the cells and the box.
bool fluid_load(Archive *archive, World *w, Error *err);
