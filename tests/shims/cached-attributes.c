/* As on NFS, `stat` gives what a dump's attributes were at first; only an open file tells the truth. */
#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int fstatat(int folder, const char *path, struct stat *status, int flags) {
    static struct stat first;
    int result = ((__typeof__(&fstatat))dlsym(RTLD_NEXT, "fstatat"))(folder, path, status, flags);
    if (result || !strstr(path, "pool.dat")) return result;
    if (!first.st_ino) first = *status;
    *status = first;
    return 0;
}

int stat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
