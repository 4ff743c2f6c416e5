// The states of contacts and bonds, in a checkpoint. They are loaded after the cells, and before
// the laws.
#pragma once

#include "io/archive.h"
#include "model/world.h"

void states_save(ArchiveWriter *out, const World *w);
bool states_load(Archive *archive, World *w, Error *err);
