/* The wall clock is HOST_AHEAD_MS ahead. With HOST_DIES, the process is killed as it writes to a file that the
 * ranks share. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = ((__typeof__(&clock_gettime))dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
    const char *ahead = getenv("HOST_AHEAD_MS");
    if (result || clock != CLOCK_REALTIME || !ahead) return result;
    long long ns = time->tv_nsec + 1000000 * strtoll(ahead, NULL, 10);
    *time = (struct timespec){time->tv_sec + ns / 1000000000, ns % 1000000000};
    return 0;
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    char link[40], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (getenv("HOST_DIES") && readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".tmp"))
        raise(SIGKILL);
    return ((__typeof__(&pwrite))dlsym(RTLD_NEXT, "pwrite"))(descriptor, bytes, size, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
