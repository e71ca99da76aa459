#include "read/watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

/* Some file systems, such as Lustre, stamp in whole seconds, and so hide a second write within one. The
 * signature therefore changes once more when that second is over. */
static bool may_hide_a_write(const struct stat *status) {
    return !status->st_ctim.tv_nsec && time(NULL) - status->st_ctim.tv_sec < 2;
}

/* NFS answers `stat` from a cache for up to a minute, and asks the server only when a file is opened. */
static uint64_t signature_of(int folder, const char *name) {
    struct stat status;
    if (fstatat(folder, name, &status, 0)) return 0;
    int descriptor = S_ISREG(status.st_mode) ? openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor >= 0) {
        fstat(descriptor, &status);
        close(descriptor);
    }
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec, may_hide_a_write(&status)};
    return crc32_z(0, (const uint8_t *)facts, sizeof facts);
}

static uint64_t signature_of_folder(const char *path) {
    DIR *folder = opendir(path);
    uint64_t sum = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name != '.') sum += signature_of(dirfd(folder), entry->d_name);
    if (folder) closedir(folder);
    return sum;
}

uint64_t watch_signature(const char *const *paths, size_t count) {
    uint64_t sum = 0;
    struct stat status;
    for (size_t i = 0; i < count; i++)
        sum += !stat(paths[i], &status) && S_ISDIR(status.st_mode) ? signature_of_folder(paths[i])
                                                                   : signature_of(AT_FDCWD, paths[i]);
    return sum;
}

bool watch_is_possible(const char *const *paths, size_t count) {
    struct stat status;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(paths[i], "-") || (!stat(paths[i], &status) && S_ISFIFO(status.st_mode))) return false;
    return true;
}
