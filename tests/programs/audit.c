/* Sleeps under a lock, on another line than the one that its samples are on. */
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t journal = PTHREAD_MUTEX_INITIALIZER;

static void *clerk(void *unused) {
    for (int entry = 0; entry < 15; entry++) {
        for (volatile int i = 0; i < 200000; i = i + 1)
            continue;
        pthread_mutex_lock(&journal);
        usleep(5000);
        pthread_mutex_unlock(&journal);
    }
    return unused;
}

int main(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, clerk, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
