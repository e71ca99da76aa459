#include "base/control_group.h"

#include <limits.h>
#include <stdio.h>

/* A file that is missing, or says "max", sets no limit. */
static int64_t read_limit(const char *path) {
    char text[32] = "";
    FILE *file = fopen(path, "re");
    int64_t limit = file && fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
    if (file) fclose(file);
    return limit > 0 ? limit : INT64_MAX;
}

/* In a container the hierarchy's root may be the process's own group, which is why all levels are tried. */
static int64_t least_limit(const char *root, const char *hierarchy, char *group, const char *file) {
    int64_t limit = INT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s/%s%s/%s", root, hierarchy, group, file);
        limit = min64(limit, read_limit(path));
    }
    return limit;
}

static bool lists(const char *controllers, const char *wanted) {
    for (size_t length; *controllers; controllers += length + (controllers[length] == ',')) {
        length = strcspn(controllers, ",");
        if (length == strlen(wanted) && !strncmp(controllers, wanted, length)) return true;
    }
    return false;
}

int64_t control_group_memory_bytes(struct control_groups groups) {
    int64_t limit = INT64_MAX;
    FILE *file = fopen(groups.membership, "re");
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !*controllers) limit = min64(limit, least_limit(groups.root, "", group, "memory.max"));
        if (group && lists(controllers, "memory"))
            limit = min64(limit, least_limit(groups.root, controllers, group, "memory.limit_in_bytes"));
    }
    if (file) fclose(file);
    return limit;
}
