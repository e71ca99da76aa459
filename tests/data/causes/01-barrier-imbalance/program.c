/* 5 threads, 12 steps; apply_stencil takes 38 ms on thread 2 and 4 ms on the others, which then prefetch for 18
   ms, before a barrier. Work is a timed sleep. -DF=4 gives the fixed run. */
#include <pthread.h>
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
static pthread_barrier_t bar;
FN apply_stencil(long id) {
    ms(id == 2 ? 38.0 / F : 4);
}
FN prefetch_tiles(void) {
    ms(18);
}
FN update_norms(void) {
    ms(6);
}
void *solver(void *p) {
    long id = (long)p;
    for (int i = 0; i < 12; i++) {
        apply_stencil(id);
        if (id != 2) prefetch_tiles();
        pthread_barrier_wait(&bar);
        update_norms();
        pthread_barrier_wait(&bar);
    }
    return 0;
}
int main(void) {
    pthread_t t[5];
    pthread_barrier_init(&bar, 0, 5);
    for (long i = 1; i < 5; i++)
        pthread_create(t + i, 0, solver, (void *)i);
    solver(0);
    for (int i = 1; i < 5; i++)
        pthread_join(t[i], 0);
}
