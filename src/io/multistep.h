// What implicit steps remember, in a checkpoint. It is loaded last.
#pragma once

#include "io/archive.h"
#include "model/world.h"

void multistep_save(ArchiveWriter *out, const World *w);
bool multistep_load(Archive *archive, World *w, Error *err);
