// Prints the bytes a second that memory moves, read and written together, for so many megabytes
// and threads: the best of a few passes that change each number in place, and of a few that copy.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES = 6 };

static void change(double *all, size_t count, int threads) {
#pragma omp parallel for simd num_threads(threads)
    for (size_t i = 0; i < count; i++) all[i] += 1;
}

static void copy(double *all, size_t count, int threads) {
    size_t part = count / 2 / (size_t)threads;
#pragma omp parallel for num_threads(threads)
    for (size_t k = 0; k < (size_t)threads; k++)
        memcpy(all + 2 * k * part, all + (2 * k + 1) * part, part * sizeof *all);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    size_t count = strtoul(argv[1], NULL, 10) * 1000000 / sizeof(double);
    int threads = (int)strtol(argv[2], NULL, 10);
    double *all = calloc(count, sizeof *all), best = 0;
    if (!all) return 1;
    for (int pass = 0; pass < 2 * PASSES; pass++) {
        double started = omp_get_wtime();
        (pass % 2 ? copy : change)(all, count, threads);
        double rate =
            (pass % 2 ? 1 : 2) * (double)(count * sizeof *all) / (omp_get_wtime() - started);
        if (rate > best) best = rate;
    }
    int failed = all[0] < PASSES || printf("%g\n", best) < 0;
    free(all);
    return failed;
}
