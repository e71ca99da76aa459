/* 7 rounds; main forks 3 threads for score_chunk (22 ms), joins them, then runs merge_results (40 ms) and
   print_progress (4 ms) alone. Work is a timed sleep. -DF=4 gives the fixed run. */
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
FN score_chunk(void) {
    ms(22);
}
FN merge_results(void) {
    ms(40.0 / F);
}
FN print_progress(void) {
    ms(4);
}
void *scorer(void *p) {
    score_chunk();
    return 0;
}
int main(void) {
    for (int k = 0; k < 7; k++) {
        pthread_t t[3];
        for (int i = 0; i < 3; i++)
            pthread_create(t + i, 0, scorer, 0);
        for (int i = 0; i < 3; i++)
            pthread_join(t[i], 0);
        merge_results();
        print_progress();
    }
}
