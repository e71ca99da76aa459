/* 24 frames through queues of 2: read_frame (6 ms), filter_frame (24 ms), then two threads of encode_frame (30
   ms). Work is a timed sleep. -DF=3 gives the fixed run. */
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
typedef struct {
    pthread_mutex_t m;
    pthread_cond_t filled, drained;
    int n;
} queue;
static queue q[2];
static inline __attribute__((always_inline)) PLAIN void put(queue *q) {
    pthread_mutex_lock(&q->m);
    while (q->n == 2)
        pthread_cond_wait(&q->drained, &q->m);
    q->n++;
    pthread_cond_signal(&q->filled);
    pthread_mutex_unlock(&q->m);
}
static inline __attribute__((always_inline)) PLAIN void get(queue *q) {
    pthread_mutex_lock(&q->m);
    while (!q->n)
        pthread_cond_wait(&q->filled, &q->m);
    q->n--;
    pthread_cond_signal(&q->drained);
    pthread_mutex_unlock(&q->m);
}
FN read_frame(void) {
    ms(6);
}
FN filter_frame(void) {
    ms(24.0 / F);
}
FN encode_frame(void) {
    ms(30);
}
void *reader(void *p) {
    for (int i = 0; i < 24; i++) {
        read_frame();
        put(q);
    }
    return 0;
}
void *filterer(void *p) {
    for (int i = 0; i < 24; i++) {
        get(q);
        filter_frame();
        put(q + 1);
    }
    return 0;
}
void *encoder(void *p) {
    for (int i = 0; i < 12; i++) {
        get(q + 1);
        encode_frame();
    }
    return 0;
}
PLAIN int main(void) {
    pthread_t t[4];
    void *(*stage[])(void *) = {reader, filterer, encoder, encoder};
    for (int i = 0; i < 4; i++)
        pthread_create(t + i, 0, stage[i], 0);
    for (int i = 0; i < 4; i++)
        pthread_join(t[i], 0);
}
