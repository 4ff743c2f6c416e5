// Arrays of structs as columns of an archive, by a table of their members.
#pragma once

#include "io/archive.h"

typedef enum { AS_DOUBLE, AS_INT, AS_INT64, AS_BOOL } Storage;

// A loaded value must lie in [least, most].
typedef struct {
    const char *name; // NULL ends a table
    size_t offset;
    Storage storage;
    double least, most;
} Attribute;

// `count` structs, `stride` bytes apart, whose columns are named "prefix.attribute".
typedef struct {
    const char *prefix;
    void *first;
    size_t count, stride;
} Records;

#define RECORDS(prefix, array) ((Records){prefix, (array).at, (array).count, sizeof *(array).at})

// A column of zeros is left out, unless it is the first of its table, and a missing one reads as
// zeros. So a file names only the features that it uses.
void records_save(ArchiveWriter *writer, Records records, const Attribute *table);
bool records_load(Archive *archive, Records records, const Attribute *table, Error *err);

// How many records the archive has, by the first column of their table.
size_t records_count(Archive *archive, const char *prefix, const Attribute *table);

// Doubles that lie in one run for each owner, such as the vertices of each cell.
typedef struct {
    double *at;
    size_t count;
} Run;

typedef struct {
    const char *name;
    Run (*of)(const void *context, size_t owner, int part);
    int part;
} RunColumn;

void runs_save(ArchiveWriter *writer, RunColumn column, const void *context, size_t owners);
// The runs must have their lengths already. Values must be finite.
bool runs_load(Archive *archive, RunColumn column, const void *context, size_t owners, Error *err);
// The length of a column of runs, to check claimed sizes against before memory is taken.
size_t runs_length(Archive *archive, const char *name);
