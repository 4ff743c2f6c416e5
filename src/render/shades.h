// A number that is known everywhere in the box, as shades of a colour scale behind the cells.
#pragma once

#include "model/world.h"
#include "render/canvas.h"

enum { NO_SHADE = 0, SHADE_COUNT = 64 }; // the others are 1 to SHADE_COUNT

// Row by row from the top.
typedef struct {
    uint8_t *at;
    int columns, rows;
} Shades;

typedef struct {
    Bounds shown;
    double low, high; // the ends of the scale
    double (*value)(const void *context, const World *w, Vec p);
    const void *context;
} Shading;

// Beyond an open edge of the box there is NO_SHADE. A signal cuts it short.
void shades_measure(Shades out, const World *w, const Shading *shading);

// Stretches the shades over the canvas's clip.
void shades_draw(Canvas *canvas, Shades shades, const Rgb colors[SHADE_COUNT]);
