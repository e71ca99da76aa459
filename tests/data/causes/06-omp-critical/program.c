/* 4 threads, one loop of 40 pairs; evaluate_pair (15 ms) runs freely and accumulate_forces (12 ms) in a
   critical section. Work is a timed sleep. -DF=2 gives the fixed run. */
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
FN evaluate_pair(void) {
    ms(15);
}
FN accumulate_forces(void) {
    ms(12.0 / F);
}
int main(void) {
#pragma omp parallel for schedule(static) num_threads(4)
    for (int i = 0; i < 40; i++) {
        evaluate_pair();
#pragma omp critical
        accumulate_forces();
    }
}
