/* 4 ranks, 16 iterations of assemble (10 ms) and an allreduce; one rank in turn also runs rebalance_mesh (24
   ms). Work is a timed sleep. -DF=4 gives the fixed run. */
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
FN assemble(void) {
    ms(10);
}
FN rebalance_mesh(void) {
    ms(24.0 / F);
}
PLAIN int main(int argc, char **argv) {
    int r, n;
    double a[8] = {0}, b[8], c[8];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &r);
    MPI_Comm_size(W, &n);
    MPI_Barrier(W);
    for (int i = 0; i < 16; i++) {
        if (i % n == r) rebalance_mesh();
        assemble();
        MPI_Allreduce(a, b, 1, MPI_DOUBLE, MPI_SUM, W);
    }
    MPI_Barrier(W);
    MPI_Finalize();
}
