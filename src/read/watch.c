#include "read/watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

static uint64_t signature_of(const struct stat *status) {
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_ctim.tv_sec,
                             status->st_ctim.tv_nsec};
    return crc32_z(0, (const uint8_t *)facts, sizeof facts);
}

static uint64_t signature_of_folder(const char *path) {
    DIR *folder = opendir(path);
    uint64_t sum = 0;
    struct stat status;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name != '.' && !fstatat(dirfd(folder), entry->d_name, &status, 0))
            sum += signature_of(&status);
    if (folder) closedir(folder);
    return sum;
}

uint64_t watch_signature(const char *const *paths, size_t count) {
    uint64_t sum = 0;
    struct stat status;
    for (size_t i = 0; i < count; i++)
        if (!stat(paths[i], &status))
            sum += S_ISDIR(status.st_mode) ? signature_of_folder(paths[i]) : signature_of(&status);
    return sum;
}

bool watch_is_possible(const char *const *paths, size_t count) {
    struct stat status;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(paths[i], "-") || (!stat(paths[i], &status) && S_ISFIFO(status.st_mode))) return false;
    return true;
}
