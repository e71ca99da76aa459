/* c11_threads.c - glibc's C11 waits are its POSIX ones, but bypass their wrappers. These lead through them. */
#include <errno.h>
#include <pthread.h>
#include <threads.h>

#include "preload/wrap.h"

static int status_of(int error) {
    return !error ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

EXPORTED int thrd_join(thrd_t thread, int *result) {
    void *value = NULL;
    int error = pthread_join(thread, &value);
    if (result) *result = (int)(intptr_t)value;
    return status_of(error);
}

EXPORTED int mtx_lock(mtx_t *mutex) {
    return status_of(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

EXPORTED int mtx_timedlock(mtx_t *mutex, const struct timespec *until) {
    return status_of(pthread_mutex_timedlock((pthread_mutex_t *)mutex, until));
}

EXPORTED int mtx_unlock(mtx_t *mutex) {
    return status_of(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

EXPORTED int cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return status_of(pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex));
}

EXPORTED int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *until) {
    return status_of(pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, until));
}

EXPORTED int cnd_signal(cnd_t *condition) {
    return status_of(pthread_cond_signal((pthread_cond_t *)condition));
}

EXPORTED int cnd_broadcast(cnd_t *condition) {
    return status_of(pthread_cond_broadcast((pthread_cond_t *)condition));
}
