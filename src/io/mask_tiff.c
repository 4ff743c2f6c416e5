// Label masks from TIFF files, if libtiff was there when the program was built.
#include "io/mask.h"

#ifndef HAVE_TIFF

bool mask_read_tiff(Bytes file, int page, Mask *mask, Error *err) {
    (void)file, (void)page, (void)mask;
    return FAIL(err,
                "it is a TIFF, and this Squishy was built without libtiff; `make deps` installs "
                "it, and `make clean all` then builds with it. Or save the mask as PNG");
}

#else

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

typedef struct {
    Bytes file;
    uint64_t at, skipped; // the second is the size of the pages before, if they share a directory
    char complaint[256];  // libtiff's latest
    TIFF *tiff;
    Mask *mask;
    Error *err;
    uint16_t bits, format, photometric;
    uint16_t channels, plane; // the samples that are stored together, and which set of them to read
} Reading;

static tmsize_t take_bytes(thandle_t handle, void *out, tmsize_t wanted) {
    Reading *r = handle;
    if (wanted <= 0 || r->at >= r->file.size || r->skipped >= r->file.size - r->at) return 0;
    size_t left = r->file.size - r->at - r->skipped,
           size = (size_t)wanted < left ? (size_t)wanted : left;
    memcpy(out, (const char *)r->file.data + r->at + r->skipped, size);
    r->at += size;
    return (tmsize_t)size;
}

static tmsize_t write_nothing(thandle_t handle, void *data, tmsize_t size) {
    (void)handle, (void)data, (void)size;
    return -1;
}

