#include <malloc.h>
#include <stdio.h>

#include "cli/cli.h"

int main(int argc, char **argv) {
    /* Blocks are allocated by one thread at a time, so one heap serves, and it grows in large steps. Heaps
     * for each thread would also each reserve 64 MB, which counts against a batch system's limit. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* The locale stays "C": numbers are read and written with a decimal point everywhere. */
    return cli_run(argc, argv);
}
