#include "io/png.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"

// A chunk is a length, a type, its data and a checksum. A file is a signature, IHDR, ..., IEND.
enum { CHUNK_FRAME = 12, HEADER_SIZE = 8 + CHUNK_FRAME + 13 };

static void collect_bytes(png_structp png, png_bytep data, size_t size) {
    if (!buffer_put(png_get_io_ptr(png), data, size)) png_longjmp(png, 1);
}

static void flush_nothing(png_structp png) { (void)png; }

static void give_up(png_structp png, png_const_charp message) {
    (void)message; // with valid sizes, only memory can fail
    png_longjmp(png, 1);
}

static bool encode_with(png_structp png, png_infop info, const Canvas *canvas, Buffer *file) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_write_fn(png, file, collect_bytes, flush_nothing);
    png_set_IHDR(png, info, (png_uint_32)canvas->width, (png_uint_32)canvas->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    // Flat colours repeat exactly, which filters would only hide from the compressor.
    png_set_filter(png, 0, PNG_FILTER_NONE);
    png_set_compression_level(png, 3);
    png_set_compression_buffer_size(png, 1 << 18);
    png_write_info(png, info);
    for (size_t y = 0; y < (size_t)canvas->height; y++)
        png_write_row(png, canvas->pixels + 3 * y * (size_t)canvas->width);
    png_write_end(png, NULL);
    return true;
}

static bool encode(const Canvas *canvas, Buffer *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, NULL);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = info && encode_with(png, info, canvas, file);
    png_destroy_write_struct(&png, &info);
    return ok;
}

bool png_write(Output *out, const Canvas *canvas, Error *err) {
    Buffer file = {0};
    bool ok = (encode(canvas, &file) || FAIL_MEMORY(err)) &&
              output_append(out, (Bytes){file.at, file.count}, 0, err);
    free(file.at);
    return ok;
}

static bool put_word(Buffer *b, uint32_t value) {
    uint8_t bytes[4];
    png_save_uint_32(bytes, value);
    return buffer_put(b, bytes, sizeof bytes);
}

// The chunk's data is `words`, big-endian, and then `rest`.
static bool put_chunk(Buffer *b, const char type[4], const uint32_t *words, size_t word_count,
                      Bytes rest) {
    size_t start = b->count + 4;
    bool ok = put_word(b, (uint32_t)(4 * word_count + rest.size)) && buffer_put(b, type, 4);
    for (size_t i = 0; ok && i < word_count; i++) ok = put_word(b, words[i]);
    return ok && buffer_put(b, rest.data, rest.size) &&
           put_word(b, (uint32_t)crc32_z(0, b->at + start, b->count - start));
}

static bool put_frame_count(Buffer *b, uint32_t frames) {
    return put_chunk(b, "acTL", (uint32_t[]){frames, 0}, 2, (Bytes){0}); // 0: loop for ever
}

// Repacks a still picture's data as the next frame.
static bool put_frame(Buffer *b, Movie *movie, const Buffer *still, const Canvas *canvas,
                      double fps) {
    uint32_t ticks = fps < 1 ? 6000 : 100, per_second = (uint32_t)lround(ticks * fps);
    uint32_t control[] = {
        movie->sequence++,       (uint32_t)canvas->width, (uint32_t)canvas->height, 0, 0,
        ticks << 16 | per_second};
    bool first = movie->frames++ == 0,
         ok = !first || (buffer_put(b, still->at, HEADER_SIZE) && put_frame_count(b, 1));
    ok = ok && put_chunk(b, "fcTL", control, 6, (Bytes){"\0\0", 2}); // no disposal, no blending
    for (size_t at = HEADER_SIZE; ok && at < still->count;) {
        Bytes data = {still->at + at + 8, png_get_uint_32(still->at + at)};
        if (memcmp(still->at + at + 4, "IDAT", 4) == 0)
            ok = first ? put_chunk(b, "IDAT", NULL, 0, data)
                       : put_chunk(b, "fdAT", (uint32_t[]){movie->sequence++}, 1, data);
        at += CHUNK_FRAME + data.size;
    }
    return ok && put_chunk(b, "IEND", NULL, 0, (Bytes){0});
}

// The frame takes the place of IEND and the count rises last, so that a reader finds a whole movie
// at whatever moment the process dies.
bool movie_append(Movie *movie, Output *out, const Canvas *canvas, double fps, Error *err) {
    Buffer still = {0}, frame = {0}, count = {0};
    Movie after = *movie;
    bool ok = (encode(canvas, &still) && put_frame(&frame, &after, &still, canvas, fps) &&
               put_frame_count(&count, after.frames)) ||
              FAIL_MEMORY(err);
    ok = ok && output_append(out, (Bytes){frame.at, frame.count}, CHUNK_FRAME, err);
    if (ok) *movie = after;
    ok = ok && output_patch(out, HEADER_SIZE, (Bytes){count.at, count.count}, err);
    free(still.at);
    free(frame.at);
    free(count.at);
    return ok;
}

bool movie_rewind(Movie movie, Output *out, off_t size, Error *err) {
    Buffer end = {0}, count = {0};
    bool ok =
        ((put_chunk(&end, "IEND", NULL, 0, (Bytes){0}) && put_frame_count(&count, movie.frames)) ||
         FAIL_MEMORY(err)) &&
        output_rewind(out, size, (Bytes){end.at, end.count}, err) &&
        output_patch(out, HEADER_SIZE, (Bytes){count.at, count.count}, err);
    free(end.at);
    free(count.at);
    return ok;
}
