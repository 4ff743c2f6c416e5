#include "io/mask.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXPANSION = 8 * 1032 }; // pixels a byte, at one bit each and the best that deflate does

typedef struct {
    Bytes unread;
    Error *err;
    int width, height, bytes; // of a pixel
    uint8_t *pixels;
    uint8_t *traced; // by pixel: its upper side has been walked
} Mask;

static void take_bytes(png_structp png, png_bytep out, size_t size) {
    Bytes *unread = &((Mask *)png_get_io_ptr(png))->unread;
    if (size > unread->size) png_error(png, "it is cut short");
    memcpy(out, unread->data, size);
    *unread = (Bytes){(const char *)unread->data + size, unread->size - size};
}

static void give_up(png_structp png, png_const_charp message) {
    error_format(((Mask *)png_get_error_ptr(png))->err, "%s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) { (void)png, (void)message; }

static bool decode(png_structp png, png_infop info, Mask *m) {
    if (setjmp(png_jmpbuf(png))) return false;
    double most_pixels = (double)m->unread.size * MAX_EXPANSION;
    png_set_read_fn(png, m, take_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // all but the pixels
    png_read_info(png, info);
    m->width = (int)png_get_image_width(png, info);
    m->height = (int)png_get_image_height(png, info);
    size_t count = (size_t)m->width * (size_t)m->height;
    if (count > MAX_MASK_PIXELS)
        return FAIL(m->err, "it has %d by %d pixels, and a mask has at most %d", m->width,
                    m->height, MAX_MASK_PIXELS);
    if ((double)count > most_pixels) return FAIL(m->err, "it is cut short");
    if ((png_get_color_type(png, info) & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB)
        return FAIL(
            m->err,
            "it is a colour picture; save the labels as 8-bit or 16-bit grey, or with a palette");
    png_set_packing(png);
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    m->bytes = png_get_bit_depth(png, info) / 8;
    size_t row = png_get_rowbytes(png, info);
    m->pixels = calloc((size_t)m->height, row);
    m->traced = calloc(count, 1);
    if (!m->pixels || !m->traced) return FAIL_MEMORY(m->err);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < (size_t)m->height; y++) png_read_row(png, m->pixels + y * row, NULL);
    }
    return true;
}

static size_t index_of(const Mask *m, int x, int y) {
    return (size_t)y * (size_t)m->width + (size_t)x;
}

static int32_t label_at(const Mask *m, int x, int y) {
    if (x < 0 || y < 0 || x >= m->width || y >= m->height) return 0;
    const uint8_t *pixel = m->pixels + index_of(m, x, y) * (size_t)m->bytes;
    return m->bytes == 2 ? pixel[0] << 8 | pixel[1] : pixel[0];
}

// Walks along the sides of pixels with the label on the right (y is down), from the upper left
// corner of a pixel. The border of a hole has a negative area, and is dropped.
static bool walk(Mask *m, int start_x, int start_y, Buffer *borders) {
    size_t head = borders->count;
    int32_t label = label_at(m, start_x, start_y), heading[2] = {label, 0};
    int x = start_x, y = start_y, dx = 1, dy = 0;
    int64_t area = 0;
    bool ok = buffer_put(borders, heading, sizeof heading);
    do {
        if (dx == 1) m->traced[index_of(m, x, y)] = 1;
        ok = ok && buffer_put(borders, (int32_t[]){x, y}, sizeof heading);
        heading[1]++;
        area += (int64_t)x * dy;
        x += dx, y += dy;
        bool right = label_at(m, x + (dx - dy - 1) / 2, y + (dy + dx - 1) / 2) == label;
        bool left = label_at(m, x + (dx + dy - 1) / 2, y + (dy - dx - 1) / 2) == label;
        int turn = !right ? 1 : left ? -1 : 0, was_dx = dx;
        if (turn != 0) dx = -turn * dy, dy = turn * was_dx;
    } while (x != start_x || y != start_y || dx != 1);
    if (ok) memcpy(borders->at + head, heading, sizeof heading);
    if (area < 0) borders->count = head;
    return ok || FAIL_MEMORY(m->err);
}

static bool trace_all(Mask *m, Buffer *borders) {
    for (int y = 0; y < m->height; y++) {
        for (int x = 0; x < m->width; x++) {
            int32_t label = label_at(m, x, y);
            if (label == 0 || label == label_at(m, x, y - 1) || m->traced[index_of(m, x, y)])
                continue;
            if (!walk(m, x, y, borders)) return false;
            if (borders->count / (2 * sizeof label) > MAX_MASK_STEPS)
                return FAIL(m->err,
                            "its outlines are more than %d pixels long in all; is it a label mask, "
                            "and not a photograph?",
                            MAX_MASK_STEPS);
        }
    }
    return true;
}

bool mask_trace(Bytes file, Buffer *borders, Error *err) {
    Mask m = {.unread = file, .err = err};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &m, give_up, ignore);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = (info || FAIL_MEMORY(err)) && decode(png, info, &m) && trace_all(&m, borders);
    png_destroy_read_struct(&png, &info, NULL);
    free(m.pixels);
    free(m.traced);
    return ok;
}
