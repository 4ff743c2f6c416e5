#include "io/png.h"

#include <png.h>
#include <stdlib.h>
#include <zlib.h>

// A chunk is a length, a type, its data and a checksum. A file is a signature, IHDR, ..., IEND.
enum { CHUNK_FRAME = 12, HEADER_SIZE = 8 + CHUNK_FRAME + 13 };
enum { OUTPUT_STRIDE = 1 << 16 };

static bool put_word(Buffer *b, uint32_t value) {
    uint8_t bytes[4];
    png_save_uint_32(bytes, value);
    return buffer_put(b, bytes, sizeof bytes);
}

// The chunk's data starts with `words`, big-endian.
static bool begin_chunk(Buffer *b, const char type[4], const uint32_t *words, size_t word_count) {
    bool ok = put_word(b, 0) && buffer_put(b, type, 4);
    for (size_t i = 0; ok && i < word_count; i++) ok = put_word(b, words[i]);
    return ok;
}

static bool end_chunk(Buffer *b, size_t start) {
    png_save_uint_32(b->at + start, (uint32_t)(b->count - start - 8));
    return put_word(b, (uint32_t)crc32_z(0, b->at + start + 4, b->count - start - 4));
}

static bool put_chunk(Buffer *b, const char type[4], const uint32_t *words, size_t word_count,
                      Bytes rest) {
    size_t start = b->count;
    return begin_chunk(b, type, words, word_count) && buffer_put(b, rest.data, rest.size) &&
           end_chunk(b, start);
}

static bool put_header(Buffer *b, const Canvas *canvas) {
    uint32_t size[] = {(uint32_t)canvas->width, (uint32_t)canvas->height};
    return buffer_put(b, "\x89PNG\r\n\x1A\n", 8) &&
           put_chunk(b, "IHDR", size, 2, (Bytes){"\10\2\0\0\0", 5}); // RGB, in 8 bits each
}

static bool deflate_row(z_stream *stream, Buffer *b, bool last) {
    do {
        if (!ARRAY_RESERVE(*b, b->count + OUTPUT_STRIDE)) return false;
        stream->next_out = b->at + b->count, stream->avail_out = OUTPUT_STRIDE;
        deflate(stream, last ? Z_FINISH : Z_NO_FLUSH);
        b->count += OUTPUT_STRIDE - stream->avail_out;
    } while (stream->avail_out == 0);
    return true;
}

// On flat colours and their edges, zlib's quickest search with no filter is as fast as its
// run-length strategy after a filter, and its files are a third smaller.
static bool deflate_picture(const Canvas *canvas, Buffer *b) {
    z_stream stream = {0};
    bool ok = deflateInit(&stream, Z_BEST_SPEED) == Z_OK;
    uint8_t row[1 + 3 * MAX_CANVAS_SIDE] = {PNG_FILTER_VALUE_NONE};
    const Rgb *pixel = canvas->pixels;
    for (int y = 0; ok && y < canvas->height; y++) {
        uint8_t *at = row + 1;
        for (const Rgb *end = pixel + canvas->width; pixel < end; pixel++) {
            Rgb color = *pixel;
            *at++ = (uint8_t)(color >> 16), *at++ = (uint8_t)(color >> 8), *at++ = (uint8_t)color;
        }
        stream.next_in = row, stream.avail_in = (uInt)(at - row);
        ok = deflate_row(&stream, b, y + 1 == canvas->height);
    }
    deflateEnd(&stream);
    return ok;
}

// The pixels, and the end of the file. Frames after a movie's first have a number.
static bool put_pixels(Buffer *b, const Canvas *canvas, const uint32_t *number) {
    size_t start = b->count;
    return begin_chunk(b, number ? "fdAT" : "IDAT", number, number ? 1 : 0) &&
           deflate_picture(canvas, b) && end_chunk(b, start) &&
           put_chunk(b, "IEND", NULL, 0, (Bytes){0});
}

bool png_write(Output *out, const Canvas *canvas, Error *err) {
    Buffer file = {0};
    bool ok =
        ((put_header(&file, canvas) && put_pixels(&file, canvas, NULL)) || FAIL_MEMORY(err)) &&
        output_append(out, (Bytes){file.at, file.count}, 0, err);
    free(file.at);
    return ok;
}

static bool put_frame_count(Buffer *b, uint32_t frames) {
    return put_chunk(b, "acTL", (uint32_t[]){frames, 0}, 2, (Bytes){0}); // 0: loop for ever
}

static bool put_frame(Buffer *b, Movie *movie, const Canvas *canvas, double fps) {
    uint32_t ticks = fps < 1 ? 6000 : 100, per_second = (uint32_t)lround(ticks * fps);
    uint32_t control[] = {
        movie->sequence++,       (uint32_t)canvas->width, (uint32_t)canvas->height, 0, 0,
        ticks << 16 | per_second};
    bool first = movie->frames++ == 0;
    return (!first || (put_header(b, canvas) && put_frame_count(b, 1))) &&
           put_chunk(b, "fcTL", control, 6, (Bytes){"\0\0", 2}) && // no disposal, no blending
           put_pixels(b, canvas, first ? NULL : &(uint32_t){movie->sequence++});
}

// The frame takes the place of IEND and the count rises last, so that a reader finds a whole movie
// at whatever moment the process dies.
bool movie_append(Movie *movie, Output *out, const Canvas *canvas, double fps, Error *err) {
    Buffer frame = {0}, count = {0};
    Movie after = *movie;
    bool ok = (put_frame(&frame, &after, canvas, fps) && put_frame_count(&count, after.frames)) ||
              FAIL_MEMORY(err);
    ok = ok && output_append(out, (Bytes){frame.at, frame.count}, CHUNK_FRAME, err);
    if (ok) *movie = after;
    ok = ok && output_patch(out, HEADER_SIZE, (Bytes){count.at, count.count}, err);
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
