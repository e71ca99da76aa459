/* 14 rounds; ranks 1-3 run produce_block (18 ms) and Ssend to rank 0, which receives only after flush_to_disk
   (36 ms). Work is a timed sleep. -DF=3 gives the fixed run. */
#include <mpi.h>
#define W MPI_COMM_WORLD
#include <sys/syscall.h>
#include <time.h>
#ifndef F
#define F 1
#endif
#define FN __attribute__((noinline)) void
#define PLAIN __attribute__((no_instrument_function))
static inline __attribute__((always_inline)) PLAIN void ms(double m) {
    struct timespec t = {0, m * 1e6};
    long r;
    __asm__ volatile("syscall" : "=a"(r) : "a"(SYS_nanosleep), "D"(&t), "S"(0) : "rcx", "r11", "memory");
}
FN produce_block(void) {
    ms(18);
}
FN flush_to_disk(void) {
    ms(36.0 / F);
}
PLAIN int main(int argc, char **argv) {
    int r, n;
    double a[8] = {0}, b[8], c[8];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &r);
    MPI_Comm_size(W, &n);
    MPI_Barrier(W);
    for (int i = 0; i < 14; i++)
        if (r) {
            produce_block();
            MPI_Ssend(a, 8, MPI_DOUBLE, 0, i, W);
        } else {
            flush_to_disk();
            for (int from = 1; from < n; from++)
                MPI_Recv(b, 8, MPI_DOUBLE, from, i, W, MPI_STATUS_IGNORE);
        }
    MPI_Barrier(W);
    MPI_Finalize();
}
