#include "render/canvas.h"

#include <stdlib.h>

static const float FAR = 1e9F;

bool canvas_init(Canvas *canvas, int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    *canvas = (Canvas){.width = width,
                       .height = height,
                       .pixels = calloc(count, 3),
                       .clip = {0, 0, width, height},
                       .distance = malloc(count * sizeof(float))};
    return canvas->pixels && canvas->distance;
}

void canvas_free(Canvas *canvas) {
    free(canvas->pixels);
    free(canvas->distance);
    *canvas = (Canvas){0};
}

static Patch patch_within(Patch limit, Bounds b) {
    return (Patch){(int)floor(clamp(b.lo.x, limit.x0, limit.x1)),
                   (int)floor(clamp(b.lo.y, limit.y0, limit.y1)),
                   (int)ceil(clamp(b.hi.x, limit.x0, limit.x1)),
                   (int)ceil(clamp(b.hi.y, limit.y0, limit.y1))};
}

Patch canvas_patch(const Canvas *canvas, Bounds bounds) {
    return patch_within(canvas->clip, bounds);
}

void canvas_clip(Canvas *canvas, Bounds bounds) {
    canvas->clip = patch_within((Patch){0, 0, canvas->width, canvas->height}, bounds);
}

static size_t index_of(const Canvas *canvas, int x, int y) {
    return (size_t)y * (size_t)canvas->width + (size_t)x;
}

static void put(uint8_t *pixel, Rgb color) {
    pixel[0] = (uint8_t)(color >> 16);
    pixel[1] = (uint8_t)(color >> 8);
    pixel[2] = (uint8_t)color;
}

void canvas_fill(Canvas *canvas, Bounds bounds, Rgb color) {
    Patch p = canvas_patch(canvas, bounds);
    for (int y = p.y0; y < p.y1; y++) {
        uint8_t *pixel = canvas->pixels + 3 * index_of(canvas, p.x0, y);
        for (int x = p.x0; x < p.x1; x++, pixel += 3) put(pixel, color);
    }
}

// Red and blue are mixed in one multiplication, and green in another.
Rgb rgb_mix(Rgb a, Rgb b, double share_of_b) {
    uint32_t of_b = (uint32_t)(clamp(share_of_b, 0, 1) * 256), of_a = 256 - of_b;
    return (((a & 0xFF00FFU) * of_a + (b & 0xFF00FFU) * of_b) >> 8 & 0xFF00FFU) |
           (((a & 0x00FF00U) * of_a + (b & 0x00FF00U) * of_b) >> 8 & 0x00FF00U);
}

bool canvas_begin(Canvas *canvas, Bounds bounds) {
    Patch p = canvas->marked = canvas_patch(canvas, bounds_grow(bounds, 1));
    for (int y = p.y0; y < p.y1; y++) {
        float *row = canvas->distance + index_of(canvas, 0, y);
        for (int x = p.x0; x < p.x1; x++) row[x] = FAR;
    }
    return p.x0 < p.x1 && p.y0 < p.y1;
}

void canvas_trace(Canvas *canvas, Vec a, Vec b, double radius) {
    double reach = radius + 1;
    Vec e = vec_sub(b, a);
    double length2 = vec_dot(e, e), per_length2 = length2 > 0 ? 1 / length2 : 0;
    Patch p = patch_within(canvas->marked, bounds_grow(bounds_of(a, b), reach));
    for (int y = p.y0; y < p.y1; y++) {
        Patch span = p;
        double up = y + 0.5 - a.y;
        if (fabs(e.y) > 4 * reach) { // a long line passes only a few pixels of each row
            Bounds near =
                bounds_of(vec_step(a, (up - reach) / e.y, e), vec_step(a, (up + reach) / e.y, e));
            span = patch_within(p, bounds_grow(near, reach));
        }
        float *row = canvas->distance + index_of(canvas, 0, y);
        for (int x = span.x0; x < span.x1; x++) {
            Vec r = {x + 0.5 - a.x, up};
            float distance =
                (float)vec_length(vec_step(r, -clamp(vec_dot(r, e) * per_length2, 0, 1), e));
            row[x] = distance < row[x] ? distance : row[x];
        }
    }
}

void canvas_trace_arc(Canvas *canvas, Vec center, double arc_radius, double start, double sweep,
                      double radius) {
    // A chord then strays from the arc by less than a twentieth of a pixel.
    int chords = (int)clamp(ceil(fabs(sweep) * sqrt(2.5 * arc_radius)), 4, 100000);
    Vec from = vec_step(center, arc_radius, vec_polar(start));
    for (int i = 1; i <= chords; i++) {
        Vec to = vec_step(center, arc_radius, vec_polar(start + sweep * i / chords));
        canvas_trace(canvas, from, to, radius);
        from = to;
    }
}

// Each crossing of a row flips the sign at the pixel after it; a running product then fills.
void canvas_enclose(Canvas *canvas, const Vec *points, int count) {
    Patch p = canvas->marked;
    for (int i = 0; i < count; i++) {
        Vec a = points[i], b = points[ring_after(i, count)];
        int first = (int)ceil(clamp(lesser(a.y, b.y) - 0.5, p.y0, p.y1)),
            end = (int)ceil(clamp(greater(a.y, b.y) - 0.5, p.y0, p.y1));
        for (int y = first; y < end; y++) {
            int x = (int)ceil(
                clamp(a.x + (y + 0.5 - a.y) * (b.x - a.x) / (b.y - a.y) - 0.5, p.x0, p.x1));
            if (x < p.x1) canvas->distance[index_of(canvas, x, y)] *= -1;
        }
    }
    for (int y = p.y0; y < p.y1; y++) {
        float *row = canvas->distance + index_of(canvas, 0, y);
        bool inside = false;
        for (int x = p.x0; x < p.x1; x++) {
            inside ^= signbit(row[x]) != 0;
            row[x] = inside ? -fabsf(row[x]) : fabsf(row[x]);
        }
    }
}

void canvas_paint(Canvas *canvas, Paint paint) {
    Patch p = canvas->marked;
    double outer = paint.radius + 0.5;
    for (int y = p.y0; y < p.y1; y++) {
        const float *row = canvas->distance + index_of(canvas, 0, y);
        uint8_t *pixel = canvas->pixels + 3 * index_of(canvas, p.x0, y);
        for (int x = p.x0; x < p.x1; x++, pixel += 3) {
            double d = row[x];
            if (d >= outer) continue;
            Rgb color = paint.body;
            if (d > -outer - paint.rim_width) {
                color = rgb_mix(rgb_mix(color, paint.skin, d + outer), paint.rim,
                                d - (outer - 1 - paint.rim_width));
                color =
                    rgb_mix((Rgb)pixel[0] << 16 | (Rgb)pixel[1] << 8 | pixel[2], color, outer - d);
            }
            put(pixel, color);
        }
    }
}

void canvas_line(Canvas *canvas, Vec a, Vec b, double width, Rgb color) {
    if (!canvas_begin(canvas, bounds_grow(bounds_of(a, b), width / 2))) return;
    canvas_trace(canvas, a, b, width / 2);
    canvas_paint(canvas, plain_paint(color, width / 2));
}
