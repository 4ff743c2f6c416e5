// The container of a checkpoint: named columns, compressed and checksummed.
// docs/reference/checkpoints.md has the layout.
#pragma once

#include <stdint.h>
#include <zlib.h>

#include "io/output.h"

enum { ARCHIVE_VERSION = 3, COLUMN_NAME_SIZE = 48 };

typedef enum { COLUMN_REALS = 'f', COLUMN_INTEGERS = 'i', COLUMN_BYTES = 'b' } ColumnType;

typedef union {
    double real;
    int64_t integer;
    uint64_t bits;
} Word;

// A failure is remembered, and reported by archive_end.
typedef struct {
    z_stream stream;
    Buffer file;
    bool failed;
} ArchiveWriter;

void archive_begin(ArchiveWriter *writer, bool compress);
void archive_put_words(ArchiveWriter *writer, const char *name, ColumnType type, const Word *words,
                       size_t count);
void archive_put_bytes(ArchiveWriter *writer, const char *name, Bytes bytes);
// On success the caller owns *file.
bool archive_end(ArchiveWriter *writer, Buffer *file, Error *err);

typedef struct {
    char name[COLUMN_NAME_SIZE];
    ColumnType type;
    size_t count;
    void *data; // Words or bytes
    bool taken;
} Column;

typedef ARRAY(Column) Archive;

// Messages complete "cannot load 'file': ". Free the archive after a failure too.
bool archive_read(Archive *archive, Bytes file, Error *err);
// The same for a file's first bytes and its size alone, to refuse it without reading the rest.
bool archive_check_header(Bytes start, uint64_t file_size, Error *err);
int archive_version(Bytes file); // of one that has been read
// Marks a column as understood. NULL if there is none of that name and type.
const Column *archive_take(Archive *archive, const char *name, ColumnType type);
void archive_free(Archive *archive);

#define FAIL_DAMAGED(err, ...) FAIL(err, "it is damaged: " __VA_ARGS__)
