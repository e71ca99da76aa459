/* example.c - what `make run` records: threads count primes in rounds, and the last thread gets the hardest
 * numbers. Each then adds to one table, under a lock. */
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 2, ROUNDS = 8, NUMBERS = 160000, TABLE_SIZE = 1 << 16, TABLE_PASSES = 60 };

static pthread_barrier_t round_ended;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned table[TABLE_SIZE];

__attribute__((noinline)) static unsigned count_primes(unsigned first) {
    unsigned count = 0;
    for (unsigned number = first | 1; number < first + NUMBERS; number += 2) {
        unsigned divisor = 3;
        while (divisor * divisor <= number && number % divisor)
            divisor += 2;
        count += divisor * divisor > number;
    }
    return count;
}

__attribute__((noinline)) static void add_to_table(unsigned count) {
    for (unsigned i = 0; i < TABLE_PASSES * TABLE_SIZE; i++)
        table[i % TABLE_SIZE] += count = count * 69069 + i;
}

static void *work(void *first) {
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned count = count_primes(*(const unsigned *)first + round * NUMBERS);
        pthread_barrier_wait(&round_ended);
        pthread_mutex_lock(&table_lock);
        add_to_table(count);
        pthread_mutex_unlock(&table_lock);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    unsigned firsts[THREADS];
    pthread_barrier_init(&round_ended, NULL, THREADS);
    for (unsigned i = 0; i < THREADS; i++) {
        firsts[i] = 1000000 + i * 15000000;
        pthread_create(&threads[i], NULL, work, &firsts[i]);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("checksum %u\n", table[0]);
    return 0;
}
