// Lettering, from a built-in font of strokes that covers printable ASCII.
#pragma once

#include "render/canvas.h"

// `size` is the height of a capital, in pixels.
double text_width(const char *text, double size);

// `at` is the left end of the baseline. Any other character shows as one question mark.
void text_draw(Canvas *canvas, const char *text, Vec at, double size, Rgb color);
