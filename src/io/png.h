// PNG pictures and APNG movies.
#pragma once

#include <stdint.h>

#include "io/output.h"
#include "render/canvas.h"

// Writes the canvas as the only record of `out`.
bool png_write(Output *out, const Canvas *canvas, Error *err);

typedef struct {
    uint32_t frames, sequence;
} Movie; // zeroed at first

// Goes on with a movie that had `size` bytes when it was in the state `movie`.
bool movie_rewind(Movie movie, Output *out, off_t size, Error *err);

// Every frame must have the size of the first.
bool movie_append(Movie *movie, Output *out, const Canvas *canvas, double fps, Error *err);
