/* A machine that has only 30 MB to spare. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
FILE *fopen(const char *path, const char *mode) {
    static char memory[] = "MemAvailable: 30000 kB\n";
    return strcmp(path, "/proc/meminfo") ? ((__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen"))(path, mode)
                                         : fmemopen(memory, strlen(memory), "r");
}

FILE *fopen64(const char *path, const char *mode) {
    return fopen(path, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
