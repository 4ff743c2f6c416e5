#include "io/records.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[COLUMN_NAME_SIZE];
} Name;

static Name name_of(const char *prefix, const Attribute *a) {
    Name name;
    (void)snprintf(name.text, sizeof name.text, "%s.%s", prefix, a->name);
    return name;
}

static ColumnType type_of(const Attribute *a) {
    return a->storage == AS_DOUBLE ? COLUMN_REALS : COLUMN_INTEGERS;
}

static void *place_of(Records r, size_t index, const Attribute *a) {
    return (char *)r.first + index * r.stride + a->offset;
}

static Word get(const void *place, Storage storage) {
    Word word;
    if (storage == AS_INT)
        word.integer = *(const int *)place;
    else if (storage == AS_BOOL)
        word.integer = *(const bool *)place;
    else
        memcpy(&word, place, sizeof word);
    return word;
}

static void set(void *place, Storage storage, Word word) {
    if (storage == AS_INT)
        *(int *)place = (int)word.integer;
    else if (storage == AS_BOOL)
        *(bool *)place = word.integer;
    else
        memcpy(place, &word, sizeof word);
}

void records_save(ArchiveWriter *writer, Records records, const Attribute *table) {
    if (records.count == 0) return;
    Word *words = malloc(records.count * sizeof *words);
    writer->failed |= !words;
    for (const Attribute *a = table; words && a->name; a++) {
        uint64_t any = a == table;
        for (size_t i = 0; i < records.count; i++) {
            words[i] = get(place_of(records, i, a), a->storage);
            any |= words[i].bits;
        }
        if (any)
            archive_put_words(writer, name_of(records.prefix, a).text, type_of(a), words,
                              records.count);
    }
    free(words);
}

bool records_load(Archive *archive, Records records, const Attribute *table, Error *err) {
    for (const Attribute *a = table; a->name; a++) {
        Name name = name_of(records.prefix, a);
        const Column *column = archive_take(archive, name.text, type_of(a));
        if (column && column->count != records.count)
            return FAIL_DAMAGED(err, "its field '%s' has the wrong length", name.text);
        for (size_t i = 0; i < records.count; i++) {
            Word word = column ? ((const Word *)column->data)[i] : (Word){.bits = 0};
            double value = a->storage == AS_DOUBLE ? word.real : (double)word.integer;
            if (!(value >= a->least && value <= a->most))
                return FAIL_DAMAGED(err, "its field '%s' is out of range", name.text);
            set(place_of(records, i, a), a->storage, word);
        }
    }
    return true;
}

size_t records_count(Archive *archive, const char *prefix, const Attribute *table) {
    const Column *column = archive_take(archive, name_of(prefix, table).text, type_of(table));
    return column ? column->count : 0;
}

static size_t total_length(RunColumn column, const void *context, size_t owners) {
    size_t total = 0;
    for (size_t i = 0; i < owners; i++) total += column.of(context, i, column.part).count;
    return total;
}

void runs_save(ArchiveWriter *writer, RunColumn column, const void *context, size_t owners) {
    size_t total = total_length(column, context, owners), done = 0;
    if (total == 0) return;
    Word *words = malloc(total * sizeof *words);
    writer->failed |= !words;
    for (size_t i = 0; words && i < owners; i++) {
        Run run = column.of(context, i, column.part);
        if (run.count > 0) memcpy(words + done, run.at, run.count * sizeof *words);
        done += run.count;
    }
    if (words) archive_put_words(writer, column.name, COLUMN_REALS, words, total);
    free(words);
}

bool runs_load(Archive *archive, RunColumn column, const void *context, size_t owners, Error *err) {
    const Column *found = archive_take(archive, column.name, COLUMN_REALS);
    if ((found ? found->count : 0) != total_length(column, context, owners))
        return FAIL_DAMAGED(err, "its field '%s' has the wrong length", column.name);
    const Word *word = found ? found->data : NULL;
    for (size_t i = 0; word && i < owners; i++) {
        Run run = column.of(context, i, column.part);
        for (size_t k = 0; k < run.count; k++) {
            run.at[k] = word++->real;
            if (!(fabs(run.at[k]) <= 1e200))
                return FAIL_DAMAGED(err, "its field '%s' is out of range", column.name);
        }
    }
    return true;
}

size_t runs_length(Archive *archive, const char *name) {
    const Column *column = archive_take(archive, name, COLUMN_REALS);
    return column ? column->count : 0;
}
