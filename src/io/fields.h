// Chemical fields in a checkpoint. They are loaded before the laws, which may read them.
#pragma once

#include "io/archive.h"
#include "model/world.h"

void fields_save(ArchiveWriter *out, const World *w);
bool fields_load(Archive *archive, World *w, Error *err);
bool fields_check_laws(const World *w, Error *err); // once those are loaded too
