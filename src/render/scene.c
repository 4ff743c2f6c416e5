#include "render/scene.h"

static Vec to_pixel(const View *view, Vec p) {
    return vec_step(view->corner, view->scale,
                    (Vec){p.x - view->shown.lo.x, view->shown.hi.y - p.y});
}

static Bounds to_pixels(const View *view, Bounds b) {
    return bounds_of(to_pixel(view, b.lo), to_pixel(view, b.hi));
}

static void draw_outline(Canvas *canvas, const View *view, const Vec *points, int n, Paint paint,
                         bool rough) {
    for (int i = 0; i < n; i++)
        canvas_trace(canvas, points[i], rough ? points[i] : points[ring_after(i, n)],
                     paint.radius + view->line);
    canvas_enclose(canvas, points, n);
    canvas_paint(canvas, paint);
}

void scene_draw_cell(Canvas *canvas, const View *view, const World *w, const Cell *cell, Rgb color,
                     bool vertices) {
    Ring ring = world_ring(w, cell);
    Bounds bounds = bounds_grow(ring_bounds(&ring), cell->material.thickness / 2);
    double radius = cell->material.thickness / 2 * view->scale;
    // The rim of a cell that is only a few pixels wide must not hide its colour.
    double rim = lesser(view->line, bounds_span(bounds) * view->scale / 24);
    Paint paint = {color, rgb_mix(color, 0, 0.16), rgb_mix(color, 0x101418, 0.62),
                   greater(radius, rim / 2), rim};
    Vec points[MAX_VERTICES];
    EACH_IMAGE (walk, &w->box, bounds, view->shown) {
        Bounds pixels = bounds_grow(to_pixels(view, bounds_shift(bounds, walk.shift)), view->line);
        if (!canvas_begin(canvas, pixels)) continue;
        ring.shift = walk.shift;
        for (int i = 0; i < ring.n; i++) points[i] = to_pixel(view, ring_point(&ring, i));
        if (w->rough) { // a bare outline under the disks, which need not cover it
            draw_outline(canvas, view, points, ring.n,
                         (Paint){color, color, paint.rim, rim / 2, rim}, false);
            canvas_begin(canvas, pixels);
        }
        draw_outline(canvas, view, points, ring.n, paint, w->rough);
        for (int i = 0; vertices && i < ring.n; i++)
            canvas_line(canvas, points[i], points[i], 3 * view->line, paint.rim);
    }
}

void scene_draw_wall(Canvas *canvas, const View *view, const World *w, const Wall *wall,
                     Rgb color) {
    const Path *path = &wall->path;
    double radius = greater(wall->thickness / 2 * view->scale, 1.5 * view->line);
    Bounds bounds = bounds_grow(wall_bounds(wall), radius / view->scale);
    EACH_IMAGE (walk, &w->box, bounds, view->shown) {
        if (!canvas_begin(canvas, to_pixels(view, bounds_shift(bounds, walk.shift)))) continue;
        Frame frame = wall_frame_at(wall, walk.shift);
        if (path->is_arc) {
            double start = path->arc.start + atan2(frame.turn.y, frame.turn.x);
            canvas_trace_arc(canvas, to_pixel(view, frame_out(frame, path->arc.center)),
                             path->arc.radius * view->scale, -start, -path->arc.sweep, radius);
        }
        for (int i = 0; !path->is_arc && i < path->pieces; i++)
            canvas_trace(canvas, to_pixel(view, frame_out(frame, path->points[i])),
                         to_pixel(view, frame_out(frame, path->points[i + 1])), radius);
        canvas_paint(canvas, plain_paint(color, radius));
    }
}

void scene_draw_segment(Canvas *canvas, const View *view, const Box *box, Vec a, Vec b,
                        double width, Rgb color) {
    EACH_IMAGE (walk, box, bounds_grow(bounds_of(a, b), width / view->scale), view->shown)
        canvas_line(canvas, to_pixel(view, vec_add(a, walk.shift)),
                    to_pixel(view, vec_add(b, walk.shift)), width, color);
}
