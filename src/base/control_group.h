/* control_group.h - the limits that Linux's control groups put on this process. */
#ifndef LANEVIEW_BASE_CONTROL_GROUP_H
#define LANEVIEW_BASE_CONTROL_GROUP_H

#include "base/core.h"

/* Where Linux tells of them. */
struct control_groups {
    const char *membership; /* a file with a line "ID:CONTROLLERS:GROUP" for each hierarchy */
    const char *root;       /* the folder that the hierarchies are mounted in */
};

#define OWN_CONTROL_GROUPS ((struct control_groups){"/proc/self/cgroup", "/sys/fs/cgroup"})

/* The least limit of the process's group and those above it, in version 1 or 2; INT64_MAX if there is none. */
int64_t control_group_memory_bytes(struct control_groups groups);
/* Likewise the cores that its quota of CPU time is worth, rounded up; 0 if there is none. */
int64_t control_group_cores(struct control_groups groups);

#endif
