// Growable arrays and aligned blocks of doubles.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A zeroed ARRAY is empty; free(array.at) releases it.
#define ARRAY(T)                                                                                   \
    struct {                                                                                       \
        T *at;                                                                                     \
        size_t count, capacity;                                                                    \
    }

// Each yields false, with the array unchanged, when memory runs out.
#define ARRAY_RESERVE(a, wanted)                                                                   \
    ((size_t)(wanted) <= (a).capacity || array_grow(&(a).at, &(a).capacity, wanted, sizeof *(a).at))
#define ARRAY_PUSH(a, ...)                                                                         \
    (ARRAY_RESERVE(a, (a).count + 1) && ((a).at[(a).count++] = (__VA_ARGS__), true))

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

typedef ARRAY(uint8_t) Buffer;

bool buffer_put(Buffer *buffer, const void *data, size_t size);

// Zeroed and aligned for any vector path, with room to read one vector past the end. Use free().
double *doubles_new(size_t count);
// The same in large pages, where the system has them, for a grid that is read across its rows.
double *doubles_new_grid(size_t count);

// Replaces *block with a larger one that keeps its first `keep` values.
bool doubles_grow(double **block, size_t keep, size_t count);

// The bytes of physical memory in this machine, or the limit of the process's cgroup if less.
double memory_installed(void);
