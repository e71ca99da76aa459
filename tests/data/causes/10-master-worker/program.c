/* Rank 0 runs prepare_task (14 ms) for each of 32 requests from 4 workers, which run solve_task (30 ms).
   Work is a timed sleep. -DF=2 gives the fixed run. */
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
FN prepare_task(void) {
    ms(14.0 / F);
}
FN solve_task(void) {
    ms(30);
}
PLAIN int main(int argc, char **argv) {
    int r, n;
    double a[8] = {0}, b[8], c[8];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &r);
    MPI_Comm_size(W, &n);
    MPI_Barrier(W);
    MPI_Status s;
    if (r == 0)
        for (int i = 0; i < 32 + n - 1; i++) {
            MPI_Recv(b, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, W, &s);
            if (i < 32) prepare_task();
            a[0] = i < 32;
            MPI_Send(a, 8, MPI_DOUBLE, s.MPI_SOURCE, 1, W);
        }
    else
        for (;;) {
            MPI_Send(a, 1, MPI_DOUBLE, 0, 0, W);
            MPI_Recv(b, 8, MPI_DOUBLE, 0, 1, W, &s);
            if (!b[0]) break;
            solve_task();
        }
    MPI_Barrier(W);
    MPI_Finalize();
}
