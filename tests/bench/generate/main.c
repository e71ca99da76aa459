/* main.c - writes realistic traces of any size to standard output. The same arguments give the same bytes.
 *   generate pool ROWS plain|one-lane|random|bursts|names|lanes|rare
 *   generate tasks|diderot|ghc|chrome|pairs|perfetto|flows|kineto EVENTS
 *   generate tau RANKS
 *   generate ring RANKS STEPS
 *   generate run RANKS TASKS FOLDER      a SWIFT run's files, with that many tasks for each rank, into the
 * folder */
#include "generate.h"

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    uint64_t size = strtoull(argv[2], NULL, 10);
    if (!strcmp(argv[1], "pool") && argc == 4)
        write_pool(size, argv[3]);
    else if (!strcmp(argv[1], "run") && argc == 5)
        write_run(size, strtoull(argv[3], NULL, 10), argv[4]);
    else if (!strcmp(argv[1], "ring") && argc == 4)
        write_ring(size, strtoull(argv[3], NULL, 10));
    else if (!strcmp(argv[1], "tasks"))
        write_tasks(size);
    else if (!strcmp(argv[1], "diderot"))
        write_diderot(size);
    else if (!strcmp(argv[1], "ghc"))
        write_ghc(size);
    else if (!strcmp(argv[1], "chrome"))
        write_chrome(size);
    else if (!strcmp(argv[1], "pairs"))
        write_pairs(size);
    else if (!strcmp(argv[1], "perfetto"))
        write_perfetto(size);
    else if (!strcmp(argv[1], "flows"))
        write_flows(size);
    else if (!strcmp(argv[1], "kineto"))
        write_kineto(size);
    else if (!strcmp(argv[1], "tau"))
        write_tau(size);
    else
        return 2;
    return fflush(stdout) != 0;
}
