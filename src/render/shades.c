#include "render/shades.h"

void shades_measure(Shades out, const World *w, const Shading *s) {
    Vec size = bounds_size(s->shown);
    Bounds box = box_bounds(&w->box);
    for (int row = 0; row < out.rows && !machine.signal; row++) {
        for (int column = 0; column < out.columns; column++) {
            Vec p = {s->shown.lo.x + size.x * (column + 0.5) / out.columns,
                     s->shown.hi.y - size.y * (row + 0.5) / out.rows};
            *out.at = NO_SHADE;
            if ((w->box.periodic_x || (p.x >= box.lo.x && p.x <= box.hi.x)) &&
                (w->box.periodic_y || (p.y >= box.lo.y && p.y <= box.hi.y))) {
                double part = (s->value(s->context, w, p) - s->low) / (s->high - s->low);
                *out.at = (uint8_t)(1.5 + clamp(part, 0, 1) * (SHADE_COUNT - 1));
            }
            out.at++;
        }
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
