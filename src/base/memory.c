// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for madvise
#define _DEFAULT_SOURCE
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/vec.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t count = *capacity + *capacity / 2 + 8;
    if (count < wanted) count = wanted;
    if (count > SIZE_MAX / item_size) return false;
    void *block;
    memcpy(&block, items, sizeof block); // `items` is the address of a pointer of any type
    block = realloc(block, count * item_size);
    if (!block) return false;
    memcpy(items, &block, sizeof block);
    *capacity = count;
    return true;
}

bool buffer_put(Buffer *buffer, const void *data, size_t size) {
    if (!ARRAY_RESERVE(*buffer, buffer->count + size)) return false;
    if (size > 0) memcpy(buffer->at + buffer->count, data, size);
    buffer->count += size;
    return true;
}

double *doubles_new(size_t count) {
    size_t bytes = (count * sizeof(double) / CACHE_LINE + 2) * CACHE_LINE;
    double *block = aligned_alloc(CACHE_LINE, bytes);
    if (block) memset(block, 0, bytes);
    return block;
}

double *doubles_new_grid(size_t count) {
    if (count * sizeof(double) < HUGE_PAGE / 4) return doubles_new(count);
    size_t bytes = ((count * sizeof(double) + CACHE_LINE) / HUGE_PAGE + 1) * HUGE_PAGE;
    double *block = aligned_alloc(HUGE_PAGE, bytes);
#ifdef MADV_HUGEPAGE
    if (block) madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block ? memset(block, 0, bytes) : NULL;
}

bool doubles_grow(double **block, size_t keep, size_t count) {
    double *grown = doubles_new(count);
    if (!grown) return false;
    if (keep > 0) memcpy(grown, *block, keep * sizeof(double));
    free(*block);
    *block = grown;
    return true;
}

double memory_installed(void) {
    static double bytes;
    if (bytes == 0)
        bytes = lesser((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                       cgroup_limits("").bytes);
    return bytes;
}
