/* Every process has pid 7, on a file system without O_TMPFILE, as in containers that share a folder on NFS. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

pid_t getpid(void) {
    return 7;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if ((flags & O_TMPFILE) != O_TMPFILE)
        return ((__typeof__(&open))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}
