// A world as the bytes of a checkpoint, and back. The host's own state travels as `extra`.
#pragma once

#include "io/archive.h"
#include "model/world.h"

// The world must be compact.
bool checkpoint_encode(const World *w, Bytes extra, bool compress, Buffer *file, Error *err);

// Fills a zeroed world and `extra`; the caller frees both, after a failure too. Messages complete
// "cannot load 'file': ".
bool checkpoint_decode(Bytes file, World *w, Buffer *extra, Error *err);

// Reads a file that has the header of a checkpoint.
bool checkpoint_read(const char *path, Buffer *file, Error *err);
