#include "render/scene.h"

static Vec to_pixel(const View *view, Vec p) {
    return vec_step(view->corner, view->scale,
                    (Vec){p.x - view->shown.lo.x, view->shown.hi.y - p.y});
}

static Bounds to_pixels(const View *view, Bounds b) {
    return bounds_of(to_pixel(view, b.lo), to_pixel(view, b.hi));
}

// With `disks`, the band is drawn around the points alone.
static void draw_outline(Canvas *canvas, const Vec *points, const Ring *ring, Paint paint,
                         bool disks) {
    for (int i = 0; i < ring->n; i++)
        canvas_trace(canvas, points[i], points[disks ? i : ring_next(ring, i)]);
    for (int i = 0; !ring->open && i < ring->n; i++)
        canvas_enclose(canvas, points[i], points[ring_next(ring, i)]);
    canvas_paint(canvas, paint);
}

void scene_draw_cell(Canvas *canvas, const View *view, const World *w, const Cell *cell, Rgb color,
                     bool vertices) {
    Ring ring = world_ring(w, cell);
    Bounds bounds = bounds_grow(ring_bounds(&ring), cell->material.thickness / 2);
    // The rim of a cell that is only a few pixels wide must not hide its colour.
    double rim = lesser(view->line, bounds_span(bounds) * view->scale / 24);
    double radius =
        greater(cell->material.thickness / 2 * view->scale, cell->open ? 2 * rim : rim / 2);
    Paint paint = {color, rgb_mix(color, 0, 0.16), rgb_mix(color, 0x101418, 0.62), rim};
    Vec points[MAX_VERTICES];
    EACH_IMAGE (walk, &w->box, bounds, view->shown) {
        Bounds pixels = bounds_grow(to_pixels(view, bounds_shift(bounds, walk.shift)), rim / 2);
        ring.shift = walk.shift;
        for (int i = 0; i < ring.n; i++) points[i] = to_pixel(view, ring_point(&ring, i));
        if (w->rough && canvas_begin(canvas, pixels, rim / 2)) // the disks need not cover this
            draw_outline(canvas, points, &ring, (Paint){color, color, paint.rim, rim}, false);
        if (canvas_begin(canvas, pixels, radius))
            draw_outline(canvas, points, &ring, paint, w->rough);
        for (int i = 0; vertices && i < ring.n; i++)
            canvas_line(canvas, points[i], points[i], 3 * view->line, paint.rim);
    }
}

// Gives each straight piece of a wall to `visit`, in pixels. A chord strays from an arc by less
// than a twentieth of a pixel.
static void each_chord(Canvas *canvas, const View *view, const Path *path, Frame frame,
                       void (*visit)(Canvas *, Vec, Vec)) {
    int chords = path->pieces;
    if (path->is_arc)
        chords =
            (int)clamp(ceil(path->arc.sweep * sqrt(2.5 * path->arc.radius * view->scale)), 4, 1e5);
    Vec from = to_pixel(view, frame_out(frame, scene_wall_point(path, 0, chords)));
    for (int i = 1; i <= chords; i++) {
        Vec to = to_pixel(view, frame_out(frame, scene_wall_point(path, i, chords)));
        visit(canvas, from, to);
        from = to;
    }
}

Vec scene_wall_point(const Path *path, int index, int chords) {
    if (!path->is_arc) return path->points[index];
    Circle arc = path->arc;
    index = path->closed ? index % chords : index; // so that a circle ends just where it began
    return vec_step(arc.center, arc.radius, vec_polar(arc.start + arc.sweep * index / chords));
}

void scene_draw_wall(Canvas *canvas, const View *view, const World *w, const Wall *wall,
                     Rgb color) {
    double radius = greater(wall->thickness / 2 * view->scale, 1.5 * view->line);
    Bounds bounds = bounds_grow(wall_bounds(wall), radius / view->scale);
    EACH_IMAGE (walk, &w->box, bounds, view->shown) {
        if (!canvas_begin(canvas, to_pixels(view, bounds_shift(bounds, walk.shift)), radius))
            continue;
        Frame frame = wall_frame_at(wall, walk.shift);
        each_chord(canvas, view, &wall->path, frame, canvas_trace);
        if (wall->solid) each_chord(canvas, view, &wall->path, frame, canvas_enclose);
        canvas_paint(canvas, plain_paint(color));
    }
}

void scene_draw_segment(Canvas *canvas, const View *view, const Box *box, Vec a, Vec b,
                        double width, Rgb color) {
    EACH_IMAGE (walk, box, bounds_grow(bounds_of(a, b), width / view->scale), view->shown)
        canvas_line(canvas, to_pixel(view, vec_add(a, walk.shift)),
                    to_pixel(view, vec_add(b, walk.shift)), width, color);
}
