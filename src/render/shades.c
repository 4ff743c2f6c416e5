#include "render/shades.h"

enum { PATCH = 8 };                // pixels along a side
static const double SMOOTH = 0.04; // of the scale: a patch that varies less is interpolated

// From 0 to 1 on the scale, or NAN outside the box.
static double part_at(Shades out, const World *w, const Shading *s, int column, int row) {
    Vec size = bounds_size(s->shown), p = {s->shown.lo.x + size.x * (column + 0.5) / out.columns,
                                           s->shown.hi.y - size.y * (row + 0.5) / out.rows};
    Bounds box = box_bounds(&w->box);
    bool inside = (w->box.periodic_x || (p.x >= box.lo.x && p.x <= box.hi.x)) &&
                  (w->box.periodic_y || (p.y >= box.lo.y && p.y <= box.hi.y));
    return inside ? clamp((s->value(s->context, w, p) - s->low) / (s->high - s->low), 0, 1) : NAN;
}

static void measure_patch(Shades out, const World *w, const Shading *s, int left, int top) {
    double corners[4], middle = part_at(out, w, s, left + PATCH / 2, top + PATCH / 2);
    bool smooth = out.columns >= 32 * PATCH;
    for (int k = 0; k < 4; k++) {
        corners[k] = part_at(out, w, s, left + k % 2 * PATCH, top + k / 2 * PATCH);
        smooth &= fabs(corners[k] - middle) < SMOOTH;
    }
    for (int row = top; row < top + PATCH && row < out.rows; row++) {
        double down = (double)(row - top) / PATCH,
               first = corners[0] + down * (corners[2] - corners[0]),
               last = corners[1] + down * (corners[3] - corners[1]);
        for (int column = left; column < left + PATCH && column < out.columns; column++) {
            double part = smooth ? first + (last - first) * (column - left) / PATCH
                                 : part_at(out, w, s, column, row);
            out.at[(size_t)row * (size_t)out.columns + (size_t)column] =
                isnan(part) ? NO_SHADE : (uint8_t)(1.5 + part * (SHADE_COUNT - 1));
        }
    }
}

void shades_measure(Shades out, const World *w, const Shading *s) {
    for (int top = 0; top < out.rows && !machine.signal; top += PATCH) {
        for (int left = 0; left < out.columns; left += PATCH) measure_patch(out, w, s, left, top);
    }
}

void shades_draw(Canvas *canvas, Shades shades, const Rgb colors[SHADE_COUNT]) {
    Patch p = canvas->clip;
    for (int y = p.y0; y < p.y1; y++) {
        int row = (y - p.y0) * shades.rows / (p.y1 - p.y0);
        for (int x = p.x0; x < p.x1; x++) {
            int shade =
                shades.at[row * shades.columns + (x - p.x0) * shades.columns / (p.x1 - p.x0)];
            if (shade != NO_SHADE && shade <= SHADE_COUNT)
                canvas->pixels[y * canvas->width + x] = colors[shade - 1];
        }
    }
}
