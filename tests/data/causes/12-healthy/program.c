/* 4 threads, 16 steps of diffuse (20 ms) and react (12 ms) between barriers; balanced.
   Work is a timed sleep. -DF=1 gives the fixed run. */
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
FN diffuse(void) {
    ms(20);
}
FN react(void) {
    ms(12);
}
void *stepper(void *p) {
    for (int i = 0; i < 16; i++) {
        diffuse();
        pthread_barrier_wait(&bar);
        react();
        pthread_barrier_wait(&bar);
    }
    return 0;
}
PLAIN int main(void) {
    pthread_t t[4];
    pthread_barrier_init(&bar, 0, 4);
    for (int i = 1; i < 4; i++)
        pthread_create(t + i, 0, stepper, 0);
    stepper(0);
    for (int i = 1; i < 4; i++)
        pthread_join(t[i], 0);
}
