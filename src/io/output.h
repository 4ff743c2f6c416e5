// A file that grows by whole records. It takes its name, replacing any older file, only once its
// first record is complete, and is valid after every later one.
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"

typedef struct {
    char *path;
    int fd; // -1 until the first record
    off_t size;
    bool durable; // the first record is on the disk before it takes the name
} Output;

typedef struct {
    const void *data;
    size_t size;
} Bytes;

// Makes missing folders and checks that the file could be written, without touching it.
bool output_open(Output *out, const char *path, Error *err);

// Adds a record in place of the file's last `replaced` bytes, which are overwritten last of all.
// A record that fails leaves the file as it was.
bool output_append(Output *out, Bytes record, size_t replaced, Error *err);
bool output_patch(Output *out, off_t at, Bytes bytes, Error *err);

// Goes on with the file that is there, cut back to `size` and with `tail` as its last bytes.
bool output_rewind(Output *out, off_t size, Bytes tail, Error *err);
bool output_sync(Output *out, Error *err); // waits until what was written is on the disk

// Safe on a zeroed or closed Output.
bool output_close(Output *out, Error *err);

bool folders_make(const char *path, Error *err); // every folder before the last slash

// Removes the unfinished files that killed processes left in a folder, which must be locked.
void drafts_remove(const char *folder);
