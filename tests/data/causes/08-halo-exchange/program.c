/* A ring of 4 ranks, 14 steps of Irecv, Isend and Waitall; compute_interior takes 30 ms on rank 2 and 10 ms
   elsewhere. Work is a timed sleep. -DF=3 gives the fixed run. */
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
FN compute_interior(int r) {
    ms(r == 2 ? 30.0 / F : 10);
}
FN compute_boundary(void) {
    ms(4);
}
PLAIN int main(int argc, char **argv) {
    int r, n;
    double a[8] = {0}, b[8], c[8];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &r);
    MPI_Comm_size(W, &n);
    MPI_Barrier(W);
    for (int i = 0; i < 14; i++) {
        MPI_Request q[4];
        int left = (r + n - 1) % n, right = (r + 1) % n;
        MPI_Irecv(b, 8, MPI_DOUBLE, left, 0, W, q);
        MPI_Irecv(c, 8, MPI_DOUBLE, right, 1, W, q + 1);
        MPI_Isend(a, 8, MPI_DOUBLE, right, 0, W, q + 2);
        MPI_Isend(a, 8, MPI_DOUBLE, left, 1, W, q + 3);
        compute_interior(r);
        MPI_Waitall(4, q, MPI_STATUSES_IGNORE);
        compute_boundary();
    }
    MPI_Barrier(W);
    MPI_Finalize();
}
