/* 5 ranks, 10 sweeps 0 -> 4 and an allreduce; rank 0 starts each with load_inflow (32 ms); rank 4 waits longest
   in MPI_Recv. Work is a timed sleep. -DF=4 gives the fixed run. */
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
FN load_inflow(void) {
    ms(32.0 / F);
}
FN precondition(void) {
    ms(14);
}
FN sweep_plane(void) {
    ms(4);
}
PLAIN int main(int argc, char **argv) {
    int r, n;
    double a[8] = {0}, b[8], c[8];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &r);
    MPI_Comm_size(W, &n);
    MPI_Barrier(W);
    for (int i = 0; i < 10; i++) {
        if (r == 0)
            load_inflow();
        else {
            precondition();
            MPI_Recv(b, 8, MPI_DOUBLE, r - 1, i, W, MPI_STATUS_IGNORE);
        }
        sweep_plane();
        if (r < n - 1) MPI_Send(a, 8, MPI_DOUBLE, r + 1, i, W);
        MPI_Allreduce(a, c, 1, MPI_DOUBLE, MPI_SUM, W);
    }
    MPI_Barrier(W);
    MPI_Finalize();
}
