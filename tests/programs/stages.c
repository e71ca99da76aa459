/* stages.c - one thread waits for another in each of the common ways, while a function of known length runs. It
 * prints the CPU time that it has used, in microseconds. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "work.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;
static sem_t filled;
static int ends[2];

__attribute__((noinline)) static void hold_lock(void) {
    WORK(60);
}

__attribute__((noinline)) static void fill(void) {
    WORK(40);
}

static inline __attribute__((always_inline)) void inlined(void) {
    WORK(40);
}

__attribute__((noinline)) static void produce(void) {
    inlined();
}

static void *producer(void *unused) {
    pthread_mutex_lock(&table_lock);
    pthread_barrier_wait(&both);
    hold_lock();
    pthread_mutex_unlock(&table_lock);
    fill();
    sem_post(&filled);
    produce();
    return write(ends[1], "x", 1) == 1 ? unused : NULL;
}

int main(void) {
    pthread_t thread;
    char byte;
    if (pipe(ends) || sem_init(&filled, 0, 0) || pthread_barrier_init(&both, NULL, 2)) return 1;
    pthread_create(&thread, NULL, producer, NULL);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&table_lock);
    sem_wait(&filled);
    if (read(ends[0], &byte, 1) != 1) return 1;
    pthread_join(thread, NULL);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
                        usage.ru_stime.tv_usec);
    return 0;
}
