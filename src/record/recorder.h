/* recorder.h - runs a command, and writes all that happens to its threads as a file of thread events. */
#ifndef LANEVIEW_RECORD_RECORDER_H
#define LANEVIEW_RECORD_RECORDER_H

#include <stdio.h>

#include "base/error.h"

struct record_options {
    char *const *command;
    int64_t period_ns;
    bool all_arguments;
    const char *output; /* for messages */
    FILE *scratch;      /* in which events wait until the end */
};

struct record_result {
    bool ran;
    int status;  /* the command's, as a shell gives it, */
    int problem; /* or the errno for which it could not be run */
};

/* False if recording has failed, which leaves the command to run to its end. The signals that would end this
 * process are blocked from then on. */
bool record_command(const struct record_options *options, FILE *out, struct record_result *result,
                    struct error *error);

#endif
