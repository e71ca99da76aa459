#include "base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"

/* Copies what follows `prefix` on the first line of the file that starts with it. */
static bool read_after(const char *path, const char *prefix, char rest[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(rest, PATH_MAX, file))
        found = text_starts(rest, prefix);
    if (file) fclose(file);
    if (!found) return false;
    rest[strcspn(rest, "\n")] = '\0';
    memmove(rest, rest + strlen(prefix), strlen(rest) - strlen(prefix) + 1);
    return true;
}

static int64_t read_number(const char *path, const char *prefix, int64_t unit, int64_t otherwise) {
    char text[PATH_MAX];
    int64_t number = read_after(path, prefix, text) ? strtoll(text, NULL, 10) : 0;
    return number > 0 ? product64(number, unit) : otherwise;
}

int64_t memory_limit_bytes(void) {
    /* What the process has already is no longer available, but counts towards its resident size. */
    int64_t limit =
        sum64(read_number("/proc/meminfo", "MemAvailable:", 1024, INT64_MAX), memory_resident_bytes());
    char group[PATH_MAX], path[PATH_MAX + 32];
    if (read_after("/proc/self/cgroup", "0::", group)) {
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
            limit = min64(limit, read_number(path, "", 1, INT64_MAX));
        }
    }
    return limit / 10 * 9;
}

int64_t memory_resident_bytes(void) {
    return read_number("/proc/self/status", "RssAnon:", 1024, 0);
}

static int64_t room_under(rlim_t limit, const char *used) {
    return limit >= INT64_MAX
               ? INT64_MAX
               : (int64_t)limit - read_number("/proc/self/status", used, 1024, 0) + memory_resident_bytes();
}

int64_t memory_allowed_bytes(void) {
    struct rlimit data, space;
    return getrlimit(RLIMIT_DATA, &data) || getrlimit(RLIMIT_AS, &space)
               ? INT64_MAX
               : min64(room_under(data.rlim_cur, "VmData:"), room_under(space.rlim_cur, "VmSize:"));
}

void memory_prepare_beyond(void *allocation, size_t size) {
    enum {
        STRIDE_BYTES = 128 << 10,
        POPULATE_WRITE = 23 /* which older headers lack, and older kernels refuse */
    };
    size_t to_boundary = STRIDE_BYTES - (uintptr_t)allocation % STRIDE_BYTES;
    if (to_boundary <= size)
        madvise((char *)allocation + to_boundary + STRIDE_BYTES, STRIDE_BYTES, POPULATE_WRITE);
}
