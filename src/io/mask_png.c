// Label masks from PNG files.
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "io/mask.h"

enum { MAX_EXPANSION = 8 * 1032 }; // pixels a byte, at one bit each and the best that deflate does

typedef struct {
    Bytes unread;
    Error *err;
    uint8_t *pixels;
    size_t channels, bytes; // of a pixel, and of a channel
} Reading;

static void take_bytes(png_structp png, png_bytep out, size_t size) {
    Bytes *unread = &((Reading *)png_get_io_ptr(png))->unread;
    if (size > unread->size) png_error(png, "it is cut short");
    memcpy(out, unread->data, size);
    *unread = (Bytes){(const char *)unread->data + size, unread->size - size};
}

static void give_up(png_structp png, png_const_charp message) {
    error_format(((Reading *)png_get_error_ptr(png))->err, "%s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) { (void)png, (void)message; }

static bool decode(png_structp png, png_infop info, Reading *r, Mask *mask) {
    if (setjmp(png_jmpbuf(png))) return false;
    double most_pixels = (double)r->unread.size * MAX_EXPANSION;
    png_set_read_fn(png, r, take_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // all but the pixels
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!mask_allocate(mask, width, height, r->err)) return false;
    if ((double)width * height > most_pixels) return FAIL(r->err, "it is cut short");
    png_set_packing(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    r->channels = png_get_channels(png, info);
    r->bytes = png_get_bit_depth(png, info) / 8;
    size_t row = png_get_rowbytes(png, info);
    r->pixels = calloc(height, row);
    if (!r->pixels) return FAIL_MEMORY(r->err);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < height; y++) png_read_row(png, r->pixels + y * row, NULL);
    }
    return true;
}

static bool take_labels(const Reading *r, Mask *mask) {
    size_t count = (size_t)mask->width * (size_t)mask->height, b = r->bytes;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *p = r->pixels + i * r->channels * b;
        bool clear =
            r->channels % 2 == 0 && (p[(r->channels - 1) * b] | p[r->channels * b - 1]) == 0;
        if (r->channels == 2 && clear)
            mask->labels[i] = mask->blank = MASK_TRANSPARENT;
        else if (r->channels < 3)
            mask->labels[i] = b == 2 ? (uint32_t)p[0] << 8 | p[1] : p[0];
        else if (b == 2 && (p[0] != p[1] || p[2] != p[3] || p[4] != p[5]))
            return FAIL(r->err, "its colours need more than 8 bits each; save the labels as grey");
        else
            mask->labels[i] = mask_color(mask, (uint8_t[]){p[0], p[b], p[2 * b]}, clear);
    }
    return true;
}

static void note_palette(png_structp png, png_infop info, Mask *mask) {
    png_colorp palette;
    int count;
    uint32_t colors[PNG_MAX_PALETTE_LENGTH];
    if (png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE ||
        !png_get_PLTE(png, info, &palette, &count))
        return;
    for (int i = 0; i < count; i++)
        colors[i] = (uint32_t)(palette[i].red << 16 | palette[i].green << 8 | palette[i].blue);
    mask_note_palette(mask, colors, (size_t)count);
}

// Without an alpha channel, a file may name a grey, a colour or some of its palette as transparent.
static void note_transparent(png_structp png, png_infop info, const Reading *r, Mask *mask) {
    png_bytep alphas = NULL;
    png_color_16p key;
    int count;
    if (!png_get_tRNS(png, info, &alphas, &count, &key)) return;
    bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE, found = false;
    int shift = r->bytes == 2 ? 8 : 0;
    uint32_t named =
        r->channels == 1
            ? key->gray
            : (uint32_t)(key->red >> shift << 16 | key->green >> shift << 8 | key->blue >> shift);
    for (size_t i = 0; i < (size_t)mask->width * (size_t)mask->height; i++) {
        uint32_t label = mask->labels[i];
        if (indexed ? label >= (uint32_t)count || alphas[label] > 0 : label != named) continue;
        if (!found) mask->blank = label, found = true;
        mask->labels[i] = mask->blank;
    }
}

bool mask_read_png(Bytes file, Mask *mask, Error *err) {
    Reading r = {.unread = file, .err = err};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &r, give_up, ignore);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = (info || FAIL_MEMORY(err)) && decode(png, info, &r, mask) && take_labels(&r, mask);
    if (ok) note_palette(png, info, mask);
    if (ok) note_transparent(png, info, &r, mask);
    png_destroy_read_struct(&png, &info, NULL);
    free(r.pixels);
    return ok;
}
