#include "base/control_group.h"

#include <limits.h>
#include <stdio.h>

/* One of the file's first two numbers. A file that is missing, or says "max", gives 0. */
static int64_t read_number(const char *folder, const char *name, bool second) {
    char path[3 * PATH_MAX], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    int64_t number = file && fgets(text, sizeof text, file)
                         ? strtoll(text + (second ? strcspn(text, " ") : 0), NULL, 10)
                         : 0;
    if (file) fclose(file);
    return max64(number, 0);
}

/* The limit that a group's folder sets, in version 1 or 2; or 0. */
typedef int64_t read_limit(const char *folder, int version);

static int64_t memory_limit(const char *folder, int version) {
    return read_number(folder, version == 2 ? "memory.max" : "memory.limit_in_bytes", false);
}

static int64_t core_limit(const char *folder, int version) {
    int64_t quota = read_number(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", false),
            period = read_number(folder, version == 2 ? "cpu.max" : "cpu.cfs_period_us", version == 2);
    return period ? quota / period + (quota % period > 0) : 0;
}

/* In a container the hierarchy's root may be the process's own group, which is why all levels are tried. */
static int64_t least_limit(const char *root, const char *hierarchy, char *group, read_limit *read) {
    int64_t least = INT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char folder[2 * PATH_MAX];
        *end = '\0';
        snprintf(folder, sizeof folder, "%s/%s%s", root, hierarchy, group);
        int64_t limit = read(folder, *hierarchy ? 1 : 2);
        if (limit) least = min64(least, limit);
    }
    return least;
}

static bool lists(const char *controllers, const char *wanted) {
    for (size_t length; *controllers; controllers += length + (controllers[length] == ',')) {
        length = strcspn(controllers, ",");
        if (length == strlen(wanted) && !strncmp(controllers, wanted, length)) return true;
    }
    return false;
}

static int64_t limit_of(struct control_groups groups, const char *controller, read_limit *read) {
    int64_t limit = INT64_MAX;
    FILE *file = fopen(groups.membership, "re");
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists(controllers, controller)))
            limit = min64(limit, least_limit(groups.root, controllers, group, read));
    }
    if (file) fclose(file);
    return limit;
}

int64_t control_group_memory_bytes(struct control_groups groups) {
    return limit_of(groups, "memory", memory_limit);
}

int64_t control_group_cores(struct control_groups groups) {
    int64_t cores = limit_of(groups, "cpu", core_limit);
    return cores == INT64_MAX ? 0 : cores;
}
