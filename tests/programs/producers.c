/* producers.c - three threads compete for the places of one queue, which a slower thread empties. With the
 * argument `faster`, that one does half the work. */
#include <pthread.h>
#include <string.h>

#include "work.h"

enum { PRODUCERS = 3, ITEMS_EACH = 40, PLACES = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER, has_item = PTHREAD_COND_INITIALIZER;
static int queued;

__attribute__((noinline)) static void produce(void) {
    WORK(3);
}

__attribute__((noinline)) static void consume(long ms) {
    WORK(ms);
}

static void change_queue(int by, int unless, pthread_cond_t *awaited, pthread_cond_t *signalled) {
    pthread_mutex_lock(&lock);
    while (queued == unless)
        pthread_cond_wait(awaited, &lock);
    queued += by;
    pthread_cond_signal(signalled);
    pthread_mutex_unlock(&lock);
}

static void *producer(void *unused) {
    for (int i = 0; i < ITEMS_EACH; i++) {
        produce();
        change_queue(1, PLACES, &has_room, &has_item);
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t threads[PRODUCERS];
    for (int i = 0; i < PRODUCERS; i++)
        pthread_create(&threads[i], NULL, producer, NULL);
    for (int i = 0; i < PRODUCERS * ITEMS_EACH; i++) {
        change_queue(-1, 0, &has_item, &has_room);
        consume(argc > 1 && !strcmp(argv[1], "faster") ? 4 : 8);
    }
    for (int i = 0; i < PRODUCERS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
