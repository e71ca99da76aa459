/* A kernel that could have 2,048 cores refuses a smaller mask. This one has several, and tells of each new
 * thread. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set) {
    if (size < 2048 / 8) {
        errno = EINVAL;
        return -1;
    }
    int result = ((__typeof__(&sched_getaffinity))dlsym(RTLD_NEXT, "sched_getaffinity"))(pid, size, set);
    CPU_SET_S(1, size, set);
    CPU_SET_S(2047, size, set);
    return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context) {
    fputs("new thread\n", stderr);
    return ((__typeof__(&pthread_create))dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, run, context);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
