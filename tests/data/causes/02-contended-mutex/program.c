/* 5 threads, 10 records each; parse_record (25 ms) runs freely and insert_index (12 ms) under one mutex.
   Work is a timed sleep. -DF=4 gives the fixed run. */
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
static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
FN parse_record(void) {
    ms(25);
}
FN insert_index(void) {
    ms(12.0 / F);
}
void *loader(void *p) {
    for (int i = 0; i < 10; i++) {
        parse_record();
        pthread_mutex_lock(&index_lock);
        insert_index();
        pthread_mutex_unlock(&index_lock);
    }
    return 0;
}
PLAIN int main(void) {
    pthread_t t[5];
    for (int i = 0; i < 5; i++)
        pthread_create(t + i, 0, loader, 0);
    for (int i = 0; i < 5; i++)
        pthread_join(t[i], 0);
}
