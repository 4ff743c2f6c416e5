// An RGB picture, drawn on with anti-aliased shapes. Coordinates are pixels, with y down.
#pragma once

#include <stdint.h>

#include "base/geometry.h"

enum { MAX_CANVAS_SIDE = 16384 };

typedef uint32_t Rgb; // 0xRRGGBB

// The pixels [x0, x1) x [y0, y1).
typedef struct {
    int x0, y0, x1, y1;
} Patch;

typedef struct Canvas {
    int width, height;
    uint8_t *pixels;
    Patch clip;
    float *distance; // to the nearest part of the shape being drawn; negative inside an outline
    Patch marked;    // where `distance` is in use
} Canvas;

bool canvas_init(Canvas *canvas, int width, int height);
void canvas_free(Canvas *canvas);

// The whole pixels that `bounds` touches, within the clip.
Patch canvas_patch(const Canvas *canvas, Bounds bounds);
void canvas_clip(Canvas *canvas, Bounds bounds);
void canvas_fill(Canvas *canvas, Bounds bounds, Rgb color);
Rgb rgb_mix(Rgb a, Rgb b, double share_of_b);

// A shape is drawn in three moves: begin within some bounds, trace its lines, then paint everything
// within a radius of them. Joints and overlaps are therefore painted once.
bool canvas_begin(Canvas *canvas, Bounds bounds); // false if nothing of it is visible
void canvas_trace(Canvas *canvas, Vec a, Vec b, double radius);
void canvas_trace_arc(Canvas *canvas, Vec center, double arc_radius, double start, double sweep,
                      double radius);

// Marks the inside of a closed outline, after tracing.
void canvas_enclose(Canvas *canvas, const Vec *points, int count);

// `body` fills the inside, `skin` the band around the lines, and `rim` the outer edge of that band.
typedef struct {
    Rgb body, skin, rim;
    double radius, rim_width;
} Paint;

void canvas_paint(Canvas *canvas, Paint paint);

static inline Paint plain_paint(Rgb color, double radius) {
    return (Paint){color, color, color, radius, 0};
}

void canvas_line(Canvas *canvas, Vec a, Vec b, double width, Rgb color);