static toff_t seek(thandle_t handle, toff_t by, int from) {
    Reading *r = handle;
    return r->at = by + (from == SEEK_CUR ? r->at : from == SEEK_END ? r->file.size : 0);
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

static toff_t file_size(thandle_t handle) { return ((Reading *)handle)->file.size; }

__attribute__((format(printf, 3, 0))) static void complain(thandle_t handle, const char *module,
                                                           const char *format, va_list values) {
    (void)module;
    Reading *r = handle;
    if (r) (void)vsnprintf(r->complaint, sizeof r->complaint, format, values);
}

static bool damaged(const Reading *r) {
    return FAIL(r->err, "it is damaged or cut short (%s)",
                r->complaint[0] ? r->complaint : "pixels are missing");
}

static uint16_t short_field(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static bool in_planes(TIFF *tiff) {
    return short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
}

// A thumbnail is no page. Each plane is one, for so tifffile stores a stack of three or four.
static int pages_here(TIFF *tiff) {
    if (long_field(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) return 0;
    return in_planes(tiff) ? short_field(tiff, TIFFTAG_SAMPLESPERPIXEL) : 1;
}

// ImageJ, and tifffile when it truncates, may write one directory and count the pages in its text.
static double pages_described(TIFF *tiff) {
    char *text, *at;
    if (!TIFFLastDirectory(tiff) || !TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text)) return 1;
    if (strstr(text, "ImageJ=") == text && (at = strstr(text, "\nimages=")))
        return strtod(strchr(at, '=') + 1, NULL);
    if (!strstr(text, "\"truncated\": true") || !(at = strstr(text, "\"shape\": ["))) return 1;
    double samples = 1;
    for (at = strchr(at, '['); *at == '[' || *at == ',';) samples *= strtod(at + 1, &at);
    return samples / long_field(tiff, TIFFTAG_IMAGEWIDTH) / long_field(tiff, TIFFTAG_IMAGELENGTH) /
           short_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
}

static bool refuse_page(const Reading *r, int page, int count) {
    if (page > 0 || count == 0)
        return FAIL(r->err, "it has no page %d, only %d", page > 0 ? page : 1, count);
    return FAIL(r->err, "it is a stack of %d pages; choose one, as in page = 1", count);
}

// Such pages follow one another, uncompressed.
static bool skip_to(Reading *r, int page, double count) {
    if (count > MAX_MASK_PAGES) return FAIL(r->err, "it has more than %d pages", MAX_MASK_PAGES);
    if (page < 1 || page > count) return refuse_page(r, page, (int)count);
    if (page > 1 && (short_field(r->tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
                     TIFFIsTiled(r->tiff) || pages_here(r->tiff) != 1))
        return damaged(r);
    r->skipped = (uint64_t)(page - 1) * long_field(r->tiff, TIFFTAG_IMAGELENGTH) *
                 TIFFScanlineSize64(r->tiff);
    return true;
}

static bool turn_to(Reading *r, int page) {
    double described = pages_described(r->tiff);
    if (described >= 2 && described > pages_here(r->tiff)) return skip_to(r, page, described);
    int count = 0, directories = 0;
    uint64_t last = 0;
    do {
        int here = pages_here(r->tiff);
        if (page > count && page <= count + here) {
            r->plane = (uint16_t)(page - count - 1);
            return true;
        }
        if (here > 0) last = TIFFCurrentDirOffset(r->tiff);
        count += here;
        if (count > MAX_MASK_PAGES || ++directories > 2 * MAX_MASK_PAGES)
            return FAIL(r->err, "it has more than %d pages", MAX_MASK_PAGES);
        if (TIFFLastDirectory(r->tiff)) break;
        if (!TIFFReadDirectory(r->tiff)) return damaged(r);
    } while (true);
    if (page > 0 || count != 1) return refuse_page(r, page, count);
    return TIFFSetSubDirectory(r->tiff, last) || damaged(r);
}

static bool check_form(Reading *r) {
    uint16_t compression = short_field(r->tiff, TIFFTAG_COMPRESSION);
    uint16_t bits = r->bits = short_field(r->tiff, TIFFTAG_BITSPERSAMPLE);
    r->format = short_field(r->tiff, TIFFTAG_SAMPLEFORMAT);
    r->photometric = short_field(r->tiff, TIFFTAG_PHOTOMETRIC);
    r->channels = in_planes(r->tiff) ? 1 : short_field(r->tiff, TIFFTAG_SAMPLESPERPIXEL);
    r->mask->is_signed = r->format == SAMPLEFORMAT_INT || r->format == SAMPLEFORMAT_IEEEFP;
    if (compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG)
        return FAIL(r->err, "it is compressed as JPEG, which blurs labels; save it without loss");
    if (!TIFFIsCODECConfigured(compression))
        return FAIL(r->err, "libtiff cannot undo its compression, number %d", compression);
    bool rgb = r->photometric == PHOTOMETRIC_RGB && bits == 8 && !r->mask->is_signed;
    if (r->channels != 1 && !(rgb && (r->channels == 3 || r->channels == 4)))
        return FAIL(r->err, "it has %d channels of %d bits; save the labels alone, or as 8-bit RGB",
                    r->channels, bits);
    int least = r->format == SAMPLEFORMAT_IEEEFP ? 32 : r->format == SAMPLEFORMAT_INT ? 8 : 1;
    if (r->format > SAMPLEFORMAT_VOID || bits < least || bits > 64 || (bits & (bits - 1)) != 0)
        return FAIL(r->err,
                    "its kind of %d-bit number is not read; save the labels as integers of "
                    "8, 16 or 32 bits",
                    bits);
    if (long_field(r->tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return FAIL(r->err, "it is a volume; save it as a stack of pages");
    return true;
}

// libtiff has put the bytes in this machine's order.
static double number_at(const Reading *r, const void *row, size_t x) {
    bool sign = r->format == SAMPLEFORMAT_INT;
    if (r->format == SAMPLEFORMAT_IEEEFP)
        return r->bits == 32 ? ((const float *)row)[x] : ((const double *)row)[x];
    if (r->bits == 64)
        return sign ? (double)((const int64_t *)row)[x] : (double)((const uint64_t *)row)[x];
    if (r->bits == 32)
        return sign ? (double)((const int32_t *)row)[x] : (double)((const uint32_t *)row)[x];
    if (r->bits == 16) return sign ? ((const int16_t *)row)[x] : ((const uint16_t *)row)[x];
    if (sign) return ((const int8_t *)row)[x];
    size_t bit = x * r->bits;
    return ((const uint8_t *)row)[bit / 8] >> (8 - r->bits - bit % 8) & ((1 << r->bits) - 1);
}

static bool take_row(Reading *r, const uint8_t *row, size_t left, size_t y, size_t count) {
    uint32_t *labels = r->mask->labels + y * (size_t)r->mask->width + left;
    double most = r->mask->is_signed ? (double)INT32_MAX : (double)UINT32_MAX;
    for (size_t x = 0; x < count; x++) {
        if (r->channels > 1) {
            const uint8_t *p = row + x * r->channels;
            labels[x] = mask_color(r->mask, p, r->channels == 4 && p[3] == 0);
            continue;
        }
        double value = number_at(r, row, x);
        if (!(value >= INT32_MIN && value <= most) || value != floor(value))
            return FAIL(r->err,
                        "the pixel at %zu, %zu holds %.10g, and a label is a whole number "
                        "of at most 32 bits",
                        left + x, y, value);
        labels[x] = (uint32_t)(int64_t)value;
    }
    return true;
}

// A tile, or a strip, which is as wide as the picture.
typedef struct {
    size_t width, height, row_bytes;
    uint8_t *bytes;
} Block;

static size_t at_most(size_t a, size_t b) { return a < b ? a : b; }

static bool take_block(Reading *r, const Block *b, uint32_t x, uint32_t y) {
    size_t rows = at_most(b->height, (size_t)r->mask->height - y);
    size_t columns = at_most(b->width, (size_t)r->mask->width - x);
    tmsize_t size = (tmsize_t)(b->height * b->row_bytes);
    TIFF *t = r->tiff;
    bool tiled = TIFFIsTiled(t);
    uint32_t index =
        tiled ? TIFFComputeTile(t, x, y, 0, r->plane) : TIFFComputeStrip(t, y, r->plane);
    if (TIFFGetStrileOffset(t, index) == 0) return damaged(r); // libtiff would read the header
    tmsize_t got = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(t, index, b->bytes, size);
    if (got < (tmsize_t)(rows * b->row_bytes) || r->complaint[0]) return damaged(r);
    for (size_t i = 0; i < rows; i++) {
        if (!take_row(r, b->bytes + i * b->row_bytes, x, y + i, columns)) return false;
    }
    return true;
}

static bool take_blocks(Reading *r) {
    size_t width = (size_t)r->mask->width, height = (size_t)r->mask->height;
    Block b = {width, at_most(long_field(r->tiff, TIFFTAG_ROWSPERSTRIP), height), 0, NULL};
    if (TIFFIsTiled(r->tiff)) {
        b.width = long_field(r->tiff, TIFFTAG_TILEWIDTH);
        b.height = long_field(r->tiff, TIFFTAG_TILELENGTH);
    }
    double across = (double)b.width, down = (double)b.height;
    double covered = ceil((double)width / across) * across * ceil((double)height / down) * down;
    if (b.width == 0 || b.height == 0 || covered > 4.0 * (double)(width * height) + (1 << 24))
        return FAIL(r->err, "it is damaged: its tiles have %zu by %zu pixels", b.width, b.height);
    b.row_bytes = (b.width * r->channels * r->bits + 7) / 8;
    b.bytes = calloc(b.height, b.row_bytes);
    bool ok = b.bytes || FAIL_MEMORY(r->err);
    r->complaint[0] = 0;
    // The fax codes make up what is missing, and only warn. Other codes warn of harmless things.
    uint16_t code = short_field(r->tiff, TIFFTAG_COMPRESSION);
    bool fax = code == COMPRESSION_CCITTRLE || code == COMPRESSION_CCITTRLEW ||
               code == COMPRESSION_CCITTFAX3 || code == COMPRESSION_CCITTFAX4;
    TIFFErrorHandlerExt former = TIFFSetWarningHandlerExt(fax ? complain : NULL);
    for (size_t y = 0; ok && y < height; y += b.height) {
        for (size_t x = 0; ok && x < width; x += b.width)
            ok = take_block(r, &b, (uint32_t)x, (uint32_t)y);
    }
    TIFFSetWarningHandlerExt(former);
    free(b.bytes);
    return ok;
}

static void note_palette(Reading *r) {
    uint16_t *red, *green, *blue;
    uint32_t colors[256];
    if (r->photometric != PHOTOMETRIC_PALETTE || r->bits > 8 ||
        !TIFFGetField(r->tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return;
    for (int i = 0; i < 1 << r->bits; i++)
        colors[i] = (uint32_t)(red[i] >> 8 << 16 | green[i] >> 8 << 8 | blue[i] >> 8);
    mask_note_palette(r->mask, colors, (size_t)1 << r->bits);
}

// The orientation says at which sides of the picture the file's first row and column are.
static bool turn_upright(Reading *r) {
    int way = short_field(r->tiff, TIFFTAG_ORIENTATION);
    if (way <= ORIENTATION_TOPLEFT || way > ORIENTATION_LEFTBOT) return true;
    bool across = way >= ORIENTATION_LEFTTOP, from_right = way % 4 >= 2,
         from_bottom = (way - 1) % 4 >= 2;
    Mask stored = *r->mask, *m = r->mask;
    m->labels = NULL;
    bool ok = mask_allocate(m, (uint32_t)(across ? stored.height : stored.width),
                            (uint32_t)(across ? stored.width : stored.height), r->err);
    for (int y = 0; ok && y < m->height; y++) {
        for (int x = 0; x < m->width; x++) {
            int u = from_right ? m->width - 1 - x : x, v = from_bottom ? m->height - 1 - y : y;
            m->labels[y * m->width + x] =
                stored.labels[across ? u * stored.width + v : v * stored.width + u];
        }
    }
    free(stored.labels);
    return ok;
}

static bool decode(Reading *r, int page) {
    if (!turn_to(r, page) || !check_form(r) ||
        !mask_allocate(r->mask, long_field(r->tiff, TIFFTAG_IMAGEWIDTH),
                       long_field(r->tiff, TIFFTAG_IMAGELENGTH), r->err) ||
        !take_blocks(r))
        return false;
    note_palette(r);
    return turn_upright(r);
}

// Before version 4.5, libtiff's handlers belong to the whole process, so they are put back.
bool mask_read_tiff(Bytes file, int page, Mask *mask, Error *err) {
    Reading r = {.file = file, .mask = mask, .err = err};
    TIFFErrorHandler errors = TIFFSetErrorHandler(NULL), warnings = TIFFSetWarningHandler(NULL);
    TIFFErrorHandlerExt former = TIFFSetErrorHandlerExt(complain);
    r.tiff = TIFFClientOpen("TIFF", "rm", &r, take_bytes, write_nothing, seek, close_nothing,
                            file_size, NULL, NULL);
    bool ok = r.tiff ? decode(&r, page) : damaged(&r);
    if (r.tiff) TIFFClose(r.tiff);
    TIFFSetErrorHandlerExt(former);
    TIFFSetErrorHandler(errors);
    TIFFSetWarningHandler(warnings);
    return ok;
}

#endif
