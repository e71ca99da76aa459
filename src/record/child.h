/* child.h - the command that is recorded. It has this process's descriptors, terminal, group and signal
 * settings. */
#ifndef LANEVIEW_RECORD_CHILD_H
#define LANEVIEW_RECORD_CHILD_H

#include <signal.h>

#include "base/error.h"

struct child {
    pid_t pid;
    int channel; /* on which it is told to go on, and says why it could not */
    int signals; /* a descriptor for those that this process takes while the child runs */
    sigset_t old_mask;
    bool ended;
    int status; /* as a shell gives it */
};

/* Makes the process, which waits before it runs the command with the library preloaded. */
bool child_create(struct child *child, char *const *command, const char *library, int segment,
                  struct error *error);
/* Returns 0; or the errno for which the command could not be run. */
int child_start(struct child *child);
/* Passes signals on to it, and notes its end. It does not wait. */
void child_take_signals(struct child *child);
void child_close(struct child *child);

#endif
