// Prints the bytes a second that memory moves, read and written together, for so many megabytes
// and threads. It is the best of passes that change each number in place, in one stream or in
// several, and of passes that copy. Like the fluid, it asks for large pages.
#define _DEFAULT_SOURCE
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROUNDS = 3, LINE = 8, HUGE_PAGE = 2 << 20 };

// Each returns the count of numbers that it has read or written.
static size_t change(double *all, size_t count, int threads, size_t streams) {
    size_t part = (count / streams / LINE - 1) / 2 * 2 * LINE + LINE; // an odd number of lines
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < part; i += LINE) {
        for (size_t k = 0; k < streams; k++) {
#pragma omp simd
            for (size_t j = 0; j < LINE; j++) all[k * part + i + j] += 1;
        }
    }
    return 2 * streams * part;
}

static size_t copy(double *all, size_t count, int threads) {
    size_t part = count / 2 / (size_t)threads;
#pragma omp parallel for num_threads(threads)
    for (size_t k = 0; k < (size_t)threads; k++)
        memcpy(all + 2 * k * part, all + (2 * k + 1) * part, part * sizeof *all);
    return count;
}

int main(int argc, char **argv) {
    static const size_t STREAMS[] = {0, 1, 2, 4, 6, 9, 12};
    if (argc != 3) return 2;
    size_t bytes = (strtoul(argv[1], NULL, 10) * 1000000 / HUGE_PAGE + 1) * HUGE_PAGE,
           count = bytes / sizeof(double), kinds = sizeof STREAMS / sizeof *STREAMS;
    int threads = (int)strtol(argv[2], NULL, 10);
    double *all = aligned_alloc(HUGE_PAGE, bytes), best = 0;
    if (!all) return 1;
#ifdef MADV_HUGEPAGE
    madvise(all, bytes, MADV_HUGEPAGE);
#endif
    memset(all, 0, bytes);
    for (size_t pass = 0; pass < ROUNDS * kinds; pass++) {
        double started = omp_get_wtime();
        size_t streams = STREAMS[pass % kinds],
               moved = streams ? change(all, count, threads, streams) : copy(all, count, threads);
        double rate = (double)(moved * sizeof *all) / (omp_get_wtime() - started);
        if (rate > best) best = rate;
    }
    int failed = all[0] < ROUNDS || printf("%g\n", best) < 0;
    free(all);
    return failed;
}
