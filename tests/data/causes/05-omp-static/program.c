/* 4 threads, 8 static loops of 8 cells; integrate_cell takes 28 ms in the chunk of thread 3 and 7 ms elsewhere.
   Work is a timed sleep. -DF=2 gives the fixed run. */
#include <omp.h>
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
FN integrate_cell(int i) {
    ms(i >= 6 ? 28.0 / F : 7);
}
FN swap_grids(void) {
    ms(3);
}
PLAIN int main(void) {
    for (int sweep = 0; sweep < 8; sweep++) {
#pragma omp parallel for schedule(static) num_threads(4)
        for (int i = 0; i < 8; i++)
            integrate_cell(i);
        swap_grids();
    }
}
